"""Runs the load tester and a real server as users do."""

import json
import subprocess
import sys
from typing import NamedTuple

from moguls.loadtest.running.server_process import started

MOGULS = [sys.executable, "-m", "moguls.server"]


class Outcome(NamedTuple):
    status: int
    output: str
    summary: dict | None

    @property
    def messages(self):
        return [problem["message"] for problem in self.summary["problems"]]


def start_loadtest(folder, flags):
    command = [*MOGULS, "loadtest", "--json", "summary.json", *flags.split()]
    # Its temporary folder, which it keeps after a failure, goes where pytest clears up.
    return subprocess.Popen(
        ["env", f"TMPDIR={folder}", *command],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(folder, process):
    output, _ = process.communicate()
    assert "Traceback" not in output, output
    summary = folder / "summary.json"
    return Outcome(process.returncode, output, json.loads(summary.read_text()) if summary.exists() else None)


def loadtest(folder, flags):
    return finish(folder, start_loadtest(folder, flags))


def serving(folder, flags=""):
    unlimited = "--store memory --rate 0 --per-address 0 --max-lag 0"
    return started([*MOGULS, "serve", *unlimited.split(), *flags.split()], folder / "server.log")
