"""The fast path: the few WebSocket frames that we read and write without the library."""

from typing import NamedTuple

_FINAL = 0x80
_MASKED = 0x80
_TEXT, _BINARY, _CLOSE, _PING = 0x81, 0x82, 0x88, 0x89  # Each with the final bit.
_SHORT = 125  # The longest payload whose length fits the second byte.

PING_FRAME = bytes((_PING, 0))


def data_frame(payload: bytes, text: bool) -> bytes:
    """One whole message from the server. It has no mask, so it is the same for every client."""
    first, size = _TEXT if text else _BINARY, len(payload)
    if size <= _SHORT:
        return (first << 8 | size).to_bytes(2) + payload
    if size <= 0xFFFF:
        return (first << 24 | 126 << 16 | size).to_bytes(4) + payload
    return bytes((first, 127)) + size.to_bytes(8) + payload


def close_frame(code: int, reason: str) -> bytes:
    payload = code.to_bytes(2) + reason.encode("ascii", "replace")[: _SHORT - 2]
    return bytes((_CLOSE, len(payload))) + payload


def is_close_frame(frame: bytes) -> bool:
    return frame[0] == _CLOSE


def plain_message(data: bytes) -> tuple[bytes, bool, int] | None:
    """The payload, whether it is text, and the frame's size, if `data` begins with a plain message.

    Plain is whole, short, in one frame, and binary or ASCII. All else is left to the library.
    """
    if len(data) < 6 or not _TEXT <= data[0] <= _BINARY:
        return None
    size = data[1] - _MASKED
    if not 0 <= size <= _SHORT or len(data) < 6 + size:
        return None
    mask = (data[2:6] * (size // 4 + 1))[:size]
    payload = (int.from_bytes(data[6 : 6 + size]) ^ int.from_bytes(mask)).to_bytes(size)
    text = data[0] == _TEXT
    if text and not payload.isascii():
        return None
    return payload, text, 6 + size


class Header(NamedTuple):
    """As much of a frame as tells where it ends. The library judges whether it is valid."""

    control: bool
    final: bool
    payload_bytes: int
    frame_bytes: int


def header_of(data: bytes) -> Header | None:
    """The header that `data` begins with; None until its length has arrived."""
    if len(data) < 2:
        return None
    size = data[1] & ~_MASKED
    length_bytes = {126: 2, 127: 8}.get(size, 0)
    if len(data) < 2 + length_bytes:
        return None
    if length_bytes:
        size = int.from_bytes(data[2 : 2 + length_bytes])
    mask_bytes = 4 if data[1] & _MASKED else 0
    return Header(bool(data[0] & 0x08), bool(data[0] & _FINAL), size, 2 + length_bytes + mask_bytes + size)
