"""A TCP or TLS connection under Trio that can also be read without waiting, which a Trio stream cannot."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import trio

from moguls.loadtest.net.address import Address, tls_context
from moguls.loadtest.net.connection import NOT_YET, RESET_ON_CLOSE

_READ_BYTES = 1 << 17
_SMALL_BUFFER_BYTES = 4096


class Interrupted(Exception):
    """The server refused something or hung up. Whoever catches this starts again."""


@contextmanager
def _interruptible() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Interrupted("connection lost") from error


class Link:
    """A `small_buffer` leaves what is not read with the server."""

    def __init__(self, address: Address, small_buffer: bool = False) -> None:
        self._address = address
        self._unsent = b""
        with _interruptible():
            self._socket = socket.socket(address.family)
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # A reset leaves no port waiting, of which a loop would soon run out.
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
        if small_buffer:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _SMALL_BUFFER_BYTES)

    async def connect(self) -> None:
        with _interruptible():
            with suppress(BlockingIOError):
                self._socket.connect(self._address.endpoint)
            await trio.lowlevel.wait_writable(self._socket)
            if self._address.secure:
                await self._start_tls()

    async def _start_tls(self) -> None:
        self._socket = secure = tls_context().wrap_socket(
            self._socket, server_hostname=self._address.host, do_handshake_on_connect=False
        )
        while True:
            try:
                return secure.do_handshake()
            except ssl.SSLWantReadError:
                await trio.lowlevel.wait_readable(secure)
            except ssl.SSLWantWriteError:
                await trio.lowlevel.wait_writable(secure)

    def send_nowait(self, data: bytes) -> None:
        """What does not fit goes with the next send."""
        self._unsent += data
        with _interruptible(), suppress(*NOT_YET):
            self._unsent = self._unsent[self._socket.send(self._unsent) :]

    async def send(self, data: bytes) -> None:
        self.send_nowait(data)
        while self._unsent:
            await trio.lowlevel.wait_writable(self._socket)
            self.send_nowait(b"")

    def receive_nowait(self) -> bytes:
        """Empty if nothing has come."""
        try:
            data = self._socket.recv(_READ_BYTES)
        except NOT_YET:
            return b""
        except OSError as error:
            raise Interrupted("connection lost") from error
        if not data:
            raise Interrupted("connection lost")
        return data

    async def receive(self) -> bytes:
        while True:
            await trio.lowlevel.wait_readable(self._socket)
            if data := self.receive_nowait():
                return data

    def close(self) -> None:
        self._socket.close()
