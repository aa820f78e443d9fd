"""Packing closed games, and the file's size.

Packing joins a game's many small chapters into one, so those who read chapters need not know of it.
"""

import shutil

from moguls.server.store.interface import LAST_SEQ, BadWrite, DamagedTable, Disk, Space
from moguls.server.store.packing import MOVES_PER_ROW, between, pack_moves, unpack_moves
from moguls.server.store.sqlite import file
from moguls.server.store.sqlite.database import Database
from moguls.server.store.sqlite.journal import read_chapters
from moguls.server.store.sqlite.statements import Statement, for_rows, run_atomically

PAGES_AT_ONCE = 128
_LOG_BYTES = 8_000_000  # Twice the size at which SQLite begins its log again.

_PAGES = "SELECT * FROM pragma_page_size, pragma_page_count, pragma_freelist_count, pragma_auto_vacuum"
_DONE = "DELETE FROM unpacked WHERE table_id = ?"
_DONE_IF_LAST = (
    f"{_DONE} AND packed_until >= (SELECT coalesce(max(last_seq), 0) FROM chapters WHERE table_id = ?)"
)


class SqliteUpkeep:
    def __init__(self, database: Database) -> None:
        self._db = database

    def next_to_pack(self) -> str | None:
        rows = self._db.query("SELECT table_id FROM unpacked LIMIT 1")
        return rows[0][0] if rows else None

    def pack(self, table: str) -> None:
        try:
            for (after,) in self._db.query("SELECT packed_until FROM unpacked WHERE table_id = ?", table):
                self._pack_row(table, after, after + MOVES_PER_ROW)
        except (DamagedTable, BadWrite) as error:  # The second is for a damaged page.
            with self._db.writing() as db:
                db.execute(_DONE, [table])
            raise DamagedTable(str(error)) from error

    def _pack_row(self, table: str, after: int, until: int) -> None:
        with self._db.reading() as db:
            chapters = read_chapters(db, table, after, until)
        entries = unpack_moves(table, chapters.values())
        parts = between(entries, after, until), between(entries, until, LAST_SEQ)  # A chapter may run over.
        rows = [(table, moves[-1][0], pack_moves(moves)) for moves in parts if moves]
        span = [table, after, max(chapters, default=after)]
        statements: list[Statement] = [
            ("DELETE FROM chapters WHERE table_id = ? AND last_seq > ? AND last_seq <= ?", span),
            *for_rows("INSERT INTO chapters VALUES {}", rows),
            ("UPDATE unpacked SET packed_until = ? WHERE table_id = ?", [until, table]),
            (_DONE_IF_LAST, [table, table]),
        ]
        with self._db.writing() as db:
            if read_chapters(db, table, after, until) == chapters:  # Or else erased or swept meanwhile.
                run_atomically(db, statements)

    def shrink(self) -> bool:
        with self._db.writing() as db:
            [(_, _, free_pages, can_shrink)] = db.execute(_PAGES).fetchall()
            if not can_shrink or free_pages < PAGES_AT_ONCE:
                return False
            db.executescript(f"PRAGMA incremental_vacuum({PAGES_AT_ONCE})")
            if free_pages < 2 * PAGES_AT_ONCE:  # The file is cut only at a checkpoint.
                db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        return True

    def space(self) -> Space:
        [(page_bytes, pages, free_pages, _)] = self._db.query(_PAGES)
        with file.explained(self._db.path):
            disk = shutil.disk_usage(self._db.path.resolve().parent)
            log_fits = disk.free + file.log_size(self._db.path) >= _LOG_BYTES
        # Every write goes to the log first, and that cannot use the file's free pages.
        free = disk.free + (free_pages * page_bytes if log_fits else 0)
        return Space((pages - free_pages) * page_bytes, Disk(free, disk.total))
