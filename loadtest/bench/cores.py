"""Keeps servers on one core and their clients on another, and reads what a server has used."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

from moguls.loadtest.plan import CannotRun
from moguls.protocol.launcher import ServerProcess


class Cores(NamedTuple):
    servers: int
    clients: int

    @contextmanager
    def pinned(self, *servers: ServerProcess) -> Iterator[None]:
        """Only while measuring, since processes start and stop sooner with both cores."""
        us = psutil.Process()
        allowed, server_pids = us.cpu_affinity(), {server.pid for server in servers}
        processes = (us, *us.children())
        for process in processes:
            _pin(process, [self.servers if process.pid in server_pids else self.clients])
        try:
            yield
        finally:
            for process in processes:
                _pin(process, allowed)


def two_cores() -> Cores:
    allowed = psutil.Process().cpu_affinity() if sys.platform == "linux" else []
    if len(allowed) < 2:
        raise CannotRun("Running servers side by side needs Linux and two cores.")
    return Cores(allowed[0], allowed[-1])


def cpu_s(server: ServerProcess) -> float:
    times = psutil.Process(server.pid).cpu_times()
    return times.user + times.system


def _pin(process: psutil.Process, cores: list[int]) -> None:
    with suppress(psutil.NoSuchProcess):
        for thread in process.threads():
            with suppress(psutil.NoSuchProcess):
                psutil.Process(thread.id).cpu_affinity(cores)
