"""Clients' connections, as sessions and tables send to them."""

from collections.abc import Iterable

from moguls.protocol.client_messages import Act, ClientMessage, Ping
from moguls.protocol.codec import Codec
from moguls.protocol.errors import ErrorCode
from moguls.protocol.frames import BINARY, TEXT, from_server
from moguls.protocol.server_messages import Error, Ok, Pong, ServerMessage
from moguls.server import costs
from moguls.server.log import get_logger
from moguls.server.net.transport import Transport
from moguls.server.net.websocket import WebSocket
from moguls.server.observe.messages import MessageLog, log_sent
from moguls.server.observe.metrics import Metrics
from moguls.server.refusal import Refusal
from moguls.server.store.interface import Guest

_REFUSALS_LOGGED = 5  # For each connection. Its closing line counts them all.

_log = get_logger()


class Connection:
    """`player` and `name` are empty until `hello`."""

    __slots__ = (
        "_metrics",
        "address",
        "budget",
        "codec",
        "conn",
        "guest",
        "message_log",
        "name",
        "only_table",
        "player",
        "refusals",
        "websocket",
    )

    def __init__(self, websocket: WebSocket, codec: Codec, conn: int, address: str, metrics: Metrics) -> None:
        self._metrics = metrics
        self.websocket, self.budget = websocket, websocket.budget
        self.codec = codec
        self.conn = conn
        self.address = address
        self.player = self.name = ""
        self.only_table: str | None = None  # After a `hello` with a `resume` token.
        self.guest: Guest | None = None  # In a cluster, until the guest first asks for a seat.
        self.refusals = 0
        self.message_log: MessageLog | None = None  # Only at the level `debug`.

    def send(self, message: ServerMessage) -> None:
        self.budget.charge(Audience((self,)).send(message))

    def answer(self, request: ClientMessage, refusal: Refusal | None = None, **context: object) -> None:
        """The last word on a request: its `error`, or `ok` if it has a `ref`."""
        if refusal is not None:
            if type(request) is not Ping or refusal.code == ErrorCode.RATE_LIMITED:
                move_id = request.id if type(request) is Act else None
                return self.refuse(Error(refusal.code, refusal.message, move_id, request.ref), **context)
            self.send(Pong())  # A ping that no running game answers gets an empty pong.
        return None if request.ref is None else self.send(Ok(request.ref))

    def refuse(self, error: Error, **context: object) -> None:
        self.send(error)
        self._metrics.refusals[error.code] += 1
        self.refusals += 1
        if self.refusals <= _REFUSALS_LOGGED:
            _log.debug("message.refused", code=error.code, **self.log_fields(), **context)

    def log_fields(self) -> dict[str, object]:
        return {"conn": self.conn, "player": self.player} if self.player else {"conn": self.conn}


class Audience:
    """Connections that get the same messages. A table keeps its own for as long as nobody comes or goes.

    It writes to their transports directly, since fetching each object in between from memory costs more
    than the code does.
    """

    __slots__ = ("_by_codec", "_connections", "_logs")

    def __init__(self, connections: Iterable[Connection]) -> None:
        self._connections = list(connections)
        by_codec: dict[Codec, list[Transport]] = {}
        for connection in self._connections:
            by_codec.setdefault(connection.codec, []).append(connection.websocket.transport)
        self._by_codec = tuple((codec, tuple(transports)) for codec, transports in by_codec.items())
        self._logs = tuple(each.message_log for each in self._connections if each.message_log is not None)

    def send(self, message: ServerMessage) -> float:
        """Send the same bytes to all who share an encoding. Never waits. Returns what it has cost."""
        cost = 0.0
        for codec, transports in self._by_codec:
            frame = from_server(TEXT if codec.text else BINARY, codec.encode(message))
            for transport in transports:
                if not transport.send(frame):
                    self._drop(transport)
            size = len(frame)
            cost += size * costs.BYTE_ENCODED + len(transports) * (costs.RECEIVER + size * costs.BYTE_SENT)
        if self._logs:
            log_sent(message, self._logs)
        return cost

    def _drop(self, transport: Transport) -> None:
        websockets = (connection.websocket for connection in self._connections)
        next(each for each in websockets if each.transport is transport).drop_slow_reader()
