"""Prometheus metrics. Every label has a fixed set of values.

Only the event loop counts, so the counts are plain numbers with no lock. They become metrics at a scrape.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from moguls.engine import Reason
from moguls.protocol.errors import ErrorCode
from moguls.server.observe.logs import dropped_lines, error_lines

BOUNDS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)

_HTTP_REFUSALS = ("bad_request", "origin", "subprotocol", "server_full", "address_full", "wrong_bearer")
_RESIGNATIONS = ("resigned", "left", "disconnected", "idle", "removed")


@dataclass(frozen=True, slots=True, kw_only=True)
class Levels:
    """How things stand at the moment of a scrape."""

    ready: bool
    draining: bool
    overloaded: bool
    paused: bool
    connections: int
    max_connections: int
    tables: Mapping[str, int]
    max_tables: int
    deepest_inbox: int


class Durations:
    """`counts` has one for each of `BOUNDS_S`, and one for all beyond."""

    __slots__ = ("counts", "total_s")

    def __init__(self) -> None:
        self.counts = [0] * (len(BOUNDS_S) + 1)
        self.total_s = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(BOUNDS_S, seconds)] += 1
        self.total_s += seconds

    def as_metric(self, name: str, about: str) -> Metric:
        buckets = list(zip([*map(str, BOUNDS_S), "+Inf"], accumulate(self.counts), strict=True))
        return HistogramMetricFamily(f"moguls_{name}_seconds", about, buckets, self.total_s)


class Metrics(Collector):
    def __init__(self) -> None:
        self.commands, self.commits, self.lags = Durations(), Durations(), Durations()
        # From zero, or else a rate would miss the first of each kind.
        self.refusals = Counter(dict.fromkeys(map(str, (*ErrorCode, *Reason, *_HTTP_REFUSALS)), 0))
        self.resignations = Counter[str](dict.fromkeys(_RESIGNATIONS, 0))
        self._writes = 0
        self._levels: Levels | None = None
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector("moguls", registry=self._registry)

    def committed(self, seconds: float, writes: int) -> None:
        self._writes += writes
        self.commits.add(seconds)

    def render(self, levels: Levels) -> bytes:
        self._levels = levels
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        for name, about, total in (
            ("commands", "Moves by players that were applied.", sum(self.commands.counts)),
            ("store_writes", "Writes committed.", self._writes),
            ("log_errors", "Lines logged at level error.", error_lines()),
            ("log_dropped_lines", "Lines lost to a blocked or closed output.", dropped_lines()),
        ):
            yield CounterMetricFamily(f"moguls_{name}", about, total)
        refusals = CounterMetricFamily(
            "moguls_refusals", "Messages and connections refused.", labels=["code"]
        )
        yield _filled(refusals, self.refusals)
        left = CounterMetricFamily(
            "moguls_resignations", "Players who left a running game.", labels=["cause"]
        )
        yield _filled(left, self.resignations)
        yield self.commands.as_metric("command", "From a move's arrival to its update.")
        yield self.commits.as_metric("commit", "One commit to the store.")
        yield self.lags.as_metric("loop_lag", "How late the event loop runs a timer.")
        if self._levels is not None:
            yield from _gauges(self._levels)


def _filled(family: CounterMetricFamily | GaugeMetricFamily, counts: Mapping[str, int]) -> Metric:
    for label, count in counts.items():
        family.add_metric([label], count)
    return family


def _gauges(levels: Levels) -> Iterator[Metric]:
    for name, about, value in (
        ("ready", "1 while /readyz succeeds.", levels.ready),
        ("draining", "1 while no new game may begin, by the operator's wish.", levels.draining),
        ("overloaded", "1 while new tables are refused because the loop is late.", levels.overloaded),
        ("store_paused", "1 while the store is away and games wait.", levels.paused),
        ("connections", "Open WebSockets.", levels.connections),
        ("max_connections", "The value of --max-connections.", levels.max_connections),
        ("max_tables", "The value of --max-tables.", levels.max_tables),
        ("inbox_depth", "Messages in the fullest inbox.", levels.deepest_inbox),
    ):
        yield GaugeMetricFamily(f"moguls_{name}", about, value)
    yield _filled(
        GaugeMetricFamily("moguls_tables", "Tables on this node.", labels=["status"]), levels.tables
    )
