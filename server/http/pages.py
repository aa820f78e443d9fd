"""Every HTTP route but the WebSocket."""

from collections.abc import Awaitable, Callable

import trio
from prometheus_client import CONTENT_TYPE_LATEST

from moguls.server.addresses import is_loopback
from moguls.server.http.bearer import BearerCheck
from moguls.server.http.records import RECORD_PATH, record_response
from moguls.server.http.static import web_client
from moguls.server.limits import Buckets
from moguls.server.net.http import HttpRequest, Response, text_response
from moguls.server.services import Services
from moguls.server.store.interface import StoreError

_NOT_FOUND = text_response(404, "There is nothing at this address.")


class Pages:
    def __init__(self, services: Services, bound_to: str, unready: Callable[[], str | None]) -> None:
        config = services.config
        self.bearer = BearerCheck(services)
        self.admin: Callable[[HttpRequest, str], Awaitable[Response | None]] | None = None
        self._services = services
        self._unready = unready
        self._open_metrics = is_loopback(bound_to) and config.metrics_token is None
        self._web_client = web_client()
        self._record_pace = Buckets(config.per_address / 20, burst=config.per_address)
        self._record_readers = trio.CapacityLimiter(1)  # The store's other readers are for the players.

    async def answer(self, request: HttpRequest, address: str) -> Response:
        if request.path.startswith("/admin"):
            return (await self.admin(request, address) if self.admin else None) or _NOT_FOUND
        if request.method not in ("GET", "HEAD"):
            return text_response(405, "Only GET and HEAD are served here.", {"Allow": "GET, HEAD"})
        if request.path == "/healthz":
            return text_response(200, "ok")
        if request.path == "/readyz":
            cause = self._unready()
            return text_response(503, cause) if cause else text_response(200, "ready")
        if request.path == "/metrics":
            return self._metrics(request, address)
        if found := RECORD_PATH.fullmatch(request.path):
            return await self._record(found["table"].lower(), bool(found["steps"]), address)
        return self._web_client.answer(request) or _NOT_FOUND

    def _metrics(self, request: HttpRequest, address: str) -> Response:
        tokens = self._services.config.metrics_token, self._services.config.admin_token
        refusal = (
            None if self._open_metrics else self.bearer.refusal(request, address, "--metrics-token", *tokens)
        )
        return refusal or Response(200, self._services.metrics.render(), CONTENT_TYPE_LATEST)

    async def _record(self, table: str, steps: bool, address: str) -> Response:
        keeper = self._services.keeper
        if not self._record_pace.take(address, trio.current_time()):
            return text_response(429, "Too many records at once. Try again shortly.", {"Retry-After": "1"})
        try:
            async with self._record_readers:
                return await keeper.ask(record_response, keeper.store, table, steps)
        except StoreError:
            return text_response(503, "The store cannot be read just now.", {"Retry-After": "1"})
