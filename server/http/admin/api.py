"""`/admin/api/…`: each request goes to this node's service, to another node's, or to them all."""

import re
from itertools import zip_longest
from typing import Annotated, TypeVar, get_args

import msgspec
import structlog
import trio
from msgspec import Meta, Struct

from moguls.protocol.errors import ErrorCode
from moguls.protocol.values import Id, Status, require_plain_text
from moguls.server.actors.registry import Registry
from moguls.server.cluster.interface import Cluster
from moguls.server.http.admin.forwarding import forward
from moguls.server.http.admin.service import LISTED_TABLES, AdminService, Document, Failure
from moguls.server.net.http import HttpRequest, Response, json_response
from moguls.server.store.interface import StoreError

T = TypeVar("T")

PREFIX = "/admin/api/"
NOTICE_CHARS = 500
_TABLE_ID = re.compile("[0-9a-z]{1,64}")

_log = structlog.get_logger()


class _Removal(Struct, forbid_unknown_fields=True):
    player: Id


class _Announcement(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(min_length=1, max_length=NOTICE_CHARS)]

    def __post_init__(self) -> None:
        require_plain_text("text", self.text)


class _Drain(Struct, forbid_unknown_fields=True):
    draining: bool = True
    node: str | None = None


def _body(request: HttpRequest, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(request.body or b"{}", type=shape)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Failure(400, "bad_request", f"The body is not as it should be: {error}") from error


class Api:
    """With `?here=1`, a request goes to no other node."""

    def __init__(self, service: AdminService, registry: Registry, cluster: Cluster) -> None:
        self._service, self._registry, self._cluster = service, registry, cluster

    async def answer(self, request: HttpRequest, address: str) -> Response:
        try:
            return json_response(await self._route(request, address))
        except (Failure, StoreError) as error:
            failure = error if isinstance(error, Failure) else Failure(503, ErrorCode.UNAVAILABLE, str(error))
            _log_failure(failure, request, address)
            return json_response({"error": failure.code, "message": failure.message}, failure.status)

    async def _route(self, request: HttpRequest, address: str) -> Document:
        service = self._service
        match request.method, *request.path.removeprefix(PREFIX).rstrip("/").split("/"):
            case "GET", "status":
                return await self._with_other_nodes(service.status(), request, address)
            case "GET", "tables":
                return await self._find(request, address)
            case "POST", "announce":
                text = _body(request, _Announcement).text
                return await self._with_other_nodes(service.announce(text, address), request, address)
            case "POST", "drain":
                return await self._drain(request, address)
            case "GET", "tables", table:
                return await self._at_table(table, "inspect", request, address)
            case "POST", "tables", table, ("remove" | "close") as act:
                return await self._at_table(table, act, request, address)
        raise Failure(404, "no_such_route", f"The admin API has no {request.method} at this address.")

    async def _find(self, request: HttpRequest, address: str) -> Document:
        text, status = request.query.get("q", "").strip(), request.query.get("status", "").lower()
        if status not in ("", *get_args(Status)) or not text.replace("\u200d", "").isprintable():
            raise Failure(400, "bad_request", "`status` is lobby, running or finished; `q` is plain text.")
        found = await self._with_other_nodes(await self._service.find(text, status), request, address)
        if "here" in request.query:
            return found
        # Each node's newest in turn, so that a busy node does not crowd the others out.
        rows = zip_longest(*(node.pop("tables", ()) for node in found["nodes"]))
        tables = [table for row in rows for table in row if table][:LISTED_TABLES]
        return {"total": sum(node.get("total", 0) for node in found["nodes"]), "tables": tables, **found}

    async def _drain(self, request: HttpRequest, address: str) -> Document:
        wish = _body(request, _Drain)
        if wish.node in (None, self._service.url):
            return self._service.drain(wish.draining, address)
        if wish.node not in self._others(request):
            raise Failure(404, "no_such_node", "No live node advertises that URL.")
        return await self._forward(wish.node, request, address)

    async def _at_table(self, table: str, act: str, request: HttpRequest, address: str) -> Document:
        table, handles, service = table.strip().lower(), self._registry.handles, self._service
        may_be_elsewhere = table not in handles and "here" not in request.query and _TABLE_ID.fullmatch(table)
        if may_be_elsewhere and (url := await self._cluster.locate(table)):
            return await self._forward(url, request, address)
        if (handle := handles.get(table)) is None:
            sentence = "No such table is open. `moguls inspect` reads one that has closed."
            raise Failure(404, ErrorCode.NO_SUCH_TABLE, sentence)
        if act == "remove":
            return await service.remove(handle, _body(request, _Removal).player, address)
        return await (service.close(handle, address) if act == "close" else service.inspect(handle))

    def _others(self, request: HttpRequest) -> list[str]:
        return [] if "here" in request.query else sorted({p.url for p in self._cluster.peers()})

    async def _with_other_nodes(self, own: Document, request: HttpRequest, address: str) -> Document:
        """Every node's answer, this one's first. One that fails has its error in its place."""
        if "here" in request.query:
            return own
        answers: dict[str, Document] = {url: {} for url in self._others(request)}

        async def ask(url: str) -> None:
            try:
                answers[url] = await self._forward(url, request, address)
            except Failure as failure:
                answers[url] = {"node": url, "error": failure.code, "message": failure.message}
                _log_failure(failure, request, address)

        async with trio.open_nursery() as nursery:
            for url in answers:
                nursery.start_soon(ask, url)
        return {"nodes": [own, *answers.values()]}

    async def _forward(self, url: str, request: HttpRequest, address: str) -> Document:
        if request.method == "POST":
            _log.info("admin.forwarded", path=request.path, node=url, address=address)
        return await forward(url, request)


def _log_failure(failure: Failure, request: HttpRequest, address: str) -> None:
    if request.method == "POST":  # The page repeats its questions every few seconds.
        _log.warning("admin.failed", path=request.path, code=failure.code, address=address)
