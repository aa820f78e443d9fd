"""A run over time, as `--json` writes it."""

import itertools
from collections.abc import Sequence
from typing import Any

from moguls.loadtest.results import Point, Results

_CPU_SPAN_S = 0.9


def timeline(points: Sequence[Point]) -> list[dict[str, Any]]:
    return [
        {
            "at_s": round(point.at, 2),
            "commands_per_s": round(point.commands_per_s, 1),
            "p50_ms": point.p50_ms and round(point.p50_ms, 2),
            "p99_ms": point.p99_ms and round(point.p99_ms, 2),
            "waiting": point.waiting.moves,
            "oldest_waiting_ms": round(point.waiting.oldest_s * 1000, 1),
            "connections": point.connections,
            "generator_cpu_cores": round(point.generator_cpu, 3),
        }
        for point in points
    ]


def server_timeline(results: Results) -> list[dict[str, Any]]:
    """About a second apart, since the system counts CPU time too coarsely for less."""
    spaced = results.readings[:1]
    for reading in results.readings_between(0, results.window[1]):
        if reading.at - spaced[-1].at >= _CPU_SPAN_S:
            spaced.append(reading)
    return [
        {
            "at_s": round(now.at, 2),
            "cpu_cores": round((now.cpu_s - before.cpu_s) / (now.at - before.at), 3),
            "memory_mb": round(now.memory_bytes / 1e6, 1),
            "open_files": round(now.open_files),
        }
        for before, now in itertools.pairwise(spaced)
    ]
