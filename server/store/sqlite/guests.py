"""Counting and dropping the guests in the file."""

from math import inf

from moguls.server.store.interface import GUESTS_AT_ONCE, GUESTS_COUNTED_AT_ONCE, Guest
from moguls.server.store.sqlite.database import Database

_SEATED = "EXISTS (SELECT 1 FROM seats WHERE player = guests.player)"
_IN_USE = f"(EXISTS (SELECT 1 FROM played WHERE player = guests.player) OR {_SEATED})"
_COUNT = """
    SELECT count(*), max(token_hash)
    FROM (SELECT token_hash FROM guests WHERE token_hash > ? ORDER BY token_hash LIMIT ?)
"""
_BY_AGE = f"""
    SELECT *, {_IN_USE} FROM guests WHERE (seen_at, token_hash) > (?, ?) ORDER BY seen_at, token_hash LIMIT ?
"""
_DROP = f"DELETE FROM guests WHERE token_hash = ? AND seen_at = ? AND NOT {_IN_USE}"
_SWEEP = f"""
    DELETE FROM guests WHERE token_hash IN (
        SELECT token_hash FROM guests WHERE seen_at < ? AND NOT {_SEATED} LIMIT ?)
"""


class SqliteGuests:
    def __init__(self, database: Database) -> None:
        self._db = database

    def count(self, after: bytes) -> tuple[int, bytes] | None:
        [(count, last)] = self._db.query(_COUNT, after, GUESTS_COUNTED_AT_ONCE)
        return (count, last) if count else None

    def unused(self, after: Guest | None) -> tuple[list[Guest], Guest | None]:
        start = (after.seen_at, after.token_hash) if after else (-inf, b"")
        rows = self._db.query(_BY_AGE, *start, GUESTS_AT_ONCE)
        return [Guest(*row) for *row, in_use in rows if not in_use], Guest(*rows[-1][:-1]) if rows else None

    def latest(self, skipped: int) -> Guest | None:
        rows = self._db.query("SELECT * FROM guests ORDER BY seen_at DESC LIMIT 1 OFFSET ?", skipped)
        return Guest(*rows[0]) if rows else None

    def drop(self, guest: Guest) -> bool:
        with self._db.writing() as db:
            return bool(db.execute(_DROP, [guest.token_hash, guest.seen_at]).rowcount)

    def sweep(self, before: float) -> bool:
        with self._db.writing() as db:
            return bool(db.execute(_SWEEP, [before, GUESTS_AT_ONCE]).rowcount)
