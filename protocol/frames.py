"""WebSocket frames (RFC 6455), for where a library is too slow: the server's moves, and the load tester."""

from random import randbytes
from typing import NamedTuple

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10
FINAL = 0x80
OPCODE = 0x0F

_MASKED = 0x80
_SHORT = 125  # The longest payload whose length fits the second byte.
_LENGTH_BYTES = {126: 2, 127: 8}
_number = int.from_bytes
# By a plain frame's first two bytes: where it ends, its payload's size, and whether that is text. Then the
# factor that repeats its four-byte key over the payload, and the bits of the last repeat that stick out.
_PLAIN_FRAMES = {
    bytes((FINAL | opcode, _MASKED | size)): (
        6 + size,
        size,
        opcode == TEXT,
        _number(b"\0\0\0\1" * (size // 4 + 1)),
        32 - size % 4 * 8,
    )
    for opcode in (TEXT, BINARY)
    for size in range(_SHORT + 1)
}


def _head(first: int, size: int, masked: int) -> bytes:
    if size <= _SHORT:
        return bytes((first, masked | size))
    if size <= 0xFFFF:
        return (first << 24 | (masked | 126) << 16 | size).to_bytes(4)
    return bytes((first, masked | 127)) + size.to_bytes(8)


def from_server(opcode: int, payload: bytes) -> bytes:
    """One whole frame. It has no mask, so it is the same for every client."""
    return _head(FINAL | opcode, len(payload), 0) + payload


def close_from_server(code: int, reason: str) -> bytes:
    return from_server(CLOSE, code.to_bytes(2) + reason.encode("ascii", "replace")[: _SHORT - 2])


def from_client(opcode: int, payload: bytes, final: bool = True) -> bytes:
    size, key = len(payload), randbytes(4)
    masked = _number(payload) ^ _number((key * (size // 4 + 1))[:size])
    return _head(FINAL * final | opcode, size, _MASKED) + key + masked.to_bytes(size)


def fragments_from_client(payload: bytes, count: int) -> bytes:
    """One binary message in `count` frames."""
    cuts = [len(payload) * at // count for at in range(count + 1)]
    return b"".join(
        from_client(CONTINUATION if at else BINARY, payload[cuts[at] : cuts[at + 1]], final=at == count - 1)
        for at in range(count)
    )


def plain_message(data: bytes) -> tuple[bytes, bool, bytes] | None:
    """If a client's bytes begin with a plain message: its payload, whether it is text, and what follows.

    Plain is whole, short, in one frame, and binary or ASCII.
    """
    if (layout := _PLAIN_FRAMES.get(data[:2])) is None:
        return None
    end, size, text, repeat, spare_bits = layout
    if len(data) < end:
        return None
    payload = (_number(data[6:end]) ^ _number(data[2:6]) * repeat >> spare_bits).to_bytes(size)
    return None if text and not payload.isascii() else (payload, text, data[end:])


def is_empty_pong(data: bytes) -> bool:
    """Whether a client's bytes are just the answer to a ping that had no payload."""
    return len(data) == 6 and data[0] == FINAL | PONG and data[1] == _MASKED


class Header(NamedTuple):
    """As much of a frame as tells where it ends. The frame may still be invalid."""

    control: bool
    final: bool
    payload_bytes: int
    frame_bytes: int


def header_of(data: bytes) -> Header | None:
    """The header that `data` begins with; None until its length has arrived."""
    if len(data) < 2:
        return None
    size = data[1] & ~_MASKED
    length_bytes = _LENGTH_BYTES.get(size, 0)
    if len(data) < 2 + length_bytes:
        return None
    if length_bytes:
        size = _number(data[2 : 2 + length_bytes])
    mask_bytes = 4 if data[1] & _MASKED else 0
    return Header(bool(data[0] & CLOSE), bool(data[0] & FINAL), size, 2 + length_bytes + mask_bytes + size)


def split(data: bytes) -> tuple[list[tuple[int, bytes]], bytes]:
    """Of a server's bytes: the first byte and the payload of each whole frame, and the bytes left over."""
    frames = []
    at, end = 0, len(data)
    while end - at >= 2:
        size, start = data[at + 1] & ~_MASKED, at + 2
        if size > _SHORT:
            start += _LENGTH_BYTES[size]
            size = _number(data[at + 2 : start])
        if start + size > end:
            break
        frames.append((data[at], data[start : start + size]))
        at = start + size
    return frames, data[at:]
