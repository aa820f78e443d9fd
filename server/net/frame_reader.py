"""Reading, through wsproto, all that is no plain message: long messages, fragments and control frames."""

from wsproto import ConnectionType, events
from wsproto.connection import Connection, ConnectionState

from moguls.protocol.frames import Header


class FrameReader:
    """Takes one frame at a time. Whenever it `is_idle`, plain messages may pass it by."""

    def __init__(self) -> None:
        self._library = Connection(ConnectionType.SERVER)
        self._parts: list[bytes] = []
        self.frame_left = 0  # In bytes.
        self.message_bytes: int | None = None  # The size so far of the message that it is reading.

    @property
    def is_idle(self) -> bool:
        return not self.frame_left and self.message_bytes is None

    @property
    def peer_closed(self) -> bool:
        """Whether the `CloseConnection` that it gave is the client's, and not the verdict on a bad frame."""
        return self._library.state is ConnectionState.REMOTE_CLOSING

    def begin(self, header: Header) -> None:
        self.frame_left = header.frame_bytes
        if not header.control:
            # Empty fragments are kept too, so each counts as a byte.
            self.message_bytes = (self.message_bytes or 0) + max(header.payload_bytes, not header.final)

    def feed(self, piece: bytes) -> tuple[bytes, bool] | events.Event | None:
        """Take more of the frame. Returns a control event, or a whole message and whether it is text."""
        self.frame_left -= len(piece)
        self._library.receive_data(piece)
        for event in self._library.events():
            if not isinstance(event, events.Message):
                return event
            data = event.data
            self._parts.append(data.encode() if isinstance(data, str) else data)
            if event.message_finished:
                payload, self._parts, self.message_bytes = b"".join(self._parts), [], None
                return payload, isinstance(data, str)
        return None

    def answer(self, event: events.Ping | events.CloseConnection) -> bytes:
        return self._library.send(event.response())
