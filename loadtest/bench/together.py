"""Loads several servers at the same time on one core, so that all of them meet the same machine.

A shared machine's speed drifts by more than the servers differ, which hides any gain between runs in turn.
"""

import math
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import pairwise
from time import perf_counter
from typing import NamedTuple

import psutil

from moguls.loadtest.bench.contenders import Contender
from moguls.loadtest.bench.cores import Cores, cpu_s
from moguls.loadtest.plan import CannotRun, Plan
from moguls.loadtest.results import Results
from moguls.loadtest.running.run import Run
from moguls.protocol.launcher import ServerProcess

_POLL_S = 0.1


class Mark(NamedTuple):
    """A server's totals, at the moment when its driver's count arrived."""

    at: float
    commands: int
    cpu_s: float


class Usage(NamedTuple):
    """Of one server in one window."""

    commands_per_s: float
    cores: float

    @property
    def cpu_us(self) -> float:
        return self.cores / self.commands_per_s * 1e6


class Measured(NamedTuple):
    windows: list[Usage]
    results: Results


class Load:
    """One contender's server, and a run against it in a thread of its own."""

    def __init__(self, name: str, server: ServerProcess, run: Run, threads: ThreadPoolExecutor) -> None:
        self.name, self.server, self.run = name, server, run
        self.marks = [Mark(-math.inf, 0, 0)]
        self.ended: Future[Results] = threads.submit(run.play, self._mark)

    def _mark(self, run: Run) -> None:
        if run.results.commands > self.marks[-1].commands and not run.is_stopping:
            try:
                self.marks.append(Mark(perf_counter(), run.results.commands, cpu_s(self.server)))
            except psutil.NoSuchProcess:
                return  # The run reports a server that has died.

    def check(self) -> None:
        if problems := self.run.results.problems:
            raise CannotRun(f"{self.name} could not be measured: {problems[0].message}.")


@contextmanager
def _loaded(contenders: Sequence[Contender], plan: Plan) -> Iterator[list[Load]]:
    """A fresh server for each, with a driver playing the plan against it."""
    with ExitStack() as stack:
        servers = [stack.enter_context(each.serving(plan)) for each in contenders]
        threads = stack.enter_context(ThreadPoolExecutor(len(contenders)))
        loads = []
        for each, server in zip(contenders, servers, strict=True):
            run = Run(replace(plan, urls=(server.url,)), server, each.kind)
            stack.callback(run.stop)
            loads.append(Load(each.name, server, run, threads))
        yield loads


def measure(
    contenders: Sequence[Contender], plan: Plan, cores: Cores, warm_up_s: float, windows: int
) -> list[Measured]:
    """The plan's duration is divided into `windows`. They begin once every server is under its full load."""
    with _loaded(contenders, replace(plan, duration_s=math.inf)) as loads:
        _wait(loads, lambda: all(each.run.results.window[0] < math.inf for each in loads))
        with cores.pinned(*(each.server for each in loads)):
            start = perf_counter() + warm_up_s
            edges = [start + plan.duration_s * index / windows for index in range(windows + 1)]
            _wait(loads, lambda: all(each.marks[-1].at >= edges[-1] for each in loads))
    for each in loads:
        each.check()
    return [Measured(usages(each.name, each.marks, edges), each.ended.result()) for each in loads]


def usages(name: str, marks: Sequence[Mark], edges: Sequence[float]) -> list[Usage]:
    """Each window runs from the first mark after one edge to the first after the next."""
    found = []
    for first, last in pairwise(marks[bisect_left(marks, (edge,))] for edge in edges):
        if last.cpu_s == first.cpu_s:
            raise CannotRun(f"{name} did too little in one window to be measured. Raise --time or --load.")
        seconds = last.at - first.at
        found.append(Usage((last.commands - first.commands) / seconds, (last.cpu_s - first.cpu_s) / seconds))
    return found


def _wait(loads: Sequence[Load], is_done: Callable[[], bool]) -> None:
    while not is_done():
        time.sleep(_POLL_S)
        for each in loads:
            each.check()
            if each.ended.done():
                each.ended.result()  # Raises whatever ended it.
