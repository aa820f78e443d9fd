"""A server that says what the test tells it to, on memory streams, so that the mock clock works."""

import json
import math
from contextlib import asynccontextmanager

import outcome
import trio
import trio.testing
from trio_websocket import ConnectionClosed, wrap_server_stream

from moguls.protocol import connect
from tests.protocol.samples import SNAPSHOT, TABLE, WELCOME

HOME = "ws://home.test/ws"
PONG = {"type": "pong"}


class Call:
    """The server's end of one connection."""

    def __init__(self, url, socket, reader):
        self.url = url
        self.socket = socket
        self.go_deaf = reader.cancel
        self.ref = None  # Of the latest request that had one.
        self._probed = False

    async def hear(self, kind):
        message = json.loads(await self.socket.get_message())
        assert message["type"] == kind
        self.ref = message.get("ref", self.ref)
        if kind == "hello" and not self._probed:
            self._probed = True
            await self.hear("ping")
        return message

    async def say(self, *messages):
        for message in messages:
            await self.socket.send_message(json.dumps(message))

    async def confirm(self, *messages):
        await self.say(*messages, {"type": "ok", "ref": self.ref})

    async def refuse(self, code, **answers):
        """`answers` is an `id` or a `ref`. By default it is the latest `ref`."""
        await self.say({"type": "error", "code": code, "message": "No."} | (answers or {"ref": self.ref}))

    async def redirect(self, url):
        await self.say({"type": "moved", "url": url, "ref": self.ref})

    async def greet(self):
        hello = await self.hear("hello")
        await self._welcome(WELCOME)
        return hello

    async def greet_at(self, table):
        await self.hear("hello")
        await self._welcome(WELCOME | {"table": "t1"}, table)

    async def greet_seated(self, **snapshot):
        hello = await self.hear("hello")
        await self._welcome(WELCOME | {"table": "t1"}, TABLE, SNAPSHOT | snapshot)
        return hello

    async def _welcome(self, *messages):
        await self.confirm(*messages)
        await self.say(PONG)

    async def close_code(self):
        """Fails if the client says anything more first."""
        try:
            message = await self.socket.get_message()
        except ConnectionClosed as closed:
            return closed.reason.code
        raise AssertionError(f"The client said {message}")


class Puppet:
    def __init__(self):
        self.dead = set()
        self.hangs_up = False
        self.attempts = []
        self.ended_at = None  # When the client's block had been left.
        self._nursery = None
        self._ring, self._calls = trio.open_memory_channel(100)

    def run(self, server, player, url=HOME, cancel_after=math.inf, **options):
        """Run `server()` against `player(client)`, both to their ends, and raise what the client raised."""

        async def play():
            with trio.move_on_after(cancel_after):
                async with connect(url, name="Ada", encoding="json", **options) as client:
                    await player(client)

        async def main():
            with trio.fail_after(3600):
                async with trio.open_nursery() as self._nursery:
                    async with trio.open_nursery() as script:
                        script.start_soon(server)
                        result = await outcome.acapture(play)
                        self.ended_at = trio.current_time()
                    self._nursery.cancel_scope.cancel()
            return result

        trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0)).unwrap()

    async def answer(self):
        return await self._calls.receive()

    @asynccontextmanager
    async def open_stream(self, url):
        self.attempts.append((url, trio.current_time()))
        if url in self.dead:
            raise ConnectionRefusedError
        near, far = trio.testing.memory_stream_pair()
        self._nursery.start_soon(self._accept, url, far)
        try:
            yield near
        finally:
            await trio.aclose_forcefully(near)

    async def _accept(self, url, stream):
        if self.hangs_up:
            await stream.receive_some()
            await stream.aclose()
            return
        async with trio.open_nursery() as reader:
            request = await wrap_server_stream(reader, stream)
            socket = await request.accept(subprotocol="moguls.v1.json")
            self._ring.send_nowait(Call(url, socket, reader.cancel_scope))


async def stay(client):
    await client.wait_until(lambda: False)
