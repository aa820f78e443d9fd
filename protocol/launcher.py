"""Starts and stops a server as a child process, for the programs that need one of their own."""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any, Self

import psutil

# With -P, a file in the current folder cannot take the place of a module.
SERVE = (sys.executable, "-P", "-m", "moguls.server", "serve")

_START_WAIT_S = 120
_STOP_WAIT_S = 20
_POLL_S = 0.02
_LAST_LINE_BYTES = 1000
_PR_SET_PDEATHSIG = 1

Output = IO[bytes] | int | None


class DidNotStart(Exception):
    """The text names the cause."""


def environment_without_settings() -> dict[str, str]:
    """Our environment, less the variables that would configure a server."""
    return {name: value for name, value in os.environ.items() if not name.startswith("MOGULS_")}


def spawn(
    command: Sequence[str], env: Mapping[str, str], stdout: Output = None, stderr: Output = None
) -> subprocess.Popen[bytes]:
    """The child gets a process group of its own, so Ctrl-C reaches only us and we choose when it stops."""
    options: dict[str, Any]
    if sys.platform == "win32":
        options = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    else:
        options = {"process_group": 0}
    # If we are killed, Linux stops the child too. It watches the calling thread, and others may end early.
    if sys.platform == "linux" and threading.current_thread() is threading.main_thread():
        options["preexec_fn"] = partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(signal.SIGTERM))
    return subprocess.Popen(
        command, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, **options
    )


def becomes_ready(process: subprocess.Popen[bytes], is_ready: Callable[[], bool]) -> bool:
    """Waits for `is_ready`. False if the process ends first, or takes too long."""
    deadline = time.monotonic() + _START_WAIT_S
    while not is_ready():
        if process.poll() is not None or time.monotonic() > deadline:
            return False
        time.sleep(_POLL_S)
    return True


def stop(process: subprocess.Popen[bytes]) -> None:
    """Asks the process to end, and kills it if it does not."""
    children = _children(process)
    process.terminate()
    with contextlib.suppress(psutil.Error):
        if process.poll() is None and sys.platform != "win32":
            psutil.Process(process.pid).resume()  # A suspended process cannot act on the request.
    try:
        process.wait(_STOP_WAIT_S)
    except subprocess.TimeoutExpired:
        kill(process)
    _kill_all(children)


def kill(process: subprocess.Popen[bytes]) -> None:
    """Ends the process and its children at once, as a crash would."""
    children = _children(process)
    process.kill()
    process.wait()
    _kill_all(children)


def _children(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        if process.poll() is None:
            return psutil.Process(process.pid).children()
    return []


def _kill_all(processes: list[psutil.Process]) -> None:
    for each in processes:
        with contextlib.suppress(psutil.Error):
            each.kill()
    if sys.platform == "win32":  # There, a file cannot be deleted until its holder has gone.
        psutil.wait_procs(processes, _STOP_WAIT_S)


class ServerProcess:
    """Runs `command` inside a `with`, and writes its output to `log`.

    The command must take `--port`, and log `server.listening` with its port as a line of JSON.
    """

    def __init__(self, command: Sequence[str], log: Path, env: Mapping[str, str]) -> None:
        self.log = log
        self.port = 0
        self._command = command
        self._env = env

    def __enter__(self) -> Self:
        self.log.write_bytes(b"")
        self._process = self._spawn()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def url(self) -> str:
        return f"ws://127.0.0.1:{self.port}/ws"

    @property
    def pid(self) -> int:
        """On Windows, a virtual environment's Python only starts the real one, as its child."""
        if sys.platform == "win32" and sys.prefix != sys.base_prefix:
            return next((each.pid for each in _children(self._process)), self._process.pid)
        return self._process.pid

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def wait_until_listening(self) -> None:
        if not becomes_ready(self._process, self._read_port):
            late = f"it was not listening after {_START_WAIT_S} s."
            raise DidNotStart(self.last_words() if self.has_ended else late)

    def last_words(self) -> str:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - _LAST_LINE_BYTES))
            return log.read().decode(errors="replace").strip().rpartition("\n")[2]

    def kill_and_restart(self) -> None:
        """Returns at once: clients find out for themselves when the port is open again."""
        kill(self._process)
        self._process = self._spawn()

    def stop(self) -> None:
        stop(self._process)

    def _spawn(self) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return spawn([*self._command, "--port", str(self.port)], self._env, log, log)

    def _read_port(self) -> bool:
        with self.log.open("rb") as log:
            for line in log:
                if b'"server.listening"' in line and line.endswith(b"\n"):
                    self.port = int(json.loads(line)["port"])
                    return True
        return False
