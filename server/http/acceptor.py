"""Where each new connection is counted, read, and sent on to the HTTP application or the gateway."""

from functools import partial

import trio
from starlette.responses import Response
from starlette.types import ASGIApp

from moguls.protocol.codec import CBOR, CODECS
from moguls.server import costs
from moguls.server.addresses import client_address, is_trusted, origin_allowed
from moguls.server.config import Config
from moguls.server.gateway.gateway import Gateway
from moguls.server.gateway.rate_limit import address_budgets
from moguls.server.http.responses import text_response
from moguls.server.limits import Buckets, Quota
from moguls.server.log import get_logger
from moguls.server.net.asgi import SEND_TIMEOUT_S, Exchange, send_last
from moguls.server.net.heartbeat import Heartbeat
from moguls.server.net.http import BadRequest, HttpRequest, read_request
from moguls.server.net.keep_alive import IdleConnections
from moguls.server.net.transport import CLOSE_TIMEOUT_S, Transport
from moguls.server.net.websocket import WebSocket
from moguls.server.observe.metrics import Metrics

SPARE_SOCKETS = 500  # Beyond the WebSockets, so that a full server still answers its health checks.
_REFUSAL_TIMEOUT_S = 0.25
_FAULT = "The server met a fault, and has logged it."
_TOO_OFTEN = "Your address opens connections too often. Try again shortly."

_log = get_logger()


class Acceptor:
    """`websockets` counts the WebSockets, and `sockets` all connections."""

    def __init__(self, config: Config, gateway: Gateway, app: ASGIApp, metrics: Metrics) -> None:
        self._config, self._gateway, self._app, self._metrics = config, gateway, app, metrics
        self.heartbeat = Heartbeat(config.ping_interval_s, config.pong_timeout_s)
        self.websockets = Quota(config.max_connections, config.per_address)
        # A browser opens six more connections while it loads the page.
        self.sockets = Quota(config.max_connections + SPARE_SOCKETS, 7 * config.per_address)
        # A proxy's sockets count for no address, and a request outlasts a client that hangs up on the proxy.
        # Over HTTP/2 a browser has up to 100 requests open.
        self._requests = Quota(0, 12 * config.per_address)
        self._idle, self._budgets = IdleConnections(), address_budgets(config)
        self._handshakes = Buckets(config.per_address / 5, burst=5 * config.per_address)

    def stop_keeping_alive(self) -> None:
        self._idle.close_all()

    def drops(self, peer: str) -> bool:
        """Whether there is no room for the peer, and its address cannot even afford to be told so."""
        budget = self._budgets.of(counted := self._counted(peer))
        if self.sockets.has_room(counted) or not budget.in_debt:
            return False
        budget.charge(costs.DROPPED_SOCKET)
        self._metrics.refusals["server_full" if self.sockets.is_full else "address_full"] += 1
        return True

    async def admit(self, transport: Transport, peer: str) -> None:
        transport.budget = self._budgets.of(counted := self._counted(peer))
        transport.budget.charge(costs.SOCKET)
        if not self._make_room(counted):
            send_last(transport, self._too_many(self.sockets, peer))
            return await transport.finish(_REFUSAL_TIMEOUT_S)
        with self.sockets.holding(counted):
            await transport.budget.wait()  # So a flood of sockets fills its quota, and is then dropped.
            try:
                timeout_s = await self._serve(transport, peer, counted)
            except BadRequest as error:
                send_last(transport, self._refuse(error.status, "bad_request", str(error), peer))
                timeout_s = CLOSE_TIMEOUT_S
            return await transport.finish(timeout_s)

    def _counted(self, peer: str) -> str | None:
        """A proxy speaks for many, who can be told apart only once a request has been read."""
        return None if is_trusted(peer, self._config.trusted_proxies) else client_address(peer, (), ())

    def _make_room(self, counted: str | None) -> bool:
        """A connection that is only being kept alive gives way to a new one."""
        if self.sockets.is_full_for(counted):
            return self._idle.close_oldest_of(counted)
        return not self.sockets.is_full or self._idle.close_oldest()

    async def _serve(self, transport: Transport, peer: str, counted: str | None) -> float:
        """Returns how long the peer may take to read the last of what was sent."""
        received = b""
        while request := await read_request(transport, received):
            hops = request.header_list(b"x-forwarded-for")
            address = client_address(peer, hops, self._config.trusted_proxies)
            if not self._requests.has_room(address):
                send_last(transport, self._too_many(self._requests, address), request)
                return _REFUSAL_TIMEOUT_S
            with self._requests.holding(address):
                if counted is None:
                    transport.budget = self._budgets.of(address)
                    await transport.pay_for(request.raw)
                if request.path == "/ws":
                    break
                keep_alive = await self._answer(transport, request, address)
                if not await transport.sent_within(SEND_TIMEOUT_S):  # Or answers would pile up unread.
                    return 0
            if not keep_alive:
                return SEND_TIMEOUT_S
            transport.budget = self._budgets.of(counted)  # A proxy's next request may be someone else's.
            if not (received := request.rest or await self._idle.wait(transport, counted)):
                return 0
        else:
            return 0
        if (refusal := self._handshake_refusal(request, address)) is not None:
            send_last(transport, refusal, request)
            return CLOSE_TIMEOUT_S
        transport.budget.charge(costs.HANDSHAKE)
        subprotocol = next((name for name in _subprotocols(request) if name in CODECS), None)
        session = partial(self._gateway.serve, codec=CODECS.get(subprotocol or "", CBOR), address=address)
        websocket = WebSocket(transport, self.heartbeat)
        with self.websockets.holding(address):
            if await websocket.accept(request.raw, request.rest, subprotocol):
                del request, received  # They would stay in memory for as long as the connection.
                await websocket.serve(session)
        return CLOSE_TIMEOUT_S

    async def _answer(self, transport: Transport, request: HttpRequest, address: str) -> bool:
        """Returns whether the connection can take another request."""
        exchange = Exchange(transport, request, address)
        try:
            await exchange.call(self._app)
        except Exception:
            _log.exception("connection.failed", address=address, path=request.path)
            if not exchange.begun:
                send_last(transport, text_response(500, _FAULT), request)
            return False
        return exchange.finish(keep_alive=not self._idle.closed)

    def _handshake_refusal(self, request: HttpRequest, address: str) -> Response | None:
        if request.head.method != b"GET" or "websocket" not in (request.header(b"upgrade") or "").lower():
            return text_response(426, "This address is for WebSocket clients.", {"Upgrade": "websocket"})
        if not origin_allowed(request.header(b"origin"), request.header(b"host") or "", self._config.origins):
            return self._refuse(403, "origin", "Pages from that origin may not connect.", address)
        if (asked := _subprotocols(request)) and not any(name in CODECS for name in asked):
            return self._refuse(400, "subprotocol", f"This server speaks {' and '.join(CODECS)}.", address)
        if not self.websockets.has_room(address):
            return self._too_many(self.websockets, address)
        if not self._handshakes.take(address, trio.current_time()):
            return self._refuse(429, "handshake_rate", _TOO_OFTEN, address, {"Retry-After": "1"})
        return None

    def _too_many(self, quota: Quota, address: str) -> Response:
        if quota.is_full:
            return self._refuse(503, "server_full", "This server has as many connections as it may.", address)
        return self._refuse(429, "address_full", "Your address has as many connections as it may.", address)

    def _refuse(
        self, status: int, code: str, sentence: str, address: str, headers: dict[str, str] | None = None
    ) -> Response:
        self._metrics.refusals[code] += 1
        _log.info("connection.refused", address=address, code=code)
        return text_response(status, sentence, headers)


def _subprotocols(request: HttpRequest) -> list[str]:
    return request.header_list(b"sec-websocket-protocol")
