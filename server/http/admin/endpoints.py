"""What every route of the admin API does around its handler: the token, the input and the errors."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import quote, unquote_to_bytes

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from moguls.protocol.errors import ErrorCode
from moguls.server.budget import UNLIMITED
from moguls.server.http.admin.answers import ApiError
from moguls.server.http.admin.calls import Call, Failure
from moguls.server.http.admin.inputs import arguments
from moguls.server.http.bearer import BearerCheck
from moguls.server.http.responses import json_response
from moguls.server.http.routes import Handler, Operation, address_of
from moguls.server.refusal import Refusal
from moguls.server.store.interface import StoreError

PREFIX = "/admin/api/"


@dataclass
class Endpoints:
    _bearer: BearerCheck
    _token: str | None

    def route(self, operation: Operation, handler: Handler) -> Route:
        """`handler` gets the Call and, by name, the path's parameters and any `query` and `body`."""

        async def endpoint(request: Request) -> Response:
            segments = request.path_params
            return await self._answer(
                request, lambda call: handler(call, **arguments(operation, call, segments))
            )

        route = Route(PREFIX + operation.path, endpoint)
        route.methods = {operation.method}  # Starlette would add HEAD, whose answer no node could pass on.
        return route

    async def no_route(self, request: Request) -> Response:
        async def refuse(call: Call) -> None:
            raise Failure(404, "no_such_route", f"The admin API has no {call.method} at this address.")

        return await self._answer(request, refuse)

    async def _answer(self, request: Request, act: Callable[[Call], Awaitable[object]]) -> Response:
        if refusal := self._bearer.refusal(request, "--admin-token", self._token):
            return refusal
        request.scope["budget"] = UNLIMITED  # The operator's backend may ask as much as it likes.
        path, query, token = (
            request.scope["path"],
            dict(request.query_params),
            request.headers["authorization"],
        )
        call = Call(request.method, path, query, await request.body(), token, address_of(request))
        try:
            return json_response(await act(call))
        except (Failure, Refusal, StoreError) as error:
            failure = _as_failure(error)
            call.log_failure(failure)
            return json_response(ApiError(failure.code, failure.message), failure.status)


def _as_failure(error: Failure | Refusal | StoreError) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, StoreError):
        return Failure(503, ErrorCode.UNAVAILABLE, str(error))
    if error.code == ErrorCode.BAD_MESSAGE:
        return Failure(400, "bad_request", error.message)
    return Failure(409 if error.code == ErrorCode.DRAINING else 503, error.code, error.message)


@dataclass
class KeepSegmentsWhole:
    """Has the admin API routed by its percent-encoded path, since a player's id may contain a slash."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"].startswith(PREFIX) and scope["path"].rstrip("/") + "/" != PREFIX:
            scope["path"] = "/".join(map(_encoded, scope["raw_path"].rstrip(b"/").split(b"/")))
        await self.app(scope, receive, send)


def _encoded(segment: bytes) -> str:
    """One spelling for each segment. Bare dots would be resolved on the way to another node."""
    text = quote(unquote_to_bytes(segment), safe="")
    return text.replace(".", "%2E") if text in (".", "..") else text
