"""Copies everything in an SQLite store into PostgreSQL, in one transaction."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import psycopg
from msgspec import Struct
from psycopg.rows import TupleRow

from moguls.server.store.interface import AppendMove, DamagedTable, StoreError
from moguls.server.store.location import describe
from moguls.server.store.packing import MOVES_PER_ROW, pack_moves
from moguls.server.store.postgres.database import session
from moguls.server.store.postgres.schema import migrate
from moguls.server.store.sqlite import file
from moguls.server.store.sqlite.journal import Tails, read_table

TABLES_AT_ONCE = 100


class Copied(Struct):
    """What `copy_store` found. `unreadable` says why, for each table that was left behind."""

    live: int = 0
    finished: int = 0
    moves: int = 0
    unreadable: list[str] = []


def copy_store(source: Path, url: str) -> Copied:
    """Refuses a file that a server is using, and a database that already has any of its tables."""
    with (
        file.explained(source),
        closing(file.connect(source, read_only=True)) as db,
        file.lock(source),
        session(url) as postgres,
    ):
        migrate(postgres)
        try:
            with postgres.transaction():
                return _copy(db, postgres)
        except psycopg.errors.UniqueViolation:
            raise StoreError(
                f"The database {describe(url)} already has some of these tables. Nothing was copied."
            ) from None


def _copy(db: sqlite3.Connection, postgres: psycopg.Connection[TupleRow]) -> Copied:
    copied, tails = Copied(), Tails(db)
    parts = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}  # Older formats have fewer.
    keeps_positions = "feed" in parts and _continue_feed(db, postgres)
    tables = db.execute("SELECT id, status, live, saved_at, head, listing FROM tables")
    while some := tables.fetchmany(TABLES_AT_ONCE):
        rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        for table, status, live, *rest in some:
            try:
                copied.moves += _add_game(rows, db, table, live, tails.of(table))
            except DamagedTable as error:
                copied.unreadable.append(str(error))
                continue
            at, indexed = _add_played(rows, db, table) if "played" in parts else (None, False)
            finished_at, position = _in_feed(db, table) if keeps_positions else (None, None)
            if "outbox" in parts:
                rows["outbox"] += db.execute("SELECT * FROM outbox WHERE table_id = ?", [table])
            # No owner, so a node claims it.
            rows["tables"].append(
                (table, None, status, bool(live), *rest, finished_at or at, indexed, position)
            )
            copied.live += live
            copied.finished += not live
        for target, values in rows.items():
            with postgres.cursor().copy(f"COPY moguls.{target} FROM STDIN") as stream:
                for row in values:
                    stream.write_row(row)
    for target, columns in (("guests", 4), ("boards", 2), ("key_values", 4)):
        if target in parts:
            insert = (
                f"INSERT INTO moguls.{target} VALUES ({', '.join(['%s'] * columns)}) ON CONFLICT DO NOTHING"
            )
            postgres.cursor().executemany(insert, db.execute(f"SELECT * FROM {target}"))
    return copied


def _continue_feed(db: sqlite3.Connection, postgres: psycopg.Connection[TupleRow]) -> bool:
    """Whether the file's cursors stay good, which they do unless the database has a feed of its own."""
    [(end,)] = db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'feed'")
    return bool(
        postgres.execute("UPDATE moguls.feed SET last_position = %s WHERE last_position = 0", [end]).rowcount
    )


def _in_feed(db: sqlite3.Connection, table: str) -> tuple[float | None, int | None]:
    found = db.execute("SELECT finished_at, position FROM feed WHERE table_id = ?", [table]).fetchone()
    return found or (None, None)


def _add_game(
    rows: dict[str, list[tuple[object, ...]]],
    db: sqlite3.Connection,
    table: str,
    live: bool,
    tail: list[AppendMove],
) -> int:
    """Returns the number of its moves."""
    stored = read_table(db, table, tail, whole=True)
    assert stored is not None
    if live:
        rows["journal"] += [(table, seq, entry) for seq, entry in stored.entries]
    else:
        parts = (
            stored.entries[at : at + MOVES_PER_ROW] for at in range(0, len(stored.entries), MOVES_PER_ROW)
        )
        rows["packed"] += [(table, moves[-1][0], pack_moves(moves)) for moves in parts]
    seats = db.execute("SELECT * FROM seats WHERE table_id = ?", [table])
    rows["all_seats"] += [(player, table, any(out)) for player, _, *out in seats]  # Format 1 has no `out`.
    filed = db.execute("SELECT table_id, seq, body FROM checkpoints WHERE table_id = ?", [table]).fetchall()
    unfiled = [(table, move.seq, move.checkpoint) for move in tail if move.checkpoint is not None]
    rows["checkpoints"] += (filed + unfiled)[-1:]
    return len(stored.entries)


def _add_played(
    rows: dict[str, list[tuple[object, ...]]], db: sqlite3.Connection, table: str
) -> tuple[float | None, bool]:
    """Returns when the game finished, if it has, and whether it is indexed."""
    played = db.execute("SELECT * FROM played WHERE table_id = ?", [table]).fetchall()
    rows["played"] += played
    known = played or db.execute("SELECT * FROM unindexed WHERE table_id = ?", [table]).fetchall()
    return known[0][-1] if known else None, bool(played)
