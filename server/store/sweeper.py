"""The store's upkeep: forgetting what has expired, packing closed games, and giving space back.

All of it goes in short steps with a rest after each, so that commits get their turn and a stop need not wait.
"""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

import trio

from moguls.server.log import get_logger
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import DamagedTable, StoreError

GUEST_LIFE_DAYS = 90
SWEEP_EVERY_S = 600.0
PACK_EVERY_S = 10.0
_DAY_S = 86_400

_log = get_logger()


@dataclass
class Sweeper:
    """It ignores a StoreError until its next round. The outage monitor reports a store that is away."""

    _store: AsyncStore
    _keep_days: float
    _keep_outbox: bool
    _review_guests: Callable[[], Awaitable[None]]

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._sweep_now_and_then)
            if self._store.sync.blocking:
                nursery.start_soon(self._pack_now_and_then)

    async def _sweep_now_and_then(self) -> None:
        with suppress(StoreError):
            await self._review_guests()  # The first sweep may take minutes.
        while True:
            with suppress(StoreError):
                await self._sweep()
            await trio.sleep(min(SWEEP_EVERY_S, max(1.0, self._keep_days * _DAY_S)))

    async def _sweep(self) -> None:
        store, now = self._store.sync, time.time()
        before = now - self._keep_days * _DAY_S, now - GUEST_LIFE_DAYS * _DAY_S
        await self._repeat(lambda: store.sweep(*before, self._keep_outbox))
        await self._repeat(lambda: store.key_values.sweep(now))
        await self._review_guests()
        await self._repeat(store.upkeep.shrink)

    async def _pack_now_and_then(self) -> None:
        while True:
            with suppress(StoreError):
                await self._repeat(self._pack)
            await trio.sleep(PACK_EVERY_S)

    def _pack(self) -> bool:
        upkeep = self._store.sync.upkeep
        if (table := upkeep.next_to_pack()) is not None:
            try:
                upkeep.pack(table)
            except DamagedTable as error:
                _log.error("table.unreadable", table=table, cause=str(error))
        return table is not None

    async def _repeat(self, step: Callable[[], bool]) -> None:
        while await self._store.step(step):
            pass
