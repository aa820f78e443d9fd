"""Finding and rewriting what the file has of one player."""

from collections.abc import Mapping

from moguls.server.store.interface import Guest, StoreError
from moguls.server.store.sqlite.database import Database, cancellable
from moguls.server.store.sqlite.journal import Tails, rewriting
from moguls.server.store.sqlite.statements import run_atomically

_TABLES_WITH = "SELECT id FROM tables WHERE live IN (1, ?) AND instr(CAST(head AS BLOB), ?)"
_REWRITE_HEAD = "UPDATE tables SET head = ?, listing = NULL WHERE id = ? AND head = ? AND NOT live"


class SqlitePersonalData:
    def __init__(self, database: Database, tails: Tails) -> None:
        self._db, self._tails = database, tails

    def tables_with(self, part: bytes, only_live: bool) -> list[str]:
        return [table for (table,) in self._db.scan(_TABLES_WITH, only_live, part)]

    def guest_of(self, player: str) -> Guest | None:
        rows = self._db.scan("SELECT * FROM guests WHERE player = ?", player)
        return Guest(*rows[0]) if rows else None

    def rewrite_moves(self, table: str, entries: Mapping[int, bytes]) -> None:
        with self._db.writing() as db:
            run_atomically(db, rewriting(db, table, entries))
            self._tails.rewritten(table, entries)

    def rewrite_head(self, table: str, old: bytes, new: bytes) -> None:
        with self._db.writing() as db:
            db.execute(_REWRITE_HEAD, [new, table, old])

    def forget(self, player: str) -> None:
        guest = self.guest_of(player)
        with self._db.writing() as db:
            db.execute("DELETE FROM guests WHERE token_hash = ?", [guest and guest.token_hash])
            db.execute("DELETE FROM played WHERE player = ?", [player])

    def compact(self) -> None:
        """Only VACUUM is sure to leave no old copy of a row in a page. Commits wait for it."""
        with self._db.writing() as db:
            db.execute("PRAGMA auto_vacuum = INCREMENTAL")  # Files begun before format 5 lack it.
            db.execute("PRAGMA temp_store = FILE")  # Or else the whole store would be copied into memory.
            try:
                with cancellable(db):
                    db.execute("VACUUM")
            finally:
                db.execute("PRAGMA temp_store = MEMORY")
            db.execute("PRAGMA wal_checkpoint").fetchall()  # The slow part, while players can still read.
            with self._db.reading():
                [(busy, _, _)] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        if busy:
            raise StoreError(f"Another program is reading {self._db.path}, so its log cannot be emptied.")
