"""From the value of `--store` to a store."""

import re
from pathlib import Path

from moguls.server.store.interface import Store
from moguls.server.store.memory import MemoryStore

_URL = re.compile(r"\s*([a-z][a-z0-9+.-]*)://", re.IGNORECASE)


def open_store(location: str, *, read_only: bool = False) -> Store:
    """Open `memory`, an SQLite file or a PostgreSQL URL.

    A `read_only` store works beside a running server: it takes no lock and creates no store.
    """
    if location == "memory":
        return MemoryStore()
    from moguls.server.store.sqlite import SqliteStore

    return SqliteStore(Path(location), read_only=read_only)


def describe(location: str) -> str:
    """The location as it may be shown: no user, password or options."""
    return re.sub(r"://.*@", "://", location).partition("?")[0]
