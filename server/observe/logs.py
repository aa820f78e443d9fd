"""One JSON object a line on standard output, or readable lines on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import structlog


@contextmanager
def logging_to_stdout(level: str, style: str) -> Iterator[None]:
    """`style` is `json`, `console`, or `auto` for `console` on a terminal."""
    console = style == "console" or (style == "auto" and sys.stdout.isatty())
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            structlog.processors.format_exc_info,
            structlog.dev.ConsoleRenderer() if console else structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(),
        cache_logger_on_first_use=True,
    )
    yield
