"""How long the store itself kept the server waiting."""

from collections import deque
from math import inf

import trio

_TICK_S = 0.05
_ROUGH_TICK_S = 1.0
_PUNCTUAL_S = 0.01
_SPANS_KEPT = 1000


class Stopwatch:
    """Counts only the time in which the event loop would have heard the store's answer.

    A call also seems slow if the process is frozen or busy meanwhile. But then the ticks come late.
    """

    def __init__(self) -> None:
        self._spans: deque[tuple[float, float]] = deque(maxlen=_SPANS_KEPT)
        self._since = self._due = -inf
        self._started = trio.Event()

    def start(self) -> None:
        if not self._started.is_set():
            self._started.set()
            self._begin_span(trio.current_time())

    async def tick(self) -> None:
        """Returns at the next tick, once it has been started."""
        await self._started.wait()
        await trio.sleep_until(self._due)

    def go_on(self, roughly: bool) -> None:
        """Call this or `stop` after each tick. It ticks less often if it may count `roughly`."""
        if (now := trio.current_time()) - self._due > _PUNCTUAL_S:
            self._begin_span(now)
        self._due = now + (_ROUGH_TICK_S if roughly else _TICK_S)

    def stop(self) -> None:
        self._started = trio.Event()

    def between(self, start: float, end: float) -> float:
        """The seconds that it counted between two recent moments."""
        counted = 0.0
        for since, until in ((self._since, self._due), *reversed(self._spans)):
            if until <= start:
                break
            counted += max(0, min(end, until) - max(start, since))
        return counted

    def _begin_span(self, now: float) -> None:
        self._spans.append((self._since, self._due))
        self._since, self._due = now, now + _TICK_S
