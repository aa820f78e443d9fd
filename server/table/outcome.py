"""What comes of one message: values that say what to store, send and schedule."""

from math import inf
from typing import Any, NamedTuple

from msgspec import Struct

from moguls.engine import Board
from moguls.protocol.server_messages import ChatLine, Listing, Person, ServerMessage, Snapshot, TableInfo
from moguls.protocol.values import Level, Settings
from moguls.server.refusal import Refusal
from moguls.server.store.interface import Write
from moguls.server.table.messages import NO_TIMER, Timer
from moguls.server.table.saved.formats import Scenario


class Send(Struct, gc=False):
    message: ServerMessage
    to: int | None = None  # A connection, or else all that are at the table.


class Admit(Struct, gc=False):
    """The connection that sent the message is at the table from now on."""


class Dismiss(Struct, gc=False):
    """This connection is at the table no longer."""

    conn: int


class Summary(NamedTuple):
    """What the node knows of a table. From `waiting_at` on, it gives way to a new one on a full server."""

    listing: Listing
    listed: bool = False
    waiting_at: float = inf
    people: tuple[Person, ...] = ()  # Who has or had a seat, for the operator's search.


class Outcome(Struct, gc=False):
    """Nobody may learn of the rest until `writes` are stored. A refusal comes with nothing but the timer."""

    writes: list[Write] = []
    deliveries: list[Send | Admit | Dismiss] = []  # In order.
    logs: list[tuple[str, str, dict[str, Any]]] = []  # Level, event and fields.
    summary: Summary | None = None  # Absent unless it may have changed.
    timer: Timer = NO_TIMER  # Replaces the one before.
    cost: float = 0.0  # Of its work, apart from the sending.
    closed: bool = False
    answer: Any = None
    refusal: Refusal | None = None


class Report(NamedTuple):
    """What an operator may see: no more than a spectator does, but with every spectator named."""

    info: TableInfo
    snapshot: Snapshot | None
    chat: list[ChatLine]
    spectators: list[Person]
    reference: str | None


class RematchTerms(NamedTuple):
    """`table` is where earlier players went, if any have."""

    settings: Settings
    bots: list[Level]
    players: list[Person]
    banned: list[str]
    table: str | None
    scenario: Scenario | None
    board: Board
