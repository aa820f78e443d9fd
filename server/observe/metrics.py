"""Prometheus metrics. Every label has a fixed set of values.

Only the event loop counts, so the counts are plain numbers with no lock. They become metrics at a scrape.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from math import inf
from types import SimpleNamespace
from typing import Any

from msgspec import Struct
from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from moguls.engine import Reason
from moguls.protocol.errors import ErrorCode
from moguls.server.observe.logs import dropped_lines, error_lines

BOUNDS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)

_HTTP_REFUSALS = (
    "bad_request",
    "origin",
    "subprotocol",
    "server_full",
    "address_full",
    "handshake_rate",
    "wrong_bearer",
)
_RESIGNATIONS = ("resigned", "left", "disconnected", "idle", "removed")


class WebhookBacklog(Struct, frozen=True, omit_defaults=True):
    """The results that the receiver has yet to take, in the whole store."""

    waiting: int
    oldest_s: float = 0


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
    webhook: WebhookBacklog | None
    guests: int
    max_guests: int
    store_bytes: int
    store_room_bytes: int | None  # None with no limit.
    store_full: bool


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


class Metrics:
    def __init__(self) -> None:
        self.commands, self.commits, self.lags = Durations(), Durations(), Durations()
        # From zero, or else a rate would miss the first of each kind.
        self.refusals = Counter(dict.fromkeys(map(str, (*ErrorCode, *Reason, *_HTTP_REFUSALS)), 0))
        self.resignations = Counter[str](dict.fromkeys(_RESIGNATIONS, 0))
        self._writes = 0
        self._process = ProcessCollector("moguls", registry=None)

    def committed(self, seconds: float, writes: int) -> None:
        self._writes += writes
        self.commits.add(seconds)

    def render(self, levels: Levels) -> bytes:
        families = [*self._counts(), *_gauges(levels), *self._process.collect()]
        return generate_latest(SimpleNamespace(collect=lambda: families))

    def _counts(self) -> Iterator[Metric]:
        for name, about, total in (
            ("commands", "Moves by players that were applied.", sum(self.commands.counts)),
            ("store_writes", "Writes committed.", self._writes),
            ("log_errors", "Lines logged at level error.", error_lines()),
            ("log_dropped_lines", "Lines lost to a blocked or closed output.", dropped_lines()),
        ):
            yield CounterMetricFamily(f"moguls_{name}", about, total)
        yield _labelled("refusals", "Messages and connections refused.", "code", self.refusals)
        yield _labelled("resignations", "Players who left a running game.", "cause", self.resignations)
        yield self.commands.as_metric("command", "From a move's arrival to its update.")
        yield self.commits.as_metric("commit", "One commit to the store.")
        yield self.lags.as_metric("loop_lag", "How late the event loop runs a timer.")


def _labelled(
    name: str, about: str, label: str, counts: Mapping[str, int], kind: Any = CounterMetricFamily
) -> Metric:
    family: GaugeMetricFamily = kind(f"moguls_{name}", about, labels=[label])
    for value, count in counts.items():
        family.add_metric([value], count)
    return family


def _gauges(levels: Levels) -> Iterator[Metric]:
    webhook = levels.webhook or WebhookBacklog(0)
    room_bytes = inf if levels.store_room_bytes is None else levels.store_room_bytes
    for name, about, value in (
        ("ready", "1 while /readyz succeeds.", levels.ready),
        ("draining", "1 while no new game may begin, by the operator's wish.", levels.draining),
        ("overloaded", "1 while new tables are refused because the loop is late.", levels.overloaded),
        ("store_paused", "1 while the store is away and games wait.", levels.paused),
        ("connections", "Open WebSockets.", levels.connections),
        ("max_connections", "The value of --max-connections.", levels.max_connections),
        ("max_tables", "The value of --max-tables.", levels.max_tables),
        ("guests", "Guests in the store.", levels.guests),
        ("max_guests", "The value of --max-guests.", levels.max_guests),
        ("store_bytes", "What the store's contents take.", levels.store_bytes),
        ("store_room_bytes", "How much more the store may take before it is full.", room_bytes),
        ("store_full", "1 while new tables and guests are refused for lack of space.", levels.store_full),
        ("inbox_depth", "Messages in the fullest inbox.", levels.deepest_inbox),
        ("webhook_backlog", "Results that the webhook's receiver has yet to take.", webhook.waiting),
        ("webhook_oldest_seconds", "How long the oldest of them has waited.", webhook.oldest_s),
    ):
        yield GaugeMetricFamily(f"moguls_{name}", about, value)
    yield _labelled("tables", "Tables on this node.", "status", levels.tables, GaugeMetricFamily)
