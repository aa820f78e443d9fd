"""Finding the stored tables that know a player."""

from collections.abc import Iterator
from contextlib import contextmanager

from moguls.server.log import get_logger
from moguls.server.store.cancellation import stop_if_cancelled
from moguls.server.store.interface import DamagedTable, Store, StoredHead
from moguls.server.store.packing import MOVES_PER_ROW
from moguls.server.table.saved.erasing import mentions, packed_id
from moguls.server.table.saved.formats import Head, Unreadable, unpack

_log = get_logger()


class Mentions:
    """It reads every head, so it blocks for a while. `damaged` gathers the tables that cannot be read."""

    def __init__(self, store: Store, player: str) -> None:
        self._store, self._player = store, player
        self.damaged: list[str] = []

    def heads(self, only_live: bool = False) -> Iterator[tuple[Head, StoredHead]]:
        for table in self._store.personal_data.tables_with(packed_id(self._player), only_live):
            stop_if_cancelled()
            head, stored = None, self._store.head(table)
            with self.reading(table):
                head = unpack(stored.head, Head) if stored else None
            if head and stored and mentions(head, self._player):
                yield head, stored

    @contextmanager
    def reading(self, table: str) -> Iterator[None]:
        """Damage ends the block, and costs no other table."""
        try:
            yield
        except (Unreadable, DamagedTable) as error:
            _log.error("table.unreadable", table=table, cause=str(error))
            self.damaged.append(table)


def journal(store: Store, table: str) -> Iterator[tuple[int, bytes]]:
    """All the moves of a table, read in parts so that a long game holds nothing up."""
    after = 0
    while moves := store.moves(table, after, MOVES_PER_ROW):
        yield from moves
        stop_if_cancelled()
        after = moves[-1][0]
