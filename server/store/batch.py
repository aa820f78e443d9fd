"""A run of writes boiled down to its net effect, so that a database needs one statement for each kind."""

from collections.abc import Iterable

from moguls.server.store.interface import AppendMove, DropTable, Guest, SaveBoard, SaveTable, Write


class Batch:
    """Apply `dropped` first, then `saved`, then the rest in any order.

    The tables in `dropped` and `saved` lose all their seats, and `seats` gives the new ones:
    a player's table, or None for a player who is left with no seat anywhere.
    """

    def __init__(self, writes: Iterable[Write]) -> None:
        self.dropped: set[str] = set()
        self.saved: dict[str, SaveTable] = {}
        self.seats: dict[str, str | None] = {}
        self.moves: list[AppendMove] = []
        self.guests: dict[bytes, Guest] = {}
        self.boards: dict[str, bytes] = {}
        for write in writes:
            if isinstance(write, AppendMove):
                self.moves.append(write)
            elif isinstance(write, SaveTable):
                self._save(write)
            elif isinstance(write, DropTable):
                self._drop(write.table)
            elif isinstance(write, SaveBoard):
                self.boards[write.digest] = write.body
            else:
                self.guests[write.token_hash] = write

    @property
    def only_moves(self) -> bool:
        return not (self.dropped or self.saved or self.guests or self.boards)

    def _save(self, table: SaveTable) -> None:
        self._unseat(table.table)
        self.saved[table.table] = table
        if table.live:
            self.seats.update(dict.fromkeys(table.members, table.table))

    def _drop(self, name: str) -> None:
        self._unseat(name)
        self.dropped.add(name)
        self.moves = [move for move in self.moves if move.table != name]

    def _unseat(self, name: str) -> None:
        if earlier := self.saved.pop(name, None):
            self.seats.update({player: None for player in earlier.members if self.seats.get(player) == name})
