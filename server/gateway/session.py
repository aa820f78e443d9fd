"""One connection's task. It decodes each message, sends it where it belongs, and sees that it is answered."""

from typing import Any, cast, get_args

import trio

from moguls.protocol import client_messages as sent
from moguls.protocol.client_messages import ClientMessage
from moguls.protocol.codec import BadMessage, Codec
from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.server_messages import Error, Moved
from moguls.protocol.values import MAX_MESSAGE_BYTES, MAX_SCENARIO_BYTES
from moguls.server import costs
from moguls.server.actors.handle import Seat
from moguls.server.gateway.game_list import GameList
from moguls.server.gateway.rate_limit import RateLimit
from moguls.server.gateway.router import Elsewhere, Router
from moguls.server.gateway.table_list import TableList
from moguls.server.log import debug_is_on, get_logger
from moguls.server.observe.messages import MessageLog
from moguls.server.refusal import Refusal
from moguls.server.store.interface import StoreError
from moguls.server.table.messages import Command, TableRequest

HELLO_TIMEOUT_S = 30.0

# After `leave` the session waits, since where the next message goes depends on it.
_POSTED = frozenset(get_args(TableRequest)) - {sent.Leave}
_BEYOND_ONE_SEAT = frozenset(get_args(ClientMessage)) - {*get_args(TableRequest), sent.Unlist}
_COSTS = {
    sent.Hello: costs.HELLO,
    sent.ListTables: costs.TABLE_LIST,
    sent.ListGames: costs.HISTORY,
    **dict.fromkeys([sent.Create, sent.Join, sent.Watch, sent.QuickMatch, sent.Rematch], costs.TABLE_CHANGE),
}
_SIGN_IN_AGAIN = "A resume token leads only to its seat. Sign in again to do that."

_log = get_logger()


class Session:
    __slots__ = ("_connection", "_game_list", "_limit", "_router", "_seat", "_table_list")

    def __init__(
        self, seat: Seat, limit: RateLimit | None, router: Router, table_list: TableList, game_list: GameList
    ) -> None:
        self._seat, self._connection, self._limit = seat, seat.connection, limit
        self._router, self._table_list, self._game_list = router, table_list, game_list
        if debug_is_on():
            seat.connection.message_log = MessageLog(self._log_fields)

    async def run(self, hello_bytes: int, dev: bool) -> None:
        """Runs until the end of the WebSocket cancels it."""
        websocket, hello_by = self._connection.websocket, trio.current_time() + HELLO_TIMEOUT_S
        websocket.max_bytes = hello_bytes
        while not self._connection.player:
            with trio.move_on_at(hello_by) as waiting:
                request = await websocket.receive(self._before_hello)
            if waiting.cancelled_caught:
                return websocket.close(CloseCode.POLICY, "no_hello")
            await self._serve(request)
        websocket.max_bytes = MAX_SCENARIO_BYTES if dev else MAX_MESSAGE_BYTES
        on_message = self._in_dev_mode if dev else self._on_message
        while True:
            await self._serve(await websocket.receive(on_message))

    def _before_hello(self, payload: bytes, text: bool) -> ClientMessage | None:
        """Only a `hello` may use the room that there is for a long token."""
        if len(payload) > MAX_MESSAGE_BYTES and not self._connection.codec.is_hello(payload):
            self._connection.websocket.close(CloseCode.TOO_BIG, "too_big")
            return None
        return self._on_message(payload, text)

    def _in_dev_mode(self, payload: bytes, text: bool) -> ClientMessage | None:
        """Only a scenario may use the extra room, so a client meets the same limit here as in production."""
        if len(payload) > MAX_MESSAGE_BYTES and not _has_scenario(self._connection.codec, payload):
            self._connection.websocket.close(CloseCode.TOO_BIG, "too_big")
            return None
        return self._on_message(payload, text)

    def _on_message(self, payload: bytes, text: bool) -> ClientMessage | None:
        """Decode a message and post it to the table. Returns those that `_serve` has to deal with."""
        connection, websocket = self._connection, self._connection.websocket
        if text != connection.codec.text:
            websocket.close(CloseCode.WRONG_FRAME_TYPE, "wrong_frame_type")
            return None
        request: Any  # A client's message, or the error that answers it.
        try:
            request = connection.codec.decode_from_client(payload)
        except BadMessage as error:
            request = Error(ErrorCode.BAD_MESSAGE, str(error), error.move_id, error.ref)
        if connection.message_log is not None:
            connection.message_log.received(None if type(request) is Error else request, len(payload))
        kind, heard_at = type(request), websocket.heard_at
        verdict = self._limit.judge(heard_at, kind is sent.Explain) if self._limit else "allowed"
        if verdict != "allowed" or kind is Error:
            self._turn_away(request, verdict)
        elif kind is sent.Ping and self._router.store.paused:  # The table would keep it waiting.
            connection.answer(request, Refusal(ErrorCode.UNAVAILABLE))
        else:
            table = self._seat.table if kind in _POSTED else None
            if table is None or not table.offer(Command(connection.conn, request, heard_at), self._seat):
                return cast("ClientMessage", request)
        return None

    def _turn_away(self, request: ClientMessage | Error, verdict: str) -> None:
        if verdict == "flood":
            self._connection.websocket.close(CloseCode.POLICY, "flood")
        elif isinstance(request, Error):
            self._connection.refuse(request)
        else:
            self._connection.answer(request, Refusal(ErrorCode.RATE_LIMITED))

    async def _serve(self, request: ClientMessage) -> None:
        connection = self._connection
        connection.budget.charge(_COSTS.get(type(request), 0))
        try:
            try:
                await self._carry_out(request)
                connection.answer(request)
            except Elsewhere as elsewhere:
                if self._seat.table is not None:  # Or else the other node would send the player back here.
                    await self._seat.table.ask(Command(connection.conn, sent.Leave()))
                connection.send(Moved(elsewhere.url, request.ref))
        except Refusal as refusal:
            self._refuse(request, refusal)
        except StoreError:
            self._refuse(request, Refusal(ErrorCode.UNAVAILABLE))

    def _refuse(self, request: ClientMessage, refusal: Refusal) -> None:
        connection, code = self._connection, refusal.code
        connection.answer(request, refusal)
        if type(request) is sent.Hello and not connection.player:  # It may be a player trying to return.
            conn, address = connection.conn, connection.address
            _log.info("hello.refused", conn=conn, address=address, code=code, cause=refusal.message)

    async def _carry_out(self, request: ClientMessage) -> None:
        seat, connection = self._seat, self._connection
        match request:
            case sent.Hello() if connection.player:
                raise Refusal(ErrorCode.ALREADY_GREETED)
            case sent.Hello():
                await self._router.greet(seat, request)
            case _ if not connection.player:
                raise Refusal(ErrorCode.HELLO_FIRST)
            case _ if connection.only_table and type(request) in _BEYOND_ONE_SEAT:
                raise Refusal(ErrorCode.SIGN_IN_REQUIRED, _SIGN_IN_AGAIN)
            case sent.ListTables():
                await self._table_list.follow(connection, request)
            case sent.Unlist():
                self._table_list.unfollow(connection)
            case sent.ListGames(before):
                connection.send(await self._game_list.page(connection.player, connection.address, before))
            case sent.Create() | sent.Join() | sent.Watch() | sent.QuickMatch() | sent.Rematch():
                await self._router.change_table(seat, request)
                self._table_list.unfollow(connection)
            case _ if seat.table is None:
                raise Refusal(ErrorCode.NOT_AT_A_TABLE)
            case _:  # `leave`, or a command that found the inbox full. Reading waits for its answer.
                await seat.table.ask(Command(connection.conn, request, connection.websocket.heard_at), seat)

    def _log_fields(self) -> dict[str, object]:
        table = self._seat.table
        return self._connection.log_fields() | ({"table": table.id} if table else {})


def _has_scenario(codec: Codec, payload: bytes) -> bool:
    """Whether it is meant as a `create` with a scenario, valid or not."""
    try:
        document = codec.load(payload)
    except BadMessage:
        return False
    return isinstance(document, dict) and document.get("type") == "create" and bool(document.get("scenario"))
