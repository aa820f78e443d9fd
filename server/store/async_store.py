"""A store as Trio tasks use it: off the event loop, and watched for outages."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar, TypeVarTuple

import trio

from moguls.protocol.errors import ErrorCode
from moguls.server.refusal import Refusal
from moguls.server.store.interface import Store, StoreError, Write
from moguls.server.store.outages import OutageMonitor
from moguls.server.store.shared_work import SharedWork
from moguls.server.store.writer import StoreWriter

T = TypeVar("T")
Args = TypeVarTuple("Args")
Offload = Callable[..., Awaitable[Any]]

_PROBE_S = 1.0
_READERS = 4
_BACKEND_CALLS = 2


class AsyncStore:
    """`sync` is the store itself, whose methods are for `call`."""

    def __init__(self, store: Store, offload: Offload, outages: OutageMonitor, writer: StoreWriter) -> None:
        self.sync, self._offload, self._outages, self.writer = store, offload, outages, writer
        self._readers = trio.CapacityLimiter(_READERS)
        self._backend_calls = trio.CapacityLimiter(_BACKEND_CALLS)
        self._steps = trio.CapacityLimiter(1)
        self._probes = SharedWork(self._probe, every_s=_PROBE_S, rest_s=0)

    @property
    def paused(self) -> bool:
        return bool(self._outages.failing)

    def require(self) -> None:
        """Refuse at once what could only wait for the store to come back."""
        if self.paused:
            raise Refusal(ErrorCode.UNAVAILABLE)

    async def commit(self, writes: Sequence[Write]) -> None:
        if self.sync.blocking:
            await self.writer.commit(writes)
        else:
            self.sync.commit(writes)

    async def call(self, function: Callable[[*Args], T], *args: *Args) -> T:
        """Call something that uses the store, once. Raises StoreError."""
        return await self._call(self._readers, function, *args)

    async def call_for_backend(self, function: Callable[[*Args], T], *args: *Args) -> T:
        """Likewise, but however long it takes, no player's call queues behind it."""
        return await self._call(self._backend_calls, function, *args)

    async def step(self, function: Callable[[*Args], T], *args: *Args) -> T:
        """One short call out of many. A rest as long as the call leaves the store to others half the time."""
        async with self._steps:
            began_at = trio.current_time()
            result = await self.call(function, *args)
            await trio.sleep(trio.current_time() - began_at)
        return result

    async def _call(self, limiter: trio.CapacityLimiter, function: Callable[[*Args], T], *args: *Args) -> T:
        if not self.sync.blocking:
            return function(*args)
        try:
            async with limiter:
                result: T = await self._offload(function, *args)
        except StoreError:
            self._probes.request()  # Only a probe tells an outage from one damaged row.
            raise
        return result

    async def check(self) -> None:
        """Return once the store has shown that it can be written and read."""
        if self.sync.blocking:
            await self._probes.next()

    async def run(self) -> None:
        if self.sync.blocking:
            async with trio.open_nursery() as nursery:
                for task in (self.writer.run, self._probes.run, self._outages.watch_for_hangs):
                    nursery.start_soon(task)

    async def _probe(self) -> None:
        await self.writer.commit([])
        await self._outages.retry("read", partial(self._offload, self._read_what_hello_needs))

    def _read_what_hello_needs(self) -> None:
        self.sync.guest(b"")
        self.sync.seats_of("")
        self.sync.key_values.get("", "", 0)
