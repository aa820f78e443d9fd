"""Small values by kind and key, in PostgreSQL."""

from moguls.server.store.postgres.database import Database

_GET = "SELECT value FROM moguls.key_values WHERE kind = %s AND key = %s AND expires_at > %s::float8"
_ALL = "SELECT key, value FROM moguls.key_values WHERE kind = %s AND expires_at > %s::float8"
# It replaces a value that has expired by `stale_at`, and returns what is there either way.
_PUT = """
    INSERT INTO moguls.key_values AS old VALUES (%(kind)s, %(key)s, %(value)s, %(expires_at)s::float8)
    ON CONFLICT (kind, key) DO UPDATE SET
        value = CASE WHEN old.expires_at <= %(stale_at)s::float8 THEN excluded.value ELSE old.value END,
        expires_at = CASE WHEN old.expires_at <= %(stale_at)s::float8 THEN excluded.expires_at
                          ELSE old.expires_at END
    RETURNING value
"""
_SWEEP = """
    DELETE FROM moguls.key_values WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM moguls.key_values WHERE expires_at <= %s::float8 LIMIT 1000 FOR UPDATE SKIP LOCKED))
    RETURNING 1
"""


class PostgresKeyValues:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, kind: str, key: str, now: float) -> bytes | None:
        rows = self._db.run(_GET, [kind, key, now])
        return rows[0][0] if rows else None

    def all(self, kind: str, now: float) -> dict[str, bytes]:
        return dict(self._db.run(_ALL, [kind, now]))

    def put(self, kind: str, key: str, value: bytes, expires_at: float) -> None:
        self.put_if_absent(kind, key, value, expires_at, now=float("inf"))

    def put_if_absent(self, kind: str, key: str, value: bytes, expires_at: float, now: float) -> bytes:
        row = {"kind": kind, "key": key, "value": value, "expires_at": expires_at, "stale_at": now}
        return bytes(self._db.run(_PUT, row)[0][0])

    def delete(self, kind: str, key: str) -> None:
        self._db.run("DELETE FROM moguls.key_values WHERE kind = %s AND key = %s", [kind, key])

    def sweep(self, now: float) -> bool:
        return bool(self._db.run(_SWEEP, [now]))
