"""The routes by which players and their pages read games."""

import re
from contextlib import suppress
from functools import partial

import trio
from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from moguls.engine.records.schema import RecordFile
from moguls.protocol.errors import ErrorCode
from moguls.protocol.values import Status
from moguls.server import costs
from moguls.server.actors.registry import Registry
from moguls.server.cluster.interface import Cluster
from moguls.server.config import Config
from moguls.server.gateway.authenticator import Authenticator
from moguls.server.http.bearer import CHALLENGE, token_in
from moguls.server.http.downloads import Downloads
from moguls.server.http.moves import MovesQuery, TableMoves, moves_of
from moguls.server.http.records import Steps, record_of
from moguls.server.http.responses import json_response, text_response
from moguls.server.http.routes import TABLE_ID, Operation, address_of
from moguls.server.limits import Buckets
from moguls.server.refusal import Refusal
from moguls.server.store.async_store import AsyncStore
from moguls.server.table.saved.formats import Head, Unreadable, unpack


class TableStatus(Struct, forbid_unknown_fields=True):
    table: str
    status: Status


class Games:
    def __init__(
        self,
        config: Config,
        store: AsyncStore,
        registry: Registry,
        cluster: Cluster,
        authenticator: Authenticator,
    ) -> None:
        self._store, self._registry, self._cluster = store, registry, cluster
        self._authenticator = authenticator
        self._record_rate = Buckets(config.per_address / 20, burst=config.per_address)
        self._moves_rate = Buckets(config.per_address / 20, burst=config.per_address)
        self._downloads = Downloads(store, by_address=bool(config.per_address))

    @Operation("GET", "/records/{table}", "A finished game's record", RecordFile)
    async def record(self, request: Request) -> ASGIApp:
        return await self._record(request, steps=False)

    @Operation("GET", "/records/{table}/steps", "A finished game's opening, and each move's patch", Steps)
    async def steps(self, request: Request) -> ASGIApp:
        return await self._record(request, steps=True)

    @Operation("GET", "/tables/{table}", "Whether a table is a lobby, running or finished", TableStatus)
    async def table_status(self, request: Request) -> Response:
        table = _table_in(request)
        if handle := self._registry.handles.get(table):
            return json_response(TableStatus(table, handle.listing.status))
        if not self._record_rate.take(address_of(request), trio.current_time()):
            return _too_many_reads()
        status = await self._downloads.read(request.scope, costs.STORE_READ, partial(self._status, table))
        if status and (
            status == "finished" or await self._cluster.locate(table) or table in self._registry.handles
        ):
            return json_response(TableStatus(table, status))
        return text_response(404, "There is no such table.")

    @Operation("GET", "/tables/{table}/moves", "A game's moves", TableMoves, query=MovesQuery, token="player")
    async def moves(self, request: Request) -> ASGIApp:
        table = _table_in(request)
        if not self._moves_rate.take(address_of(request), trio.current_time()):
            return _too_many_reads()
        if refusal := await self._sign_in_refusal(request, table):
            return refusal
        after = request.query_params.get("after", "0")
        return self._downloads.answer(table, partial(moves_of, self._store.sync, table, after))

    async def _record(self, request: Request, steps: bool) -> ASGIApp:
        table = _table_in(request)
        if not self._record_rate.take(address_of(request), trio.current_time()):
            return _too_many_reads()
        return self._downloads.answer(table, partial(record_of, self._store.sync, table, steps))

    def _status(self, table: str) -> Status | None:
        """Reads the store, so it may block."""
        with suppress(Unreadable):
            return unpack(stored.head, Head).status if (stored := self._store.sync.head(table)) else None
        return None

    async def _sign_in_refusal(self, request: Request, table: str) -> Response | None:
        """None if the request needs no token, or bears one that `hello` would take."""
        try:
            await self._authenticator.require_reader(token_in(request), table, address_of(request))
        except Refusal as refusal:
            if refusal.code == ErrorCode.UNAVAILABLE:
                return text_response(503, refusal.message, {"Retry-After": "1"})
            sentence = f"This needs your sign-in token as a bearer token: {refusal.message}"
            return text_response(401, sentence, CHALLENGE)
        return None


def _table_in(request: Request) -> str:
    table: str = request.path_params["table"]
    if not re.fullmatch(TABLE_ID, table):
        raise HTTPException(404)
    return table.lower()


def _too_many_reads() -> Response:
    return text_response(429, "Too many games read at once. Try again shortly.", {"Retry-After": "1"})
