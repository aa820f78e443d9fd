"""Takes a connection to a table: back to its player's seat, or on to a new one, here or on another node."""

import time
from contextlib import suppress
from dataclasses import dataclass

import trio
from msgspec import structs

from moguls.protocol.client_messages import Create, Hello, Join, QuickMatch, Rematch, Watch
from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.server_messages import Welcome
from moguls.server.actors.handle import Seat, TableHandle
from moguls.server.actors.matchmaker import QUICK_SETTINGS, Matchmaker
from moguls.server.actors.registry import Registry
from moguls.server.actors.restorer import Restorer
from moguls.server.cluster.interface import Cluster
from moguls.server.connection import Connection
from moguls.server.gateway.announcement import Announcement
from moguls.server.gateway.authenticator import NO_SEAT_TO_RESUME, Authenticator
from moguls.server.gateway.bans import ban_of
from moguls.server.gateway.connections import Connections
from moguls.server.log import get_logger
from moguls.server.refusal import Refusal
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import Store, StoredSeat
from moguls.server.table.messages import Attendee, CheckFree, CheckRematch, Joined, MovedOn, Returned, Watched
from moguls.server.table.scenario import Staged

_log = get_logger()


class Elsewhere(Exception):
    """Becomes `moved`."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.url = url


@dataclass(slots=True)
class Router:
    """Its methods raise Refusal, StoreError or Elsewhere, and the connection is then still where it was."""

    store: AsyncStore
    _authenticator: Authenticator
    _connections: Connections
    _registry: Registry
    _restorer: Restorer
    _matchmaker: Matchmaker
    _cluster: Cluster
    _announcement: Announcement

    async def greet(self, seat: Seat, hello: Hello) -> None:
        await self._welcome(seat, hello)
        self._announcement.show_to(seat.connection)

    async def _welcome(self, seat: Seat, hello: Hello) -> None:
        connection, began_at = seat.connection, trio.current_time()
        who, only_table = await self._authenticator.identify(hello, connection.address)
        seats = [] if who.new else await self.store.call(_seats_unless_banned, self.store.sync, who.player)
        if only_table is not None:
            seats = [each for each in seats if each.table == only_table]
        try:
            stored, out = await self._first_running(seats)
        except Elsewhere as elsewhere:
            _log.info("hello.moved", conn=connection.conn, player=who.player, url=elsewhere.url)
            raise
        if only_table is not None and stored is None:
            raise Refusal(ErrorCode.SIGN_IN_REQUIRED, NO_SEAT_TO_RESUME)
        if who.update is not None and not self.store.paused:
            await self.store.commit([who.update])
        await self._connections.identify(seat, who.player, who.name)
        connection.only_table, connection.guest = only_table, who.guest if self._cluster.shared else None
        if self._connections.evicted_since(who.player, began_at):  # The next `hello` learns why.
            return connection.websocket.close(CloseCode.RESTART, "restart")
        _log.info("player.connected", **connection.log_fields(), name=who.name, address=connection.address)
        joined = self._connections.last_joined.get(who.player)
        joined = None if only_table or (joined and joined.closed) else joined
        for table in filter(None, dict.fromkeys((joined, stored) if out else (stored, joined))):
            try:
                welcome = Welcome(who.player, who.token, who.name, table.id)
                await seat.move_to(table, Returned(_attendee(seat), welcome))
                return self._give_up_old_seats(seat, seats)
            except Refusal as refusal:
                if refusal.code == ErrorCode.UNAVAILABLE:  # The seat is still there, but its table is moving.
                    return connection.websocket.close(CloseCode.RESTART, "restart")
        return connection.send(Welcome(who.player, who.token, who.name))

    async def change_table(self, seat: Seat, request: Create | Join | Watch | QuickMatch | Rematch) -> None:
        here, conn = seat.table, seat.connection.conn
        if isinstance(request, Rematch):
            return await self._rematch(seat, request.anew)
        staged = None
        if isinstance(request, Create) and request.scenario is not None:
            # First, so that nobody leaves a game for a scenario that cannot be played.
            staged = self._matchmaker.stage(request.scenario, request.settings)
        if here is not None:
            if isinstance(request, Join | Watch):
                with suppress(Elsewhere):
                    await self._require(request.table)  # A wrong id is the more useful refusal.
            try:
                await here.ask(CheckFree(conn))
            except Refusal:
                if seat.table is not None:  # Unless the table has closed meanwhile.
                    raise
        if not isinstance(request, Watch):
            await self._require_no_other_game(seat)
            await self._store_guest_again(seat.connection)
        match request:
            case Create():
                return await self._create(seat, request, staged)
            case Join(table):
                return await self._join(seat, await self._require(table))
            case Watch(table):
                return await seat.move_to(await self._require(table), Watched(_attendee(seat)))
            case QuickMatch(grace_alone_s):
                return await self._quick_match(seat, grace_alone_s)

    async def _create(self, seat: Seat, request: Create, staged: Staged | None) -> None:
        matchmaker, address = self._matchmaker, seat.connection.address
        settings = staged.settings if staged else request.settings
        if staged:  # It stays here, since another node may not be in development mode.
            await matchmaker.store_board(staged.board)
        elif request.anywhere:
            self._prefer_quieter_node()
        await matchmaker.make_room(address)
        await self._join(seat, matchmaker.open(settings, address, staged=staged))

    async def _join(
        self, seat: Seat, table: TableHandle, grace_alone_s: float | None = None, rematch: bool = False
    ) -> None:
        self.store.require()
        self._connections.last_joined[seat.connection.player] = table
        await seat.move_to(table, Joined(_attendee(seat), grace_alone_s), rematch)

    async def _rematch(self, seat: Seat, anew: bool) -> None:
        if (here := seat.table) is None:
            raise Refusal(ErrorCode.NOT_AT_A_TABLE)
        terms = await here.ask(CheckRematch(seat.connection.conn))
        await self._require_no_other_game(seat)
        if terms.table and not anew:
            try:
                await self._find(terms.table)
            except Elsewhere:  # After `moved` the player would be at no table, and could not ask again.
                raise Refusal(ErrorCode.REMATCH_ELSEWHERE) from None
        table = await self._matchmaker.rematch(here, terms, seat.connection.address, anew)
        await self._join(seat, table, rematch=True)

    async def _quick_match(self, seat: Seat, grace_alone_s: float | None) -> None:
        self.store.require()
        if self._matchmaker.quick_lobby() is None:
            await self._cluster.refresh_listings()
        while table := self._matchmaker.quick_lobby():
            try:
                return await self._join(seat, table, grace_alone_s)
            except Refusal as refusal:
                # If it has only filled, started or closed meanwhile, another will do.
                if refusal.code == ErrorCode.REMOVED or self.store.paused:
                    raise
        if url := self._cluster.node_with_quick_match():
            raise Elsewhere(url)
        if not self._matchmaker.accepting:
            self._prefer_quieter_node()
        await self._matchmaker.make_room(address := seat.connection.address)
        table = self._matchmaker.quick_lobby() or self._matchmaker.open(QUICK_SETTINGS, address, quick=True)
        return await self._join(seat, table, grace_alone_s)

    def _prefer_quieter_node(self) -> None:
        self.store.require()  # Without it, what this node knows of the others is stale.
        own_tables = len(self._registry.handles) if self._matchmaker.accepting else None
        if url := self._cluster.quieter_node(own_tables):
            raise Elsewhere(url)

    async def _require_no_other_game(self, seat: Seat) -> None:
        """In a cluster, the player may have taken a seat through another node since this `hello`."""
        if self._cluster.shared:
            for table, out in await self.store.call(self.store.sync.seats_of, seat.connection.player):
                if not out and table != (seat.table and seat.table.id):
                    with suppress(Elsewhere):
                        if await self._find(table) is None:
                            continue
                    raise Refusal(ErrorCode.AT_A_TABLE, "You sit at another table. Reconnect to return.")

    async def _store_guest_again(self, connection: Connection) -> None:
        """Another node cannot know that the guest is here, and may have let a newcomer replace them."""
        if (guest := connection.guest) is not None:
            self.store.require()
            await self.store.commit([structs.replace(guest, seen_at=time.time())])
            connection.guest = None

    async def _first_running(self, seats: list[StoredSeat]) -> tuple[TableHandle | None, bool]:
        """The first of their tables that a node runs, and whether the player is out of its game."""
        for name, out in seats:
            if table := await self._find(name):
                return table, out
        return None, True

    def _give_up_old_seats(self, seat: Seat, seats: list[StoredSeat]) -> None:
        """A server that ends in the middle of a change of tables leaves the old seat behind."""
        for name, out in seats:
            if out and (table := self._registry.handles.get(name)) and table is not seat.table:
                table.post(MovedOn(_attendee(seat)))

    async def _require(self, name: str) -> TableHandle:
        name = name.strip().lower()  # Ids are in lower case, and people pass them on by hand.
        if not (name.isascii() and name.isalnum()) or (table := await self._find(name)) is None:
            raise Refusal(ErrorCode.NO_SUCH_TABLE)
        return table

    async def _find(self, name: str) -> TableHandle | None:
        while name not in self._registry.handles:
            with self._restorer.until_restored(name):
                if url := await self._cluster.locate(name):
                    raise Elsewhere(url)
                break
        return self._registry.handles.get(name)


def _seats_unless_banned(store: Store, player: str) -> list[StoredSeat]:
    """Reads the store, so it may block."""
    if ban := ban_of(store, player):
        raise ban.refusal()
    return store.seats_of(player)


def _attendee(seat: Seat) -> Attendee:
    connection = seat.connection
    return Attendee(connection.conn, connection.player, connection.name, connection.address)
