"""Counting and dropping the guests in the database."""

from math import inf

from moguls.server.store.interface import GUESTS_AT_ONCE, GUESTS_COUNTED_AT_ONCE, Guest
from moguls.server.store.postgres.database import Database

# A subquery with LIMIT is run for each guest. With EXISTS, the planner may hash the whole table instead.
_SEATED = "(SELECT true FROM moguls.all_seats WHERE player = g.player LIMIT 1)"
_IN_USE = f"coalesce((SELECT true FROM moguls.played WHERE player = g.player LIMIT 1), {_SEATED}, false)"
# Their limits are no parameters, or the planner would expect many rows and start parallel workers.
_COUNT = f"""
    SELECT count(*), (array_agg(token_hash ORDER BY token_hash DESC))[1]
    FROM (SELECT token_hash FROM moguls.guests WHERE token_hash > %s
          ORDER BY token_hash LIMIT {GUESTS_COUNTED_AT_ONCE}) AS counted
"""
_BY_AGE = f"""
    SELECT *, {_IN_USE} FROM (
        SELECT token_hash, player, name, seen_at FROM moguls.guests
        WHERE (seen_at, token_hash) > (%s::float8, %s::bytea)
        ORDER BY seen_at, token_hash LIMIT {GUESTS_AT_ONCE}) AS g
    ORDER BY seen_at, token_hash
"""
_DROP = f"""
    DELETE FROM moguls.guests AS g WHERE token_hash = %s AND seen_at = %s::float8 AND NOT {_IN_USE}
    RETURNING 1
"""
_SWEEP = f"""
    DELETE FROM moguls.guests WHERE token_hash = ANY (ARRAY(
        SELECT token_hash FROM moguls.guests AS g WHERE seen_at < %s AND {_SEATED} IS NULL
        ORDER BY seen_at LIMIT %s FOR UPDATE SKIP LOCKED)) RETURNING 1
"""


class PostgresGuests:
    def __init__(self, database: Database) -> None:
        self._db = database

    def count(self, after: bytes) -> tuple[int, bytes] | None:
        [(count, last)] = self._db.run(_COUNT, [after])
        return (count, last) if count else None

    def unused(self, after: Guest | None) -> tuple[list[Guest], Guest | None]:
        start = (after.seen_at, after.token_hash) if after else (-inf, b"")
        rows = self._db.run(_BY_AGE, start)
        return [Guest(*row) for *row, in_use in rows if not in_use], Guest(*rows[-1][:-1]) if rows else None

    def latest(self, skipped: int) -> Guest | None:
        rows = self._db.run("SELECT * FROM moguls.guests ORDER BY seen_at DESC LIMIT 1 OFFSET %s", [skipped])
        return Guest(*rows[0]) if rows else None

    def drop(self, guest: Guest) -> bool:
        return bool(self._db.run(_DROP, [guest.token_hash, guest.seen_at]))

    def sweep(self, before: float) -> bool:
        return bool(self._db.run(_SWEEP, [before, GUESTS_AT_ONCE]))
