"""A real socket's transport. It saves a task switch for each write and, with epoll, for each read."""

import socket
from collections.abc import Coroutine

import trio

from moguls.server.net.poller import Poller
from moguls.server.net.transport import Taker, Transport


class SocketTransport(Transport):
    """Writes straight to the socket while it has room, and reads through the poller if there is one."""

    __slots__ = ("_poller", "_socket")

    def __init__(
        self, stream: trio.SocketStream, nursery: trio.Nursery, sock: socket.socket, poller: Poller | None
    ) -> None:
        super().__init__(stream, nursery)
        self._socket = sock
        self._poller = poller

    def send(self, data: bytes) -> bool:
        if self._outbox is None and not self.muted:
            try:
                if not (data := data[self._socket.send(data) :]):
                    return True
            except OSError:
                pass  # The writer task waits for room, or finds the socket broken.
        return Transport.send(self, data)

    def pump(self, take: Taker) -> Coroutine[None, None, None]:
        return self._poller.pump(self._socket, take) if self._poller else super().pump(take)
