"""A real node in this process. On memory streams it runs under the mock clock too."""

import random
from contextlib import asynccontextmanager

import trio
import trio.testing
from structlog.testing import capture_logs

from moguls.server.config import Config
from moguls.server.net.listener import bind, listen, serve_stream
from moguls.server.node import open_node
from moguls.server.store.interface import StoreError
from moguls.server.store.memory import MemoryStore
from tests.support.peer import Peer


class ShakyStore(MemoryStore):
    """Yields on each call, and has its writes batched, as a real store does. It fails while it is `down`."""

    blocking = True
    down = False

    def commit(self, writes):
        if self.down:
            raise StoreError("The store is down.")
        return super().commit(writes)


async def without_threads(call, *args):
    """Lets every other task run first, as a thread would, but takes no time that a test would notice."""
    await trio.sleep(1e-8)
    return call(*args)


class World:
    def __init__(self, node, nursery, logs):
        self.node = node
        self.nursery = nursery
        self.logs = logs
        self.port = None
        self._streams = []

    def listen(self, **options):
        """From now on, connect through real sockets."""
        self._listener = bind("127.0.0.1", 0)
        self.port = self._listener.getsockname()[1]

        async def serve():
            with self._listener:
                await listen(self._listener, self.node.acceptor.admit, self.node.acceptor.drops, **options)

        self.nursery.start_soon(serve)

    async def stream(self, address="192.0.2.1"):
        if self.port:
            near = await trio.open_tcp_stream("127.0.0.1", self.port)
        else:
            near, far = trio.testing.memory_stream_pair()
            self.nursery.start_soon(serve_stream, far, address, self.node.acceptor.admit)
        self._streams.append(near)
        return near

    async def connect(self, encoding="cbor", address="192.0.2.1", **options):
        return await Peer.open(await self.stream(address), encoding, **options)

    async def player(self, name="Ann", **options):
        peer = await self.connect(**options)
        await peer.ask("hello", "welcome", name=name)
        return peer

    async def players(self, count, **options):
        return [await self.player(f"P{number}", **options) for number in range(count)]

    async def come_back(self, earlier, **options):
        """A new connection with an earlier one's token, once the table (if any) has caught it up."""
        peer = await self.connect(**options)
        await peer.ask("hello", "welcome", token=earlier.token)
        await peer.catch_up()
        return peer

    async def http(self, request, address="192.0.2.1"):
        """The status and the rest of the response to a path, or to a request's own bytes."""
        stream = await self.stream(address)
        raw = f"GET {request} HTTP/1.1\r\nHost: x\r\n\r\n".encode() if isinstance(request, str) else request
        async with stream:
            await stream.send_all(raw)
            await stream.send_eof()  # Or the server would keep the connection for another request.
            response = b"".join([chunk async for chunk in stream])
        return int(response[9:12]), response.partition(b"\r\n\r\n")[2]

    def events(self, event, **fields):
        return [line for line in self.logs if line["event"] == event and fields.items() <= line.items()]

    def resignations(self):
        return [(line["player"], line["cause"]) for line in self.events("player.resigned")]

    async def hang_up(self):
        with trio.CancelScope(shield=True):
            for stream in self._streams:
                await trio.aclose_forcefully(stream)


@asynccontextmanager
async def open_world(store=None, seed=1, faults_expected=False, offload=without_threads, **config):
    """Leaving the block is a crash, so opening the same `store` again is a restart."""
    store = store or ShakyStore()
    store.reopen()
    config = Config(**{"bot_delay_s": 0, "rate": 0, "per_address": 0, **config})
    chance = random.Random(seed).randbytes
    with capture_logs() as logs:
        async with (
            trio.open_nursery() as clients,
            open_node(config, store, offload=offload, random_bytes=chance) as node,
        ):
            world = World(node, clients, logs)
            try:
                yield world
            finally:
                clients.cancel_scope.cancel()
                await world.hang_up()
    assert faults_expected or not [line for line in logs if line.get("exc_info")], logs
