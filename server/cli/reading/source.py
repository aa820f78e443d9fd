"""From a file or a pipe, as people save them, to the server's lines in it."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, BinaryIO, NamedTuple, cast

import msgspec

MAX_LINE_CHARS = 2**18
_GZIP = b"\x1f\x8b"
_OUR_START = '{"timestamp"'  # Cannot occur inside a line, where the quotes would be escaped.
_WRAPPERS = ("log", "MESSAGE", "message")  # Where docker, journald and log shippers keep the line.
_EVENT = re.compile(r"[a-z_]{1,30}\.[a-z_]{1,30}")
_decode = msgspec.json.Decoder(dict[str, Any]).decode


class LogLine(NamedTuple):
    """`fields` is the whole line. Nothing in it is trusted to have its documented type."""

    at: datetime
    event: str
    fields: dict[str, Any]
    source: str  # The file, if several are read.

    @property
    def node(self) -> str:
        """The node that wrote it. An older release names none, and then the file stands for it."""
        return self.text("from_node" if self.event == "admin.forwarded" else "node") or self.source

    def text(self, field: str) -> str:
        return str(self.fields.get(field, ""))[:300]

    def number(self, field: str) -> float:
        value = self.fields.get(field)
        return value if isinstance(value, int | float) and 0 <= value < 1e15 else 0

    def players(self) -> list[str]:
        listed = self.fields.get("players")
        return [str(player) for player in listed] if isinstance(listed, list) else []


class Source:
    """`skipped` counts the lines that were cut off or not the server's. `damage` is why it ended early."""

    def __init__(self, name: str, file: BinaryIO, alone: bool = True) -> None:
        self.name = name
        self._label = "" if alone else name
        self.read = self.skipped = 0
        self.damage: str | None = None
        self._file = file

    def __iter__(self) -> Iterator[LogLine]:
        try:
            with _as_text(self._file) as text:
                for line in _lines(text):
                    if (entry := _entry(line, self._label)) is not None:
                        self.read += 1
                        yield entry
                    elif line.strip():
                        self.skipped += 1
        except (OSError, EOFError, zlib.error) as error:
            self.damage = getattr(error, "strerror", None) or str(error)


def _as_text(file: BinaryIO) -> io.TextIOWrapper:
    data = file if isinstance(file, io.BufferedReader) else io.BufferedReader(cast("io.RawIOBase", file))
    if data.peek(2).startswith(_GZIP):
        data = cast("io.BufferedReader", gzip.GzipFile(fileobj=data))
    start = data.peek(4)[:4]
    # A rotated file may begin with a run of zeros, which is no sign of UTF-32.
    encoding = json.detect_encoding(start) if start.strip(b"\0") else "utf-8"
    return io.TextIOWrapper(data, encoding, errors="replace")


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    """Of a line that is too long, only the end: one of ours may have been written on to it."""
    start = ""
    while piece := text.readline(MAX_LINE_CHARS):
        if len(piece) == MAX_LINE_CHARS and not piece.endswith("\n"):
            start = piece
        else:
            yield start + piece
            start = ""
    if start:
        yield start


def _entry(line: str, source: str, wrapped: bool = False) -> LogLine | None:
    fields = _object(line, line.find("{")) or _object(line, line.rfind(_OUR_START))
    if not isinstance(event := fields.get("event"), str):
        inner = next((fields[key] for key in _WRAPPERS if isinstance(fields.get(key), str)), None)
        return None if wrapped or inner is None else _entry(inner, source, wrapped=True)
    try:
        at = datetime.fromisoformat(fields["timestamp"])
        at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return LogLine(at, event, fields, source) if _EVENT.fullmatch(event) else None


def _object(line: str, start: int) -> dict[str, Any]:
    try:
        return _decode(line[start : line.rfind("}") + 1]) if start >= 0 else {}
    except (ValueError, msgspec.DecodeError, RecursionError):
        return {}
