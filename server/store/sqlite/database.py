"""The open file: one connection that writes, and one that reads beside it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from moguls.server.store.cancellation import stop_if_cancelled
from moguls.server.store.interface import BadWrite, FinishedTable, Place, StoreError
from moguls.server.store.sqlite import file

_INSTRUCTIONS_PER_CHECK = 20_000


@contextmanager
def cancellable(db: sqlite3.Connection) -> Iterator[None]:
    """Ends a long statement, which then changes nothing, once its caller is cancelled."""
    db.set_progress_handler(stop_if_cancelled, _INSTRUCTIONS_PER_CHECK)
    try:
        yield
    except sqlite3.OperationalError:
        stop_if_cancelled()  # SQLite reports the handler's exception only as "interrupted".
        raise
    finally:
        db.set_progress_handler(None, 0)


class Database:
    def __init__(self, path: Path, read_only: bool) -> None:
        self.path, self.read_only = path, read_only
        self._read_lock, self._write_lock = threading.Lock(), threading.Lock()
        with file.explained(path), ExitStack() as opened:
            if not read_only:
                opened.enter_context(file.lock(path))
                self._writer = opened.enter_context(closing(file.connect(path, read_only=False)))
                self._writer.execute("SELECT 1 FROM tables LIMIT 1").fetchall()  # So that the log exists.
                self._watch = file.Watch(path)
            self._reader = opened.enter_context(closing(file.connect(path, read_only=True)))
            self._opened = opened.pop_all()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        if self.read_only:
            raise StoreError(f"The store {self.path} was opened only for reading.")
        with self._write_lock, file.explained(self.path):
            self._watch.check()
            yield self._writer

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._read_lock, file.explained(self.path):
            yield self._reader

    def query(self, sql: str, *values: object) -> list[Any]:
        with self.reading() as db:
            return db.execute(sql, values).fetchall()

    def scan(self, sql: str, *values: object) -> list[Any]:
        """A slow query, on a connection of its own so that no player waits for it."""
        with (
            file.explained(self.path),
            closing(file.connect(self.path, read_only=True)) as db,
            cancellable(db),
        ):
            return db.execute(sql, values).fetchall()

    def head(self, table: str) -> bytes:
        """Empty if its pages are damaged. Heads are read one by one, so that this costs no other."""
        try:
            rows = self.query("SELECT CAST(head AS BLOB) FROM tables WHERE id = ?", table)
        except BadWrite:
            return b""
        return rows[0][0] if rows else b""

    def game(self, finished_at: float, table: str) -> FinishedTable:
        return FinishedTable(Place(finished_at, table), self.head(table))

    def close(self) -> None:
        with self._write_lock, self._read_lock, file.explained(self.path):
            self._opened.close()
