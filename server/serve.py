"""The server as a process: its signals, its limits and its garbage."""

import gc
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version

import trio

from moguls.protocol.stop_signals import stop_signals
from moguls.server.config import Config
from moguls.server.garbage import collect_garbage
from moguls.server.http.acceptor import SPARE_SOCKETS
from moguls.server.log import get_logger
from moguls.server.running import CannotStart, authority, claim, run_node
from moguls.server.store.interface import Store
from moguls.server.store.opening import describe

__all__ = ["CannotStart", "serve"]

_SPARE_FILES = 100

_log = get_logger()


def serve(config: Config) -> None:
    """Run until Ctrl-C, SIGTERM or SIGHUP."""
    with claim(config) as (listener, store):
        trio.run(_run, config, listener, store)


async def _run(config: Config, listener: socket.socket, store: Store) -> None:
    host, port = listener.getsockname()[:2]
    open_files = _raise_open_file_limit(config.max_connections + SPARE_SOCKETS + _SPARE_FILES)
    gc.freeze()  # The modules are here to stay.
    with trio.open_signal_receiver(*stop_signals()) as signals:
        async with trio.open_nursery() as nursery:
            async with run_node(config, listener, store) as node:
                nursery.start_soon(
                    collect_garbage, lambda: node.acceptor.sockets.total, lambda: len(node.registry.handles)
                )
                _log.info(
                    "server.listening",
                    port=port,
                    url=f"http://{authority(host, port)}/",
                    store=describe(config.store),
                    version=version("moguls"),
                    open_files=open_files,
                )
                _log.info("server.stopping", signal=signal.Signals(await anext(signals)).name)
                nursery.start_soon(_ignore, signals)
            nursery.cancel_scope.cancel()
    _log.info("server.stopped")


async def _ignore(signals: AsyncIterator[int]) -> None:
    """A closing terminal may send SIGHUP twice. Unread, the second would kill before the last log line."""
    async for _ in signals:
        pass


def _raise_open_file_limit(wanted: int) -> int | None:
    """Returns the limit now in force, if the system has one."""
    try:
        resource = import_module("resource")
    except ImportError:
        return None
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard > 0 else wanted, hard))
    return int(resource.getrlimit(resource.RLIMIT_NOFILE)[0])
