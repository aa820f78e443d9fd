"""Just enough HTTP, through h11: one request and one response to a connection."""

from collections.abc import Mapping
from http import HTTPStatus
from urllib.parse import parse_qsl, unquote, urlsplit

import h11
import msgspec
import trio
from msgspec import Struct

from moguls.server.net.transport import Transport

MAX_REQUEST_BYTES = 16_384
REQUEST_TIMEOUT_S = 10.0


class BadRequest(Exception):
    """The request is at fault. The text goes to the client."""

    def __init__(self, cause: str, status: int = 400) -> None:
        super().__init__(cause)
        self.status = status


class HttpRequest(Struct):
    """Header names are in lower case. `raw` is the request as it came, and `rest` what followed it."""

    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes
    raw: bytes
    rest: bytes

    def header_list(self, name: str) -> list[str]:
        return [item.strip() for item in self.headers.get(name, "").split(",") if item.strip()]


class Response(Struct):
    status: int
    body: bytes = b""
    content_type: str = "text/plain; charset=utf-8"
    headers: Mapping[str, str] = {}

    def to_bytes(self, *, with_body: bool = True) -> bytes:
        headers = {
            "Content-Type": self.content_type,
            "Content-Length": str(len(self.body)),
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
            "Connection": "close",
            **self.headers,
        }
        lines = [f"HTTP/1.1 {self.status} {HTTPStatus(self.status).phrase}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        return "\r\n".join([*lines, "", ""]).encode("ascii") + (self.body if with_body else b"")


def text_response(status: int, sentence: str, headers: Mapping[str, str] | None = None) -> Response:
    return Response(status, f"{sentence}\n".encode(), headers=headers or {})


def json_response(document: object, status: int = 200) -> Response:
    return Response(status, msgspec.json.encode(document), "application/json")


async def read_request(transport: Transport) -> HttpRequest | None:
    """The request, or None from a peer that leaves or stays silent without beginning one."""
    parser = h11.Connection(h11.SERVER, max_incomplete_event_size=MAX_REQUEST_BYTES)
    raw, body, head = b"", b"", None
    with trio.move_on_after(REQUEST_TIMEOUT_S):
        while True:
            try:
                event = parser.next_event()
            except h11.RemoteProtocolError as error:
                status = error.error_status_hint
                raise BadRequest("That is no valid HTTP request.", status if status < 500 else 400) from error
            if isinstance(event, h11.Request):
                head = event
            elif isinstance(event, h11.Data):
                body += event.data
            elif head is not None and isinstance(event, h11.EndOfMessage):
                rest = parser.trailing_data[0]
                return _request(head, body, raw[: len(raw) - len(rest)], rest)
            elif len(raw) >= MAX_REQUEST_BYTES:
                raise BadRequest(f"A request may have {MAX_REQUEST_BYTES} bytes.", 413 if head else 431)
            elif data := await transport.receive():
                raw += data
                parser.receive_data(data)
            else:
                return None
    if raw:
        raise BadRequest("The request took too long to arrive.", 408)
    return None


def _request(head: h11.Request, body: bytes, raw: bytes, rest: bytes) -> HttpRequest:
    headers: dict[str, str] = {}
    for raw_name, raw_value in head.headers:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    try:
        # Without a host in front, `//x/metrics` would parse as `/metrics`, and slip past a proxy's rules.
        target = urlsplit(("//host" if head.target.startswith(b"/") else "") + head.target.decode("ascii"))
    except ValueError as error:
        raise BadRequest("That is no valid address.") from error
    query = dict(parse_qsl(target.query, keep_blank_values=True))
    return HttpRequest(head.method.decode("ascii"), unquote(target.path), query, headers, body, raw, rest)
