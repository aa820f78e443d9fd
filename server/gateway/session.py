"""One connection's life: hello, then one table after another."""

from typing import TYPE_CHECKING, cast, get_args

import structlog
import trio

from moguls.protocol import client_messages as sent
from moguls.protocol.client_messages import ClientMessage
from moguls.protocol.codec import BadMessage
from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.server_messages import Left, Moved, Pong, Welcome
from moguls.server.connection import Connection
from moguls.server.gateway.pace import Pace
from moguls.server.gateway.routing import Elsewhere, Errand
from moguls.server.refusal import Refusal
from moguls.server.store.interface import StoreError
from moguls.server.tables.mail import letters
from moguls.server.tables.mail.door import Door
from moguls.server.tables.mail.letters import Request, TableMessage, Visit

if TYPE_CHECKING:
    from moguls.server.gateway.gateway import Gateway

HELLO_TIMEOUT_S = 30.0

_FOR_THE_TABLE = frozenset(get_args(TableMessage))

_log = structlog.get_logger()


class Session:
    __slots__ = ("_gateway", "_owes_left", "_pace", "_visit", "claimed", "client", "door", "ended")

    def __init__(self, gateway: "Gateway", client: Connection, pace: Pace | None) -> None:
        self.client = client
        self.claimed = ""  # The player whose other connections this one has replaced.
        self.door: Door | None = None  # Of the table last gone to.
        self.ended = trio.Event()
        self._gateway = gateway
        self._pace = pace
        self._visit: Visit | None = None
        self._owes_left = False  # It has left a table without a word, for another that may yet say no.

    async def run(self) -> None:
        """Ends only by cancellation, which is how the websocket ends it."""
        errand = await self._serve()
        arrivals, player = self._gateway.arrivals, self.client.player
        while True:
            self.door = arrivals[player] = errand.door
            try:
                async with errand.door.seat(self.client, errand.purpose, errand.welcome) as self._visit:
                    del arrivals[player]
                    self._owes_left = False
                    self._gateway.table_list.unfollow(self.client)
                    errand = await self._serve()
            except Refusal as refusal:
                del arrivals[player]
                errand = self._turned_away(errand, refusal) or await self._serve()

    async def _serve(self) -> Errand:
        """Deal with messages until one leads to a table."""
        client = self.client
        hello_by = trio.current_time() + HELLO_TIMEOUT_S
        while True:
            message = await (
                client.websocket.receive(self._screen) if client.player else self._receive_by(hello_by)
            )
            try:
                if errand := await self._handle_or_redirect(message):
                    return errand
            except Refusal as refusal:
                self._refuse(message, refusal)
            except StoreError:
                self._refuse(message, Refusal(ErrorCode.UNAVAILABLE))

    async def _handle_or_redirect(self, message: ClientMessage) -> Errand | None:
        try:
            return await self._handle(message)
        except Elsewhere as elsewhere:
            await self._move_on()  # Or else the other node would send the player back to this seat.
            self._send_owed_left()
            self.client.send(Moved(elsewhere.url))
            return None

    def _send_owed_left(self) -> None:
        if self._owes_left:
            self._owes_left = False
            self.client.send(Left("left"))

    def _refuse(self, message: ClientMessage | None, refusal: Refusal, **context: object) -> None:
        client, code = self.client, refusal.code
        self._send_owed_left()
        if isinstance(message, sent.Ping):  # Its table has just closed.
            client.send(Pong())
        else:
            client.refuse(code, refusal.message, _move_id(message), **context)
        if isinstance(message, sent.Hello) and not client.player:  # It may be a player trying to return.
            _log.info(
                "hello.refused", conn=client.conn, address=client.address, code=code, cause=refusal.message
            )

    async def _receive_by(self, deadline: float) -> ClientMessage:
        while True:
            with trio.move_on_at(deadline):
                return await self.client.websocket.receive(self._screen)
            self.client.websocket.close(CloseCode.POLICY, "no_hello")
            await trio.lowlevel.checkpoint()

    def _screen(self, payload: bytes, text: bool) -> ClientMessage | None:
        """Decode a message and post it to the table. Returns those that need this task's own attention."""
        client, websocket = self.client, self.client.websocket
        if text != client.codec.text:
            websocket.close(CloseCode.WRONG_FRAME_TYPE, "wrong_frame_type")
            return None
        too_fast = self._pace is not None and not self._pace.allows(websocket.heard_at)
        if too_fast and self._pace is not None and not self._pace.has_patience(websocket.heard_at):
            websocket.close(CloseCode.POLICY, "flood")
            return None
        try:
            message = client.codec.decode_from_client(payload)
        except BadMessage as error:
            client.refuse(ErrorCode.BAD_MESSAGE, str(error), error.move_id)
            return None
        if too_fast:
            client.refuse(ErrorCode.RATE_LIMITED, ErrorCode.RATE_LIMITED.sentence, _move_id(message))
            return None
        visit = self._visit
        if type(message) in _FOR_THE_TABLE and visit is not None and self.door is not None:
            waiting = visit.over or self._gateway.services.keeper.paused
            if not waiting and self.door.inbox.offer(Request(visit, cast("TableMessage", message))):
                return None
        return message

    async def _handle(self, message: ClientMessage) -> Errand | None:
        gateway, client = self._gateway, self.client
        router, at_table = gateway.router, self._visit is not None and not self._visit.over
        match message:
            case sent.Ping() if not at_table or gateway.services.keeper.paused:
                client.send(Pong())
            case sent.Hello():
                return await self._greet(message)
            case _ if not client.player:
                raise Refusal(ErrorCode.HELLO_FIRST)
            case sent.ListTables():
                await gateway.table_list.follow(client, message)
            case sent.Unlist():
                gateway.table_list.unfollow(client)
            case sent.Create():
                router.check_create(message, client.address)
                await self._move_on()
                return router.create(message, client.address)
            case sent.QuickMatch():
                await router.check_quick_match(client.address)
                await self._move_on()
                return router.quick_match(client.address)
            case sent.Join(table) | sent.Watch(table):
                return await self._go_to(table, "join" if isinstance(message, sent.Join) else "watch")
            case sent.Rematch():
                door, visit = self._require_table()
                next_door = await door.ask(letters.Rematch(visit))
                self._owes_left = True
                return Errand(next_door, "join")
            case sent.Leave():
                door, visit = self._require_table()
                await door.ask(letters.Leave(visit))
            case _:
                door, visit = self._require_table()
                await door.inbox.send(Request(visit, message))
        return None

    async def _greet(self, hello: sent.Hello) -> Errand | None:
        gateway, client = self._gateway, self.client
        if client.player:
            raise Refusal(ErrorCode.ALREADY_GREETED)
        who = await gateway.registrar.identify(hello, client.address)
        await gateway.take_over(who.player, self)
        try:
            door = None if who.new else await gateway.router.seat_of(who.player)
        except (Elsewhere, StoreError) as error:
            if isinstance(error, Elsewhere):
                _log.info("hello.moved", conn=client.conn, player=who.player, url=error.url)
            gateway.forget(self)
            raise
        # An earlier connection may have asked for a seat that its table is still storing.
        if door is None and (earlier := gateway.arrivals.get(who.player)) and earlier.inbox.closed is None:
            door = earlier
        client.player, client.name = who.player, who.name
        _log.info("player.connected", **client.log_fields(), name=who.name, address=client.address)
        if door is not None:
            return Errand(door, "return", Welcome(who.player, who.token, who.name, door.id))
        client.send(Welcome(who.player, who.token, who.name))
        return None

    async def _go_to(self, table: str, purpose: letters.Purpose) -> Errand:
        router = self._gateway.router
        door = await (router.require_joinable(table) if purpose == "join" else router.require(table))
        await self._move_on()
        return Errand(door, purpose)

    async def _move_on(self) -> None:
        """Leave a table where the client has no part in the game any more; refuse if it has."""
        if self._visit is not None and self.door is not None and not self._visit.over:
            try:
                await self.door.ask(letters.MoveOn(self._visit))
                self._owes_left = True
            except Refusal:
                if not self._visit.over:
                    raise

    def _require_table(self) -> tuple[Door, Visit]:
        if self._visit is None or self.door is None or self._visit.over:
            raise Refusal(ErrorCode.NOT_AT_A_TABLE)
        return self.door, self._visit

    def _turned_away(self, errand: Errand, refusal: Refusal) -> Errand | None:
        client = self.client
        if errand.quick and refusal.code != ErrorCode.REMOVED:
            try:
                return self._gateway.router.quick_match(client.address)
            except Refusal as no_room:
                refusal = no_room
        if (welcome := errand.welcome) is None:
            self._refuse(None, refusal, table=errand.door.id)
        elif refusal.code == ErrorCode.UNAVAILABLE:  # The seat is still there, but its table is moving.
            client.websocket.close(CloseCode.RESTART, "restart")
        else:
            client.send(Welcome(welcome.player, welcome.token, welcome.name))
        return None


def _move_id(message: ClientMessage | None) -> int | None:
    return message.id if isinstance(message, sent.Act) else None
