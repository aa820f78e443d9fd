"""Finding and rewriting what is in memory of one player."""

from collections.abc import Mapping
from dataclasses import dataclass

from msgspec import structs

from moguls.server.store.interface import Guest
from moguls.server.store.memory.guests import MemoryGuests
from moguls.server.store.memory.table import MemoryTable


@dataclass
class MemoryPersonalData:
    _tables: Mapping[str, MemoryTable]
    _guests: MemoryGuests
    _played: dict[str, dict[str, float]]

    def tables_with(self, part: bytes, only_live: bool) -> list[str]:
        heads = (table.saved for table in self._tables.values())
        return [saved.table for saved in heads if part in saved.head and (saved.live or not only_live)]

    def guest_of(self, player: str) -> Guest | None:
        return next((guest for guest in self._guests.by_token.values() if guest.player == player), None)

    def rewrite_moves(self, table: str, entries: Mapping[int, bytes]) -> None:
        if found := self._tables.get(table):
            found.rewrite(entries)

    def rewrite_head(self, table: str, old: bytes, new: bytes) -> None:
        if (found := self._tables.get(table)) and not found.saved.live and found.saved.head == old:
            found.saved = structs.replace(found.saved, head=new, listing=None)

    def forget(self, player: str) -> None:
        self._played.pop(player, None)
        if guest := self.guest_of(player):
            self._guests.remove(guest.token_hash)

    def compact(self) -> None:
        """There are no files."""
