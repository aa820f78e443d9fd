"""One WebSocket, from its handshake to its close.

However a link ends, it notes why in `ending` and cancels the handler, whose scopes then unwind.
"""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

import trio
from trio_websocket import WebSocketConnection

from moguls.protocol.errors import CloseCode
from moguls.protocol.values import MAX_MESSAGE_BYTES
from moguls.server.access.limits import Bucket
from moguls.server.net import frames
from moguls.server.net.http import BadRequest
from moguls.server.net.library import Feed, shake_hands
from moguls.server.net.wire import Wire

T = TypeVar("T")

HANDSHAKE_TIMEOUT_S = 10.0
# Pings and fragments are no messages, so no other limit would see a flood of them.
ODD_FRAMES_PER_S = 100
ODD_FRAMES_AT_ONCE = 1000


class Heartbeat(NamedTuple):
    """Ping after `interval_s` of silence, and give up after `timeout_s` more."""

    interval_s: float = 15.0
    timeout_s: float = 25.0


class Ending(NamedTuple):
    """`cause` is a word for the log. `closed` means that the client sent the close frame with `code`."""

    code: int
    cause: str

    @property
    def deliberate(self) -> bool:
        return self.cause == "closed" and self.code in (CloseCode.NORMAL, CloseCode.NO_CODE)


class Link:
    __slots__ = (
        "_buffer",
        "_feed",
        "_found",
        "_frame",
        "_frame_left",
        "_heartbeat",
        "_max_bytes",
        "_message_bytes",
        "_odd_frames",
        "_scope",
        "_screen",
        "_silence",
        "_socket",
        "_wire",
        "ending",
        "heard_at",
    )

    _feed: Feed
    _screen: Callable[[bytes, bool], Any]

    def __init__(self, wire: Wire, heartbeat: Heartbeat, max_bytes: int = MAX_MESSAGE_BYTES) -> None:
        self._wire = wire
        self._heartbeat = heartbeat
        self._max_bytes = max_bytes
        self._scope = trio.CancelScope()
        self._silence = trio.CancelScope()
        self._socket: WebSocketConnection | None = None
        self._buffer = b""
        self._found: Any = None
        self._frame: frames.Header | None = None  # The frame that the library has a part of.
        self._frame_left = 0
        self._message_bytes: int | None = None  # Of the message that the library has a part of.
        self._odd_frames = Bucket(ODD_FRAMES_PER_S, burst=ODD_FRAMES_AT_ONCE)
        self.ending: Ending | None = None
        self.heard_at = 0.0
        wire.on_overflow = lambda: self._end(CloseCode.LOST, "slow_reader")

    async def serve(
        self, head: bytes, rest: bytes, subprotocol: str | None, handler: Callable[["Link"], Awaitable[None]]
    ) -> None:
        """Accept the request `head`, which the bytes `rest` followed, and run `handler` until the end."""
        self._feed, self._buffer = Feed(head, self._library_sends, self._library_closes), rest
        self._scope.relative_deadline = HANDSHAKE_TIMEOUT_S
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    self._socket = await shake_hands(nursery, self._feed, subprotocol, self._max_bytes)
                    self._scope.deadline = float("inf")
                    await handler(self)
                    self.close(CloseCode.NORMAL, "done")
        except Exception as error:
            if self._socket is None:
                raise BadRequest("The WebSocket handshake is malformed.") from error
            self.close(CloseCode.SERVER_FAULT, "server_fault")
            raise
        finally:
            self._end(CloseCode.LOST, "cancelled")
            # These refer back to the link, and would keep it until the next full garbage collection.
            self._wire.on_overflow = self._socket = None
            self._screen = _ignore
            del self._feed

    def send(self, frame: bytes) -> None:
        """Send a whole frame without waiting. A client that has fallen too far behind is dropped."""
        if self.ending is None:
            self._wire.send(frame)

    def close(self, code: int, cause: str) -> None:
        self.send(frames.close_frame(code, cause))
        self._end(code, cause)

    def _end(self, code: int, cause: str) -> None:
        if self.ending is None:
            self.ending = Ending(int(code), cause)
            self._scope.cancel()

    async def receive(self, screen: Callable[[bytes, bool], T | None]) -> T:
        """Show each message (its bytes, and whether they are text) to `screen`, until that returns a value.

        `screen` may be called from the poller's task: a message that it deals with costs no task switch.
        """
        self._screen = screen
        self.heard_at = trio.current_time()
        while True:
            await trio.lowlevel.checkpoint()
            self._screen_plain_messages()
            if self._found is None and self.ending is None and not await self._consult_library():
                await self._listen()
            if self._found is not None:
                found: T = self._found
                self._found = None
                return found

    async def _listen(self) -> None:
        """Read until there is work for this task, and meanwhile notice a dead link."""
        interval_s, timeout_s = self._heartbeat
        while (ping_at := self.heard_at + interval_s) > trio.current_time():
            with trio.move_on_at(ping_at) as self._silence:
                return await self._wire.pump(self._take)
        self.send(frames.PING_FRAME)
        with trio.move_on_after(timeout_s):
            self._take(await self._wire.receive())
            return None
        return self.close(CloseCode.GOING_AWAY, "no_heartbeat")

    def _take(self, data: bytes) -> bool:
        if not data:
            self._end(CloseCode.LOST, "link_lost")
            return True
        self.heard_at = now = trio.current_time()
        if self._silence.deadline < now + self._heartbeat.interval_s * 0.75:  # Cheaper than waking the task.
            self._silence.deadline = now + self._heartbeat.interval_s
        self._buffer += data
        self._screen_plain_messages()
        return self._found is not None or bool(self._buffer)

    def _screen_plain_messages(self) -> None:
        if self._frame is not None or self._message_bytes is not None:
            return
        while self._buffer and self._found is None and self.ending is None:
            if (plain := frames.plain_message(self._buffer)) is None:
                return
            payload, text, size = plain
            self._buffer = self._buffer[size:]
            self._found = self._screen(payload, text)

    async def _consult_library(self) -> bool:
        """Give the library what there is of one frame. False if more bytes have to come first."""
        if self._frame is None and (header := frames.header_of(self._buffer)):
            self._admit(header)
        if (frame := self._frame) is None or not self._buffer:
            return False
        piece, self._buffer = self._buffer[: self._frame_left], self._buffer[self._frame_left :]
        self._frame_left -= len(piece)
        await self._feed.feed(piece)
        if self._frame_left == 0:
            self._frame = None
            if frame.final and not frame.control:
                assert self._socket is not None
                self._message_bytes = None
                message = await self._socket.get_message()
                payload = message.encode() if isinstance(message, str) else bytes(message)
                self._found = self._screen(payload, isinstance(message, str))
        return True

    def _admit(self, header: frames.Header) -> None:
        if not header.control:
            # The library keeps empty fragments too, so each counts as a byte.
            self._message_bytes = (self._message_bytes or 0) + max(header.payload_bytes, not header.final)
        if (self._message_bytes or 0) > self._max_bytes:
            self.close(CloseCode.TOO_BIG, "too_big")
        elif (header.control or not header.final) and not self._odd_frames.take(self.heard_at):
            self.close(CloseCode.POLICY, "flood")
        else:
            self._frame, self._frame_left = header, header.frame_bytes

    def _library_sends(self, data: bytes) -> None:
        self.send(data)
        if self._socket is not None and self._socket.closed and frames.is_close_frame(data):
            self._end(self._socket.closed.code, "closed")

    def _library_closes(self) -> None:
        if self._socket is None or self._socket.closed is None:
            self._end(CloseCode.LOST, "bad_handshake")
        else:  # The library hangs up on a bad frame without saying why.
            self.close(self._socket.closed.code, "bad_frame")


def _ignore(payload: bytes, text: bool) -> None:
    """The screen of a link that has ended."""
