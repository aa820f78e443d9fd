"""Accepts sockets, and gives each one a task whose faults go no further."""

import errno
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import trio

from moguls.server.log import get_logger
from moguls.server.net.poller import HAS_EPOLL, LONGEST_GATHER_S, Poller
from moguls.server.net.socket_transport import SocketTransport
from moguls.server.net.transport import Transport

Handler = Callable[[Transport, str], Awaitable[None]]

_BACKLOG = 4096
_ACCEPTS_IN_A_ROW = 32
# How much the kernel holds for a slow reader before the outbox begins to fill.
_UNSENT_BYTES = 128 * 1024
_WSAEMFILE = 10024
_EXHAUSTED = {errno.EMFILE, _WSAEMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS}

_log = get_logger()


def bind(host: str, port: int) -> socket.socket:
    """A listening socket. A name with both kinds of address gets its IPv4 one."""
    found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    both = family == socket.AF_INET6 and address[0] == "::" and socket.has_dualstack_ipv6()
    listener = socket.create_server(address, family=family, backlog=_BACKLOG, dualstack_ipv6=both)
    listener.setblocking(False)
    return listener


async def listen(
    listener: socket.socket,
    handler: Handler,
    drops: Callable[[str], bool] = lambda peer: False,
    longest_gather_s: float = LONGEST_GATHER_S,
    *,
    use_epoll: bool = HAS_EPOLL,
) -> None:
    """Call `handler` with the transport and the peer's address of each connection, until cancelled.

    A peer that `drops` picks out is hung up on at once, which costs far less than a task and an answer.
    """
    async with trio.open_nursery() as nursery:
        poller = Poller(longest_gather_s) if use_epoll else None
        if poller is not None:
            nursery.start_soon(poller.run)
        exhausted = False
        while True:
            await trio.lowlevel.wait_readable(listener)
            try:
                for _ in range(_ACCEPTS_IN_A_ROW):
                    sock, peer = listener.accept()
                    exhausted = False
                    # macOS has no address for a peer that has already reset its connection.
                    if peer and isinstance(peer[0], str) and not drops(peer[0]):
                        nursery.start_soon(_serve_socket, sock, peer[0], handler, poller)
                    else:
                        sock.close()
            except OSError as error:
                if error.errno in _EXHAUSTED:
                    if not exhausted:
                        _log.error("server.accept_failed", cause=error.strerror)
                    exhausted = True
                    await trio.sleep(0.1)


async def _serve_socket(sock: socket.socket, peer: str, handler: Handler, poller: Poller | None) -> None:
    with sock:
        try:
            stream = trio.SocketStream(trio.socket.from_stdlib_socket(sock))
        except OSError:  # Some systems refuse any call on a socket that was reset.
            return
        if hasattr(socket, "TCP_NOTSENT_LOWAT"):
            with suppress(OSError):
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _UNSENT_BYTES)
        await serve_stream(stream, peer, handler, partial(SocketTransport, stream, sock=sock, poller=poller))


async def serve_stream(
    stream: trio.abc.HalfCloseableStream,
    peer: str,
    handler: Handler,
    transport_for: Callable[[trio.Nursery], Transport] | None = None,
) -> None:
    """Run `handler` on one stream, and close it."""
    try:
        async with stream, trio.open_nursery() as nursery:
            await handler(transport_for(nursery) if transport_for else Transport(stream, nursery), peer)
            nursery.cancel_scope.cancel()
    except Exception:
        _log.exception("connection.failed", address=peer)
