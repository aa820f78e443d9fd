"""The clients of one table, taken together."""

from moguls.loadtest.play.client import Client, Role, UserListener
from moguls.loadtest.play.ledger import Ledger
from moguls.loadtest.play.observed import ObservedTable
from moguls.loadtest.play.stage import Stage
from moguls.protocol.codec import CBOR, JSON


class Party:
    """`clients` has the players, of whom the first opens the table, and then the spectators."""

    def __init__(self, stage: Stage, table: ObservedTable, listener: UserListener) -> None:
        self._stage = stage
        self._table = table
        self._listener = listener
        self._turn = next(stage.turns)
        self.clients: list[Client] = []
        self.players = [self._add("player" if number else "host") for number in range(stage.plan.players)]
        for _ in range(stage.plan.spectators):
            self._add("spectator")

    def add_slow_reader(self) -> bool:
        """False if the table has one already."""
        if any(client.slow for client in self.clients):
            return False
        self._add("slow_reader")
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

    def _add(self, role: Role) -> Client:
        number, encoding = len(self.clients), self._stage.plan.encoding
        codec = JSON if encoding == "json" or (encoding == "both" and number % 2) else CBOR
        name = f"Load {number + 1}"
        client = Client(self._stage, self._table, self._listener, name, role, codec, self._turn + number)
        self.clients.append(client)
        client.dial()
        return client
