"""Follows the server's CPU, memory and open files, from a thread so that a hung node delays nothing."""

import sys
import threading
from collections.abc import Callable, Hashable
from time import perf_counter
from typing import NamedTuple

import psutil
from prometheus_client.parser import text_string_to_metric_families

from moguls.loadtest.net.address import resolve
from moguls.loadtest.plan import Plan
from moguls.loadtest.results import Reading
from moguls.protocol.launcher import ServerProcess

_PROCESS_EVERY_S = 0.25
_METRICS_EVERY_S = 1.0


class Usage(NamedTuple):
    cpu_s: float
    memory_bytes: float
    open_files: float


# By process, so that a restart is not taken for CPU time running backwards.
Probe = Callable[[], dict[Hashable, Usage]]


class Monitor:
    def __init__(self, plan: Plan, server: ServerProcess | None) -> None:
        self._probe: Probe = (lambda: _of_process(server.pid)) if server else (lambda: _of_nodes(plan))
        self._every_s = _PROCESS_EVERY_S if server else _METRICS_EVERY_S
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None
        idle = self._probe()
        self._cpu_by_process = {key: usage.cpu_s for key, usage in idle.items()}
        self.readings = [_total(0, 0, idle)] if idle else []

    def start(self, started_at: float) -> None:
        self._thread = threading.Thread(target=self._follow, args=(started_at,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread is not None:
            self._thread.join()

    def _follow(self, started_at: float) -> None:
        cpu_s = 0.0
        while not self._stopped.wait(self._every_s):
            if usages := self._probe():
                for key, usage in usages.items():
                    cpu_s += usage.cpu_s - self._cpu_by_process.get(key, usage.cpu_s)
                    self._cpu_by_process[key] = usage.cpu_s
                self.readings.append(_total(perf_counter() - started_at, cpu_s, usages))


def _total(at: float, cpu_s: float, usages: dict[Hashable, Usage]) -> Reading:
    _, memory_bytes, open_files = map(sum, zip(*usages.values(), strict=True))
    return Reading(at, cpu_s, memory_bytes, open_files)


def _of_process(pid: int) -> dict[Hashable, Usage]:
    try:
        process = psutil.Process(pid)
        times, memory_bytes = process.cpu_times(), process.memory_info().rss
        if sys.platform == "win32":
            files = process.num_handles()
        else:
            files = process.num_fds()
        usage = Usage(times.user + times.system, memory_bytes, files)
    except psutil.Error:
        return {}
    return {pid: usage} if memory_bytes else {}


def _of_nodes(plan: Plan) -> dict[Hashable, Usage]:
    headers = {"Authorization": f"Bearer {plan.metrics_token}"} if plan.metrics_token else {}
    usages: dict[Hashable, Usage] = {}
    for url in plan.urls:
        page = (resolve(url).request("/metrics", headers=headers) or b"").decode(errors="replace")
        wanted = "\n".join(line for line in page.splitlines() if "process_" in line and line[0] != "#")
        try:
            values = {
                sample.name.partition("process_")[2]: sample.value
                for family in text_string_to_metric_families(wanted)
                for sample in family.samples
            }
            usage = Usage(values["cpu_seconds_total"], values["resident_memory_bytes"], values["open_fds"])
            usages[url, values["start_time_seconds"]] = usage
        except (KeyError, ValueError):
            continue
    return usages
