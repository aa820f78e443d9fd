"""A line as JSON, or for a person to read. In neither can a value begin a line or steer a terminal."""

import json
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from moguls.engine.unsafe_text import escaped

Line = Mapping[str, Any]

_ONE_WORD = re.compile(r"[\w.:/@+-]+", re.ASCII)
_HEAD = ("timestamp", "level", "event", "exception")
_DIM, _BOLD = "2", "1"
_LEVEL_COLOURS = {"debug": _DIM, "info": "32", "warning": "33", "error": "1;31"}

_encode = msgspec.json.Encoder(enc_hook=str).encode


def as_json(value: object) -> bytes:
    try:
        data = _encode(value)
    except (TypeError, ValueError):  # Such as a file's name that is no UTF-8.
        data = json.dumps(value, default=str, skipkeys=True, separators=(",", ":")).encode()
    return data if data.isascii() and b"\x7f" not in data else escaped(data.decode()).encode()


def as_pairs(line: Line, leave_out: tuple[str, ...] = ()) -> list[tuple[str, str]]:
    """The fields of the event itself. A value of more than one plain word is quoted."""
    return [
        (
            escaped(key),
            value if isinstance(value, str) and _ONE_WORD.fullmatch(value) else as_json(value).decode(),
        )
        for key, value in line.items()
        if key not in _HEAD and key not in leave_out
    ]


def traceback_rows(line: Line) -> list[str]:
    return (
        [f"    | {escaped(row)}" for row in str(line["exception"]).split("\n")] if "exception" in line else []
    )


def as_text(line: Line, colour: bool) -> bytes:
    def paint(style: str, text: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    parts = [
        paint(_DIM, line["timestamp"][:23] + "Z"),
        paint(_LEVEL_COLOURS[line["level"]], f"{line['level']:7}"),
        paint(_BOLD, f"{escaped(line['event']):20}"),
        *(paint(_DIM, f"{key}=") + value for key, value in as_pairs(line)),
    ]
    return "\n".join([" ".join(parts).rstrip(), *traceback_rows(line)]).encode()
