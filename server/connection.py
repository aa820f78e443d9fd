"""One client's connection, as sessions and tables send to it."""

from collections.abc import Iterable

from moguls.protocol.client_messages import Act, ClientMessage, Ping
from moguls.protocol.codec import Codec
from moguls.protocol.errors import ErrorCode
from moguls.protocol.frames import BINARY, TEXT, from_server
from moguls.protocol.server_messages import Error, Ok, Pong, ServerMessage
from moguls.server import costs
from moguls.server.log import get_logger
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
        self.budget.charge(broadcast(message, (self,)))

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


def broadcast(message: ServerMessage, connections: Iterable[Connection]) -> float:
    """Send the same bytes to all who share an encoding. Never waits. Returns what it has cost."""
    cost, codec = 0.0, None
    frames: dict[Codec, bytes] = {}
    logs: list[MessageLog] = []
    for connection in connections:
        if connection.codec is not codec:
            if (codec := connection.codec) not in frames:
                frames[codec] = from_server(TEXT if codec.text else BINARY, codec.encode(message))
                cost += len(frames[codec]) * costs.BYTE_ENCODED
            frame = frames[codec]
            cost_of_each = costs.RECEIVER + len(frame) * costs.BYTE_SENT
        connection.websocket.send(frame)
        cost += cost_of_each
        if connection.message_log is not None:
            logs.append(connection.message_log)
    if logs:
        log_sent(message, logs)
    return cost
