"""The server that a load test starts for itself."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from moguls.loadtest.plan import CannotRun, Fault, Plan
from moguls.protocol.launcher import SERVE, DidNotStart, ServerProcess

_DEFAULT_CAPS = {"--max-connections": 20_000, "--max-tables": 10_000}
# The server's default split of its heartbeat: a ping every 15 s, and 25 s for the pong.
_PING_SHARE = 15 / 40


def serve_command(plan: Plan, store: str) -> list[str]:
    """`moguls serve`. Unless they are under test, the limits that eager players would hit are lifted."""
    flags: dict[str, object] = {
        "--host": "127.0.0.1",
        "--store": store,
        "--grace": plan.grace_s,
        "--ping-interval": plan.heartbeat_s * _PING_SHARE,
        "--pong-timeout": plan.heartbeat_s * (1 - _PING_SHARE),
        # Its port is read from a line of JSON at this level.
        "--log-format": "json",
        "--log-level": "debug" if os.environ.get("MOGULS_LOG_LEVEL", "").lower() == "debug" else "info",
    }
    if Fault.GREEDY not in plan.faults:
        flags |= {"--bot-delay": 0, "--rate": 0, "--per-address": 0}
    for flag, needed in (("--max-connections", plan.most_connections), ("--max-tables", 2 * plan.tables)):
        if needed > _DEFAULT_CAPS[flag]:
            flags[flag] = needed
    return [*SERVE, *(f"{flag}={flags[flag]}" for flag in flags)]


@contextlib.contextmanager
def started(command: Sequence[str], log: Path, variables: Mapping[str, str] = {}) -> Iterator[ServerProcess]:
    """Any command that `ServerProcess` can run, once it is listening. `variables` add to our environment."""
    with ServerProcess(command, log, {**os.environ, **variables}) as server:
        try:
            server.wait_until_listening()
        except DidNotStart as error:
            raise CannotRun(f"The server did not start: {error}") from error
        yield server
