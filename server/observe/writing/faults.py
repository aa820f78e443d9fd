"""Tracebacks, warnings and other libraries' logs, as lines like ours."""

import logging
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import structlog

_MAX_TEXT_CHARS = 16_000
_PASSWORD = re.compile(r"(?<=://)[^\s/]+(?=@)|(?<=password=)('[^']*'|[^\s&]+)", re.IGNORECASE)

_log = structlog.get_logger()


def _scrubbed(text: str) -> str:
    """Text that we did not write: bounded, and without the password of any URL that it quotes."""
    text = _PASSWORD.sub("…", text.rstrip())
    half = _MAX_TEXT_CHARS // 2
    return text if len(text) <= _MAX_TEXT_CHARS else f"{text[:half]}\n…\n{text[-half:]}"


def traceback_of(exc_info: object) -> str | None:
    """`exc_info` is an exception, or True for the one being handled. Local variables are never shown."""
    error = exc_info if isinstance(exc_info, BaseException) else sys.exception()
    return None if error is None else _scrubbed("".join(traceback.format_exception(error)))


class _Bridge(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            message = record.getMessage()
        except Exception:
            message = str(record.msg)
        log = _log.error if record.levelno >= logging.ERROR else _log.warning
        error = record.exc_info[1] if record.exc_info else None
        log("library.message", logger=record.name, message=_scrubbed(message), exc_info=error)


def _log_uncaught(caught: Any) -> None:
    _log.error("library.message", logger="python", message="Not caught.", exc_info=caught.exc_value)


@contextmanager
def catching_strays() -> Iterator[None]:
    """Take over all that Python would print by itself."""
    # Never below a warning, whatever our own level: there the libraries quote frames and connection strings.
    root, bridge = logging.getLogger(), _Bridge(logging.WARNING)
    hooks = threading.excepthook, sys.unraisablehook
    root.addHandler(bridge)
    logging.captureWarnings(True)
    threading.excepthook = sys.unraisablehook = _log_uncaught
    try:
        yield
    finally:
        threading.excepthook, sys.unraisablehook = hooks
        logging.captureWarnings(False)
        root.removeHandler(bridge)
