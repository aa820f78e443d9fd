"""trio-websocket, fed by hand. It does the handshake, answers pings and closes, and joins fragments."""

from collections.abc import Callable

import trio
import trio_websocket


class StreamAdapter(trio.abc.Stream):
    """The stream that the library sees. It gets bytes only through `feed`, so it is never ahead of us."""

    def __init__(self, head: bytes, send: Callable[[bytes], None], on_close: Callable[[], None]) -> None:
        self._send = send
        self._on_close = on_close
        self._data = head
        self._fed = trio.lowlevel.ParkingLot()
        self._consumed = trio.lowlevel.ParkingLot()

    async def feed(self, data: bytes) -> None:
        """Return once the library has done all that `data` asks of it, unless that was to close."""
        self._data = data
        self._fed.unpark()
        await self._consumed.park()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        while not self._data:
            self._consumed.unpark()
            await self._fed.park()
        data, self._data = self._data, b""
        return data

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        self._send(bytes(data))

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        self._on_close()


async def accept_handshake(
    nursery: trio.Nursery, adapter: StreamAdapter, subprotocol: str | None, max_message_bytes: int
) -> trio_websocket.WebSocketConnection:
    """Accept the request that `adapter` began with. After refusing a bad one, the library never returns."""
    request = await trio_websocket.wrap_server_stream(
        nursery, adapter, max_message_size=max_message_bytes, receive_buffer_size=None
    )
    return await request.accept(subprotocol=subprotocol)
