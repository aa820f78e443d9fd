"""Passes a request to an ASGI application, and writes its answer through h11.

An answer is held back until the application has returned, so that a fault can still become a 500. Only one
that comes in several parts is sent as it comes, and then no faster than the peer reads it.
"""

from http import HTTPStatus

import h11
import trio
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Scope

from moguls.server import costs
from moguls.server.budget import Budget
from moguls.server.net.http import HttpRequest
from moguls.server.net.transport import Transport

SEND_TIMEOUT_S = 30.0

_USUAL_HEADERS = {b"cache-control": b"no-store", b"x-content-type-options": b"nosniff"}
# ASGI has names in lower case, but a simple client may look for the customary spelling.
_SPELLINGS = {b"etag": b"ETag", b"www-authenticate": b"WWW-Authenticate"}

Headers = list[tuple[bytes, bytes]]


class Exchange:
    """One request and its answer, which is charged to `scope["budget"]`. The application may replace that."""

    def __init__(self, transport: Transport, request: HttpRequest, address: str) -> None:
        self._transport, self._request = transport, request
        self._scope = _scope_of(request, address, transport.budget)
        self._incoming: list[Message] = [{"type": "http.request", "body": request.body}]
        self._held: list[Message] = []
        self.begun = False  # Whether the peer has been sent any of the answer.

    async def call(self, app: ASGIApp) -> None:
        await app(self._scope, self._receive, self._send)

    def finish(self, keep_alive: bool) -> bool:
        """Send the rest. Returns whether the connection can take another request."""
        self._scope["budget"].charge(costs.HTTP_ANSWER)
        self._flush(keep_alive)
        return self._request.parser.our_state is h11.DONE

    async def _receive(self) -> Message:
        return self._incoming.pop() if self._incoming else await trio.sleep_forever()

    async def _send(self, message: Message) -> None:
        self._held.append(message)
        if message.get("more_body"):
            self._flush(keep_alive=True)
            if not await self._transport.sent_within(SEND_TIMEOUT_S):
                raise ConnectionError("The peer has hung up, or does not read.")

    def _flush(self, keep_alive: bool) -> None:
        events: list[h11.Event] = []
        for message in self._held:
            if message["type"] == "http.response.start":
                events.append(_head(message["status"], message["headers"], keep_alive))
            else:
                events += _body(message.get("body", b""), self._request, last=not message.get("more_body"))
        self._held, self.begun = [], True
        if data := _written(events, self._request.parser):
            self._scope["budget"].charge(len(data) * costs.HTTP_BYTE_SENT)
            self._transport.send(data)


def send_last(transport: Transport, response: Response, request: HttpRequest | None = None) -> None:
    """Send a refusal, and say that the connection ends with it."""
    head = _head(response.status_code, response.raw_headers, keep_alive=False)
    events = [head, *_body(bytes(response.body), request, last=True)]
    transport.budget.charge(costs.HTTP_ANSWER)
    transport.send(_written(events, request.parser if request else h11.Connection(h11.SERVER)))


def _scope_of(request: HttpRequest, address: str, budget: Budget) -> Scope:
    return {
        "type": "http",
        "asgi": {"version": "3.0", "spec_version": "2.4"},
        "http_version": request.head.http_version.decode(),
        "method": request.head.method.decode(),
        "scheme": "http",
        "path": request.path,
        "raw_path": request.raw_path.encode(),
        "query_string": request.query.encode(),
        "headers": list(request.head.headers),
        "client": (address, 0),
        "budget": budget,
    }


def _head(status: int, headers: Headers, keep_alive: bool) -> h11.Response:
    given = {name for name, _ in headers}
    headers = [*headers, *(each for each in _USUAL_HEADERS.items() if each[0] not in given)]
    headers = [(_SPELLINGS.get(name) or name.title(), value) for name, value in headers]
    if not keep_alive:
        headers.append((b"Connection", b"close"))
    return h11.Response(status_code=status, reason=HTTPStatus(status).phrase, headers=headers)


def _body(part: bytes, request: HttpRequest | None, last: bool) -> list[h11.Event]:
    wanted = part and not (request and request.head.method == b"HEAD")
    return [*([h11.Data(part)] if wanted else []), *([h11.EndOfMessage()] if last else [])]


def _written(events: list[h11.Event], parser: h11.Connection) -> bytes:
    return b"".join(parser.send(event) or b"" for event in events)
