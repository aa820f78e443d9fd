"""How the rest of the server reaches a table: by its handle, and for a connection through its seat."""

from collections.abc import Mapping
from math import inf
from typing import Any, Literal, Self

import trio
from msgspec import Struct

from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.server_messages import Listing, Person, ServerMessage
from moguls.server.connection import Audience, Connection
from moguls.server.limits import Quota
from moguls.server.net.websocket import Ending
from moguls.server.refusal import Refusal
from moguls.server.table.messages import Arrival, Command, Departed, Joined, Message, MovedOn, Watched
from moguls.server.table.outcome import Outcome

INBOX_COMMANDS = 128


class Envelope(Struct, gc=False):
    """A message in an inbox. A sender who waits for `handled` then finds its `outcome` here."""

    message: Message
    sender: "Seat | None" = None
    handled: trio.Event | None = None
    outcome: Outcome | None = None


class TableHandle:
    """`listing` and `people` are what the table last published."""

    def __init__(self, listing: Listing) -> None:
        self.id, self.listing = listing.table, listing
        self.people: tuple[Person, ...] = ()
        self._seats: dict[int, Seat] = {}
        self.seats: Mapping[int, Seat] = self._seats  # By connection, those that get the table's messages.
        self._audience: Audience | None = None
        self.closed = False  # To new messages.
        self.ended: Literal["closed", "broken", "lost"] | None = None  # Then queued ones are refused too.
        self.depth = self.joining = 0  # The messages that are not dealt with yet, and the joins among them.
        # Only `offer` is bounded, since a departure or a timer must always get in.
        self._channel, self.inbox = trio.open_memory_channel[Envelope](inf)

    def post(self, message: Message) -> None:
        self._put(Envelope(message))

    def offer(self, command: Command, sender: "Seat") -> bool:
        """Post a command if there is room. The actor answers the client."""
        if self.closed or self.depth >= INBOX_COMMANDS:
            return False
        self._channel.send_nowait(Envelope(command, sender))
        self.depth += 1
        return True

    async def ask(self, message: Message, sender: "Seat | None" = None) -> Any:
        """Post a message and wait for its answer. Raises Refusal."""
        envelope = Envelope(message, sender, handled := trio.Event())
        if self._put(envelope):
            self.joining += type(message) is Joined
            await handled.wait()
        if envelope.outcome is None:
            raise self.refusal()
        if refusal := envelope.outcome.refusal:
            raise Refusal(refusal.code, refusal.message)
        return envelope.outcome.answer

    def add_seat(self, seat: "Seat") -> None:
        self._seats[seat.connection.conn], self._audience = seat, None

    def remove_seat(self, conn: int) -> "Seat | None":
        self._audience = None
        return self._seats.pop(conn, None)

    def remove_all_seats(self) -> list["Seat"]:
        seats, self._audience = list(self._seats.values()), None
        self._seats.clear()
        return seats

    def broadcast(self, message: ServerMessage) -> float:
        """Returns what it has cost."""
        if self._audience is None:
            self._audience = Audience(seat.connection for seat in self._seats.values())
        return self._audience.send(message)

    def close(self, ended: Literal["closed", "broken", "lost"] | None = None) -> None:
        """Unless the table has `ended`, its actor finishes the inbox, and leaves it in the store as it is."""
        self.closed, self.ended = True, ended or self.ended
        self._channel.close()

    def refusal(self) -> Refusal:
        """For a message that the table will never handle."""
        return Refusal(ErrorCode.UNAVAILABLE if self.ended in (None, "lost") else ErrorCode.NO_SUCH_TABLE)

    def _put(self, envelope: Envelope) -> bool:
        if not self.closed:
            self._channel.send_nowait(envelope)
            self.depth += 1
        return not self.closed


class Seat:
    """Where a connection sits or watches. It is a scope: however the block is left, the table hears, once."""

    __slots__ = ("_destination", "_farewell", "_origin", "_spectators", "_watching", "connection", "table")

    _farewell: MovedOn

    def __init__(self, connection: Connection, spectators: Quota) -> None:
        self.connection = connection
        self.table: TableHandle | None = None
        self._origin: TableHandle | None = None  # These two are set while it changes tables.
        self._destination: TableHandle | None = None
        self._spectators, self._watching = spectators, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        ending = self.connection.websocket.ending or Ending(CloseCode.SERVER_FAULT, "server_fault")
        for table in filter(None, dict.fromkeys((self.table, self._destination))):
            table.post(Departed(self.connection.conn, *ending, ending.deliberate))
        self._count_as_spectator(False)

    async def move_to(self, table: TableHandle, arrival: Arrival, rematch: bool = False) -> None:
        """The present table is left only once the new one has said yes. Raises Refusal."""
        watching, was_watching = type(arrival) is Watched, self._watching
        if watching and not was_watching and not self._spectators.has_room(self.connection.address):
            raise Refusal(ErrorCode.TOO_MANY_SPECTATORS)
        self._count_as_spectator(watching or was_watching)
        self._origin, self._destination = self.table, table
        self._farewell = MovedOn(arrival.attendee, table.id if rematch else None)
        try:
            await table.ask(arrival, self)
        except Refusal:
            self._origin = self._destination = None
            self._count_as_spectator(was_watching and self.table is not None)
            raise
        self._count_as_spectator(watching and self.table is not None)

    def admitted(self, table: TableHandle) -> None:
        """Completes `move_to`. The actor calls it, since the session may have been cancelled by now."""
        if self._origin is not None and self._origin is not table:
            self._origin.remove_seat(self.connection.conn)
            self._origin.post(self._farewell)
        self.table, self._origin, self._destination = table, None, None
        table.add_seat(self)

    def dismissed(self) -> None:
        self.table = None
        self._count_as_spectator(False)

    def _count_as_spectator(self, watching: bool) -> None:
        if watching != self._watching:
            (self._spectators.add if watching else self._spectators.remove)(self.connection.address)
            self._watching = watching
