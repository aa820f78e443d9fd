"""The logger of every module of the server.

Left unconfigured, structlog prints everything on standard output, which belongs to the program that embeds
us. So until somebody configures it, lines go to the standard library's logger `moguls`.
"""

import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import structlog

_standard = structlog.wrap_logger(
    logging.getLogger("moguls"),
    wrapper_class=structlog.stdlib.BoundLogger,
    processors=[
        structlog.stdlib.filter_by_level,
        structlog.dev.ConsoleRenderer(
            colors=False, pad_event_to=0, exception_formatter=structlog.dev.plain_traceback
        ),
    ],
)

_node: ContextVar[str | None] = ContextVar("node", default=None)
_latest_node = socket.gethostname()


@contextmanager
def logging_as(node: str) -> Iterator[None]:
    """Lines from this block name `node`, as do those of the tasks and Trio threads that it starts."""
    global _latest_node
    _latest_node, token = node, _node.set(node)
    try:
        yield
    finally:
        _node.reset(token)


def latest_node() -> str:
    """For a process with one node, whose other threads log too. Until it has a port, this is the machine."""
    return _latest_node


def get_logger() -> Any:
    return _Logger()


def debug_is_on() -> bool:
    """Whether a debug line is worth building. Of a logger that cannot tell, its processors decide."""
    log = (structlog.get_logger() if structlog.is_configured() else _standard).bind()
    if isinstance(log, structlog.stdlib.BoundLogger):
        return log.isEnabledFor(logging.DEBUG)
    return not hasattr(type(log), "is_enabled_for") or log.is_enabled_for(logging.DEBUG)


class _Logger:
    def __init__(self) -> None:
        self._configured = structlog.get_logger()

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._configured if structlog.is_configured() else _standard, name)
        return partial(_with_node, method, node) if (node := _node.get()) else method


def _with_node(method: Callable[..., None], node: str, /, event: str, **fields: object) -> None:
    # In `admin.forwarded`, `node` is the other node, and programs rely on that.
    fields["from_node" if "node" in fields else "node"] = node
    method(event, **fields)
