"""A table's state machine on its own, with no event loop and no store."""

import itertools

from moguls.engine import default_board
from moguls.protocol import client_messages as sent
from moguls.protocol.values import Settings
from moguls.server.table.messages import Attendee, Command, Departed, Joined
from moguls.server.table.outcome import Dismiss, Send
from moguls.server.table.saved.formats import Head
from moguls.server.table.table import Table
from moguls.server.table.timing import TableConfig

GRACE_S = 60
ANN, BOB, CY, DEE = (
    Attendee(conn, name.lower(), name, "") for conn, name in enumerate(["Ann", "Bob", "Cy", "Dee"])
)


class Driver:
    """Keeps the time, and the timer that the table last asked for."""

    def __init__(self, quick=False, **settings):
        board, ids = default_board(), itertools.count()
        self.head = Head("t", "lobby", Settings(**settings), board.digest, bytes(32), quick=quick)
        config = TableConfig(GRACE_S, 86_400, 1, 1, lambda: f"bot{next(ids)}", lambda: 1e9)
        self.table, self.now, self.timer = Table(self.head, board, config, 0), 0, None

    def handle(self, message):
        outcome = self.table.handle(message, self.now)
        self.timer = outcome.timer
        return outcome

    def ask(self, attendee, request):
        return self.handle(Command(attendee.conn, request))

    def drop(self, attendee):
        return self.handle(Departed(attendee.conn, 1006, "link_lost", deliberate=False))

    def fire(self):
        self.now = max(self.now, self.timer.at)
        return self.handle(self.timer)

    def start(self, *attendees):
        """Returns them in seat order."""
        for attendee in attendees:
            self.handle(Joined(attendee))
        self.ask(attendees[0], sent.Start())
        by_player = {attendee.player: attendee for attendee in attendees}
        return [by_player[member.player] for member in self.head.in_seat_order()]


def messages(outcome):
    return [each.message for each in outcome.deliveries if isinstance(each, Send)]


def summary(outcome):
    """The kinds of the writes, and each delivery's kind and connection."""
    return [type(write).__name__ for write in outcome.writes], [
        (type(each.message).__name__, each.to) if isinstance(each, Send) else ("Dismiss", each.conn)
        for each in outcome.deliveries
        if isinstance(each, Send | Dismiss)
    ]
