"""What the database knows of the nodes, and of who runs which table."""

from typing import NamedTuple

from moguls.server.store.postgres.database import Database

LISTED_PER_STATUS = 500

_LISTINGS = """
    SELECT epoch, listing FROM unnest(ARRAY['lobby', 'running', 'finished']) AS wanted, LATERAL (
        SELECT epoch, listing FROM moguls.tables
        WHERE live AND listing IS NOT NULL AND status = wanted AND epoch <> %s
        ORDER BY saved_at DESC LIMIT %s) AS latest
"""


class Ownership(NamedTuple):
    """A live table's lease. None while it is between nodes."""

    epoch: int | None


class Census:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ownership(self, table: str) -> Ownership | None:
        rows = self._database.run("SELECT epoch FROM moguls.tables WHERE id = %s AND live", [table])
        return Ownership(*rows[0]) if rows else None

    def has_free_tables(self) -> bool:
        return bool(self._database.run("SELECT 1 FROM moguls.tables WHERE live AND epoch IS NULL LIMIT 1"))

    def listings(self, except_epoch: int) -> list[tuple[int, bytes]]:
        """The epoch and listing of the public tables of each status that were saved last, newest first."""
        return self._database.run(_LISTINGS, [except_epoch, LISTED_PER_STATUS])
