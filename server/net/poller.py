"""One task reads every socket, so that a move wakes its table and no other task. Needs epoll."""

import select
import socket
from typing import Any

import outcome
import trio
from trio.lowlevel import Abort, Task

from moguls.server.net.transport import READ_BYTES, Taker

HAS_EPOLL = hasattr(select, "epoll")
_select: Any = select  # Its names vary with the system.

# A turn of the event loop costs as much as a move, so a crowded server lets messages gather for a moment.
_GATHER_S_PER_SOCKET = 2e-6
_SHORTEST_SLEEP_S = 0.001
LONGEST_GATHER_S = 0.002


class Poller:
    """Calls back for each socket that has something to read, while the socket's own task sleeps."""

    def __init__(self, longest_gather_s: float) -> None:
        self._longest_gather_s = longest_gather_s
        self._epoll = _select.epoll()
        self._buffer = memoryview(bytearray(READ_BYTES))
        self._readers: dict[int, tuple[socket.socket, Taker, Task]] = {}

    async def run(self) -> None:
        with self._epoll:
            while True:
                await trio.lowlevel.wait_readable(self._epoll.fileno())
                while ready := self._epoll.poll(0):
                    gather_s = min(len(self._readers) * _GATHER_S_PER_SOCKET, self._longest_gather_s)
                    self._read(ready, now := trio.current_time())
                    if gather_s < _SHORTEST_SLEEP_S:
                        break
                    await trio.sleep_until(now + gather_s)

    async def pump(self, sock: socket.socket, take: Taker) -> None:
        """As `Transport.pump`. What `take` raises is raised here, so a fault stays with its connection."""
        await trio.lowlevel.checkpoint_if_cancelled()
        fd = sock.fileno()
        self._epoll.register(fd, _select.EPOLLIN)
        self._readers[fd] = sock, take, trio.lowlevel.current_task()

        def abort(_: object) -> Abort:
            self._forget(fd)
            return Abort.SUCCEEDED

        await trio.lowlevel.wait_task_rescheduled(abort)

    def _read(self, ready: list[tuple[int, int]], now: float) -> None:
        readers, buffer = self._readers, self._buffer
        for fd, _ in ready:
            if fd not in readers:
                continue
            sock, take, _task = readers[fd]
            try:
                data = buffer[: sock.recv_into(buffer)].tobytes()
            except BlockingIOError:
                continue
            except OSError:
                data = b""
            try:
                if take(data, now):
                    self._wake(fd, outcome.Value(None))
            except Exception as error:
                self._wake(fd, outcome.Error(error))

    def _wake(self, fd: int, result: outcome.Outcome[None]) -> None:
        if fd in self._readers:  # Unless `take` has cancelled its own task.
            trio.lowlevel.reschedule(self._forget(fd), result)

    def _forget(self, fd: int) -> Task:
        self._epoll.unregister(fd)
        return self._readers.pop(fd)[2]
