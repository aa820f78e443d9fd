"""Noticing that the store is away or slow, and keeping that time off the tables' clock."""

from collections.abc import Awaitable, Callable
from typing import Literal, TypeVar

import trio

from moguls.server.clock import PlayClock
from moguls.server.log import get_logger
from moguls.server.store.interface import StoreError
from moguls.server.store.stopwatch import Stopwatch

T = TypeVar("T")
Access = Literal["read", "write"]

_RETRY_S = 0.5
_SLOW_S = 0.25  # What a call takes beyond this is not held against the players.
_STUCK_S = 3.0

_log = get_logger()


class OutageMonitor:
    """Reads and writes can fail apart. The store is away while either does."""

    def __init__(self, clock: PlayClock, on_pause: Callable[[bool], None]) -> None:
        self.failing: set[Access] = set()
        self.stopwatch = Stopwatch()  # It runs while a read or a write is under way.
        self._clock, self._on_pause = clock, on_pause
        self._began_at: dict[Access, float] = {}
        self._answered_at: dict[Access, float] = {"read": clock.now(), "write": clock.now()}
        self._away_since = 0.0

    async def retry(self, access: Access, attempt: Callable[[], Awaitable[T]]) -> T:
        """Repeat `attempt` until it succeeds. One read and one write may be under way at a time."""
        clock, asked_at = self._clock, trio.current_time()
        self.stopwatch.start()
        self._began_at[access] = clock.now()
        while True:
            try:
                result = await attempt()
                break
            except Exception as error:
                self._fail(access, str(error), exc_info=not isinstance(error, StoreError))
                await trio.sleep(_RETRY_S)
        self._log_if_slow(access, asked_at, trio.current_time())
        if clock.now() > (due := self._began_at.pop(access) + _SLOW_S):
            clock.set_back(due)
            if access == "read":  # A `hello` that was sent in time may still be waiting for its reads.
                clock.recovered_at = due
        self._answered_at[access] = clock.now()
        if self.failing == {access}:
            _log.info("store.back", seconds=round(trio.current_time() - self._away_since, 3))
            clock.resume()
            clock.recovered_at = clock.now()
            self._on_pause(False)
        self.failing.discard(access)
        return result

    async def watch_for_hangs(self) -> None:
        while True:
            await self.stopwatch.tick()
            if self._began_at:
                self.stopwatch.go_on(roughly=bool(self.failing))
            else:
                self.stopwatch.stop()
            for access, began_at in self._began_at.items():
                if self._clock.now() - began_at > _STUCK_S:
                    self._fail(access, f"A {access} is taking too long.")

    def _log_if_slow(self, access: Access, start: float, end: float) -> None:
        if end - start > _SLOW_S and (seconds := self.stopwatch.between(start, end)) > _SLOW_S:
            _log.warning("store.slow", access=access, seconds=round(seconds, 3))

    def _fail(self, access: Access, cause: str, exc_info: bool = False) -> None:
        if not self.failing:
            _log.error("store.away", cause=cause, exc_info=exc_info)
            self._away_since = trio.current_time()
            self._clock.stop(at=self._answered_at[access])  # It may have begun at any moment since.
            self._on_pause(True)
        self.failing.add(access)
