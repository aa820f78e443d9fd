"""Tells the player what the server says."""

from collections.abc import Iterable

from rich.rule import Rule

from moguls.engine.board import Board, board_from_json
from moguls.engine.events import Event, TurnStarted
from moguls.engine.narration import narrate
from moguls.protocol import server_messages as news
from moguls.server.terminal.screen import Screen, plain

_CAUSES = {
    "clock": "Time ran out, so the clock moves for {}.",
    "left": "{} has left.",
    "disconnected": "{} did not come back in time.",
    "idle": "{} ran out of time too often.",
    "removed": "{} was removed by the operator.",
}
_DEPARTURES = {
    "removed": "You have been removed from the table.",
    "expired": "The table has expired.",
    "closed": "The table has been closed.",
    "broken": "The table has stopped because of a fault in the server.",
}


class Narrator:
    def __init__(self, screen: Screen) -> None:
        self.board: Board | None = None
        self._screen = screen
        self._seats: list[news.SeatInfo] | None = None
        self._seq = 0
        self._chat_seen = False

    def hear(self, message: news.ServerMessage) -> None:
        match message:
            case news.TableInfo():
                self._tell_seats(message)
            case news.Snapshot():
                self._tell_snapshot(message)
            case news.Update():
                self._seq = message.seq
                if message.cause in _CAUSES and self._seats:
                    name = self._seats[message.seat].name
                    self._screen.tell(_CAUSES[message.cause].format(name), "yellow")
                self._tell_events(message.events)
            case news.Chat() if not (message.past and self._chat_seen):
                self._chat_seen = True
                for line in message.lines:
                    self._screen.tell(f'{line.name} says: "{line.text}"', "cyan")
            case news.Notice():
                self._screen.tell(f"Announcement: {message.text}", "yellow")
            case news.Paused():
                self._screen.tell(message.message, "yellow")
            case news.Resumed():
                self._screen.tell("Play goes on.", "yellow")
            case news.Left() if message.reason in _DEPARTURES:
                self._screen.tell(_DEPARTURES[message.reason], "yellow")

    def _tell_seats(self, table: news.TableInfo) -> None:
        before = {seat.player: seat.present for seat in self._seats or ()}
        self._seats = table.seats
        if table.status == "lobby" and before.keys() != {seat.player for seat in table.seats}:
            if sum(seat.bot is None for seat in table.seats) > 1:
                self._screen.tell("At the table: " + ", ".join(seat.name for seat in table.seats))
        elif table.status == "running":
            for seat in table.seats:
                if before.get(seat.player, seat.present) != seat.present:
                    self._screen.tell(f"{seat.name} is {'back' if seat.present else 'away'}.", "dim")

    def _tell_snapshot(self, snapshot: news.Snapshot) -> None:
        self._seats = snapshot.seats
        if self.board is None:
            self.board = board_from_json(snapshot.board)
            self._screen.tell("In turn order: " + ", ".join(seat.name for seat in snapshot.seats))
        elif snapshot.seq != self._seq:
            self._screen.tell(
                "The game has moved on meanwhile. Type `players` or `board` to catch up.", "dim"
            )
        self._seq = snapshot.seq

    def _tell_events(self, events: Iterable[Event]) -> None:
        if self.board is None or self._seats is None:
            return
        names = [seat.name for seat in self._seats]
        for event in events:
            if isinstance(event, TurnStarted):
                title = plain(f"Round {event.round}: {names[event.seat]}", "bold")
                self._screen.show(Rule(title, align="left", style="dim"))
            elif sentence := narrate(event, names, self.board):
                self._screen.tell(sentence)
