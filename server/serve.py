"""The server as a process: its socket, its store, its signals and its limits."""

import gc
import resource
import signal
import socket
from contextlib import closing, suppress
from dataclasses import replace
from importlib.metadata import version

import structlog
import trio

from moguls.server.config import Config
from moguls.server.garbage import collect_garbage
from moguls.server.http.acceptor import SPARE_SOCKETS
from moguls.server.net.listener import bind, listen
from moguls.server.net.transport import CLOSE_TIMEOUT_S
from moguls.server.node import open_node
from moguls.server.store.interface import Store, StoreError
from moguls.server.store.opening import describe, open_store

_SPARE_FILES = 100

_log = structlog.get_logger()


class CannotStart(Exception):
    """The text names the cause for an operator."""


def serve(config: Config) -> None:
    """Run until Ctrl-C or SIGTERM."""
    try:
        listener = bind(config.host, config.port)
    except (OSError, UnicodeError) as error:
        why = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        place = f"{config.host} port {config.port}"
        raise CannotStart(f"Cannot listen on {place}: {why}. See --host and --port.") from error
    try:
        with listener, closing(open_store(config.store)) as store:
            trio.run(_run, config, store, listener)
    except* StoreError as errors:
        cause: BaseException = errors
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        raise CannotStart(str(cause)) from cause


async def _run(config: Config, store: Store, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    place = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    reachable = f"{socket.gethostname()}:{port}" if host in ("0.0.0.0", "::") else place
    config = replace(config, advertise=config.advertise or f"ws://{reachable}/ws")
    open_files = _raise_open_file_limit(config.max_connections + SPARE_SOCKETS + _SPARE_FILES)
    gc.freeze()  # The modules are here to stay.
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with open_node(config, store, bound_to=host) as node, trio.open_nursery() as nursery:
            nursery.start_soon(collect_garbage, lambda: node.acceptor.sockets.total)
            nursery.start_soon(listen, listener, node.acceptor.admit)
            _log.info(
                "server.listening",
                port=port,
                url=f"http://{place}/",
                store=describe(config.store),
                version=version("moguls"),
                open_files=open_files,
            )
            _log.info("server.stopping", signal=signal.Signals(await anext(signals)).name)
            await node.stop()
            with trio.move_on_after(CLOSE_TIMEOUT_S):  # For the close frames to reach their clients.
                while node.acceptor.sockets.total:  # noqa: ASYNC110 (happens once, for a moment)
                    await trio.sleep(0.02)
            nursery.cancel_scope.cancel()
    _log.info("server.stopped")


def _raise_open_file_limit(wanted: int) -> int:
    """Returns the limit now in force."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard > 0 else wanted, hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
