"""The WebSocket handshake, by trio-websocket.

Its connection object and reader task would take 12 KB for each socket, so they end with the handshake.
"""

from collections.abc import Callable

import trio
import trio_websocket

from moguls.server.net.http import BadRequest

_TIMEOUT_S = 10.0


class _StreamAdapter(trio.abc.Stream):
    """The stream that the library sees. It has the request to read, and nothing after it."""

    def __init__(self, request: bytes, send: Callable[[bytes], object], on_close: Callable[[], None]) -> None:
        self._unread, self._send, self._on_close = request, send, on_close

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        data, self._unread = self._unread, b""
        if not data:
            await trio.sleep_forever()
        return data

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        self._send(bytes(data))

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        self._on_close()


async def accept_handshake(request: bytes, subprotocol: str | None, send: Callable[[bytes], object]) -> bool:
    """Answer the request. False if the library has refused it, after which it would never return."""
    accepted = False
    try:
        async with trio.open_nursery() as nursery:
            nursery.cancel_scope.relative_deadline = _TIMEOUT_S
            stream = _StreamAdapter(request, send, nursery.cancel_scope.cancel)
            await (await trio_websocket.wrap_server_stream(nursery, stream)).accept(subprotocol=subprotocol)
            accepted = True
            nursery.cancel_scope.cancel()
    except Exception as error:
        raise BadRequest("The WebSocket handshake is malformed.") from error
    return accepted
