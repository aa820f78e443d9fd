"""One WebSocket connection that never blocks."""

import base64
import ctypes
import os
import socket
import ssl
import struct
import sys
from contextlib import suppress
from random import randbytes
from selectors import EVENT_READ, EVENT_WRITE
from typing import Protocol

from moguls.loadtest.net.address import Address, tls_context
from moguls.loadtest.net.loop import Loop
from moguls.protocol import frames
from moguls.protocol.errors import CloseCode

_READ_BYTES = 65536
_SLOW_READ_BYTES, _SLOW_READ_EVERY_S, _SLOW_BUFFER_BYTES = 256, 0.1, 2048
_CLOSE_WAIT_S = 2
RESET_ON_CLOSE = struct.pack("ii", 1, 0)
NOT_YET = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)

if sys.platform == "win32":
    _describe = ctypes.FormatError  # `strerror` does not know its sockets' errors.
else:
    _describe = os.strerror


class ConnectionListener(Protocol):
    def opened(self) -> None: ...

    def received(self, payload: bytes) -> None: ...

    def lost(self, code: int, why: str) -> None: ...


class RawConnection:
    """Connects at once. After `close`, `reset` or `mute` the listener hears nothing more."""

    def __init__(
        self,
        loop: Loop,
        address: Address,
        listener: ConnectionListener,
        subprotocol: str = "",
        slow: bool = False,
        source: str | None = None,
    ) -> None:
        self.is_open = False
        self._loop = loop
        self._address = address
        self._listener: ConnectionListener | None = listener
        self._slow = slow
        self._socket: socket.socket | None = None
        self._connected = False
        self._events = 0
        self._unread = self._fragments = b""
        self._unsent = upgrade_request(address, subprotocol)
        try:
            self._open_socket(source)
        except OSError as error:
            self._fail_soon(error)

    def send(self, payload: bytes, opcode: int = frames.BINARY) -> None:
        self._unsent += frames.from_client(opcode, payload)
        self._flush()

    def close(self, code: int = CloseCode.NORMAL) -> None:
        """Send a close frame, and give the server a moment to hang up."""
        self._listener = None
        if self.is_open and not self._slow:
            self.send(code.to_bytes(2), frames.CLOSE)
            self._loop.call_later(_CLOSE_WAIT_S, self.reset)
        else:
            self.reset()

    def mute(self) -> None:
        """Keep the socket, but neither read nor answer pings, like a connection that has gone dead."""
        self._listener = None
        self._wait_for(0)

    def reset(self) -> None:
        self._listener = None
        if self._socket is not None:
            self._wait_for(0)
            try:
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
            except OSError:
                pass  # Some systems refuse options on a socket that the peer has reset.
            finally:
                self._socket.close()
            self._socket = None
            self._loop.open_connections -= self.is_open
            self.is_open = False

    def _open_socket(self, source: str | None) -> None:
        self._socket = socket.socket(self._address.family)
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self._slow:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _SLOW_BUFFER_BYTES)
        if source is not None:
            self._socket.bind((source, 0))
        with suppress(BlockingIOError):
            self._socket.connect(self._address.endpoint)
        self._wait_for(EVENT_WRITE)

    def _wait_for(self, events: int) -> None:
        if events == self._events or self._socket is None:
            return
        if self._events:
            self._loop.selector.unregister(self._socket)
        if events:
            self._loop.selector.register(self._socket, events, self._ready)
        self._events = events

    def _ready(self, events: int) -> None:
        if not self._events:
            return  # Ended or muted since the selector answered.
        if not self._connected:
            self._connect()
        elif events & EVENT_READ:
            self._read(_READ_BYTES)
        else:
            self._flush()

    def _connect(self) -> None:
        assert self._socket is not None
        try:
            if failure := self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                raise OSError(failure, _describe(failure))
            if self._address.secure and not isinstance(self._socket, ssl.SSLSocket):
                self._wait_for(0)
                self._socket = tls_context().wrap_socket(
                    self._socket, server_hostname=self._address.host, do_handshake_on_connect=False
                )
            if isinstance(self._socket, ssl.SSLSocket):
                self._socket.do_handshake()
        except NOT_YET as wish:
            self._wait_for(EVENT_READ if isinstance(wish, ssl.SSLWantReadError) else EVENT_WRITE)
        except OSError as error:
            self._fail(CloseCode.LOST, error.strerror or str(error))
        else:
            self._connected = True
            self._flush()

    def _flush(self) -> None:
        if self._socket is None:
            return
        try:
            self._unsent = self._unsent[self._socket.send(self._unsent) :]
        except NOT_YET:
            pass
        except OSError:
            self._unsent = b""  # The next read finds the cause, after any close frame.
        reading = 0 if self._slow and self.is_open else EVENT_READ
        self._wait_for(reading | (EVENT_WRITE if self._unsent else 0))

    def _read(self, most_bytes: int) -> None:
        assert self._socket is not None
        try:
            data = self._socket.recv(most_bytes)
        except NOT_YET:
            return
        except OSError as error:
            self._fail(CloseCode.LOST, error.strerror or str(error))
            return
        if not data:
            self._fail(CloseCode.LOST, "the server hung up")
            return
        self._unread += data
        if self.is_open or self._read_upgrade():
            whole, self._unread = frames.split(self._unread)
            for first_byte, payload in whole:
                if self._listener is not None:
                    self._take_frame(self._listener, first_byte, payload)

    def _read_upgrade(self) -> bool:
        head, ended, rest = self._unread.partition(b"\r\n\r\n")
        status = head.partition(b"\r\n")[0].partition(b" ")[2][:60].decode("latin-1")
        if not ended and len(head) < _READ_BYTES:
            return False
        if not status.startswith("101"):
            self._fail(CloseCode.LOST, f"HTTP {status}")
            return False
        self._unread = rest
        self.is_open = True
        self._loop.open_connections += 1
        if self._slow:
            self._wait_for(0)
            self._loop.call_later(_SLOW_READ_EVERY_S, self._read_slowly)
        if self._listener is not None:
            self._listener.opened()
        return True

    def _read_slowly(self) -> None:
        if self._socket is not None:
            self._loop.call_later(_SLOW_READ_EVERY_S, self._read_slowly)
            self._read(_SLOW_READ_BYTES)

    def _take_frame(self, listener: ConnectionListener, first_byte: int, payload: bytes) -> None:
        opcode = first_byte & frames.OPCODE
        if opcode <= frames.BINARY:
            if first_byte & frames.FINAL:
                message, self._fragments = self._fragments + payload, b""
                listener.received(message)
            else:
                self._fragments += payload
        elif opcode == frames.PING:
            self.send(payload, frames.PONG)
        elif opcode == frames.CLOSE:
            code = int.from_bytes(payload[:2]) or CloseCode.NO_CODE
            # An echoed 1000 would read as a resignation.
            self.close(CloseCode.GOING_AWAY)
            listener.lost(code, f"close {code} {payload[2:].decode(errors='replace')}".strip())

    def _fail_soon(self, error: OSError) -> None:
        self._loop.call_later(0, lambda: self._fail(CloseCode.LOST, error.strerror or str(error)))

    def _fail(self, code: int, why: str) -> None:
        listener = self._listener
        self.reset()
        if listener is not None:
            listener.lost(code, why)


def upgrade_request(address: Address, subprotocol: str) -> bytes:
    lines = [
        f"GET {address.path} HTTP/1.1",
        f"Host: {address.authority}",
        "Connection: Upgrade",
        "Upgrade: websocket",
        "Sec-WebSocket-Version: 13",
        f"Sec-WebSocket-Key: {base64.b64encode(randbytes(16)).decode()}",
        *([f"Sec-WebSocket-Protocol: {subprotocol}"] if subprotocol else []),
    ]
    return "\r\n".join([*lines, "", ""]).encode()
