"""The one task that writes to the store. All that queues up during a commit goes into the next."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import trio

from moguls.server.observe.metrics import Metrics
from moguls.server.store.interface import BadWrite, StoreError, Write
from moguls.server.store.outages import OutageMonitor

COMMIT_GATHER_S = 0.008  # Under load, commits begin this far apart, so that each one serves more moves.


class _GroupCommit:
    def __init__(self) -> None:
        self.writes: list[Write] = []
        self.owners = 0
        self.waiting = trio.lowlevel.ParkingLot()
        self.rejected: dict[object, Exception] = {}  # By owner.
        self.fenced: set[str] = set()


def _owner(write: Write) -> object:
    """A write's table. A guest or a board stands for itself."""
    return getattr(write, "table", write)


@dataclass
class StoreWriter:
    _commit: Callable[[list[Write]], Awaitable[set[str]]]
    _outages: OutageMonitor
    _metrics: Metrics
    _on_fenced: Callable[[set[str]], None]
    _next: _GroupCommit = field(default_factory=_GroupCommit)
    _wanted: trio.Event = field(default_factory=trio.Event)

    async def commit(self, writes: Sequence[Write]) -> None:
        """Wait until one owner's writes are durable or fenced. Raises what the store rejects them with."""
        group = self._next
        group.writes += writes
        group.owners += bool(writes)
        self._wanted.set()
        await group.waiting.park()
        if group.rejected and writes and _owner(writes[0]) in group.rejected:
            raise group.rejected.pop(_owner(writes[0]))

    def store_time(self, start: float, end: float) -> float:
        """How much of a recent wait for `commit` was the store's doing, and not this process's."""
        return self._outages.stopwatch.between(start, end)

    def fence(self, tables: set[str]) -> None:
        """These tables are no longer this node's: drop the writes that they have queued."""
        self._next.writes = [write for write in self._next.writes if _owner(write) not in tables]
        self._on_fenced(tables)

    async def run(self) -> None:
        next_at = 0.0
        while True:
            await self._wanted.wait()
            if trio.current_time() < next_at:
                await trio.sleep_until(next_at)
            group, self._next, self._wanted = self._next, _GroupCommit(), trio.Event()
            began_at = trio.current_time()
            if await self._store(group, group.writes):
                await self._store_apart(group)
            if group.writes:
                self._metrics.committed(trio.current_time() - began_at, len(group.writes))
            group.waiting.unpark_all()
            if group.owners + self._next.owners > 1:
                next_at = began_at + COMMIT_GATHER_S

    async def _store_apart(self, group: _GroupCommit) -> None:
        """Commit each owner's writes alone, so that a bad one holds up no other."""
        for owner in dict.fromkeys(map(_owner, group.writes)):
            writes = [write for write in group.writes if _owner(write) == owner]
            if owner not in group.fenced and (error := await self._store(group, writes)):
                group.rejected[owner] = error

    async def _store(self, group: _GroupCommit, writes: list[Write]) -> Exception | None:
        """Waits out an outage. Returns the error if the store is there, and rejects the writes."""
        fenced, error = await self._outages.retry("write", partial(self._attempt, writes))
        if fenced:
            group.fenced |= fenced
            self.fence(fenced)
        return error

    async def _attempt(self, writes: list[Write]) -> tuple[set[str], Exception | None]:
        try:
            return await self._commit(writes), None
        except Exception as error:
            if isinstance(error, StoreError) and not isinstance(error, BadWrite):
                raise
            return await self._commit([]), error  # If this fails too, the writes are not to blame.
