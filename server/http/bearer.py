"""Bearer tokens: the operator's, and those of signed-in players."""

import hmac

import jwt
import structlog
import trio

from moguls.server.config import SignIn
from moguls.server.gateway.identity import checked_claims
from moguls.server.limits import Buckets
from moguls.server.net.http import HttpRequest, Response, text_response
from moguls.server.observe.metrics import Metrics

GUESSES_AT_ONCE = 10
GUESS_EVERY_S = 6
_CHALLENGE = {"WWW-Authenticate": "Bearer"}

_log = structlog.get_logger()


def _token_in(request: HttpRequest) -> str:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else ""


def _bears_token(request: HttpRequest, *tokens: str | None) -> bool:
    shown = _token_in(request).encode("latin-1")
    return any(token and hmac.compare_digest(shown, token.encode()) for token in tokens)


def sign_in_refusal(request: HttpRequest, sign_in: SignIn) -> Response | None:
    """None if the request bears a token that `hello` would take."""
    try:
        checked_claims(sign_in, _token_in(request))
    except jwt.InvalidTokenError as error:
        return text_response(401, f"This needs your sign-in token as a bearer token: {error}", _CHALLENGE)
    return None


class BearerCheck:
    """One check of the operator's tokens serves every route, so that no route is a faster way to guess."""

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
        return text_response(401, sentence, _CHALLENGE)

    def _count(self, address: str) -> None:
        self._metrics.refusals["wrong_bearer"] += 1
        _log.warning("admin.refused", address=address)
