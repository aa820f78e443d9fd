"""The logger of every module of the server.

Left unconfigured, structlog prints everything on standard output, which belongs to the program that embeds
us. So until somebody configures it, lines go to the standard library's logger `moguls`.
"""

import logging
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
        return getattr(self._configured if structlog.is_configured() else _standard, name)
