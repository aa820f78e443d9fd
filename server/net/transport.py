"""A connection's bytes. Whoever sends never waits: what the peer has yet to take is held in an outbox."""

from collections.abc import Callable
from contextlib import suppress
from math import inf

import trio

from moguls.server import costs
from moguls.server.budget import UNLIMITED

OUTBOX_MESSAGES = 64
OUTBOX_BYTES = 262_144
CLOSE_TIMEOUT_S = 2.0
READ_BYTES = 4096

Taker = Callable[[bytes, float], bool]

_BROKEN = (trio.BrokenResourceError, trio.ClosedResourceError)


class Transport:
    """Works on any stream. `SocketTransport` does the same for a socket, with fewer task switches.

    `budget` is that of the peer's address, once that is known. Once it is `muted`, it discards what it is
    given to send.
    """

    __slots__ = ("_broken", "_emptied", "_nursery", "_outbox", "_stream", "_unsent_bytes", "budget", "muted")

    def __init__(self, stream: trio.abc.HalfCloseableStream, nursery: trio.Nursery) -> None:
        self._stream = stream
        self._nursery = nursery
        self._outbox: list[bytes] | None = None  # A writer task runs exactly while there is one.
        self._emptied: trio.Event | None = None
        self._unsent_bytes, self._broken = 0, False
        self.budget = UNLIMITED
        self.muted = False

    def send(self, data: bytes) -> bool:
        """Send `data` whole. Returns False, having sent none of it, if the outbox is full."""
        if self.muted:
            return True
        if self._outbox is None:
            self._outbox, self._emptied = [], trio.Event()
            self._nursery.start_soon(self._write, self._outbox, self._emptied)
        if has_room := len(self._outbox) < OUTBOX_MESSAGES and self._unsent_bytes < OUTBOX_BYTES:
            self._outbox.append(data)
            self._unsent_bytes += len(data)
        return has_room

    async def _write(self, outbox: list[bytes], emptied: trio.Event) -> None:
        try:
            while outbox:
                data = b"".join(outbox)
                outbox.clear()
                await self._stream.send_all(data)
                self._unsent_bytes -= len(data)
        except _BROKEN:  # It is left for the reader to find, after any close frame that came before it.
            self._unsent_bytes, self._broken = 0, True
        self._outbox = self._emptied = None
        emptied.set()

    async def receive(self) -> bytes:
        """The next bytes; none once the peer is gone."""
        try:
            return bytes(await self._stream.receive_some(READ_BYTES))
        except _BROKEN:
            return b""

    async def pump(self, take: Taker) -> None:
        """Hand `take` whatever `receive` would return, and the time, until it answers True."""
        while not take(await self.receive(), trio.current_time()):
            pass

    async def pay_for(self, received: bytes) -> None:
        """Wait until the address can afford to have these bytes looked at."""
        size, items = len(received), received.count(b"\n") + received.count(b",")
        await self.budget.wait(costs.HTTP_READ + size * costs.HTTP_BYTE_READ + items * costs.HTTP_ITEM_READ)

    async def sent_within(self, timeout_s: float) -> bool:
        """Wait until the outbox is empty. False if the peer has hung up, or has not read it in time."""
        if self._emptied is not None:
            with trio.move_on_after(timeout_s):
                await self._emptied.wait()
        return self._outbox is None and not self._broken

    async def finish(self, timeout_s: float = CLOSE_TIMEOUT_S) -> None:
        """Send what is left, and wait for the peer to close. Closing with input unread sends a reset."""
        with trio.move_on_after(timeout_s), suppress(*_BROKEN):
            await self.sent_within(inf)
            await self._stream.send_eof()
            while received := await self.receive():
                await self.pay_for(received)
