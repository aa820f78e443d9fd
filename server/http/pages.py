"""Every HTTP route but the WebSocket."""

import re

import trio
from prometheus_client import CONTENT_TYPE_LATEST

from moguls.server.actors.registry import Registry
from moguls.server.addresses import is_loopback
from moguls.server.cluster.interface import Cluster
from moguls.server.config import Config
from moguls.server.http.admin.api import PREFIX, Api
from moguls.server.http.bearer import BearerCheck, sign_in_refusal
from moguls.server.http.moves import MOVES_PATH, moves_response
from moguls.server.http.records import RECORD_PATH, record_response
from moguls.server.http.static import admin_page, web_client
from moguls.server.limits import Buckets
from moguls.server.net.http import HttpRequest, Response, json_response, text_response
from moguls.server.observe.figures import Figures
from moguls.server.store.async_store import AsyncStore
from moguls.server.store.interface import StoreError

_NOT_FOUND = text_response(404, "There is nothing at this address.")
_TOO_MANY_READS = text_response(429, "Too many games read at once. Try again shortly.", {"Retry-After": "1"})
_TABLE_PATH = re.compile(r"/tables/(?P<table>[0-9A-Za-z]{1,64})")


class Pages:
    def __init__(
        self,
        config: Config,
        bound_to: str,
        store: AsyncStore,
        registry: Registry,
        cluster: Cluster,
        figures: Figures,
        api: Api,
    ) -> None:
        self._config, self._store, self._registry = config, store, registry
        self._cluster, self._figures, self._admin_api = cluster, figures, api
        self._bearer = BearerCheck(figures.metrics, by_address=bool(config.per_address))
        self._guarded = config.metrics_token is not None or not is_loopback(bound_to)  # Of /metrics.
        self._web_client, self._admin_page = web_client(), admin_page()
        self._record_rate = Buckets(config.per_address / 20, burst=config.per_address)
        self._moves_rate = Buckets(config.per_address / 20, burst=config.per_address)
        self._record_readers = trio.CapacityLimiter(1)  # The store's other readers are for the players.

    async def answer(self, request: HttpRequest, address: str) -> Response:
        if request.path.startswith("/admin"):
            return await self._admin(request, address) if self._config.admin_token else _NOT_FOUND
        if request.method not in ("GET", "HEAD"):
            return text_response(405, "Only GET and HEAD are served here.", {"Allow": "GET, HEAD"})
        if request.path == "/healthz":
            # A page on another origin asks too, to learn when an outage is over.
            return text_response(200, "ok", {"Access-Control-Allow-Origin": "*"})
        if request.path == "/readyz":
            cause = "draining" if self._registry.draining else self._store.paused and "the store is away"
            return text_response(503, cause) if cause else text_response(200, "ready")
        if request.path == "/metrics":
            return self._scrape(request, address)
        try:
            if found := RECORD_PATH.fullmatch(request.path):
                return await self._record(found["table"].lower(), bool(found["steps"]), address)
            if found := MOVES_PATH.fullmatch(request.path):
                return await self._moves(found["table"].lower(), request, address)
            if found := _TABLE_PATH.fullmatch(request.path):
                return await self._table_status(found["table"].lower(), address)
        except StoreError:
            return text_response(503, "The store cannot be read just now.", {"Retry-After": "1"})
        return self._web_client.answer(request) or _NOT_FOUND

    async def _admin(self, request: HttpRequest, address: str) -> Response:
        """The page holds no data, so only the API asks for the token."""
        if request.path.startswith(PREFIX):
            refusal = self._bearer.refusal(request, address, "--admin-token", self._config.admin_token)
            return refusal or await self._admin_api.answer(request, address)
        if request.method not in ("GET", "HEAD"):
            return _NOT_FOUND
        if request.path == "/admin/":  # The page's links are relative.
            return text_response(308, "The page is at /admin.", {"Location": "../admin"})
        return self._admin_page.answer(request) or _NOT_FOUND

    def _scrape(self, request: HttpRequest, address: str) -> Response:
        tokens, figures = (self._config.metrics_token, self._config.admin_token), self._figures
        refusal = self._guarded and self._bearer.refusal(request, address, "--metrics-token", *tokens)
        return refusal or Response(200, figures.metrics.render(figures.levels()), CONTENT_TYPE_LATEST)

    async def _record(self, table: str, steps: bool, address: str) -> Response:
        if not self._record_rate.take(address, trio.current_time()):
            return _TOO_MANY_READS
        async with self._record_readers:
            return await self._store.call(record_response, self._store.sync, table, steps)

    async def _moves(self, table: str, request: HttpRequest, address: str) -> Response:
        if not self._moves_rate.take(address, trio.current_time()):
            return _TOO_MANY_READS
        # Reading a running game's moves is as good as watching it.
        if self._config.sign_in and (refusal := sign_in_refusal(request, self._config.sign_in)):
            return refusal
        after = request.query.get("after", "0")
        async with self._record_readers:
            return await self._store.call(moves_response, self._store.sync, table, after)

    async def _table_status(self, table: str, address: str) -> Response:
        if handle := self._registry.handles.get(table):
            return json_response({"table": table, "status": handle.listing.status})
        if not self._record_rate.take(address, trio.current_time()):
            return _TOO_MANY_READS
        async with self._record_readers:
            stored = await self._store.call(self._store.sync.read, table)
        if stored and (
            stored.status == "finished"
            or await self._cluster.locate(table)
            or table in self._registry.handles
        ):
            return json_response({"table": table, "status": stored.status})
        return text_response(404, "There is no such table.")
