"""A store that is slow, fails, hangs, and sometimes reports failure for a commit that it made."""

from dataclasses import dataclass
from math import inf

import trio

from moguls.server.store.interface import StoreError
from moguls.server.store.memory import MemoryStore

OUTAGES = ("down", "read_only", "lost_answers", "hang", "long_hang", "no_reads", "reads_hang")
_LONG_HANG_S = 5.5  # Enough for the server to give up waiting.


@dataclass
class Outage:
    """It is `evident` if the server had the means to know of it, and so has to stop its clocks."""

    kind: str
    start: float
    end: float
    evident: bool = False


class FaultyStore(MemoryStore):
    """Tells the oracle of each write that it makes durable."""

    def __init__(self, rng, oracle, blocking):
        super().__init__()
        self.blocking = blocking
        self._rng, self._oracle = rng, oracle
        self._outage = Outage("none", -inf, -inf)

    def fail(self):
        now, kind = trio.current_time(), self._rng.choice(OUTAGES)
        if self.blocking and now >= self._outage.end:
            long = kind in ("long_hang", "reads_hang")
            seconds = _LONG_HANG_S if long else self._rng.choice([0.01, 0.2, 0.8, 1.8])
            self._outage = Outage(
                kind, now, now + seconds, evident=long or (kind == "no_reads" and seconds > 1)
            )
            self._oracle.weather.outages.append(self._outage)
            self._oracle.tell("store", self._outage)
            self._oracle.count(f"outage: {kind}")

    def commit(self, writes):
        fenced = super().commit(writes)
        self._oracle.stored(writes)
        return fenced

    async def offload(self, call, *args):
        """Stands in for a worker thread. A crash may come before the call or after it."""
        await trio.sleep(self._rng.choice([0, 0.001, 0.004, 0.015]))
        outage, writing = self._outage, call == self.commit
        kind = outage.kind if trio.current_time() < outage.end else None
        if writing and kind in ("no_reads", "reads_hang"):
            kind = None
        if kind in ("hang", "long_hang", "reads_hang"):
            await trio.sleep_until(outage.end)
        elif kind in ("down", "no_reads") or (writing and kind):
            outage.evident |= writing
            if kind == "lost_answers":
                call(*args)
            raise StoreError(f"The store is {kind}.")
        answer = call(*args)
        await trio.sleep(self._rng.choice([0, 0, 0.002]))
        if writing:
            self._oracle.weather.confirmed_at = trio.current_time()
        return answer
