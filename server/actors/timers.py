"""Timers as messages. One task posts them all, because a cancel scope around each `receive` is costly."""

import heapq
import itertools
from collections.abc import Callable
from math import inf

import trio

from moguls.server.clock import PlayClock
from moguls.server.table.messages import NO_TIMER, Timer

_TICK_S = 0.25  # The clock has to be read this often.
_LATE_S = 0.05
_LONGEST_S = 30.0  # A scheduled call cannot be cancelled, and keeps its table's handle in memory.


class Scheduler:
    def __init__(self, clock: PlayClock) -> None:
        self.clock = clock
        self._calls: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._sleep = trio.CancelScope()

    def call_at(self, at: float, call: Callable[[], None]) -> None:
        heapq.heappush(self._calls, (at, next(self._order), call))
        self._sleep.deadline = min(self._sleep.deadline, self._next_wake())

    async def run(self) -> None:
        while True:
            self.clock.notice_suspend()
            now = self.clock.now()
            while self._calls and self._calls[0][0] <= now:
                heapq.heappop(self._calls)[2]()
            with trio.CancelScope(deadline=self._next_wake()) as self._sleep:
                await trio.sleep_forever()
            if trio.current_time() - self._sleep.deadline > _LATE_S:
                await trio.sleep(_LATE_S)  # The server is behind, so what clients sent meanwhile goes first.

    def _next_wake(self) -> float:
        due_in_s = self._calls[0][0] - self.clock.now() if self._calls and not self.clock.stops else inf
        # The microsecond keeps rounding from waking the task just too early.
        return trio.current_time() + min(due_in_s + 1e-6, _TICK_S)


class Alarm:
    """Posts a table's timer when it is due. Most moves only put the timer off, which costs nothing here."""

    def __init__(self, scheduler: Scheduler, post: Callable[[Timer], None]) -> None:
        self._scheduler, self._post = scheduler, post
        self.reset()

    def reset(self) -> None:
        self._timer, self._check_at, self._posted = NO_TIMER, inf, False

    def set(self, timer: Timer) -> None:
        """Once one timer has been posted, no other is until `reset`."""
        self._timer = timer
        if timer.at < self._check_at and not self._posted:
            if timer.at <= (now := self._scheduler.clock.now()):
                self._posted = True
                self._post(timer)
            else:
                self._check_at = min(timer.at, now + _LONGEST_S)
                self._scheduler.call_at(self._check_at, self._check)

    def _check(self) -> None:
        if self._check_at <= self._scheduler.clock.now():  # If not, another call has replaced this one.
            self._check_at = inf
            self.set(self._timer)
