"""A bare client on wsproto that does only what a test tells it to, on any stream."""

import json
import socket
import struct
from collections import deque

import cbor2
import trio
import wsproto
from wsproto import events

from moguls.engine.patch import merge

PATIENCE_S = 60


class Closed(Exception):
    """`code` is None when no close frame came."""

    def __init__(self, code):
        super().__init__(code)
        self.code = code


class Rejected(Exception):
    def __init__(self, status):
        super().__init__(status)
        self.status = status


class Peer:
    """Keeps the latest `table`, and the game from snapshots and updates. Answers pings only while reading."""

    def __init__(self, stream, encoding="cbor"):
        self.stream = stream
        self.encoding = encoding
        self.seen = []
        self.player = self.token = self.table = self.state = self.seat = self.seq = None
        self.legal, self.last_id = {}, 0
        self.socket = wsproto.WSConnection(wsproto.ConnectionType.CLIENT)
        self._events = deque()

    @classmethod
    async def open(cls, stream, encoding="cbor", headers=(), subprotocols=None):
        peer = cls(stream, encoding)
        asked = [f"moguls.v1.{encoding}"] if subprotocols is None else subprotocols
        await peer.emit(events.Request("localhost", "/ws", subprotocols=asked, extra_headers=list(headers)))
        answer = await peer._next_event()
        if not isinstance(answer, events.AcceptConnection):
            await stream.aclose()
            raise Rejected(answer.status_code)
        return peer

    @classmethod
    async def dial(cls, port, *args, **options):
        return await cls.open(await trio.open_tcp_stream("127.0.0.1", port), *args, **options)

    async def emit(self, event):
        await self.stream.send_all(self.socket.send(event))

    def frame(self, kind, **fields):
        message = {"type": kind, **fields}
        if self.encoding == "json":
            return self.socket.send(events.TextMessage(json.dumps(message)))
        return self.socket.send(events.BytesMessage(cbor2.dumps(message)))

    async def send(self, kind, **fields):
        await self.stream.send_all(self.frame(kind, **fields))

    async def _next_event(self):
        while not self._events:
            try:
                data = await self.stream.receive_some()
            except trio.BrokenResourceError:
                data = b""
            if not data:
                raise Closed(None)
            self.socket.receive_data(data)
            self._events.extend(self.socket.events())
        return self._events.popleft()

    async def receive(self):
        parts = []
        while True:
            event = await self._next_event()
            if isinstance(event, events.CloseConnection):
                raise Closed(event.code)
            if isinstance(event, events.Ping):
                await self.emit(event.response())
            elif isinstance(event, events.Message):
                parts.append(event.data)
                if event.message_finished:
                    text = isinstance(event, events.TextMessage)
                    assert text == (self.encoding == "json")
                    return self._note(json.loads("".join(parts)) if text else cbor2.loads(b"".join(parts)))

    def _note(self, message):
        self.seen.append(message)
        match message["type"]:
            case "welcome":
                self.player, self.token = message["player"], message["token"]
            case "table":
                self.table = message
            case "snapshot":
                self.state = json.loads(json.dumps(message["state"]))
                self.seq, self.legal, self.seat = message["seq"], message["legal"], message.get("seat")
                self.last_id = message.get("last_id", 0)
            case "update":
                assert message["seq"] == self.seq + 1
                merge(self.state, message["patch"])
                self.seq, self.legal = message["seq"], message["legal"]
        return message

    async def expect(self, kind, within=PATIENCE_S, **fields):
        """Read on to the next such message. An error that was not asked for fails the test."""
        with trio.fail_after(within):
            while True:
                message = await self.receive()
                if message["type"] == kind and fields.items() <= message.items():
                    return message
                assert message["type"] != "error", message

    async def ask(self, kind, answer, **fields):
        await self.send(kind, **fields)
        return await self.expect(answer)

    async def refusal(self, kind, **fields):
        """Send a message, and return the code of the error that it gets."""
        return (await self.ask(kind, "error", **fields))["code"]

    async def catch_up(self):
        """Read all that the table has sent so far."""
        return await self.ask("ping", "pong")

    async def idle(self, seconds):
        """Read for a while, and return what came."""
        seen = len(self.seen)
        with trio.move_on_after(seconds):
            while True:
                await self.receive()
        return self.seen[seen:]

    async def close_code(self):
        try:
            with trio.fail_after(PATIENCE_S):
                while True:
                    await self.receive()
        except Closed as closed:
            await self.stream.aclose()
            return closed.code

    @property
    def moves(self):
        return self.legal.get(str(self.seat), {})

    async def act(self, kind, **fields):
        """Make a move, and return its update."""
        self.last_id += 1
        await self.send("act", id=self.last_id, action={"type": kind, **fields})
        return await self.expect("update", seat=self.seat, id=self.last_id)

    async def close(self, code):
        """Send a close frame (with no code, for 1005) and hang up."""
        await self.emit(events.CloseConnection(code))
        await self.stream.aclose()

    async def reset(self):
        if isinstance(self.stream, trio.SocketStream):
            self.stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        await self.stream.aclose()


async def greeted(port, encoding="cbor", **hello):
    """A peer of the real server at `port`, once it has been welcomed."""
    peer = await Peer.dial(port, encoding)
    await peer.ask("hello", "welcome", **hello)
    return peer
