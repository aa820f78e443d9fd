"""The store's interface on dictionaries."""

from collections import ChainMap
from collections.abc import Mapping, Sequence

from moguls.server.store.interface import (
    LAST_SEQ,
    RECENT_MOVES,
    AppendMove,
    DropTable,
    Feed,
    FinishedTable,
    Guest,
    GuestIndex,
    KeyValues,
    Outbox,
    PersonalData,
    Place,
    QueueWebhook,
    SaveBoard,
    SaveTable,
    StoredHead,
    StoredSeat,
    StoredTable,
    Upkeep,
    Write,
)
from moguls.server.store.memory.guests import MemoryGuests
from moguls.server.store.memory.key_values import MemoryKeyValues
from moguls.server.store.memory.personal_data import MemoryPersonalData
from moguls.server.store.memory.results import MemoryFeed, MemoryOutbox
from moguls.server.store.memory.table import MemoryTable
from moguls.server.store.memory.upkeep import NoUpkeep

# Older ones are forgotten, so that memory levels off however many games are played.
FINISHED_TABLES_KEPT = 200


class MemoryStore:
    """Implements `Store` with dictionaries."""

    blocking = False

    def __init__(self) -> None:
        self._live: dict[str, MemoryTable] = {}
        self._finished: dict[str, MemoryTable] = {}
        self._unclaimed: list[str] = []
        self._boards: dict[str, bytes] = {}
        self._seats: dict[str, list[SaveTable]] = {}
        self._played: dict[str, dict[str, float]] = {}  # By player and table, when the game finished.
        self._guests = MemoryGuests(self._seats, self._played)
        self._tables = ChainMap(self._live, self._finished)
        self._feed = MemoryFeed(self._tables, self._played)
        self._outbox = MemoryOutbox(self._feed)
        self.feed: Feed = self._feed
        self.outbox: Outbox = self._outbox
        self.key_values: KeyValues = MemoryKeyValues()
        self.personal_data: PersonalData = MemoryPersonalData(self._tables, self._guests, self._played)
        self.guests: GuestIndex = self._guests
        self.upkeep: Upkeep = NoUpkeep()

    def reopen(self) -> None:
        """Act as a file does after a restart: `claim` hands out the live tables again."""
        self._unclaimed = list(self._live)

    def commit(self, writes: Sequence[Write]) -> set[str]:
        for write in writes:
            if type(write) is AppendMove:  # Apart, since a `match` is slow.
                if table := self._live.get(write.table) or self._finished.get(write.table):
                    table.append(write)
                continue
            match write:
                case SaveTable():
                    self._save(write)
                case DropTable():
                    self._forget(write.table)
                case QueueWebhook():
                    self._outbox.add(write)
                case Guest():
                    self._guests.save(write)
                case SaveBoard():
                    self._boards[write.digest] = write.body
        return set()

    def _save(self, saved: SaveTable) -> None:
        table = self._remove(saved.table) or MemoryTable(saved)
        table.saved = saved
        for player in saved.played:
            self._played.setdefault(player, {}).setdefault(saved.table, saved.saved_at)
        if saved.played:
            self._feed.add(Place(saved.saved_at, saved.table))
        if saved.live:
            self._live[saved.table] = table
            for player in saved.members:
                self._seats.setdefault(player, []).append(saved)
        else:
            self._finished[saved.table] = table
            if len(self._finished) > FINISHED_TABLES_KEPT:
                self._forget(next(iter(self._finished)))

    def _forget(self, name: str) -> None:
        table = self._remove(name)
        self._feed.remove(name)
        self._outbox.queued.pop(name, None)
        for player in self._played.keys() & (table.saved.played if table else ()):
            self._played[player].pop(name, None)
            if not self._played[player]:
                del self._played[player]

    def _remove(self, name: str) -> MemoryTable | None:
        table = self._live.pop(name, None) or self._finished.pop(name, None)
        for player in table.saved.members if table else ():
            if others := [saved for saved in self._seats.pop(player, ()) if saved.table != name]:
                self._seats[player] = others
        return table

    def claim(self) -> list[StoredTable]:
        tables = [self._live[name] for name in self._unclaimed if name in self._live]
        self._unclaimed = []
        return [table.stored(after=table.checkpoint_seq - RECENT_MOVES) for table in tables]

    def read(self, table: str) -> StoredTable | None:
        found = self._tables.get(table)
        return found.stored(after=0) if found else None

    def head(self, table: str) -> StoredHead | None:
        found = self._tables.get(table)
        return StoredHead(found.saved.live, found.saved.head) if found else None

    def moves(self, table: str, after: int, most: int | None = None) -> list[tuple[int, bytes]] | None:
        found = self._tables.get(table)
        return found.moves(after, LAST_SEQ if most is None else after + most) if found else None

    def board(self, digest: str) -> bytes | None:
        return self._boards.get(digest)

    def guest(self, token_hash: bytes) -> Guest | None:
        return self._guests.by_token.get(token_hash)

    def seats_of(self, player: str) -> list[StoredSeat]:
        ranked = sorted(
            (player in saved.out, saved.status != "running", -saved.saved_at, saved.table)
            for saved in self._seats.get(player, ())
        )
        return [StoredSeat(table, out) for out, _, _, table in ranked]

    def finished(self, player: str, before: Place, most: int) -> list[FinishedTable]:
        places = (Place(at, name) for name, at in self._played.get(player, {}).items())
        newest = sorted((place for place in places if place < before), reverse=True)[:most]
        return [FinishedTable(at, self._tables[at.table].saved.head) for at in newest]

    def closed(self, most: int) -> dict[str, bytes]:
        latest = sorted((table.saved for table in self._finished.values()), key=lambda saved: -saved.saved_at)
        return {saved.table: saved.head for saved in latest[:most]}

    def unindexed(self, most: int) -> dict[str, bytes]:
        return {}

    def index(self, people: Mapping[str, Sequence[str]]) -> None:
        """No earlier release has written here."""

    def sweep(self, tables_before: float, guests_before: float, keep_outbox: bool = False) -> bool:
        for name in [name for name, table in self._finished.items() if table.saved.saved_at < tables_before]:
            if not (keep_outbox and name in self._outbox.queued):
                self._forget(name)
        return self._guests.sweep(guests_before)

    def close(self) -> None:
        """There is nothing to let go of."""
