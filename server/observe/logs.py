"""One JSON object a line on standard output, or readable lines on a terminal. docs/logs.md lists them."""

import os
import sys
import time
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from functools import lru_cache, partial
from math import inf
from typing import Any

import structlog

from moguls.server.log import latest_node
from moguls.server.observe.writing.faults import catching_strays, traceback_of
from moguls.server.observe.writing.formats import Line, as_json, as_text
from moguls.server.observe.writing.sink import Sink
from moguls.server.observe.writing.throttle import Throttle


@lru_cache(maxsize=1)
def _to_the_second(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))


class _Output:
    """The logger that structlog wraps. `render` is its only processor."""

    def __init__(self, fd: int | None, style: Callable[[Line], bytes]) -> None:
        self._style = style
        self._throttle = Throttle()
        self.sink = Sink(fd, tick=lambda: self._throttle.report(time.monotonic()))
        self.errors = 0
        self.debug = self.info = self.warning = self.error = self.sink.put

    def render(self, _: object, level: str, fields: MutableMapping[str, Any]) -> bytes:
        event = fields.pop("event")
        self.errors += level == "error"
        if not self._throttle.allows(event, fields, time.monotonic()):
            raise structlog.DropEvent
        if (exc_info := fields.pop("exc_info", None)) and (traceback := traceback_of(exc_info)):
            fields["exception"] = traceback
        fields.setdefault("node", latest_node())
        second, micros = divmod(time.time_ns() // 1000, 1_000_000)
        timestamp = f"{_to_the_second(second)}.{micros:06}Z"
        return self._style({"timestamp": timestamp, "level": level, "event": event, **fields})

    def close(self) -> None:
        self._throttle.report(inf)
        self.sink.close()


_output: _Output | None = None  # A process has one log, however many nodes it runs.


def dropped_lines() -> int:
    return _output.sink.dropped if _output else 0


def error_lines() -> int:
    """Those that were dropped or skipped count too."""
    return _output.errors if _output else 0


@contextmanager
def logging_to_stdout(level: str, style: str) -> Iterator[None]:
    """`style` is `json`, `console`, or `auto` for `console` on a terminal."""
    global _output
    try:
        fd = sys.stdout.fileno()
    except (AttributeError, OSError, ValueError):  # Started with none, so its number may be a socket's soon.
        fd = None
    terminal = fd is not None and os.isatty(fd)
    readable = style == "console" or (style == "auto" and terminal)
    # A Windows console may print escape codes as they are.
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or os.name == "nt"
    colour = terminal and not plain
    _output = output = _Output(fd, partial(as_text, colour=colour) if readable else as_json)
    structlog.configure(
        processors=[output.render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: output,
        cache_logger_on_first_use=True,
    )
    try:
        with catching_strays():
            yield
    finally:
        output.close()
