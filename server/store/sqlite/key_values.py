"""Small values by kind and key, in SQLite."""

from moguls.server.store.sqlite.database import Database

SWEPT_AT_ONCE = 250

_GET = "SELECT value FROM key_values WHERE kind = ? AND key = ? AND expires_at > ?"
_PUT = "INSERT OR REPLACE INTO key_values VALUES (?, ?, ?, ?)"
_SWEEP = """
    DELETE FROM key_values WHERE (kind, key) IN (
        SELECT kind, key FROM key_values WHERE expires_at <= ? LIMIT ?)
"""


class SqliteKeyValues:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, kind: str, key: str, now: float) -> bytes | None:
        rows = self._db.query(_GET, kind, key, now)
        return rows[0][0] if rows else None

    def all(self, kind: str, now: float) -> dict[str, bytes]:
        return dict(
            self._db.query("SELECT key, value FROM key_values WHERE kind = ? AND expires_at > ?", kind, now)
        )

    def put(self, kind: str, key: str, value: bytes, expires_at: float) -> None:
        with self._db.writing() as db:
            db.execute(_PUT, [kind, key, value, expires_at])

    def put_if_absent(self, kind: str, key: str, value: bytes, expires_at: float, now: float) -> bytes:
        with self._db.writing() as db:
            if rows := db.execute(_GET, [kind, key, now]).fetchall():
                return bytes(rows[0][0])
            db.execute(_PUT, [kind, key, value, expires_at])
        return value

    def delete(self, kind: str, key: str) -> None:
        with self._db.writing() as db:
            db.execute("DELETE FROM key_values WHERE kind = ? AND key = ?", [kind, key])

    def sweep(self, now: float) -> bool:
        with self._db.writing() as db:
            return bool(db.execute(_SWEEP, [now, SWEPT_AT_ONCE]).rowcount)
