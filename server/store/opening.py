"""From the value of `--store` to a store."""

import os
from importlib.util import find_spec
from pathlib import Path

from moguls.server.store.interface import Store, StoreError
from moguls.server.store.location import describe, postgres_url
from moguls.server.store.memory import MemoryStore
from moguls.server.store.sqlite import SqliteStore

__all__ = ["describe", "open_store", "require_postgres_extra"]


def open_store(location: str, *, read_only: bool = False) -> Store:
    """Open `memory`, an SQLite file or a PostgreSQL URL.

    A `read_only` store works beside a running server: it takes no lock and creates no store.
    """
    if location == "memory":
        return MemoryStore()
    if url := postgres_url(location):
        require_postgres_extra()
        from moguls.server.store.postgres import PostgresStore

        return PostgresStore(url, read_only=read_only)
    path = os.path.expanduser(location)  # noqa: PTH111 (pathlib's raises for an unknown user)
    return SqliteStore(Path(path), read_only=read_only)


def require_postgres_extra() -> None:
    if not (find_spec("psycopg") and find_spec("psycopg_pool")):
        raise StoreError("A PostgreSQL store needs an extra: pip install 'moguls[postgres]'")
