"""Where each new connection is counted, read, and sent on to the pages or the gateway."""

from functools import partial

import structlog

from moguls.protocol.codec import CBOR, CODECS
from moguls.server.addresses import client_address, is_trusted, origin_allowed
from moguls.server.config import Config
from moguls.server.gateway.gateway import Gateway
from moguls.server.http.pages import Pages
from moguls.server.limits import Quota
from moguls.server.net.http import BadRequest, HttpRequest, Response, read_request, text_response
from moguls.server.net.transport import CLOSE_TIMEOUT_S, Transport
from moguls.server.net.websocket import Heartbeat, WebSocket
from moguls.server.observe.metrics import Metrics

SPARE_SOCKETS = 500  # Beyond the WebSockets, so that a full server still answers its health checks.
_PAGE_TIMEOUT_S = 30.0
_REFUSAL_TIMEOUT_S = 0.25

_log = structlog.get_logger()


class Acceptor:
    """`websockets` counts the WebSockets, and `sockets` all connections."""

    def __init__(self, config: Config, gateway: Gateway, pages: Pages, metrics: Metrics) -> None:
        self._config, self._gateway, self._pages, self._metrics = config, gateway, pages, metrics
        self._heartbeat = Heartbeat(config.ping_interval_s, config.pong_timeout_s)
        self.websockets = Quota(config.max_connections, config.per_address)
        # A browser opens six more connections while it loads the page.
        self.sockets = Quota(config.max_connections + SPARE_SOCKETS, 7 * config.per_address)

    async def admit(self, transport: Transport, peer: str) -> None:
        # A proxy speaks for many, who can be told apart only once a request has been read.
        counted = None if is_trusted(peer, self._config.trusted_proxies) else client_address(peer, (), ())
        if not self.sockets.has_room(counted):
            transport.send(self._too_many(self.sockets, peer).to_bytes())
            return await transport.finish(_REFUSAL_TIMEOUT_S)
        with self.sockets.holding(counted):
            try:
                timeout_s = await self._serve(transport, peer)
            except BadRequest as error:
                transport.send(self._refuse(error.status, "bad_request", str(error), peer).to_bytes())
                timeout_s = CLOSE_TIMEOUT_S
            return await transport.finish(timeout_s)

    async def _serve(self, transport: Transport, peer: str) -> float:
        """Returns how long the peer may take to read the last of what was sent."""
        if (request := await read_request(transport)) is None:
            return 0
        address = client_address(peer, request.header_list("x-forwarded-for"), self._config.trusted_proxies)
        if request.path != "/ws":
            response, timeout_s = await self._page(request, address), _PAGE_TIMEOUT_S
        elif (refusal := self._handshake_refusal(request, address)) is not None:
            response, timeout_s = refusal, CLOSE_TIMEOUT_S
        else:
            subprotocol = next((name for name in _subprotocols(request) if name in CODECS), None)
            session = partial(self._gateway.serve, codec=CODECS.get(subprotocol or "", CBOR), address=address)
            websocket = WebSocket(transport, self._heartbeat)
            serving = websocket.serve(request.raw, request.rest, subprotocol, session)
            del request  # Its headers would stay in memory for as long as the connection.
            with self.websockets.holding(address):
                await serving
            return CLOSE_TIMEOUT_S
        transport.send(response.to_bytes(with_body=request.method != "HEAD"))
        return timeout_s

    async def _page(self, request: HttpRequest, address: str) -> Response:
        try:
            return await self._pages.answer(request, address)
        except Exception:
            _log.exception("connection.failed", address=address, path=request.path)
            return text_response(500, "The server met a fault, and has logged it.")

    def _handshake_refusal(self, request: HttpRequest, address: str) -> Response | None:
        headers = request.headers
        if request.method != "GET" or "websocket" not in headers.get("upgrade", "").lower():
            return text_response(426, "This address is for WebSocket clients.", {"Upgrade": "websocket"})
        if not origin_allowed(headers.get("origin"), headers.get("host", ""), self._config.origins):
            return self._refuse(403, "origin", "Pages from that origin may not connect.", address)
        if (asked := _subprotocols(request)) and not any(name in CODECS for name in asked):
            return self._refuse(400, "subprotocol", f"This server speaks {' and '.join(CODECS)}.", address)
        return None if self.websockets.has_room(address) else self._too_many(self.websockets, address)

    def _too_many(self, quota: Quota, address: str) -> Response:
        if quota.is_full:
            return self._refuse(503, "server_full", "This server has as many connections as it may.", address)
        return self._refuse(429, "address_full", "Your address has as many connections as it may.", address)

    def _refuse(self, status: int, code: str, sentence: str, address: str) -> Response:
        self._metrics.refusals[code] += 1
        _log.info("connection.refused", address=address, code=code)
        return text_response(status, sentence)


def _subprotocols(request: HttpRequest) -> list[str]:
    return request.header_list("sec-websocket-protocol")
