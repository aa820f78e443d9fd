"""Keeping to `--max-guests`: a newcomer replaces the longest-unseen guest who has nothing to lose.

The store is searched in the order of `seen_at`, and each search goes on from where the last one stopped.
So the guests who are in use are passed once for many newcomers.
"""

from collections import deque
from collections.abc import Container

import trio

from moguls.protocol.errors import ErrorCode
from moguls.server.refusal import Refusal
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import Guest

_WAIT_S = 3.0  # The newcomer's connection is not read meanwhile.
_NEARLY_FULL = 0.9
_REST_PER_STEP_S = 0.1  # Before a search that found nobody begins again.


class _Search:
    """One pass over the guests."""

    def __init__(self, store: AsyncStore) -> None:
        self.found: deque[Guest] = deque()
        self._store = store
        self._last: Guest | None = None
        self._began_at, self._steps = trio.current_time(), 0

    async def find_some(self) -> bool:
        while not self.found:
            found, last = await self._store.step(self._store.sync.guests.unused, self._last)
            if last is None:
                return False
            self.found += found
            self._last, self._steps = last, self._steps + 1
        return True

    def may_begin_again(self) -> bool:
        return trio.current_time() >= self._began_at + (self._steps - 1) * _REST_PER_STEP_S


class GuestLimit:
    """`count` includes the guests that other nodes have added only as of the last `review`."""

    def __init__(self, most: int, store: AsyncStore, connected: Container[str]) -> None:
        self._most, self._store, self._connected = most, store, connected
        self._search, self._searching = _Search(store), trio.Lock()
        self._admissions_begun = self._admissions_ended = 0
        self.count = 0

    async def review(self) -> None:
        """Count the guests. Near the limit, search from the start, so that no newcomer has to."""
        ended_before, total, after = self._admissions_ended, 0, b""
        while counted := await self._store.step(self._store.sync.guests.count, after):
            total, after = total + counted[0], counted[1]
        unsure = self._admissions_begun - ended_before  # The total may or may not include these.
        self.count = min(max(self.count, total), total + unsure)
        if total >= _NEARLY_FULL * self._most:
            search = _Search(self._store)
            await search.find_some()
            self._search = search

    async def admit(self, guest: Guest) -> None:
        """Store a newcomer. Raises Refusal or StoreError."""
        self._admissions_begun += 1
        try:
            if self.count < self._most:
                self.count += 1
            else:
                await self._make_room()
            await self._store.commit([guest])
        finally:
            self._admissions_ended += 1

    async def _make_room(self) -> None:
        with trio.move_on_after(_WAIT_S):
            async with self._searching:
                if await self._drop_one():
                    return
                if self._search.may_begin_again():  # Some of those that it passed may have left since.
                    self._search = _Search(self._store)
                    if await self._drop_one():
                        return
        raise Refusal(ErrorCode.TOO_MANY_GUESTS)

    async def _drop_one(self) -> bool:
        search = self._search
        while await search.find_some():
            guest = search.found.popleft()
            if guest.player not in self._connected and await self._store.call_for_backend(self._drop, guest):
                return True
        return False

    def _drop(self, guest: Guest) -> bool:
        """Only a table's head knows those who are invited to it, or have left its game before the end."""
        store = self._store.sync
        if store.unindexed(1) or store.personal_data.tables_with(guest.player.encode(), True):
            return False
        return store.guests.drop(guest)
