"""The open connections of this node. A player has one at most."""

from weakref import WeakValueDictionary

import trio

from moguls.protocol.errors import CloseCode
from moguls.protocol.server_messages import ServerMessage
from moguls.server.actors.handle import Seat, TableHandle
from moguls.server.connection import broadcast


class Connections:
    def __init__(self) -> None:
        self.players: dict[str, Seat] = {}
        # By player, the table last asked for a seat. The store may not know of that seat yet.
        self.last_joined: WeakValueDictionary[str, TableHandle] = WeakValueDictionary()
        self.closing = False
        self._open: dict[Seat, trio.Event] = {}  # Each with the event of its end.

    def add(self, seat: Seat) -> None:
        self._open[seat] = trio.Event()

    def remove(self, seat: Seat) -> None:
        self.players.pop(seat.connection.player, None)
        self._open.pop(seat).set()

    async def identify(self, seat: Seat, player: str, name: str) -> None:
        """Make this the player's only connection, once an earlier one's table has been told of its end."""
        while (earlier := self.players.get(player)) is not None:
            earlier.connection.websocket.close(CloseCode.REPLACED, "replaced")
            await self._open[earlier].wait()
        self.players[player] = seat
        seat.connection.player, seat.connection.name = player, name

    def tell_everyone(self, message: ServerMessage) -> None:
        broadcast(message, [seat.connection for seat in self.players.values()])

    def close_all(self) -> None:
        """Ask every client to come back later."""
        self.closing = True
        for seat in self._open:
            seat.connection.websocket.close(CloseCode.RESTART, "restart")
