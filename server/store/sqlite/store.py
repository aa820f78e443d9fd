"""The store's interface on SQLite."""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from moguls.server.log import get_logger
from moguls.server.store.batch import Batch
from moguls.server.store.interface import (
    LAST_SEQ,
    TABLES_AT_ONCE,
    DamagedTable,
    Feed,
    FinishedTable,
    Guest,
    GuestIndex,
    KeyValues,
    Outbox,
    PersonalData,
    Place,
    StoredHead,
    StoredSeat,
    StoredTable,
    Upkeep,
    Write,
)
from moguls.server.store.sqlite import file, played, results
from moguls.server.store.sqlite.database import Database
from moguls.server.store.sqlite.guests import SqliteGuests
from moguls.server.store.sqlite.journal import Tails, read_moves, read_table, search_recent
from moguls.server.store.sqlite.key_values import SqliteKeyValues
from moguls.server.store.sqlite.personal_data import SqlitePersonalData
from moguls.server.store.sqlite.results import SqliteFeed, SqliteOutbox
from moguls.server.store.sqlite.statements import Statement, delete, for_rows, run_atomically
from moguls.server.store.sqlite.upkeep import SqliteUpkeep

CLAIMED_AT_ONCE = 250

log = get_logger()

_SAVE_TABLES = """
    INSERT INTO tables VALUES {} ON CONFLICT (id) DO UPDATE SET (status, live, saved_at, head, listing)
    = (excluded.status, excluded.live, excluded.saved_at, excluded.head, excluded.listing)
"""
_IS_LIVE = "SELECT live FROM tables WHERE id = ?"
_SEATS_OF = """
    SELECT id, is_out FROM seats JOIN tables ON id = table_id WHERE player = ?
    ORDER BY is_out, status <> 'running', saved_at DESC, id
"""
_EXPIRED = """
    SELECT id FROM tables WHERE live = 0 AND saved_at < ?
    AND NOT (? AND id IN (SELECT table_id FROM outbox)) LIMIT ?
"""


class SqliteStore:
    """Implements `Store` in one file, which only one server may write at a time."""

    blocking = True

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._db = database = Database(path, read_only)
        self.feed: Feed = SqliteFeed(database)
        self.outbox: Outbox = SqliteOutbox(database)
        self.key_values: KeyValues = SqliteKeyValues(database)
        self._guests = SqliteGuests(database)
        self.guests: GuestIndex = self._guests
        self.upkeep: Upkeep = SqliteUpkeep(database)
        if not read_only:
            with ExitStack() as on_failure:
                on_failure.callback(database.close)
                with database.writing() as db:
                    self._tails = Tails(db)
                    live = db.execute("SELECT id FROM tables WHERE live = 1").fetchall()
                on_failure.pop_all()
            self._unclaimed: list[str] = [table for (table,) in live]
            self._live = set(self._unclaimed)
            self.personal_data: PersonalData = SqlitePersonalData(database, self._tails)

    def commit(self, writes: Sequence[Write]) -> set[str]:
        batch = Batch(writes)
        with self._db.writing() as db:
            ended = {table for table, saved in batch.saved.items() if not saved.live}
            strays = {move.table for move in batch.moves}.difference(self._live).difference(batch.saved)
            filing = ended.union(strays, self._tails.overdue(len(batch.moves))) - batch.dropped
            statements = self._tails.statements(batch.moves, filing)
            if not batch.only_moves:
                begun = [table for table in batch.dropped if self._tails.of(table)]
                statements = delete("recent", "table_id", begun) + _all_but_moves(batch) + statements
            run_atomically(db, statements)
            self._tails.forget(batch.dropped)
            self._tails.committed(batch.moves, filing)
            self._live -= batch.dropped
            self._live.update(batch.saved)
            self._live -= ended
        return set()

    def claim(self) -> list[StoredTable]:
        claimed: list[StoredTable] = []
        with self._db.writing() as db:
            while self._unclaimed and not claimed:
                tables = [table for table in self._unclaimed[:CLAIMED_AT_ONCE] if table in self._live]
                claimed = [found for table in tables if (found := self._restore(db, table))]
                del self._unclaimed[:CLAIMED_AT_ONCE]
        return claimed

    def _restore(self, db: sqlite3.Connection, table: str) -> StoredTable | None:
        try:
            return read_table(db, table, self._tails.of(table), whole=False)
        except DamagedTable as error:
            log.error("table.unreadable", table=table, cause=str(error))
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) != sqlite3.SQLITE_CORRUPT:
                raise
            log.error("table.unreadable", table=table, cause=str(file.explain(self._db.path, error)))
        return None

    def read(self, table: str) -> StoredTable | None:
        if not table.isprintable():
            return None
        with self._db.reading() as db:
            db.execute("BEGIN")  # One snapshot, although moves are being filed meanwhile.
            try:
                return read_table(db, table, whole=True)
            finally:
                db.rollback()

    def head(self, table: str) -> StoredHead | None:
        rows = self._db.query(_IS_LIVE, table) if table.isprintable() else []
        return StoredHead(bool(rows[0][0]), self._db.head(table)) if rows else None

    def moves(self, table: str, after: int, most: int | None = None) -> list[tuple[int, bytes]] | None:
        if not (table.isprintable() and (found := self._db.query(_IS_LIVE, table))):
            return None
        with self._db.reading() as db:
            # The tail first: what leaves it meanwhile is in a chapter by the time that those are read.
            if self._db.read_only:
                tail = search_recent(db, table) if found[0][0] else []
            else:
                tail = list(self._tails.of(table))
            moves = read_moves(db, table, tail, after, LAST_SEQ if most is None else after + most)
        # Again, or a game that was swept meanwhile would seem to end here.
        return moves if self._db.query(_IS_LIVE, table) else None

    def board(self, digest: str) -> bytes | None:
        rows = self._db.query("SELECT body FROM boards WHERE digest = ?", digest)
        return rows[0][0] if rows else None

    def guest(self, token_hash: bytes) -> Guest | None:
        rows = self._db.query("SELECT * FROM guests WHERE token_hash = ?", token_hash)
        return Guest(*rows[0]) if rows else None

    def seats_of(self, player: str) -> list[StoredSeat]:
        return [StoredSeat(table, bool(out)) for table, out in self._db.query(_SEATS_OF, player)]

    def finished(self, player: str, before: Place, most: int) -> list[FinishedTable]:
        return [self._db.game(*place) for place in self._db.query(played.GAMES_OF, player, *before, most)]

    def closed(self, most: int) -> dict[str, bytes]:
        tables = self._db.query("SELECT id FROM tables WHERE live = 0 ORDER BY saved_at DESC LIMIT ?", most)
        return {table: self._db.head(table) for (table,) in tables}

    def unindexed(self, most: int) -> dict[str, bytes]:
        tables = self._db.query("SELECT table_id FROM unindexed LIMIT ?", most)
        return {table: self._db.head(table) for (table,) in tables}

    def index(self, people: Mapping[str, Sequence[str]]) -> None:
        with self._db.writing() as db:
            run_atomically(db, played.on_indexing(people))

    def sweep(self, tables_before: float, guests_before: float, keep_outbox: bool = False) -> bool:
        rows = self._db.query(_EXPIRED, tables_before, keep_outbox, TABLES_AT_ONCE)
        if not rows:
            return self._guests.sweep(guests_before)
        with self._db.writing() as db:
            tables = [table for (table,) in rows if table not in self._live]
            run_atomically(db, _forget(tables) + delete("recent", "table_id", tables))
        return True

    def close(self) -> None:
        self._db.close()


def _all_but_moves(batch: Batch) -> list[Statement]:
    tables = [(t.table, t.status, t.live, t.saved_at, t.head, t.listing) for t in batch.saved.values()]
    seats = [(p, t.table, p in t.out) for t in batch.saved.values() if t.live for p in t.members]
    closed = [(t.table, 0) for t in batch.saved.values() if not t.live]
    guests = [(g.token_hash, g.player, g.name, g.seen_at) for g in batch.guests.values()]
    return [
        *_forget(batch.dropped),
        *for_rows(_SAVE_TABLES, tables),
        *played.on_saving(batch.saved.values()),
        *results.on_saving(batch),
        *for_rows("INSERT OR IGNORE INTO unpacked VALUES {}", closed),
        *delete("seats", "table_id", batch.saved),
        *for_rows("INSERT INTO seats VALUES {}", seats),
        *for_rows("INSERT OR REPLACE INTO guests VALUES {}", guests),
        *for_rows("INSERT OR IGNORE INTO boards VALUES {}", list(batch.boards.items())),
    ]


def _forget(tables: Collection[str]) -> list[Statement]:
    parts = ("seats", "chapters", "checkpoints", "played", "unindexed", "feed", "outbox", "unpacked")
    return [*delete("tables", "id", tables), *(s for part in parts for s in delete(part, "table_id", tables))]
