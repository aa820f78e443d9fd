"""For each request: how to tell that it has worked, and whether it may be said again after a drop.

Only `act` has an id on the wire. So success is read from the view, which also covers an answer that
was lost with its connection.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import trio

from moguls.engine.actions import Resign
from moguls.protocol import client_messages as ask
from moguls.protocol.client.errors import Refusal
from moguls.protocol.client.view import GameView, View
from moguls.protocol.codec import CBOR
from moguls.protocol.errors import ErrorCode
from moguls.protocol.server_messages import (
    Chat,
    Error,
    Left,
    ServerMessage,
    Snapshot,
    TableInfo,
    Tables,
    Welcome,
)

Composed = TypeVar("Composed", bound=ask.ClientMessage)
Test = Callable[[ServerMessage | None], bool]

CHANGES_TABLE = (ask.Create, ask.Join, ask.Watch, ask.QuickMatch, ask.Leave)
_NEEDS_TABLE = (ask.Act, ask.AddBot, ask.AddEntropy, ask.Configure, ask.Remove, ask.Say, ask.Start)
_STALE = "stale", "The game moved on while the connection was down, so the move was dropped."


def compose(kind: Callable[..., Composed], *fields: object) -> Composed:
    """Build a message, and refuse it here if the server would: a bad one may cost the connection."""
    try:
        message = kind(*fields)
        CBOR.decode_from_client(CBOR.encode(message))
    except ValueError as error:
        raise Refusal(ErrorCode.BAD_MESSAGE.value, str(error)) from None
    return message


@dataclass(eq=False)
class Request:
    message: ask.ClientMessage
    game: GameView | None = None  # As the caller saw it.
    answer: ServerMessage | None = None
    refusal: Refusal | None = None
    heard: trio.Event = field(default_factory=trio.Event)
    finished: bool = False
    _worked: Test | None = None

    @property
    def begun(self) -> bool:
        return self._worked is not None

    def prepare(self, view: View) -> bool:
        """Call before each sending. Returns whether it is still to be sent."""
        unanswered = self.begun and self.refusal is None
        if self._worked is None:
            self._worked = _success_test(self.message, view)
        self.refusal = None
        if self._worked(None):
            return False
        match self.message:
            case ask.Say() if unanswered:
                return False  # Nothing shows whether it arrived, and a line lost beats a line doubled.
            case ask.Act(action=action) if self._missed_moves(view) and not isinstance(action, Resign):
                self.refusal = Refusal(*_STALE)  # The same `buy` might now be for another square.
                return False
        return True

    def _missed_moves(self, view: View) -> bool:
        return self.game is not None and view.game is not None and view.game.seq != self.game.seq

    def _is_refused_by(self, error: Error) -> bool:
        if not isinstance(self.message, ask.Act):
            return error.id is None
        if error.id is None:
            return error.code in (ErrorCode.UNAVAILABLE, ErrorCode.TABLE_BROKEN)
        return error.id == self.message.id

    def hear(self, message: ServerMessage) -> None:
        """Call with each message that arrives while the request is in flight, once the view has it."""
        if self.heard.is_set() or self._worked is None:
            return
        if isinstance(message, Error):
            if not self._is_refused_by(message):
                return
            if message.code != ErrorCode.DUPLICATE:
                self.refusal = Refusal(message.code, message.message)
        elif isinstance(message, Left) and isinstance(self.message, _NEEDS_TABLE):
            self.refusal = Refusal(ErrorCode.NOT_AT_A_TABLE.value, ErrorCode.NOT_AT_A_TABLE.sentence)
        elif not self._worked(message):
            return
        self.answer = message
        self.heard.set()


def _success_test(message: ask.ClientMessage, view: View) -> Test:
    table_before, bots_before = view.table_id, _bots(view)
    match message:
        case ask.Hello():
            return lambda heard: isinstance(heard, Welcome)
        case ask.Create() | ask.QuickMatch() | ask.Rematch():
            return lambda _: view.table_id not in (None, table_before)
        case ask.Join(table=table):
            return lambda _: _is_at(view, table) and view.has_seat
        case ask.Watch(table=table):
            return lambda heard: (
                isinstance(heard, TableInfo | Snapshot) and _is_at(view, table) and view.whole
            )
        case ask.Leave():
            return lambda _: view.table is None
        case ask.AddBot():
            return lambda _: bool(_bots(view) - bots_before)
        case ask.Remove(player=player):
            return _departure_test(view, player)
        case ask.Configure(settings=settings):
            return lambda heard: isinstance(heard, TableInfo) and heard.settings == settings
        case ask.AddEntropy():
            return lambda _: view.own_seat is not None and view.own_seat.entropy is not None
        case ask.Start():
            waiting = view.game is None
            return lambda _: waiting and view.game is not None
        case ask.Act(id=move_id):
            return lambda _: view.last_id >= move_id
        case ask.Say():
            me = view.me and view.me.player
            return lambda heard: isinstance(heard, Chat) and not heard.past and heard.lines[-1].player == me
        case ask.ListTables():
            return lambda heard: isinstance(heard, Tables)
    raise TypeError(f"{message!r} has no answer to wait for")


def _is_at(view: View, table: str) -> bool:
    return view.table_id == table.strip().lower()


def _departure_test(view: View, player: str) -> Test:
    """The caller may know of the player before the `table` that seats them has reached us."""
    seen = False

    def departed(_: ServerMessage | None) -> bool:
        nonlocal seen
        seated = any(seat.player == player for seat in view.seats)
        seen |= seated
        return seen and not seated

    return departed


def _bots(view: View) -> set[str]:
    return {seat.player for seat in view.seats if seat.bot}
