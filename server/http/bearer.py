"""The operator's tokens. One check serves every route, so that no route is a faster way to guess."""

import hmac

import structlog
import trio

from moguls.server.limits import Buckets
from moguls.server.net.http import HttpRequest, Response, text_response
from moguls.server.observe.metrics import Metrics

GUESSES_AT_ONCE = 10
GUESS_EVERY_S = 6

_log = structlog.get_logger()


def _bears_token(request: HttpRequest, *tokens: str | None) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    shown = given.strip().encode("latin-1")
    return scheme.lower() == "bearer" and any(t and hmac.compare_digest(shown, t.encode()) for t in tokens)


class BearerCheck:
    def __init__(self, metrics: Metrics, by_address: bool) -> None:
        self._metrics = metrics
        self._guesses = Buckets(1 / GUESS_EVERY_S if by_address else 0, GUESSES_AT_ONCE)

    def refusal(self, request: HttpRequest, address: str, flag: str, *tokens: str | None) -> Response | None:
        """None if the request bears one of `tokens`."""
        now = trio.current_time()
        # Even the right token has to wait, or else the refusal would still tell a guess from a hit.
        if self._guesses.is_empty(address, now):
            self._count(address)
            sentence = "Too many wrong tokens came from your address. Wait a few seconds."
            return text_response(429, sentence, {"Retry-After": str(GUESS_EVERY_S)})
        if _bears_token(request, *tokens):
            return None
        if "authorization" in request.headers:
            self._guesses.take(address, now)
            self._count(address)
        sentence = f"This needs the server's {flag} as a bearer token."
        return text_response(401, sentence, {"WWW-Authenticate": "Bearer"})

    def _count(self, address: str) -> None:
        self._metrics.refusals["wrong_bearer"] += 1
        _log.warning("admin.refused", address=address)
