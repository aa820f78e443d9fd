"""The store that several nodes share. Needs `moguls[postgres]`."""

from moguls.server.store.postgres.store import PostgresStore

__all__ = ["PostgresStore"]
