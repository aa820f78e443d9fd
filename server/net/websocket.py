"""One WebSocket, from its handshake to its close.

However it ends, it notes why in `ending` and cancels its handler, whose scopes then unwind.
"""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

import trio
from wsproto import events

from moguls.protocol import frames
from moguls.protocol.errors import CloseCode
from moguls.protocol.values import MAX_MESSAGE_BYTES
from moguls.server import costs
from moguls.server.limits import Bucket
from moguls.server.net.frame_reader import FrameReader
from moguls.server.net.handshake import accept_handshake
from moguls.server.net.heartbeat import Heartbeat
from moguls.server.net.transport import Transport

T = TypeVar("T")

# Pings and fragments are not messages, so no other limit would notice a flood of them.
ODD_FRAMES_PER_S = 100
ODD_FRAMES_AT_ONCE = 1000


class Ending(NamedTuple):
    """`cause` is a word for the log. `closed` means that the client sent the close frame with `code`."""

    code: int
    cause: str

    @property
    def deliberate(self) -> bool:
        return self.cause == "closed" and self.code in (CloseCode.NORMAL, CloseCode.NO_CODE)


class WebSocket:
    __slots__ = (
        "_buffer",
        "_heartbeat",
        "_in_reader",
        "_odd_frames",
        "_on_message",
        "_reader",
        "_result",
        "_scope",
        "budget",
        "ending",
        "heard_at",
        "max_bytes",
        "silent_ticks",
        "transport",
    )

    def __init__(
        self, transport: Transport, heartbeat: Heartbeat, max_bytes: int = MAX_MESSAGE_BYTES
    ) -> None:
        self.transport, self.budget = transport, transport.budget
        self._heartbeat = heartbeat
        self.max_bytes = max_bytes  # The handler may change it.
        self._scope = trio.CancelScope()
        self._buffer = b""
        self._on_message: Callable[[bytes, bool], Any] = _ignore
        self._result: Any = None
        # Made on first use. It is then kept, since each one that is dropped leaves a cycle in wsproto.
        self._reader: FrameReader | None = None
        self._in_reader = False  # Whether it has begun a frame or a message, and so gets the next bytes.
        self._odd_frames = Bucket(ODD_FRAMES_PER_S, burst=ODD_FRAMES_AT_ONCE)
        self.ending: Ending | None = None
        self.heard_at, self.silent_ticks = 0.0, 0

    async def accept(self, request: bytes, rest: bytes, subprotocol: str | None) -> bool:
        """Answer the `request`, which `rest` followed. False if it is refused. Raises BadRequest."""
        self._buffer = rest
        return await accept_handshake(request, subprotocol, self.send)

    async def serve(self, handler: Callable[["WebSocket"], Awaitable[None]]) -> None:
        """Run `handler` until the end."""
        try:
            with self._scope:
                await handler(self)
                self.close(CloseCode.NORMAL, "done")
        except Exception:
            self.close(CloseCode.SERVER_FAULT, "server_fault")
            raise
        finally:
            self._end(CloseCode.LOST, "cancelled")
            # It refers back to this object, and would keep it until the next full garbage collection.
            self._on_message = _ignore

    def send(self, frame: bytes) -> None:
        """Send a whole frame without waiting."""
        if not self.transport.send(frame):
            self.drop_slow_reader()

    def drop_slow_reader(self) -> None:
        """For a client that has fallen so far behind that its outbox is full."""
        self._end(CloseCode.LOST, "slow_reader")

    def close(self, code: int, cause: str) -> None:
        self.send(frames.close_from_server(code, cause))
        self._end(code, cause)

    def _end(self, code: int, cause: str) -> None:
        if self.ending is None:
            self.ending = Ending(int(code), cause)
            self.transport.muted = True
            self._scope.cancel()

    async def receive(self, on_message: Callable[[bytes, bool], T | None]) -> T:
        """Pass each message (its bytes, and whether they are text) to `on_message`, until it returns a value.

        It may be called from the poller's task, so a message that it deals with costs no task switch.
        """
        self._on_message = on_message
        self.heard_at = trio.current_time()
        while True:
            if self._buffer:
                await self.budget.wait()
                self.heard_at = trio.current_time()  # Or the wait would pass for a slow table.
                self._read_plain_messages(self._buffer)
            else:
                await trio.lowlevel.checkpoint()
            if self._result is None and self.ending is None and not self._read_other_frame():
                await self._listen()
            if self._result is not None:
                result: T = self._result
                self._result = None
                return result

    async def _listen(self) -> None:
        """Read until there is work for this task."""
        self._heartbeat.sockets[self], self.silent_ticks = None, 0
        try:
            await self.transport.pump(self._take)
        finally:
            del self._heartbeat.sockets[self]

    def _take(self, data: bytes, now: float) -> bool:
        """Returns whether there is work for the connection's own task."""
        if not data:
            self._end(CloseCode.LOST, "link_lost")
            return True
        self.heard_at = now
        if self.silent_ticks:  # So one pong is free for each tick of the heartbeat.
            self.silent_ticks = 0
            if frames.is_empty_pong(data) and not self._buffer and not self._in_reader:
                return False
        return self._read_plain_messages(self._buffer + data)

    def _read_plain_messages(self, data: bytes) -> bool:
        """Keeps the rest in the buffer. Returns whether there is a rest, or a result."""
        while not self._in_reader and self.ending is None and (plain := frames.plain_message(data)):
            if not self.budget.take(costs.PLAIN_MESSAGE):
                break
            payload, text, data = plain
            self._result = result = self._on_message(payload, text)
            if result is not None or not data:
                self._buffer = data
                return result is not None
        self._buffer = data
        return True

    def _read_other_frame(self) -> bool:
        """Read what there is of one frame. False if more bytes have to come first."""
        if not self._buffer:
            return False
        if not self.budget.take(costs.OTHER_FRAME):
            return True
        self._reader = reader = self._reader or FrameReader()
        if not reader.frame_left:
            if (header := frames.header_of(self._buffer)) is None:
                return False
            reader.begin(header)
            if (reader.message_bytes or 0) > self.max_bytes:
                self.close(CloseCode.TOO_BIG, "too_big")
            elif (header.control or not header.final) and not self._odd_frames.take(self.heard_at):
                self.close(CloseCode.POLICY, "flood")
        if self.ending is None:
            self._feed(reader)
            self._in_reader = not reader.is_idle
        return True

    def _feed(self, reader: FrameReader) -> None:
        piece, self._buffer = self._buffer[: reader.frame_left], self._buffer[reader.frame_left :]
        self.budget.charge(len(piece) * costs.FRAME_BYTE)
        match reader.feed(piece):
            case (bytes(payload), bool(text)):
                self._result = self._on_message(payload, text)
            case events.Ping() as ping:
                self.send(reader.answer(ping))
            case events.CloseConnection(code=code) as close if reader.peer_closed:
                self.send(reader.answer(close))
                self._end(code, "closed")
            case events.CloseConnection(code=code):
                self.close(code, "bad_frame")


def _ignore(payload: bytes, text: bool) -> None:
    """Stands in for `on_message` before the start and after the end."""
