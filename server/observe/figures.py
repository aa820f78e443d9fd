"""A node's figures as they stand, and their last few minutes for the admin page's plots."""

import time
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

import trio
from msgspec import Struct

from moguls.server.observe.metrics import BOUNDS_S, Levels, Metrics

SAMPLE_S = 2.0
SAMPLES = 150


class Sample(Struct, omit_defaults=True):
    """One interval that ended `at` seconds after 1970. A time is absent if there was nothing to time."""

    at: float
    connections: int
    tables: int
    commands_per_s: float
    refusals_per_s: float
    cpu_percent: float
    command_p99_ms: float | None = None
    commit_p99_ms: float | None = None
    lag_p99_ms: float | None = None


class _Totals(NamedTuple):
    at: float
    cpu_s: float
    refusals: int
    durations: list[list[int]]


def p99_ms(counts: Sequence[int]) -> float | None:
    """The bound that 99 in 100 stayed within, or the last bound if there is none."""
    if not (total := sum(counts)):
        return None
    return BOUNDS_S[min(bisect_left(list(accumulate(counts)), 0.99 * total), len(BOUNDS_S) - 1)] * 1000


class Figures:
    def __init__(self, metrics: Metrics, levels: Callable[[], Levels]) -> None:
        self.samples: deque[Sample] = deque(maxlen=SAMPLES)
        self.metrics, self.levels, self.began_at = metrics, levels, time.monotonic()

    async def run(self) -> None:
        before = self._totals()
        while True:
            await trio.sleep(SAMPLE_S)
            now = self._totals()
            self.samples.append(self._between(before, now))
            before = now

    def _totals(self) -> _Totals:
        metrics = self.metrics
        durations = [list(each.counts) for each in (metrics.commands, metrics.commits, metrics.lags)]
        return _Totals(trio.current_time(), time.process_time(), metrics.refusals.total(), durations)

    def _between(self, before: _Totals, now: _Totals) -> Sample:
        seconds, levels = now.at - before.at, self.levels()
        commands, commits, lags = (
            [new - old for old, new in zip(earlier, later, strict=True)]
            for earlier, later in zip(before.durations, now.durations, strict=True)
        )
        return Sample(
            at=round(time.time(), 3),
            connections=levels.connections,
            tables=sum(levels.tables.values()),
            commands_per_s=round(sum(commands) / seconds, 1),
            refusals_per_s=round((now.refusals - before.refusals) / seconds, 1),
            cpu_percent=round(100 * (now.cpu_s - before.cpu_s) / seconds, 1),
            command_p99_ms=p99_ms(commands),
            commit_p99_ms=p99_ms(commits),
            lag_p99_ms=p99_ms(lags),
        )
