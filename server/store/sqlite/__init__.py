"""The default store: one SQLite file."""

from moguls.server.store.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
