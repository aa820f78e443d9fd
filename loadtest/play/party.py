"""The clients of one table, taken together."""

from typing import TYPE_CHECKING

from moguls.loadtest.play.client import Client
from moguls.loadtest.play.ledger import Ledger
from moguls.protocol.codec import CBOR, JSON

if TYPE_CHECKING:
    from moguls.loadtest.play.table import Table


class Party:
    """`clients` has the players, of whom the first opens the table, and then the spectators."""

    def __init__(self, table: "Table") -> None:
        self._table = table
        self._turn = next(table.stage.turns)
        self.clients: list[Client] = []
        self.players = [self._add(watches=False) for _ in range(table.stage.plan.players)]
        for _ in range(table.stage.plan.spectators):
            self._add(watches=True)

    def add_slow_reader(self) -> bool:
        """False if the table has one already."""
        if any(client.slow for client in self.clients):
            return False
        self._add(watches=True, slow=True)
        return True

    def at_seat(self, seat: int) -> Client | None:
        return next((player for player in self.players if player.seat == seat), None)

    def in_the_game(self, ledger: Ledger) -> list[Client]:
        """The players who are connected and not out."""
        present = (each for each in self.players if each.seq is not None and not each.gone)
        return [each for each in present if each.seat is not None and not ledger.is_out(each.seat)]

    def is_gathered(self) -> bool:
        return all(client.seq is not None for client in self.clients)

    def has_heard(self, seq: int) -> bool:
        """Players who are away will learn it from their snapshots."""
        return all(each.seq == seq or each.seq is None or each.gone for each in self.players)

    def is_audited(self, seq: int) -> bool:
        return all(each.audited_seq == seq or each.gone or each.slow for each in self.clients)

    def hindrances(self) -> list[str]:
        return sorted({client.hindrance for client in self.clients} - {""})

    def ping(self) -> None:
        for client in self.clients:
            if not client.slow:
                client.ping()

    def _add(self, watches: bool, slow: bool = False) -> Client:
        number, encoding = len(self.clients), self._table.stage.plan.encoding
        codec = JSON if encoding == "json" or (encoding == "both" and number % 2) else CBOR
        client = Client(self._table, f"Load {number + 1}", codec, self._turn + number, watches, slow)
        self.clients.append(client)
        client.dial()
        return client
