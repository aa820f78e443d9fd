"""The open connections of this node. A player has one at most."""

from math import inf
from weakref import WeakValueDictionary

import trio

from moguls.protocol.errors import CloseCode
from moguls.protocol.server_messages import ServerMessage
from moguls.server.actors.handle import Seat, TableHandle
from moguls.server.connection import Audience

_EVICTION_MEMORY_S = 60.0  # Longer than any `hello` takes.


class Connections:
    def __init__(self) -> None:
        self.players: dict[str, Seat] = {}
        # By player, the table last asked for a seat. The store may not know of that seat yet.
        self.last_joined: WeakValueDictionary[str, TableHandle] = WeakValueDictionary()
        self.closing = False
        self._open: dict[Seat, trio.Event | None] = {}  # With the event of its end, if anyone waits for that.
        self._evicted_at: dict[str, float] = {}

    def add(self, seat: Seat) -> None:
        self._open[seat] = None

    def remove(self, seat: Seat) -> None:
        self.players.pop(seat.connection.player, None)
        if (ended := self._open.pop(seat)) is not None:
            ended.set()

    async def _close(self, seat: Seat, code: CloseCode) -> None:
        """Returns once its table has been told."""
        seat.connection.websocket.close(code, code.name.lower())
        if (ended := self._open[seat]) is None:
            ended = self._open[seat] = trio.Event()
        await ended.wait()

    async def identify(self, seat: Seat, player: str, name: str) -> None:
        """Make this the player's only connection, once an earlier one's table has been told of its end."""
        while (earlier := self.players.get(player)) is not None:
            await self._close(earlier, CloseCode.REPLACED)
        self.players[player] = seat
        seat.connection.player, seat.connection.name = player, name

    async def evict(self, player: str, code: CloseCode) -> None:
        """Close the player's connection, and wait until its table has been told."""
        now = trio.current_time()
        recent = {other: at for other, at in self._evicted_at.items() if at > now - _EVICTION_MEMORY_S}
        self._evicted_at = recent | {player: now}
        if (seat := self.players.get(player)) is not None:
            await self._close(seat, code)

    def evicted_since(self, player: str, since: float) -> bool:
        """If so, what a `hello` has read of the player since then may be out of date."""
        return self._evicted_at.get(player, -inf) > since

    def tell_everyone(self, message: ServerMessage) -> None:
        Audience(seat.connection for seat in self.players.values()).send(message)

    def close_all(self) -> None:
        """Ask every client to come back later."""
        self.closing = True
        for seat in self._open:
            seat.connection.websocket.close(CloseCode.RESTART, "restart")
