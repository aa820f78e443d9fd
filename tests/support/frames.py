"""WebSocket frames as bytes, valid or not, made and read without the server's code or a library."""

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10


def upgrade(*headers, host=b"localhost"):
    """A request for the WebSocket, with more header lines if given."""
    lines = [
        b"GET /ws HTTP/1.1",
        b"Host: " + host,
        b"Upgrade: websocket",
        b"Connection: Upgrade",
        b"Sec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==",
        b"Sec-WebSocket-Version: 13",
    ]
    return b"\r\n".join([*lines, *headers, b"", b""])


def frame(opcode, payload=b"", *, final=True, mask=b"mask", reserved=0, width=0):
    """A client's frame. A `width` of 2 or 8 spends that many bytes on the length, needed or not."""
    size = len(payload)
    width = max(width, 0 if size < 126 else 2 if size < 65_536 else 8)
    short = {0: size, 2: 126, 8: 127}[width]
    head = bytes((final << 7 | reserved << 4 | opcode, bool(mask) << 7 | short))
    if mask:
        payload = bytes(byte ^ mask[index % 4] for index, byte in enumerate(payload))
    return head + (size.to_bytes(width) if width else b"") + mask + payload


def close(code=None):
    return frame(CLOSE, b"" if code is None else code.to_bytes(2))


def take_frames(buffer):
    """Remove the server's whole frames from a bytearray, and return each as `(opcode, payload)`."""
    frames = []
    while len(buffer) >= 2:
        assert buffer[0] & 0xF0 == 0x80, "the server sent a fragment, or no frame at all"
        start = 2 + {126: 2, 127: 8}.get(buffer[1], 0)
        end = start + (buffer[1] if start == 2 else int.from_bytes(buffer[2:start]))
        if len(buffer) < end:
            break
        frames.append((buffer[0] & 0x0F, bytes(buffer[start:end])))
        del buffer[:end]
    return frames


def close_code(payload):
    return int.from_bytes(payload[:2]) if payload else 1005
