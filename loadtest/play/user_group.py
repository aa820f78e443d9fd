"""The users of one table, taken together."""

from moguls.loadtest.play.context import LoadContext
from moguls.loadtest.play.ledger import Ledger
from moguls.loadtest.play.observed import ObservedTable
from moguls.loadtest.play.steps import Move
from moguls.loadtest.play.user import Role, UserListener, VirtualUser
from moguls.protocol.codec import CBOR, JSON


class UserGroup:
    """`all` has the players, of whom the first opens the table, and then the spectators."""

    def __init__(self, context: LoadContext, table: ObservedTable, listener: UserListener) -> None:
        self._context = context
        self._table = table
        self._listener = listener
        self._url_index = next(context.table_numbers)
        self.all: list[VirtualUser] = []
        self.players = [self._add("player" if number else "host") for number in range(context.plan.players)]
        for _ in range(context.plan.spectators):
            self._add("spectator")

    def add_slow_reader(self) -> bool:
        """False if the table has one already."""
        if any(user.slow for user in self.all):
            return False
        self._add("slow_reader")
        return True

    def at_seat(self, seat: int) -> VirtualUser | None:
        return next((player for player in self.players if player.seat == seat), None)

    def in_the_game(self, ledger: Ledger) -> list[VirtualUser]:
        """The players who are connected and not out."""
        present = (each for each in self.players if each.seq is not None and not each.gone)
        return [each for each in present if each.seat is not None and not ledger.is_out(each.seat)]

    def is_gathered(self) -> bool:
        return all(user.seq is not None for user in self.all)

    def has_heard(self, seq: int) -> bool:
        """Players who are away will learn it from their snapshots."""
        return all(each.seq == seq or each.seq is None or each.gone for each in self.players)

    def is_audited(self, seq: int) -> bool:
        return all(each.audited_seq == seq or each.gone or each.slow for each in self.all)

    def last_errors(self) -> list[str]:
        return sorted({user.last_error for user in self.all} - {""})

    def ping(self) -> None:
        for user in self.all:
            if not user.slow:
                user.ping()

    def ping_while_waiting(self, answering_since: float) -> None:
        """Sparingly, or the pings for its late moves would keep a busy server overloaded.

        Nobody has two open at once. On a node that still answers, only a late move's own player sends one.
        """
        step = self._table.awaited
        for user in self.all:
            is_bystander = isinstance(step, Move) and user.seat != step.seat
            if is_bystander and self._context.heard_at.get(user.url, 0) > answering_since:
                continue
            if not user.slow and user.asked_at is None:
                user.ping()

    def _add(self, role: Role) -> VirtualUser:
        number, encoding = len(self.all), self._context.plan.encoding
        codec = JSON if encoding == "json" or (encoding == "both" and number % 2) else CBOR
        name = f"Load {number + 1}"
        user = VirtualUser(
            self._context, self._table, self._listener, name, role, codec, self._url_index + number
        )
        self.all.append(user)
        user.connect()
        return user
