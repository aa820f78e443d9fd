"""Packing closed games, and the database's size."""

import hashlib
from collections.abc import Callable

from moguls.server.store.interface import Space
from moguls.server.store.packing import MOVES_PER_ROW, pack_moves
from moguls.server.store.postgres.database import Database

_FIRST_ROW = """
    SELECT array_agg(seq ORDER BY seq), array_agg(entry ORDER BY seq) FROM moguls.journal
    WHERE table_id = %(table)s AND seq <= (
        SELECT (min(seq) + %(most)s::int - 1) / %(most)s::int * %(most)s::int
        FROM moguls.journal WHERE table_id = %(table)s)
"""
# The files never shrink by themselves, so their size alone would keep a store full for good. Once a vacuum
# has counted a table's rows, those bound its size: a row is its values, a header, and an entry in each index.
_SIZE = """
    WITH own AS (SELECT * FROM pg_class WHERE relnamespace = 'moguls'::regnamespace AND relkind = 'r'),
    parts AS (
        SELECT oid, reltuples, pg_total_relation_size(oid) - coalesce(
            pg_total_relation_size(nullif(reltoastrelid, 0)), 0) AS file_bytes,
            (SELECT sum(avg_width) FROM pg_stats WHERE schemaname = 'moguls' AND tablename = relname) AS width
        FROM own
        UNION ALL
        SELECT oid, reltuples, pg_total_relation_size(oid), 2000 FROM pg_class
        WHERE oid = ANY (ARRAY(SELECT reltoastrelid FROM own)))
    SELECT sum(least(file_bytes, CASE WHEN reltuples >= 0 THEN
        greatest(reltuples, pg_stat_get_live_tuples(oid) + pg_stat_get_dead_tuples(oid))
        * (coalesce(width, 8000) + 32 + 64 * (SELECT count(*) FROM pg_index WHERE indrelid = parts.oid))
    END))::int8
    FROM parts
"""


class PostgresUpkeep:
    def __init__(self, database: Database, epoch: Callable[[], int]) -> None:
        self._db, self._epoch = database, epoch

    def next_to_pack(self) -> str | None:
        table: str | None = self._db.run("SELECT moguls.next_to_pack(%s::int8)", [self._epoch()])[0][0]
        return table

    def pack(self, table: str) -> None:
        [(seqs, entries)] = self._db.run(_FIRST_ROW, {"table": table, "most": MOVES_PER_ROW})
        moves = list(zip(seqs or (), entries or (), strict=True))
        digest = hashlib.sha256(b"".join(entries or ())).digest()
        self._db.run(
            "SELECT moguls.pack(%s::text, %s::int, %b::bytea, %b::bytea)",
            [table, seqs[-1] if seqs else 0, digest, pack_moves(moves)],
        )

    def shrink(self) -> bool:
        """That is left to autovacuum."""
        return False

    def space(self) -> Space:
        return Space(self._db.run(_SIZE)[0][0])
