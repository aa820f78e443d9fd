"""Exporting and erasing a player.

A table's head is how the rest is found, so it is rewritten last. An erasure that stops halfway is then
finished by asking again. A live table's head belongs to its actor, on whichever node that runs.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import trio

from moguls.protocol.errors import CloseCode
from moguls.server.backend.eviction import Eviction
from moguls.server.backend.export import PlayerData, export
from moguls.server.backend.mentions import Mentions, journal
from moguls.server.gateway import bans
from moguls.server.gateway.finished_games import FinishedGames
from moguls.server.refusal import Refusal
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import DamagedTable
from moguls.server.table.messages import Erase
from moguls.server.table.saved.erasing import erase_from_head, member_of, trade_messages
from moguls.server.table.saved.formats import Head, Unreadable, pack, unpack


class Leftovers(NamedTuple):
    """The tables that still know the player."""

    busy: list[str]
    damaged: list[str]


class Privacy:
    """Its methods raise Refusal or StoreError."""

    def __init__(
        self,
        store: AsyncStore,
        eviction: Eviction,
        finished: FinishedGames,
        new_id: Callable[[], str],
    ) -> None:
        self._store, self._eviction = store, eviction
        self._finished, self._new_id = finished, new_id
        self._scans = trio.CapacityLimiter(1)  # They are slow, and the feed and the webhook should go on.

    async def export(self, player: str) -> PlayerData | None:
        await self._finished.require_indexed()
        async with self._scans:
            return await self._store.call_for_backend(export, self._store.sync, self._finished, player)

    async def begin_erasure(self, player: str) -> None:
        """On one node, first. After it a guest's token no longer works."""
        await self._finished.require_indexed()  # Or else the index could gain the player afterwards.
        await self._store.call_for_backend(self._store.sync.personal_data.forget, player)

    async def erase_from_open_tables(self, player: str) -> None:
        """On every node."""
        for table in await self._eviction.evict(player, CloseCode.ERASED):
            with suppress(Refusal, Unreadable, DamagedTable):  # `finish_erasure` finds what is left.
                await self._store.call_for_backend(self._erase_live_trade_messages, table.id, player)
                await table.ask(Erase(player))

    async def finish_erasure(self, player: str) -> Leftovers:
        """On one node, last."""
        async with self._scans:
            return await self._store.call_for_backend(self._erase_from_closed_tables, player)

    async def compact(self) -> None:
        async with self._scans:
            await self._store.call_for_backend(self._store.sync.personal_data.compact)

    # The rest uses the store, and so runs in a thread.

    def _erase_live_trade_messages(self, table: str, player: str) -> None:
        """The head is read anew, since the game may have begun before the player was expelled."""
        if stored := self._store.sync.head(table):
            self._erase_trade_messages(unpack(stored.head, Head), player)

    def _erase_trade_messages(self, head: Head, player: str) -> None:
        store, member = self._store.sync, member_of(head, player)
        if member is not None and member.seat is not None:
            messages = trade_messages(journal(store, head.table), member.seat)
            if entries := {seq: entry for seq, _, entry in messages}:
                store.personal_data.rewrite_moves(head.table, entries)

    def _erase_from_closed_tables(self, player: str) -> Leftovers:
        store, busy = self._store.sync, []
        found = Mentions(store, player)
        for head, stored in found.heads():
            with found.reading(head.table):
                self._erase_trade_messages(head, player)
                erase_from_head(head, player, self._new_id())
                store.personal_data.rewrite_head(head.table, stored.head, pack(head))
                # It may be live, or another erasure may have rewritten the head first.
                if store.head(head.table) not in (None, (False, pack(head))):
                    busy.append(head.table)
        store.personal_data.forget(player)  # Again, since a game may have ended with their resignation.
        bans.lift(store, player)
        return Leftovers(busy, found.damaged)
