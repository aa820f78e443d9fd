"""The far end of one connection, as the gateway and the tables speak to it."""

from collections.abc import Iterable

import structlog

from moguls.protocol.codec import Codec
from moguls.protocol.server_messages import Error, ServerMessage
from moguls.server.net.frames import data_frame
from moguls.server.net.websocket import WebSocket
from moguls.server.observe.metrics import Metrics

_REFUSALS_LOGGED = 5  # For each connection. Its closing line counts them all.

_log = structlog.get_logger()


class Connection:
    """`player` and `name` are empty until `hello`."""

    __slots__ = ("_metrics", "address", "codec", "conn", "name", "player", "refusals", "websocket")

    def __init__(self, websocket: WebSocket, codec: Codec, conn: int, address: str, metrics: Metrics) -> None:
        self._metrics = metrics
        self.websocket = websocket
        self.codec = codec
        self.conn = conn
        self.address = address
        self.player = self.name = ""
        self.refusals = 0

    def send(self, message: ServerMessage) -> None:
        broadcast(message, (self,))

    def refuse(self, code: str, message: str, move_id: int | None = None, **context: object) -> None:
        self.send(Error(code, message, move_id))
        self._metrics.refused(code)
        self.refusals += 1
        if self.refusals <= _REFUSALS_LOGGED:
            _log.debug("message.refused", code=code, **self.log_fields(), **context)

    def log_fields(self) -> dict[str, object]:
        return {"conn": self.conn, "player": self.player} if self.player else {"conn": self.conn}


def broadcast(message: ServerMessage, clients: Iterable[Connection]) -> None:
    """Send the same bytes to all who share an encoding. Never waits."""
    frames: dict[Codec, bytes] = {}
    for client in clients:
        codec = client.codec
        if (frame := frames.get(codec)) is None:
            frame = frames[codec] = data_frame(codec.encode(message), codec.text)
        client.websocket.send(frame)
