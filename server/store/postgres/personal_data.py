"""Finding and rewriting what the database has of one player."""

from collections.abc import Mapping

from moguls.server.store.cancellation import stop_if_cancelled
from moguls.server.store.interface import Guest
from moguls.server.store.packing import rewritten
from moguls.server.store.postgres.database import Database

SCANNED_AT_ONCE = 5000  # So that each statement ends well within its timeout.

_LIVE_TABLES_WITH = "SELECT id FROM moguls.tables WHERE live AND position(%s::bytea IN head) > 0"
_SOME_TABLES_WITH = """
    SELECT max(id), array_agg(id) FILTER (WHERE position(%s::bytea IN head) > 0)
    FROM (SELECT id, head FROM moguls.tables WHERE id > %s ORDER BY id LIMIT %s) AS some_tables
"""
_REWRITE_MOVES = """
    UPDATE moguls.journal SET entry = new.entry FROM unnest(%b::int[], %b::bytea[]) AS new (seq, entry)
    WHERE table_id = %s AND journal.seq = new.seq
"""
_NEXT_PACKED = """
    SELECT last_seq, moves FROM moguls.packed WHERE table_id = %s AND last_seq >= %s::int8
    ORDER BY last_seq LIMIT 1
"""
_REWRITE_PACKED = """
    UPDATE moguls.packed SET moves = %b WHERE table_id = %s AND last_seq = %s::int8 AND moves = %b RETURNING 1
"""
_REWRITE_HEAD = "UPDATE moguls.tables SET head = %s, listing = NULL WHERE id = %s AND head = %s AND NOT live"
_FORGET = """
    WITH guest AS (DELETE FROM moguls.guests WHERE player = %(player)s)
    DELETE FROM moguls.played WHERE player = %(player)s
"""


class PostgresPersonalData:
    def __init__(self, database: Database) -> None:
        self._db = database

    def tables_with(self, part: bytes, only_live: bool) -> list[str]:
        if only_live:
            return [table for (table,) in self._db.run(_LIVE_TABLES_WITH, [part])]
        tables: list[str] = []
        last = ""
        while last is not None:
            stop_if_cancelled()
            [(last, found)] = self._db.run(_SOME_TABLES_WITH, [part, last, SCANNED_AT_ONCE])
            tables += found or ()
        return tables

    def guest_of(self, player: str) -> Guest | None:
        rows = self._db.run("SELECT * FROM moguls.guests WHERE player = %s", [player])
        return Guest(*rows[0]) if rows else None

    def rewrite_moves(self, table: str, entries: Mapping[int, bytes]) -> None:
        self._db.run(_REWRITE_MOVES, [list(entries), list(entries.values()), table])
        # Second, so as to find the moves that have been packed meanwhile.
        left = sorted(entries)
        while left and (rows := self._db.run(_NEXT_PACKED, [table, left[0]])):
            [(last_seq, old)] = rows
            new = rewritten(table, old, entries)
            # Another erasure may have rewritten the row first.
            if new is None or self._db.run(_REWRITE_PACKED, [new, table, last_seq, old]):
                left = [seq for seq in left if seq > last_seq]

    def rewrite_head(self, table: str, old: bytes, new: bytes) -> None:
        self._db.run(_REWRITE_HEAD, [new, table, old])

    def forget(self, player: str) -> None:
        self._db.run(_FORGET, {"player": player})

    def compact(self) -> None:
        """The files are PostgreSQL's. It reuses the room of old rows, and of its log, in its own time."""
