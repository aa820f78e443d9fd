"""The time that tables go by. It stands still while the store is away, so an outage costs no seat."""

import heapq
import itertools
from collections.abc import Callable
from math import inf

import trio


class PlayTime:
    """A clock in seconds, with alarms. One task rings them all, which spares each move a cancel scope."""

    def __init__(self) -> None:
        self._behind_s = 0.0
        self._stopped_at: float | None = None
        self._alarms: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._sleep = trio.CancelScope()

    def now(self) -> float:
        return trio.current_time() - self._behind_s if self._stopped_at is None else self._stopped_at

    def stop(self, ago_s: float = 0.0) -> None:
        """Stand still from `ago_s` back, since an outage begins before it is noticed."""
        if self._stopped_at is None:
            self._stopped_at = self.now() - ago_s

    def go_on(self) -> None:
        if self._stopped_at is not None:
            self._behind_s = trio.current_time() - self._stopped_at
            self._stopped_at = None
            self._sleep.cancel()

    def ring_at(self, when: float, ring: Callable[[], None]) -> None:
        heapq.heappush(self._alarms, (when, next(self._order), ring))
        self._sleep.deadline = min(self._sleep.deadline, self._on_trio_clock(when))

    def _on_trio_clock(self, when: float) -> float:
        # The microsecond keeps rounding from waking the task just before the alarm is due.
        return when + self._behind_s + 1e-6 if self._stopped_at is None else inf

    async def run(self) -> None:
        while True:
            while self._alarms and self._alarms[0][0] <= self.now():
                heapq.heappop(self._alarms)[2]()
            deadline = self._on_trio_clock(self._alarms[0][0]) if self._alarms else inf
            with trio.CancelScope(deadline=deadline) as self._sleep:
                await trio.sleep_forever()
