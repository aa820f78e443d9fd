"""Many rows to a statement.

The sqlite3 module gives up the GIL for each statement and each row of `executemany`, and must then win
it back from the busy event loop. So the number of statements, not of rows, decides how long a commit takes.
"""

import sqlite3
from collections.abc import Collection, Sequence
from itertools import chain

PARAMETERS_MAX = 999  # What every build of SQLite allows.

Statement = tuple[str, Sequence[object]]


def for_rows(sql: str, rows: Sequence[Sequence[object]]) -> list[Statement]:
    """`sql` with its `{}` filled by `(?, ?), (?, ?), …`; no statement for no rows."""
    statements: list[Statement] = []
    at_once = PARAMETERS_MAX // len(rows[0]) if rows else 1
    for start in range(0, len(rows), at_once):
        some = rows[start : start + at_once]
        marks = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
        statements.append((sql.format(marks), list(chain.from_iterable(some))))
    return statements


def delete(table: str, column: str, keys: Collection[str]) -> list[Statement]:
    return for_rows(f"DELETE FROM {table} WHERE {column} IN (VALUES {{}})", [(key,) for key in keys])


def run_atomically(db: sqlite3.Connection, statements: Sequence[Statement]) -> None:
    if len(statements) == 1:
        db.execute(*statements[0])
        return
    db.execute("BEGIN IMMEDIATE")
    try:
        for statement in statements:
            db.execute(*statement)
        db.execute("COMMIT")
    except BaseException:
        db.rollback()
        raise
