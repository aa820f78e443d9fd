"""A client that sends any bytes at all, and ways to see that the server came through them."""

import socket
import struct

import cbor2
import trio

from tests.support import frames
from tests.support.games import begin
from tests.support.peer import PATIENCE_S
from tests.support.waiting import until


def message(kind, **fields):
    return frames.frame(frames.BINARY, cbor2.dumps({"type": kind, **fields}))


class Raw:
    """`received` has all that the server has sent."""

    def __init__(self, stream):
        self.stream = stream
        self.received = bytearray()

    @classmethod
    async def sending(cls, world, *parts):
        raw = cls(await world.stream())
        await raw.stream.send_all(b"".join(parts))
        return raw

    @property
    def status(self):
        return int(self.received[9:12]) if self.received else None

    @property
    def head(self):
        return bytes(self.received.partition(b"\r\n\r\n")[0]).lower()

    @property
    def frames(self):
        return frames.take_frames(self.received.partition(b"\r\n\r\n")[2])

    @property
    def messages(self):
        return [cbor2.loads(payload) for opcode, payload in self.frames if opcode == frames.BINARY]

    @property
    def close_code(self):
        return next((frames.close_code(body) for opcode, body in self.frames if opcode == frames.CLOSE), None)

    async def read(self, until=lambda raw: False, within=PATIENCE_S):
        """Read until that holds, or the server stops sending."""
        with trio.fail_after(within):
            while not until(self) and (data := await self.stream.receive_some()):
                self.received += data
        return self

    def reset(self):
        """With no checkpoint, so that the server cannot act between the last bytes and the reset."""
        self.stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.stream.socket.close()


async def all_sockets_closed(world):
    await until(lambda: not world.node.acceptor.sockets.total)


async def assert_still_serving(world):
    mover, other = await begin(await world.players(2))
    update = await mover.act("roll")
    assert await other.expect("update") == update
