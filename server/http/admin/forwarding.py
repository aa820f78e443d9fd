"""Passing an operator's request on to another node. The URL comes from the cluster, never from a request."""

import ssl
from functools import cache
from urllib.parse import SplitResult, quote, urlencode, urlsplit

import h11
import msgspec
import trio

from moguls.server.http.admin.service import ASK_TIMEOUT_S, Document, Failure
from moguls.server.net.http import HttpRequest

FORWARD_TIMEOUT_S = ASK_TIMEOUT_S + 2  # Long enough to hear that a table did not answer.
_MAX_ANSWER_BYTES = 2**21

_tls = cache(ssl.create_default_context)


async def forward(node: str, request: HttpRequest) -> Document:
    """The answer of the node that advertises `node`, which is told to ask no other. Raises Failure."""
    try:
        with trio.fail_after(FORWARD_TIMEOUT_S):
            status, body = await _exchange(urlsplit(node), request)
    except (trio.TooSlowError, trio.BrokenResourceError, OSError, h11.ProtocolError, ValueError) as error:
        cause = str(error.__cause__ or error) or "it took too long"
        raise Failure(502, "node_unreachable", f"The node {node} cannot be reached: {cause}") from error
    try:
        answer = msgspec.json.decode(body, type=Document)
    except msgspec.DecodeError:
        answer = {}
    if status == 200 and answer.get("node") == node:
        return answer
    if "error" in answer and status in (400, 404, 409, 503, 504):
        raise Failure(status, str(answer["error"]), str(answer.get("message")))
    hint = "It needs the same --admin-token, and its /admin/ has to be reachable beside its /ws."
    raise Failure(502, "node_unreachable", f"The node {node} was not what answered (status {status}). {hint}")


async def _exchange(url: SplitResult, request: HttpRequest) -> tuple[int, bytes]:
    target = f"{url.path.removesuffix('/ws')}{quote(request.path)}?{urlencode(request.query | {'here': '1'})}"
    headers = {
        "Host": url.netloc.rpartition("@")[2],
        "Authorization": request.headers["authorization"],
        "Content-Length": str(len(request.body)),
        "Connection": "close",
    }
    http = h11.Connection(h11.CLIENT)
    head = h11.Request(method=request.method, target=target, headers=list(headers.items()))
    secure = url.scheme == "wss"
    stream: trio.abc.Stream = await trio.open_tcp_stream(
        url.hostname or "", url.port or (443 if secure else 80)
    )
    if secure:
        stream = trio.SSLStream(stream, _tls(), server_hostname=url.hostname, https_compatible=True)
    async with stream:
        await stream.send_all(http.send(head) + request.body)
        status, body = 0, b""
        while not isinstance(event := http.next_event(), h11.EndOfMessage | h11.ConnectionClosed):
            if isinstance(event, h11.Response):
                status = event.status_code
            elif isinstance(event, h11.Data):
                body += event.data
            elif event is h11.NEED_DATA:
                http.receive_data(bytes(await stream.receive_some()))
            if len(body) > _MAX_ANSWER_BYTES:
                raise ValueError("its answer is too long")
        return status, body
