"""All that a run has measured so far.

Rates and latencies cover the `window`, which opens after the ramp-up and the warm-up.
"""

import bisect
import math
from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from moguls.loadtest.plan import Plan
from moguls.loadtest.tally import FinishedGame, GreedyTally, Problem, Tally, Waiting
from moguls.loadtest.timings import Timings

_PROBLEMS_KEPT = 100
_PACE_KEPT = 0.95


class Reading(NamedTuple):
    """All nodes together, `at` seconds into the run. `cpu_s` counts from the first reading."""

    at: float
    cpu_s: float
    memory_bytes: float
    open_files: float


class Point(NamedTuple):
    """One stretch of the timeline, which ends `at` seconds into the run. `waiting` is the worst in it."""

    at: float
    commands_per_s: float
    p50_ms: float | None
    p99_ms: float | None
    connections: int
    generator_cpu: float
    waiting: Waiting


class Results:
    def __init__(self, plan: Plan, readings: list[Reading]) -> None:
        self.plan = plan
        self.readings = readings
        self.date = datetime.now(UTC)
        self.timeline: list[Point] = []
        self.latency, self.lag = Timings(), Timings()
        self.commands = self.update_bytes = self.peak_connections = 0
        self.longest_stall_s = 0.0
        self.counts: Counter[str] = Counter()
        self.retries: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        self.finished: list[FinishedGame] = []
        self.problems: list[Problem] = []
        self.problem_counts: Counter[str] = Counter()
        self.greedy: GreedyTally | None = None
        self.window = (math.inf, math.inf)
        self._tables_to_begin = plan.tables
        self._window_commands = 0.0
        self._window_cpu_s = [0.0] * plan.processes
        self._connections = [0] * plan.processes
        self._waiting = [Waiting()] * plan.processes
        self._stretch: list[Tally] = []
        self._worst_waiting = Waiting()

    def add(self, generator: int, tally: Tally) -> None:
        self.commands += tally.commands
        self.update_bytes += tally.update_bytes
        self.longest_stall_s = max(self.longest_stall_s, tally.longest_stall_s)
        self.counts += tally.counts
        self.retries += tally.retries
        self.faults += tally.faults
        self.finished += tally.finished
        for problem in tally.problems:
            self.add_problem(problem)
        self._connections[generator] = tally.connections
        self.peak_connections = max(self.peak_connections, sum(self._connections))
        self._stretch.append(tally)
        self._waiting[generator] = tally.waiting
        self._worst_waiting = self._worst_waiting.worst(self.waiting)
        self._tables_to_begin -= tally.tables_begun + len(tally.problems)
        if self._tables_to_begin <= 0 and self.window == (math.inf, math.inf):
            self.window = (max(self.plan.ramp_up_s, tally.began) + self.plan.warm_up_s, math.inf)
        start, end = self.window
        # Moves still open at the end count too: they may be the slowest of all.
        if tally.ended > start:
            self.latency.add(tally.latencies_s)
            self.lag.add(tally.lags_s)
        if (overlap_s := min(tally.ended, end) - max(tally.began, start)) > 0:
            share = overlap_s / (tally.ended - tally.began)
            self._window_commands += tally.commands * share
            self._window_cpu_s[generator] += tally.cpu_s * share

    def add_problem(self, problem: Problem) -> None:
        self.problem_counts[problem.kind] += 1
        if len(self.problems) < _PROBLEMS_KEPT:
            self.problems.append(problem)

    def close_window(self, at: float) -> None:
        self.window = (min(self.window[0], at), at)

    def close_stretch(self, at: float) -> None:
        tallies, self._stretch = self._stretch, []
        if (seconds := sum(tally.ended - tally.began for tally in tallies)) <= 0:
            return
        ranked = sorted(latency for tally in tallies for latency in tally.latencies_s)
        p50_ms, p99_ms = (ranked[int(len(ranked) * rank)] * 1000 if ranked else None for rank in (0.5, 0.99))
        rate = sum(tally.commands for tally in tallies) * self.plan.processes / seconds
        cpu = sum(tally.cpu_s for tally in tallies) / seconds
        self.timeline.append(
            Point(at, rate, p50_ms, p99_ms, sum(self._connections), cpu, self._worst_waiting)
        )
        self._worst_waiting = Waiting()

    @property
    def waiting(self) -> Waiting:
        """By each generator's latest tally."""
        moves, ages_s = zip(*self._waiting, strict=True)
        return Waiting(sum(moves), max(ages_s))

    @property
    def window_s(self) -> float:
        return self.window[1] - self.window[0]

    @property
    def commands_per_s(self) -> float:
        return self._window_commands / self.window_s if self.window_s else 0

    @property
    def kept_pace(self) -> bool:
        """Whether the tables made about as many moves as `think_s` asked for."""
        if not self.plan.think_s:
            return True
        planned = self.plan.tables * self.window_s / self.plan.think_s
        return self._window_commands >= _PACE_KEPT * planned - 3 * math.sqrt(planned)

    @property
    def generator_cpu(self) -> float:
        """The busiest generator's share of a core."""
        return max(self._window_cpu_s) / self.window_s if self.window_s else 0

    @property
    def server_cpu(self) -> float | None:
        """In cores, over the readings that lie within the window."""
        inside = self.readings_between(*self.window)
        if len(inside) < 2:
            return None
        return (inside[-1].cpu_s - inside[0].cpu_s) / (inside[-1].at - inside[0].at)

    @property
    def cpu_us_per_command(self) -> float | None:
        """Unknown beside the greedy client, whose share cannot be told apart."""
        cpu, rate = self.server_cpu, self.commands_per_s
        return cpu / rate * 1e6 if cpu is not None and rate and not self.greedy else None

    @property
    def kb_per_connection(self) -> float | None:
        """The server's growth from idle to its peak, in kB of 1,000 bytes."""
        if self.greedy or not (inside := self.readings_between(*self.window)):
            return None
        growth = max(reading.memory_bytes for reading in inside) - self.readings[0].memory_bytes
        return growth / 1000 / self.plan.connections

    def readings_between(self, start: float, end: float) -> list[Reading]:
        times = [reading.at for reading in self.readings]
        return self.readings[bisect.bisect_left(times, start) : bisect.bisect_right(times, end)]
