"""Reading a table's moves. Those of a live table are a row each, and a closed table's are packed later.

One statement reads both kinds, so it sees each move once although the game is being packed.
"""

from typing import LiteralString

from moguls.server.store.interface import LAST_SEQ, StoredTable
from moguls.server.store.packing import Moves, between, unpack_moves
from moguls.server.store.postgres.database import Database
from moguls.server.store.postgres.schema import FIRST_PACKED_FORMAT

_TABLES: LiteralString = """
    SELECT id, status, head, body, after, seqs, entries, {packed}
    FROM moguls.tables LEFT JOIN moguls.checkpoints AS c ON table_id = id,
    LATERAL (SELECT coalesce(c.seq - %(recent)s::int, 0) AS after, %(until)s::int8 AS until) AS wanted,
    LATERAL ({loose}) AS loose WHERE id = ANY (%(tables)s::text[])
"""
_MOVES: LiteralString = """
    SELECT seqs, entries, {packed}
    FROM moguls.tables, (SELECT %(after)s::int8 AS after, %(until)s::int8 AS until) AS wanted,
    LATERAL ({loose}) AS loose WHERE id = %(table)s
"""
_LOOSE: LiteralString = """
    SELECT array_agg(seq) AS seqs, array_agg(entry) AS entries FROM moguls.journal
    WHERE table_id = id AND seq > after AND seq <= until
"""
_PACKED: LiteralString = """
    ARRAY(SELECT moves FROM moguls.packed WHERE table_id = id AND last_seq > after AND last_seq <= coalesce(
        (SELECT min(last_seq) FROM moguls.packed WHERE table_id = id AND last_seq >= until), until))
"""


class Journal:
    def __init__(self, database: Database, version: int) -> None:
        self._db = database
        packed = _PACKED if version >= FIRST_PACKED_FORMAT else "'{}'::bytea[]"
        self._tables = _TABLES.format(loose=_LOOSE, packed=packed)
        self._moves = _MOVES.format(loose=_LOOSE, packed=packed)

    def tables(self, tables: list[str], before_checkpoint: int | None) -> list[StoredTable]:
        rows = self._db.run(self._tables, {"recent": before_checkpoint, "until": LAST_SEQ, "tables": tables})
        return [
            StoredTable(table, status, head, checkpoint, between(_entries(table, *moves), after, LAST_SEQ))
            for table, status, head, checkpoint, after, *moves in rows
        ]

    def moves(self, table: str, after: int, until: int) -> Moves | None:
        rows = self._db.run(self._moves, {"table": table, "after": after, "until": until})
        return between(_entries(table, *rows[0]), after, until) if rows else None


def _entries(
    table: str, seqs: list[int] | None, entries: list[bytes] | None, packed: list[bytes]
) -> dict[int, bytes]:
    return dict(zip(seqs or (), entries or (), strict=True)) | unpack_moves(table, packed)
