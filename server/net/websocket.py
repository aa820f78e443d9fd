"""One WebSocket, from its handshake to its close.

However it ends, it notes why in `ending` and cancels its handler, whose scopes then unwind.
"""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

import trio
from trio_websocket import WebSocketConnection

from moguls.protocol.errors import CloseCode
from moguls.protocol.values import MAX_MESSAGE_BYTES, MAX_SCENARIO_BYTES
from moguls.server import costs
from moguls.server.limits import Bucket
from moguls.server.net import frames
from moguls.server.net.http import BadRequest
from moguls.server.net.stream_adapter import StreamAdapter, accept_handshake
from moguls.server.net.transport import Transport

T = TypeVar("T")

HANDSHAKE_TIMEOUT_S = 10.0
# Pings and fragments are not messages, so no other limit would notice a flood of them.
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


class WebSocket:
    _adapter: StreamAdapter
    _on_message: Callable[[bytes, bool], Any]

    def __init__(
        self, transport: Transport, heartbeat: Heartbeat, max_bytes: int = MAX_MESSAGE_BYTES
    ) -> None:
        self._transport, self.budget = transport, transport.budget
        self._heartbeat = heartbeat
        self.max_bytes = max_bytes  # The handler may raise it as far as MAX_SCENARIO_BYTES.
        self._scope = trio.CancelScope()
        self._silence = trio.CancelScope()
        self._library: WebSocketConnection | None = None
        self._buffer = b""
        self._result: Any = None
        self._frame: frames.Header | None = None  # The frame that is being fed to the library.
        self._frame_left = 0
        self._message_bytes: int | None = None  # The size so far of the message that it is reading.
        self._extra_frames = Bucket(ODD_FRAMES_PER_S, burst=ODD_FRAMES_AT_ONCE)
        self.ending: Ending | None = None
        self.heard_at = self._put_off_at = 0.0

    async def serve(
        self,
        head: bytes,
        rest: bytes,
        subprotocol: str | None,
        handler: Callable[["WebSocket"], Awaitable[None]],
    ) -> None:
        """Accept the request `head`, which the bytes `rest` followed, and run `handler` until the end."""
        self._adapter, self._buffer = StreamAdapter(head, self._library_sends, self._library_closes), rest
        self._scope.relative_deadline = HANDSHAKE_TIMEOUT_S
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    self._library = await accept_handshake(
                        nursery, self._adapter, subprotocol, max(self.max_bytes, MAX_SCENARIO_BYTES)
                    )
                    self._scope.deadline = float("inf")
                    await handler(self)
                    self.close(CloseCode.NORMAL, "done")
        except Exception as error:
            if self._library is None:
                raise BadRequest("The WebSocket handshake is malformed.") from error
            self.close(CloseCode.SERVER_FAULT, "server_fault")
            raise
        finally:
            self._end(CloseCode.LOST, "cancelled")
            # These refer back to this object, and would keep it until the next full garbage collection.
            self._library = None
            self._on_message = _ignore
            del self._adapter

    def send(self, frame: bytes) -> None:
        """Send a whole frame without waiting. A client that has fallen too far behind is dropped."""
        if self.ending is None and not self._transport.send(frame):
            self._end(CloseCode.LOST, "slow_reader")

    def close(self, code: int, cause: str) -> None:
        self.send(frames.close_frame(code, cause))
        self._end(code, cause)

    def _end(self, code: int, cause: str) -> None:
        if self.ending is None:
            self.ending = Ending(int(code), cause)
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
                self._read_plain_messages()
            else:
                await trio.lowlevel.checkpoint()
            if self._result is None and self.ending is None and not await self._read_through_library():
                await self._listen()
            if self._result is not None:
                result: T = self._result
                self._result = None
                return result

    async def _listen(self) -> None:
        """Read until there is work for this task, and meanwhile notice a dead connection."""
        interval_s, timeout_s = self._heartbeat
        while (ping_at := self.heard_at + interval_s) > trio.current_time():
            with trio.move_on_at(ping_at) as self._silence:
                return await self._transport.pump(self._take)
        self.send(frames.PING_FRAME)
        for _ in range(2):  # In two waits, so that a process that was frozen meanwhile still reads the pong.
            with trio.move_on_after(timeout_s / 2):
                self._take(await self._transport.receive())
                return None
        return self.close(CloseCode.GOING_AWAY, "no_heartbeat")

    def _take(self, data: bytes) -> bool:
        if not data:
            self._end(CloseCode.LOST, "link_lost")
            return True
        self.heard_at = now = trio.current_time()
        if now > self._put_off_at:  # Putting the ping off, now and then, is cheaper than waking the task.
            self._silence.deadline = now + self._heartbeat.interval_s
            self._put_off_at = now + self._heartbeat.interval_s / 4
        self._buffer += data
        self._read_plain_messages()
        return self._result is not None or bool(self._buffer)

    def _read_plain_messages(self) -> None:
        if self._frame is not None or self._message_bytes is not None:
            return
        while self._buffer and self._result is None and self.ending is None:
            plain = frames.plain_message(self._buffer)
            if plain is None or not self.budget.take(costs.PLAIN_MESSAGE):
                return
            payload, text, size = plain
            self._buffer = self._buffer[size:]
            self._result = self._on_message(payload, text)

    async def _read_through_library(self) -> bool:
        """Give the library what there is of one frame. False if more bytes have to come first."""
        if not self._buffer:
            return False
        if not self.budget.take(costs.OTHER_FRAME):
            return True
        if self._frame is None and (header := frames.header_of(self._buffer)):
            self._begin_frame(header)
        if (frame := self._frame) is None:
            return False
        piece, self._buffer = self._buffer[: self._frame_left], self._buffer[self._frame_left :]
        self._frame_left -= len(piece)
        self.budget.charge(len(piece) * costs.FRAME_BYTE)
        await self._adapter.feed(piece)
        if self._frame_left == 0:
            self._frame = None
            if frame.final and not frame.control:
                assert self._library is not None
                self._message_bytes = None
                message = await self._library.get_message()
                payload = message.encode() if isinstance(message, str) else bytes(message)
                self._result = self._on_message(payload, isinstance(message, str))
        return True

    def _begin_frame(self, header: frames.Header) -> None:
        if not header.control:
            # The library keeps empty fragments too, so each counts as a byte.
            self._message_bytes = (self._message_bytes or 0) + max(header.payload_bytes, not header.final)
        if (self._message_bytes or 0) > self.max_bytes:
            self.close(CloseCode.TOO_BIG, "too_big")
        elif (header.control or not header.final) and not self._extra_frames.take(self.heard_at):
            self.close(CloseCode.POLICY, "flood")
        else:
            self._frame, self._frame_left = header, header.frame_bytes

    def _library_sends(self, data: bytes) -> None:
        self.send(data)
        if self._library is not None and self._library.closed and frames.is_close_frame(data):
            self._end(self._library.closed.code, "closed")

    def _library_closes(self) -> None:
        if self._library is None or self._library.closed is None:
            self._end(CloseCode.LOST, "bad_handshake")
        else:  # The library hangs up on a bad frame without saying why.
            self.close(self._library.closed.code, "bad_frame")


def _ignore(payload: bytes, text: bool) -> None:
    """Stands in for `on_message` after the end."""
