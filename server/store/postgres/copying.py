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
    has_index = bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'played'").fetchall())
    tables = db.execute("SELECT id, status, live, saved_at, head, listing FROM tables")
    while some := tables.fetchmany(TABLES_AT_ONCE):
        rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        for table, status, live, *rest in some:
            try:
                _add_game(rows, db, table, tails.of(table))
            except DamagedTable as error:
                copied.unreadable.append(str(error))
                continue
            index = _add_played(rows, db, table) if has_index else (None, False)
            # No owner, so a node claims it.
            rows["tables"].append((table, None, status, bool(live), *rest, *index))
            copied.live += live
            copied.finished += not live
        copied.moves += len(rows["journal"])
        for target, values in rows.items():
            with postgres.cursor().copy(f"COPY moguls.{target} FROM STDIN") as stream:
                for row in values:
                    stream.write_row(row)
    for target, marks in (("guests", "%s, %s, %s, %s"), ("boards", "%s, %s")):
        insert = f"INSERT INTO moguls.{target} VALUES ({marks}) ON CONFLICT DO NOTHING"
        postgres.cursor().executemany(insert, db.execute(f"SELECT * FROM {target}"))
    return copied


def _add_game(
    rows: dict[str, list[tuple[object, ...]]], db: sqlite3.Connection, table: str, tail: list[AppendMove]
) -> None:
    stored = read_table(db, table, tail, whole=True)
    assert stored is not None
    rows["journal"] += [(table, seq, entry) for seq, entry in stored.entries]
    seats = db.execute("SELECT * FROM seats WHERE table_id = ?", [table])
    rows["all_seats"] += [(player, table, any(out)) for player, _, *out in seats]  # Format 1 has no `out`.
    filed = db.execute("SELECT table_id, seq, body FROM checkpoints WHERE table_id = ?", [table]).fetchall()
    unfiled = [(table, move.seq, move.checkpoint) for move in tail if move.checkpoint is not None]
    rows["checkpoints"] += (filed + unfiled)[-1:]


def _add_played(
    rows: dict[str, list[tuple[object, ...]]], db: sqlite3.Connection, table: str
) -> tuple[float | None, bool]:
    """Returns when the game finished, if it has, and whether it is indexed."""
    played = db.execute("SELECT * FROM played WHERE table_id = ?", [table]).fetchall()
    rows["played"] += played
    known = played or db.execute("SELECT * FROM unindexed WHERE table_id = ?", [table]).fetchall()
    return known[0][-1] if known else None, bool(played)
