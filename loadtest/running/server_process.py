"""A server that the test starts, and may kill, as a process of its own."""

import contextlib
import ctypes
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from moguls.loadtest.plan import CannotRun, Fault, Plan

_START_WAIT_S = 120
_STOP_WAIT_S = 20
_LAST_WORDS_CHARS = 1000
_DEFAULT_CAPS = {"--max-connections": 20_000, "--max-tables": 10_000}
# The server's default split of its heartbeat: a ping every 15 s, and 25 s for the pong.
_PING_SHARE = 15 / 40
_PR_SET_PDEATHSIG, _SIGKILL = 1, 9

# A process group of its own, so that Ctrl-C lets the tables wind down first.
_DETACHED: dict[str, Any]
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _DETACHED = {"process_group": 0}
if sys.platform == "linux":  # So that a load test that is itself killed leaves no server behind.
    _DETACHED["preexec_fn"] = partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, _SIGKILL)


class ServerProcess:
    """`command` takes `--port`, and logs `server.listening` with its port as a line of JSON."""

    def __init__(self, command: Sequence[str], log: Path, variables: Mapping[str, str] = {}) -> None:
        self.log = log
        self.port = 0
        self._command = command
        self._variables = variables
        log.write_bytes(b"")
        self._process = self._launch()
        try:
            self.port = self._await_port()
        except BaseException:
            self.stop()
            raise

    @property
    def url(self) -> str:
        return f"ws://127.0.0.1:{self.port}/ws"

    @property
    def pid(self) -> int:
        return next((each.pid for each in self._behind_launcher()), self._process.pid)

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def last_words(self) -> str:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - _LAST_WORDS_CHARS))
            return log.read().decode(errors="replace").strip().rpartition("\n")[2]

    def kill_and_restart(self) -> None:
        """Returns at once: clients find out for themselves when the port is open again."""
        self._end(self._process.kill)
        self._process = self._launch()

    def stop(self) -> None:
        self._end(self._process.terminate)

    def _behind_launcher(self) -> list[psutil.Process]:
        """On Windows, a virtual environment's Python only starts the real one, which dies soon after it."""
        if sys.platform == "win32" and sys.prefix != sys.base_prefix:
            with contextlib.suppress(psutil.Error):
                return psutil.Process(self._process.pid).children()
        return []

    def _end(self, ask: Callable[[], None]) -> None:
        behind = self._behind_launcher()
        ask()
        try:
            self._process.wait(_STOP_WAIT_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        psutil.wait_procs(behind, _STOP_WAIT_S)

    def _launch(self) -> "subprocess.Popen[bytes]":
        with self.log.open("ab") as log:
            return subprocess.Popen(
                [*self._command, "--port", str(self.port)],
                env={**os.environ, **self._variables},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **_DETACHED,
            )

    def _await_port(self) -> int:
        deadline = time.monotonic() + _START_WAIT_S
        while not self.has_ended and time.monotonic() < deadline:
            with self.log.open("rb") as log:
                for line in log:
                    if b'"server.listening"' in line and line.endswith(b"\n"):
                        return int(json.loads(line)["port"])
            time.sleep(0.02)
        cause = self.last_words() if self.has_ended else f"it was not listening after {_START_WAIT_S} s."
        raise CannotRun(f"The server did not start: {cause}")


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
    return [sys.executable, "-m", "moguls.server", "serve", *(f"{flag}={flags[flag]}" for flag in flags)]


@contextlib.contextmanager
def started(command: Sequence[str], log: Path, variables: Mapping[str, str] = {}) -> Iterator[ServerProcess]:
    server = ServerProcess(command, log, variables)
    try:
        yield server
    finally:
        server.stop()
