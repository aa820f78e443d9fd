"""Keeping to `--max-guests`: a newcomer replaces the longest-unseen guest who has nothing to lose.

The store is searched in the order of `seen_at`, and each search goes on from where the last one stopped.
So the guests who are in use are passed once for many newcomers. Passing a million takes a minute or so, and
meanwhile a newcomer replaces one of the latest guests, which is where a flood of unused ones would be.
"""

from collections import deque
from collections.abc import Container
from math import inf

import trio

from moguls.protocol.errors import ErrorCode
from moguls.server.refusal import Refusal
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import GUESTS_AT_ONCE, Guest

_WAIT_S = 3.0  # The newcomer's connection is not read meanwhile.
_NEARLY_FULL = 0.9
_FEW_STEPS = 4
_REST_PER_STEP_S = 1.0  # The longer a search from the start takes, the rarer it is.


class _Search:
    """One pass over the guests that come `after` one."""

    def __init__(self, store: AsyncStore, after: Guest | None = None) -> None:
        self._store, self._after = store, after
        self.found: deque[Guest] = deque()
        self.steps = 0

    async def find_some(self, last_step: float = inf) -> bool:
        while not self.found and self.steps < last_step:
            found, last = await self._store.step(self._store.sync.guests.unused, self._after)
            if last is None:
                break
            self.found += found
            self._after, self.steps = last, self.steps + 1
        return bool(self.found)


class GuestLimit:
    """`count` includes the guests that other nodes have added only as of the last `review`."""

    def __init__(self, most: int, store: AsyncStore, connected: Container[str]) -> None:
        self._most, self._store, self._connected = most, store, connected
        self._search, self._searching = _Search(store), trio.Lock()
        self._next_search_at = -inf
        self._admissions_begun = self._admissions_ended = 0
        self.count = 0

    @property
    def reached(self) -> bool:
        return self.count >= self._most

    async def review(self) -> None:
        """Count the guests. Near the limit, search from the start, so that no newcomer has to."""
        ended_before, total, after = self._admissions_ended, 0, b""
        while counted := await self._store.step(self._store.sync.guests.count, after):
            total, after = total + counted[0], counted[1]
        unsure = self._admissions_begun - ended_before  # The total may or may not include these.
        self.count = min(max(self.count, total), total + unsure)
        if total >= _NEARLY_FULL * self._most and trio.current_time() >= self._next_search_at:
            search = _Search(self._store)
            await search.find_some()
            self._search = search
            self._next_search_at = trio.current_time() + search.steps * _REST_PER_STEP_S

    async def admit(self, guest: Guest) -> None:
        """Store a newcomer. Raises Refusal or StoreError."""
        self._admissions_begun += 1
        try:
            if self.reached:
                await self._make_room()
            else:
                self.count += 1
            await self._store.commit([guest])
        finally:
            self._admissions_ended += 1

    async def _make_room(self) -> None:
        with trio.move_on_after(_WAIT_S):
            async with self._searching:
                if await self._drop_one(self._search, self._search.steps + _FEW_STEPS):
                    return
                recent = await self._store.call(self._store.sync.guests.latest, _FEW_STEPS * GUESTS_AT_ONCE)
                if await self._drop_one(_Search(self._store, recent)) or await self._drop_one(self._search):
                    return
        raise Refusal(ErrorCode.TOO_MANY_GUESTS)

    async def _drop_one(self, search: _Search, last_step: float = inf) -> bool:
        while await search.find_some(last_step):
            guest = search.found.popleft()
            if await self._is_away(guest) and await self._store.call_for_backend(self._drop, guest):
                return True
        return False

    async def _is_away(self, guest: Guest) -> bool:
        if guest.player in self._connected:
            return False
        # A search can find a guest whose `hello` is still waiting for the commit that stored them.
        await self._store.commit([])
        return guest.player not in self._connected

    def _drop(self, guest: Guest) -> bool:
        """Only a table's head knows those who are invited to it, or have left its game before the end."""
        store = self._store.sync
        if store.unindexed(1) or store.personal_data.tables_with(guest.player.encode(), True):
            return False
        return store.guests.drop(guest)
