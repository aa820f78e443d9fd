"""Keeps a sender just inside one of the server's rate limits."""

import trio

# The rest is room for messages that bunch up on their way.
_SHARE_OF_BURST = 0.95


class Pace:
    """Lets `burst` things go at once, and `per_s` a second after that."""

    def __init__(self, per_s: float, burst: float) -> None:
        self._per_s = per_s
        self._burst_s = _SHARE_OF_BURST * burst / per_s
        self._next_at = float("-inf")

    async def wait(self, count: int = 1) -> None:
        now = trio.current_time()
        self._next_at = max(self._next_at, now - self._burst_s) + count / self._per_s
        await trio.sleep(max(self._next_at - now, 0))
