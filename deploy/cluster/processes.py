"""The nodes and the proxy of a cluster on this machine."""

import os
import signal
import socket
import subprocess
import sys
from typing import Self

import click
import httpx

from moguls.protocol import launcher
from moguls.protocol.stop_signals import stop_signals

ANSWER_S = 60


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_serving(port: int) -> bool:
    """A node listens before it has opened its store, but answers only afterwards."""
    try:
        return httpx.get(f"http://127.0.0.1:{port}/healthz", timeout=ANSWER_S, trust_env=False).is_success
    except httpx.HTTPError:
        return False


class Service:
    """A program that serves `port`. It runs inside a `with`, and may be stopped and started there."""

    process: subprocess.Popen[bytes]

    def __init__(self, command: list[str], port: int, settings: dict[str, str], quiet: bool = False) -> None:
        self.port = port
        self._command, self._settings, self._quiet = command, settings, quiet

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        output = subprocess.DEVNULL if self._quiet else None
        self.process = launcher.spawn(self._command, os.environ | self._settings, output)
        try:
            if not launcher.becomes_ready(self.process, lambda: is_serving(self.port)):
                raise click.ClickException(f"This did not start: {' '.join(self._command)}")
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        launcher.stop(self.process)


def node(store: str, port: int, *flags: str, quiet: bool = False) -> Service:
    """The store goes in the environment, because anyone may read a command line."""
    command = [*launcher.SERVE, "--host=127.0.0.1", f"--port={port}", *flags]
    return Service(command, port, {"MOGULS_STORE": store}, quiet)


def exit_on_signals() -> None:
    """Make the first signal unwind the stack, and keep later ones from cutting that short."""
    signals = stop_signals()

    def leave(*_: object) -> None:
        for each in signals:
            signal.signal(each, signal.SIG_IGN)
        sys.exit()

    for each in signals:
        signal.signal(each, leave)
