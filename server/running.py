"""A node on a real socket and store, from its start to its graceful stop. Nothing here is process-wide."""

import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace

import trio

from moguls.server.config import Config
from moguls.server.log import logging_as
from moguls.server.net.listener import bind, listen
from moguls.server.net.poller import LONGEST_GATHER_S
from moguls.server.net.transport import CLOSE_TIMEOUT_S
from moguls.server.node import Node, open_node
from moguls.server.store.interface import Store, StoreError
from moguls.server.store.opening import open_store
from moguls.server.store.writer import COMMIT_GATHER_S


class CannotStart(Exception):
    """The port or the store cannot be used. The text names the cause."""


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@contextmanager
def claim(config: Config) -> Iterator[tuple[socket.socket, Store]]:
    """The listening socket and the store. Entering and leaving may block."""
    try:
        listener = bind(config.host, config.port)
    except (OSError, UnicodeError) as error:
        why = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        place = f"{config.host} port {config.port}"
        raise CannotStart(f"Cannot listen on {place}: {why}. Choose another host or port.") from error
    with listener, store_errors_explained():
        url = _url_of(config, listener)
        with logging_as(url):  # Not around the `yield`, since another thread may be the one that leaves.
            store = open_store(config.store)
        try:
            yield listener, store
        finally:
            with logging_as(url):
                store.close()


def _url_of(config: Config, listener: socket.socket) -> str:
    """Where the node is reached, which is also its name in the log."""
    host, port = listener.getsockname()[:2]
    reachable = authority(socket.gethostname() if host in ("0.0.0.0", "::") else host, port)
    return config.advertise or f"ws://{reachable}/ws"


@contextmanager
def store_errors_explained() -> Iterator[None]:
    try:
        yield
    except* StoreError as errors:
        cause: BaseException = errors
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        raise CannotStart(str(cause)) from cause


@asynccontextmanager
async def run_node(config: Config, listener: socket.socket, store: Store) -> AsyncIterator[Node]:
    """Accepts connections during the block, and stops gracefully if that ends without an exception."""
    host, url = listener.getsockname()[0], _url_of(config, listener)
    config = replace(config, advertise=url)
    with logging_as(url):
        async with open_node(config, store, bound_to=host) as node, trio.open_nursery() as nursery:
            # A move that has to wait for the next commit may as well wait in its socket, where that is free.
            gather_s = COMMIT_GATHER_S if store.blocking else LONGEST_GATHER_S
            nursery.start_soon(listen, listener, node.acceptor.admit, node.acceptor.drops, gather_s)
            yield node
            await node.stop()
            with trio.move_on_after(CLOSE_TIMEOUT_S):  # For the close frames to reach their clients.
                while node.acceptor.sockets.total:  # noqa: ASYNC110 (happens once, for a moment)
                    await trio.sleep(0.02)
            nursery.cancel_scope.cancel()
