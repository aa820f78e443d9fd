"""Prometheus metrics. Every label has a fixed set of values."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


@dataclass(frozen=True, slots=True)
class Levels:
    """How things stand at the moment of a scrape."""

    ready: bool
    connections: int
    tables: Mapping[str, int]
    deepest_inbox: int


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(f"moguls_{name}", about, labels, registry=registry)

        def histogram(name: str, about: str) -> Histogram:
            return Histogram(f"moguls_{name}_seconds", about, buckets=_SECONDS, registry=registry)

        self._commands = counter("commands", "Moves by players that were applied.")
        self._refusals = counter("refusals", "Messages and connections refused.", "code")
        self._resignations = counter("resignations", "Players who left a running game.", "cause")
        self._writes = counter("store_writes", "Writes committed.")
        self._command_s = histogram("command", "From a move's arrival to its update.")
        self._commit_s = histogram("commit", "One commit to the store.")
        self._lag_s = histogram("loop_lag", "How late the event loop runs a timer.")

    def command(self, seconds: float) -> None:
        self._commands.inc()
        self._command_s.observe(seconds)

    def refused(self, code: str) -> None:
        self._refusals.labels(code).inc()

    def resigned(self, cause: str) -> None:
        self._resignations.labels(cause).inc()

    def committed(self, seconds: float, writes: int) -> None:
        self._writes.inc(writes)
        self._commit_s.observe(seconds)

    def lagged(self, seconds: float) -> None:
        self._lag_s.observe(seconds)

    def follow(self, levels: Callable[[], Levels]) -> None:
        self._registry.register(_Gauges(levels))

    def render(self) -> bytes:
        return generate_latest(self._registry)


class _Gauges(Collector):
    def __init__(self, levels: Callable[[], Levels]) -> None:
        self._levels = levels

    def collect(self) -> Iterator[Metric]:
        levels = self._levels()
        yield GaugeMetricFamily("moguls_ready", "1 while /readyz succeeds.", levels.ready)
        yield GaugeMetricFamily("moguls_connections", "Open WebSockets.", levels.connections)
        yield GaugeMetricFamily("moguls_inbox_depth", "Letters in the fullest inbox.", levels.deepest_inbox)
        tables = GaugeMetricFamily("moguls_tables", "Tables on this node.", labels=["status"])
        for status, count in levels.tables.items():
            tables.add_metric([status], count)
        yield tables
