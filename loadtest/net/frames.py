"""WebSocket frames as a client writes and reads them (RFC 6455)."""

from random import randbytes

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10
FINAL = 0x80
OPCODE = 0x0F


def build(opcode: int, payload: bytes, final: bool = True) -> bytes:
    size, first = len(payload), FINAL * final | opcode
    if size < 126:
        head = bytes((first, 0x80 | size))
    elif size < 65536:
        head = bytes((first, 0x80 | 126)) + size.to_bytes(2)
    else:
        head = bytes((first, 0x80 | 127)) + size.to_bytes(8)
    key = randbytes(4)
    masked = int.from_bytes(payload) ^ int.from_bytes((key * (size // 4 + 1))[:size])
    return head + key + masked.to_bytes(size)


def build_fragments(payload: bytes, count: int) -> bytes:
    """One binary message in `count` frames."""
    cuts = [len(payload) * at // count for at in range(count + 1)]
    return b"".join(
        build(CONTINUATION if at else BINARY, payload[cuts[at] : cuts[at + 1]], final=at == count - 1)
        for at in range(count)
    )


def split(data: bytes) -> tuple[list[tuple[int, bytes]], bytes]:
    """The first byte and the payload of each whole frame, and the bytes left over."""
    frames = []
    at, end = 0, len(data)
    while end - at >= 2:
        size, start = data[at + 1] & 0x7F, at + 2
        if size >= 126:
            start += 2 if size == 126 else 8
            size = int.from_bytes(data[at + 2 : start])
        if start + size > end:
            break
        frames.append((data[at], data[start : start + size]))
        at = start + size
    return frames, data[at:]
