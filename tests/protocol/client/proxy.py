"""A TCP proxy that loses connections, at the worst moments."""

import socket
import struct
from contextlib import suppress
from functools import partial

import trio


class Proxy:
    """`cuts(direction)` is asked before each chunk passes "up" or "down". True resets both ends instead."""

    def __init__(self, port, cuts):
        self.url = None
        self.cut_count = 0
        self._port = port
        self._cuts = cuts

    async def start(self, nursery):
        listeners = await nursery.start(partial(trio.serve_tcp, self._relay, 0, host="127.0.0.1"))
        self.url = f"ws://127.0.0.1:{listeners[0].socket.getsockname()[1]}/ws"

    async def _relay(self, near):
        async with await trio.open_tcp_stream("127.0.0.1", self._port) as far, trio.open_nursery() as pumps:
            for stream in (near, far):
                stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            pumps.start_soon(self._pump, near, far, "up", pumps.cancel_scope)
            pumps.start_soon(self._pump, far, near, "down", pumps.cancel_scope)

    async def _pump(self, source, sink, direction, both):
        with suppress(trio.BrokenResourceError):
            async for chunk in source:
                if self._cuts(direction):
                    self.cut_count += 1
                    break
                await sink.send_all(chunk)
        both.cancel()
