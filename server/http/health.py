"""The routes for a load balancer and for Prometheus."""

from importlib.metadata import version

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import Response

from moguls.server.actors.registry import Registry
from moguls.server.addresses import is_loopback
from moguls.server.config import Config
from moguls.server.http.bearer import BearerCheck
from moguls.server.http.responses import text_response
from moguls.server.http.routes import Operation
from moguls.server.observe.figures import Figures
from moguls.server.store.async_store import AsyncStore

_SERVER = f"moguls/{version('moguls')}"  # The load tester puts it in its reports.


class Health:
    def __init__(
        self,
        config: Config,
        bound_to: str,
        store: AsyncStore,
        registry: Registry,
        figures: Figures,
        bearer: BearerCheck,
    ) -> None:
        self._store, self._registry, self._figures, self._bearer = store, registry, figures, bearer
        self._tokens = config.metrics_token, config.admin_token
        self._guarded = config.metrics_token is not None or not is_loopback(bound_to)

    @Operation("GET", "/healthz", "Whether the process is alive", str)
    async def health(self, request: Request) -> Response:
        # A page on another origin asks too, to learn when an outage is over.
        return text_response(200, "ok", {"Access-Control-Allow-Origin": "*", "Server": _SERVER})

    @Operation("GET", "/readyz", "Whether the node takes new games; 503 if it does not", str)
    async def readiness(self, request: Request) -> Response:
        cause = "draining" if self._registry.draining else self._store.paused and "the store is away"
        return text_response(503, cause) if cause else text_response(200, "ready")

    @Operation("GET", "/metrics", "The node's metrics, for Prometheus", str, token="metrics")
    async def metrics(self, request: Request) -> Response:
        if self._guarded and (refusal := self._bearer.refusal(request, "--metrics-token", *self._tokens)):
            return refusal
        return Response(self._figures.metrics.render(self._figures.levels()), media_type=CONTENT_TYPE_LATEST)
