"""Watching the store's size, so that nothing new begins once running games may need the room that is left."""

from contextlib import suppress
from math import inf

import trio

from moguls.protocol.errors import ErrorCode
from moguls.server.config import Config
from moguls.server.log import get_logger
from moguls.server.refusal import Refusal
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import Space, StoreError

MB = 1_000_000
USUAL_RESERVE_MB = 250
CHECK_EVERY_S = 2.0
_SMALL_DISK_SHARE = 0.1
_MARGIN = 0.02  # Of a limit. Without it, a store at the limit would change its state at every check.

_log = get_logger()


class SpaceMonitor:
    """`room_bytes` is how much more the store may take before it is `full`."""

    def __init__(self, config: Config, store: AsyncStore) -> None:
        self._store, self._reserve_mb, self._most_mb = store, config.min_free_mb, config.max_store_mb
        self.used_bytes, self.room_bytes, self.full = 0, inf, False

    def require_room(self, code: ErrorCode) -> None:
        if self.full:
            raise Refusal(code, "The server's storage is nearly full, so it takes no new games or players.")

    async def check(self) -> None:
        with suppress(StoreError):  # The outage monitor reports a store that is away.
            if space := await self._store.call(self._store.sync.upkeep.space):
                self._judge(space)

    async def run(self) -> None:
        while self._store.sync.blocking:
            await trio.sleep(CHECK_EVERY_S)
            await self.check()

    def _judge(self, space: Space) -> None:
        limits: list[tuple[float, float, str]] = []  # Each as the room under it, its size, and its cause.
        if most := self._most_mb * MB:
            limits.append((most - space.used, most, f"The store has reached --max-store-mb, {most / MB:g}."))
        if space.disk and (reserve := self._reserve(space.disk.total)):
            cause = f"The store's disk has less free space than --min-free-mb, {reserve / MB:g}."
            limits.append((space.disk.free - reserve, reserve, cause))
        self.used_bytes, self.room_bytes = space.used, max(0, min(limits)[0]) if limits else inf
        causes = [cause for room, size, cause in limits if room <= size * _MARGIN * self.full]
        if causes and not self.full:
            _log.error("store.full", cause=" ".join(causes))
        elif self.full and not causes:
            _log.info("store.has_room")
        self.full = bool(causes)

    def _reserve(self, disk_bytes: int) -> float:
        if self._reserve_mb is None:
            return min(USUAL_RESERVE_MB * MB, disk_bytes * _SMALL_DISK_SHARE)
        return self._reserve_mb * MB
