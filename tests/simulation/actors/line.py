"""A memory stream that can stall, go silent and be cut. The server holds one end; the other is calls."""

import trio
from trio.lowlevel import ParkingLot, checkpoint


class Line(trio.abc.HalfCloseableStream):
    """`on_data` gets what the server writes, and `on_end` is called when the server stops writing."""

    def __init__(self, rng, on_data, on_end):
        self.stalled = self.silent = self.is_cut = False
        self.closed_at = None
        self._rng, self._on_data, self._on_end = rng, on_data, on_end
        self._inbound = bytearray()
        self._hung_up = False
        self._readable, self._writable = ParkingLot(), ParkingLot()

    def write(self, data):
        if not (self.silent or self.is_cut or self._hung_up):
            self._inbound += data
            self._readable.unpark()

    def hang_up(self):
        self._hung_up = not self.silent
        self._readable.unpark()

    def cut(self):
        """A reset, which may wipe out what the server has yet to read."""
        self.is_cut = True
        del self._inbound[self._rng.randint(0, len(self._inbound)) :]
        self._readable.unpark()
        self.flow()

    def flow(self):
        self.stalled = False
        self._writable.unpark()

    async def receive_some(self, max_bytes=None):
        if self._inbound or self.is_cut or self._hung_up:
            await checkpoint()
        while not self._inbound:
            if self.is_cut:
                raise trio.BrokenResourceError
            if self._hung_up:
                return b""
            await self._readable.park()
        size = self._rng.randint(1, 30) if self._rng.random() < 0.1 else max_bytes
        data = self._inbound[:size]
        del self._inbound[:size]
        return data

    async def send_all(self, data):
        while self.stalled:
            await self._writable.park()
        if self.is_cut:
            raise trio.BrokenResourceError
        self._on_data(data)

    async def wait_send_all_might_not_block(self):
        await checkpoint()

    async def send_eof(self):
        self._on_end()

    async def aclose(self):
        self.closed_at = trio.current_time()
        self._on_end()
