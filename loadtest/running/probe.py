"""What a server tells of itself before a run: that it is there, whom it lets in, and its version."""

import re
from time import perf_counter
from typing import Any

from moguls.loadtest.net.address import resolve
from moguls.loadtest.net.connection import RawConnection
from moguls.loadtest.net.loop import Loop
from moguls.loadtest.plan import CannotRun, Plan
from moguls.loadtest.sign_in import new_subject
from moguls.protocol.codec import CBOR, BadMessage
from moguls.protocol.errors import ErrorCode

_WAIT_S = 10
_VERSION = re.compile(r"\bmoguls/([\w.+!-]{1,40})", re.ASCII)


def require_answer(urls: tuple[str, ...]) -> None:
    """One node is enough: a cluster under test may be missing others."""
    probes = _probe(urls)
    if not any(probe.answer is not None for probe in probes):
        causes = "; ".join(f"{url}: {p.why or 'no answer'}" for url, p in zip(urls, probes, strict=True))
        raise CannotRun(f"Cannot connect to {causes}. Is `moguls serve` running there, with room to spare?")


def takes_guests(plan: Plan) -> bool:
    """Whether the server has no signing in. Raises CannotRun if it has, and would refuse our players."""
    # A token that nobody has makes no guest, and each kind of server refuses it in its own way.
    token = plan.sign_in.token(new_subject()) if plan.sign_in else new_subject()
    probes = _probe(plan.urls, {"type": "hello", "name": "Load", "token": token})
    answer = next((probe.answer for probe in probes if probe.answer), {})
    if answer.get("code") == ErrorCode.SIGN_IN_REQUIRED:
        raise CannotRun(
            "The server refused our sign-in. Give the same --jwt-key, --jwt-audience and --jwt-issuer as it "
            f"has. It says, of its own flags: {answer.get('message')}"
            if plan.sign_in
            else "The server requires signing in. Give its HS256 secret as MOGULS_JWT_KEY or --jwt-key."
        )
    return answer.get("code") == ErrorCode.BAD_TOKEN


def server_versions(urls: tuple[str, ...]) -> list[str]:
    """Those that the nodes tell. A proxy may put its own name in their place."""
    answers = (resolve(url).response("/healthz") for url in urls)
    headers = (answer.headers.get("Server", "") for answer in answers if answer is not None)
    return sorted({version for header in headers for version in _VERSION.findall(header)})


class _Probe:
    """`answer` is the one to `message`. Without a message it is empty, once the handshake is done."""

    def __init__(self, loop: Loop, url: str, message: dict[str, Any] | None) -> None:
        self.answer: dict[str, Any] | None = None
        self.why = ""
        self._message = message
        self.connection = RawConnection(loop, resolve(url), self, CBOR.subprotocol)

    def opened(self) -> None:
        if self._message is None:
            self.answer = {}
        else:
            self.connection.send(CBOR.encode(self._message))

    def received(self, payload: bytes) -> None:
        try:
            answer = CBOR.load(payload)
        except BadMessage:
            answer = None  # The run itself reports a server that makes no sense.
        self.answer = self.answer or (answer if isinstance(answer, dict) else {})

    def lost(self, code: int, why: str) -> None:
        self.why = why.rstrip(".")  # Windows ends its errors with one.


def _probe(urls: tuple[str, ...], message: dict[str, Any] | None = None) -> list[_Probe]:
    loop = Loop()
    with loop.selector:
        for url in urls:
            resolve(url)  # So that a bad URL leaves no socket open.
        probes = [_Probe(loop, url, message) for url in urls]
        deadline = perf_counter() + _WAIT_S
        loop.run_until(
            lambda: (
                any(probe.answer is not None for probe in probes)
                or all(probe.why for probe in probes)
                or perf_counter() > deadline
            )
        )
        for probe in probes:
            probe.connection.close()
        loop.run_until(lambda: not loop.open_connections)
    return probes
