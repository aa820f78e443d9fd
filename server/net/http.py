"""Reading one HTTP request from a connection, through h11 and within its limits."""

import re
from urllib.parse import unquote, urlsplit

import h11
import trio
from msgspec import Struct

from moguls.protocol.values import MAX_TOKEN_CHARS
from moguls.server import costs
from moguls.server.net.transport import Transport

MAX_REQUEST_BYTES = 16_384
MAX_BEARER_BYTES = MAX_TOKEN_CHARS  # On top of the rest, since a sign-in token may be this long.
# Each of these is slow to parse, and a proxy's request is parsed before anyone can be charged for it.
MAX_HEADER_LINES, MAX_CHUNKS, MAX_URL_ITEMS = 200, 200, 1000
REQUEST_TIMEOUT_S = 10.0

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_BEARER = re.compile(rb"\nauthorization:[ \t]*bearer +(\S*)", re.IGNORECASE)


class BadRequest(Exception):
    """The request is at fault. The text goes to the client."""

    def __init__(self, cause: str, status: int = 400) -> None:
        super().__init__(cause)
        self.status = status


class HttpRequest(Struct):
    """`raw` is the request as it came, and `rest` what followed it. The answer goes through `parser`."""

    parser: h11.Connection
    head: h11.Request
    raw_path: str
    query: str
    body: bytes
    raw: bytes
    rest: bytes

    @property
    def path(self) -> str:
        return unquote(self.raw_path)

    def header(self, name: bytes) -> str | None:
        values = [value for key, value in self.head.headers if key == name]
        return b", ".join(values).decode("latin-1") if values else None

    def header_list(self, name: bytes) -> list[str]:
        return [item.strip() for item in (self.header(name) or "").split(",") if item.strip()]


async def read_request(transport: Transport, raw: bytes = b"") -> HttpRequest | None:
    """The request that begins with `raw`. None if the peer leaves, or stays silent without beginning one."""
    parser = h11.Connection(h11.SERVER, max_incomplete_event_size=MAX_REQUEST_BYTES + MAX_BEARER_BYTES)
    body, head, chunks = b"", None, 0
    if raw:
        await transport.pay_for(raw)
        parser.receive_data(raw)
    with trio.move_on_after(REQUEST_TIMEOUT_S):
        while True:
            if head is None:
                _require_few_lines(raw)
            try:
                event = parser.next_event()
            except h11.RemoteProtocolError as error:
                status = error.error_status_hint
                raise BadRequest("That is no valid HTTP request.", status if status < 500 else 400) from error
            if isinstance(event, h11.Request):
                head = event
            elif isinstance(event, h11.Data):
                body += event.data
                transport.budget.charge(event.chunk_end * costs.HTTP_CHUNK_READ)
                if (chunks := chunks + event.chunk_end) > MAX_CHUNKS:
                    raise BadRequest(f"A request may have {MAX_CHUNKS} chunks.", 413)
            elif head is not None and isinstance(event, h11.EndOfMessage):
                rest = parser.trailing_data[0]
                return HttpRequest(parser, head, *_target(head), body, raw[: len(raw) - len(rest)], rest)
            elif len(raw) >= MAX_REQUEST_BYTES and len(raw) - _bearer_bytes(raw) >= MAX_REQUEST_BYTES:
                raise BadRequest(f"A request may have {MAX_REQUEST_BYTES} bytes.", 413 if head else 431)
            elif data := await transport.receive():
                _require_few_lines(parser.trailing_data[0])  # Headers may follow the last chunk too.
                raw += data
                await transport.pay_for(data)
                parser.receive_data(data)
            else:
                return None
    if raw:
        raise BadRequest("The request took too long to arrive.", 408)
    return None


def _require_few_lines(unparsed: bytes) -> None:
    if _END_OF_HEAD.split(unparsed, 1)[0].rstrip().count(b"\n") > MAX_HEADER_LINES:
        raise BadRequest(f"A request may have {MAX_HEADER_LINES} lines of headers.", 431)


def _bearer_bytes(raw: bytes) -> int:
    return min(len(found[1]), MAX_BEARER_BYTES) if (found := _BEARER.search(raw)) else 0


def _target(head: h11.Request) -> tuple[str, str]:
    if head.target.count(b"&") + head.target.count(b"%") > MAX_URL_ITEMS:
        raise BadRequest(f"A URL may have {MAX_URL_ITEMS} parameters and escapes.", 414)
    try:
        # Without a host in front, `//x/metrics` would parse as `/metrics`, and slip past a proxy's rules.
        target = urlsplit(("//host" if head.target.startswith(b"/") else "") + head.target.decode("ascii"))
    except ValueError as error:
        raise BadRequest("That is no valid address.") from error
    return target.path, target.query
