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
]


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Bring a file from `version` to the newest format, wholly or not at all."""
    if steps := MIGRATIONS[version:]:
        stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(MIGRATIONS)};"
        db.executescript(f"BEGIN IMMEDIATE; {''.join(steps)} {stamp} COMMIT;")
