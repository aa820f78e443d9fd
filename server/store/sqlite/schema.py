"""The file's format, as the steps that build it. A released step never changes: append another.

The commands that only read take a file as it is, so they have to work on every format.
"""

import sqlite3

APPLICATION_ID = int.from_bytes(b"Mogl")

MIGRATIONS = [
    """
    CREATE TABLE tables (
        id TEXT PRIMARY KEY, status TEXT NOT NULL, live INTEGER NOT NULL,
        saved_at REAL NOT NULL, head BLOB NOT NULL, listing BLOB
    );
    CREATE INDEX tables_by_age ON tables (live, saved_at);

    CREATE TABLE seats (player TEXT PRIMARY KEY, table_id TEXT NOT NULL) WITHOUT ROWID;
    CREATE INDEX seats_by_table ON seats (table_id);

    CREATE TABLE recent (
        id INTEGER PRIMARY KEY, table_id TEXT NOT NULL, seq INTEGER NOT NULL,
        entry BLOB NOT NULL, checkpoint BLOB
    );
    CREATE TABLE chapters (
        table_id TEXT NOT NULL, last_seq INTEGER NOT NULL, moves BLOB NOT NULL,
        PRIMARY KEY (table_id, last_seq)
    );
    CREATE TABLE checkpoints (table_id TEXT PRIMARY KEY, seq INTEGER NOT NULL, body BLOB NOT NULL);

    CREATE TABLE guests (
        token_hash BLOB PRIMARY KEY, player TEXT NOT NULL, name TEXT NOT NULL, seen_at REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX guests_by_age ON guests (seen_at);

    CREATE TABLE boards (digest TEXT PRIMARY KEY, body BLOB NOT NULL);
    """,
    """
    ALTER TABLE seats RENAME TO single_seats;
    CREATE TABLE seats (
        player TEXT NOT NULL, table_id TEXT NOT NULL, is_out INTEGER NOT NULL, PRIMARY KEY (player, table_id)
    ) WITHOUT ROWID;
    INSERT INTO seats SELECT player, table_id, 0 FROM single_seats;
    DROP TABLE single_seats;
    CREATE INDEX seats_by_table ON seats (table_id);
    """,
    """
    CREATE TABLE played (
        table_id TEXT NOT NULL, player TEXT NOT NULL, finished_at REAL NOT NULL,
        PRIMARY KEY (table_id, player)
    ) WITHOUT ROWID;
    CREATE INDEX played_by_player ON played (player, finished_at, table_id);

    CREATE TABLE unindexed (table_id TEXT PRIMARY KEY, finished_at REAL NOT NULL) WITHOUT ROWID;
    INSERT OR IGNORE INTO unindexed SELECT id, saved_at FROM tables WHERE status = 'finished';
    """,
    """
    CREATE TABLE feed (
        position INTEGER PRIMARY KEY AUTOINCREMENT, table_id TEXT NOT NULL UNIQUE, finished_at REAL NOT NULL
    );
    INSERT OR IGNORE INTO feed (table_id, finished_at)
    SELECT table_id, min(finished_at)
    FROM (SELECT table_id, finished_at FROM played UNION ALL SELECT * FROM unindexed)
    GROUP BY table_id ORDER BY 2, 1;

    CREATE TABLE outbox (
        table_id TEXT PRIMARY KEY, queued_at REAL NOT NULL, due_at REAL NOT NULL, attempts INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX outbox_by_time ON outbox (due_at);

    CREATE TABLE key_values (
        kind TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, expires_at REAL NOT NULL,
        PRIMARY KEY (kind, key)
    ) WITHOUT ROWID;
    CREATE INDEX key_values_by_expiry ON key_values (expires_at);
    """,
    """
    CREATE TABLE unpacked (table_id TEXT PRIMARY KEY, packed_until INTEGER NOT NULL) WITHOUT ROWID;
    INSERT OR IGNORE INTO unpacked SELECT id, 0 FROM tables WHERE live = 0;
    """,
]


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Bring a file from `version` to the newest format, wholly or not at all."""
    if steps := MIGRATIONS[version:]:
        stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(MIGRATIONS)};"
        db.executescript(f"BEGIN IMMEDIATE; {''.join(steps)} {stamp} COMMIT;")
