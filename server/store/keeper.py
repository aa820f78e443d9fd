"""The one task that writes to the store. All that queues up during a commit goes into the next."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar, TypeVarTuple

import structlog
import trio

from moguls.server.observe.metrics import Metrics
from moguls.server.store.interface import Store, StoreError, Write

T = TypeVar("T")
Args = TypeVarTuple("Args")
Offload = Callable[..., Awaitable[Any]]

_RETRY_S = 0.5
_PROBE_S = 1.0  # With nothing to write, an empty commit shows whether the store is there.
_STUCK_S = 3.0
_GATHER_S = 0.008  # Under load, commits begin this far apart, so that each one serves more moves.
_READERS = 4

_log = structlog.get_logger()


class _Batch:
    __slots__ = ("waiting", "writes")

    def __init__(self) -> None:
        self.writes: list[Write] = []
        self.waiting = trio.lowlevel.ParkingLot()


class Keeper:
    """While the store is away the keeper is `paused`: it tries the same commit again, and writers wait."""

    def __init__(self, store: Store, metrics: Metrics, offload: Offload | None = None) -> None:
        self.store = store
        self.paused = False
        self.on_pause: Callable[[float], None] = lambda since_s: None
        self.on_resume: Callable[[], None] = lambda: None
        self.on_fenced: Callable[[set[str]], None] = lambda tables: None
        self._metrics = metrics
        self._offload: Offload = offload or _in_thread
        self._readers = trio.CapacityLimiter(_READERS)
        self._batch = _Batch()
        self._wanted = trio.Event()
        self._began_at: float | None = None
        self._answered_at = trio.current_time()  # An outage may have begun at any moment since.

    async def commit(self, writes: Sequence[Write]) -> None:
        """Return once the writes are durable, or else `on_fenced` has been told of their table."""
        if not self.store.blocking:
            self.store.commit(writes)
            return
        batch = self._batch
        batch.writes += writes
        self._wanted.set()
        await batch.waiting.park()

    async def ask(self, read: Callable[[*Args], T], *args: *Args) -> T:
        """Call something that reads the store, off the event loop. Raises StoreError."""
        if not self.store.blocking:
            return read(*args)
        async with self._readers:
            answer: T = await self._offload(read, *args)
            return answer

    def fence(self, tables: set[str]) -> None:
        """These tables are no longer this node's: drop the writes that they have queued."""
        queued = self._batch.writes
        queued[:] = [write for write in queued if getattr(write, "table", None) not in tables]
        self.on_fenced(tables)

    async def run(self) -> None:
        if self.store.blocking:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._watch)
                await self._write_batches()

    async def _write_batches(self) -> None:
        while True:
            await self._wanted.wait()
            batch, self._batch, self._wanted = self._batch, _Batch(), trio.Event()
            self._began_at = began_at = trio.current_time()
            if fenced := await self._insist(batch.writes):
                self.fence(fenced)
            self._began_at, self._answered_at = None, trio.current_time()
            if batch.writes:
                self._metrics.committed(trio.current_time() - began_at, len(batch.writes))
            if self.paused:
                self.paused = False
                _log.info("store.back", seconds=round(trio.current_time() - began_at, 3))
                self.on_resume()
            busy = len(batch.waiting) + len(self._batch.waiting) > 1
            batch.waiting.unpark_all()
            if busy:
                await trio.sleep_until(began_at + _GATHER_S)

    async def _insist(self, writes: list[Write]) -> set[str]:
        while True:
            try:
                fenced: set[str] = await self._offload(self.store.commit, writes)
            except Exception as error:
                self._pause(str(error), exc_info=not isinstance(error, StoreError))
                await trio.sleep(_RETRY_S)
            else:
                return fenced

    async def _watch(self) -> None:
        while True:
            await trio.sleep(_PROBE_S)
            if self._began_at is None:
                self._wanted.set()
            elif trio.current_time() - self._began_at > _STUCK_S:
                self._pause("A commit is taking too long.")

    def _pause(self, cause: str, exc_info: bool = False) -> None:
        if not self.paused and self._began_at is not None:
            self.paused = True
            _log.error("store.away", cause=cause, exc_info=exc_info)
            self.on_pause(trio.current_time() - self._answered_at)


async def _in_thread(call: Callable[..., T], *args: object) -> T:
    return await trio.to_thread.run_sync(call, *args)
