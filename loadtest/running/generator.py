"""A generator process: keeps its share of the tables playing, and reports tallies through a pipe."""

import contextlib
import gc
import signal
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from multiprocessing.connection import Connection
from selectors import EVENT_READ
from time import perf_counter, process_time

from moguls.loadtest.net.loop import Loop
from moguls.loadtest.plan import Plan
from moguls.loadtest.play.context import Driver, LoadContext
from moguls.loadtest.tally import Tally, Waiting

DriverFactory = Callable[[LoadContext], Driver]

_REPORT_EVERY_S = 0.25
_CHECK_EVERY_S = 0.5
_CHECKED_AT_ONCE = 50
_COLLECT_EVERY_S = 0.05
_CLOSED_TABLES_KEPT = 500
_REPLACE_FAILED_AFTER_S = 1.0


class Signal(Enum):
    READY = auto()
    STORM = auto()
    STOP = auto()
    DONE = auto()


def generate(plan: Plan, kind: DriverFactory, slots: range, pipe: Connection) -> None:
    """Says READY, is told the start time, sends tallies until STOP has been obeyed, and says DONE."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # Its pauses would show as the server's latency. See `_collect_often`.
    with pipe, contextlib.suppress(EOFError, ConnectionError):
        pipe.send(Signal.READY)
        _Generator(plan, kind, pipe, started_at=pipe.recv()).run(slots)
        pipe.send(Signal.DONE)


class _Generator:
    def __init__(self, plan: Plan, kind: DriverFactory, pipe: Connection, started_at: float) -> None:
        self._kind = kind
        self._pipe = pipe
        self._started_at = started_at
        self._loop = Loop()
        self._tables: set[Driver] = set()
        self._uncollected = 0  # Closed tables, each a cycle with its clients.
        self._cpu_s = process_time()
        ends_at = started_at + plan.ramp_up_s + plan.warm_up_s + plan.duration_s
        self._context = LoadContext(plan, self._loop, Tally(began=0), ends_at, self._table_closed)

    def run(self, slots: range) -> None:
        loop, plan = self._loop, self._context.plan
        loop.selector.register(self._pipe, EVENT_READ, self._obey)
        self._context.tables_to_begin = len(slots)
        for slot in slots:
            loop.call_at(self._started_at + plan.ramp_up_s * slot / plan.tables, self._open_table)
        loop.call_later(_REPORT_EVERY_S, self._report_often)
        loop.call_later(_CHECK_EVERY_S, self._check_often)
        loop.call_later(_COLLECT_EVERY_S, self._collect_often)
        loop.run_until(lambda: self._context.stopping and not self._tables and not loop.open_connections)
        self._report()

    def _obey(self, _events: int) -> None:
        if self._pipe.recv() is Signal.STORM:
            for table in list(self._tables):
                table.storm()
        else:
            self._report()
            self._context.stopping = True

    def _open_table(self) -> None:
        if not self._context.stopping:
            self._tables.add(self._kind(self._context))

    def _table_closed(self, table: Driver, failed: bool) -> None:
        self._tables.discard(table)
        self._uncollected += 1
        self._context.tables_to_begin -= failed
        self._loop.call_later(_REPLACE_FAILED_AFTER_S if failed else 0, self._open_table)

    def _check_often(self) -> None:
        """A few tables at a time: one pass over thousands would show as the server's latency."""
        tables = list(self._tables)
        for start in range(0, len(tables), _CHECKED_AT_ONCE):
            check = partial(self._check, tables[start : start + _CHECKED_AT_ONCE])
            self._loop.call_later(_CHECK_EVERY_S * start / len(tables), check)
        self._loop.call_later(_CHECK_EVERY_S, self._check_often)

    def _check(self, tables: list[Driver]) -> None:
        now = perf_counter()
        for table in tables:
            if table in self._tables:
                table.check(now)

    def _collect_often(self) -> None:
        if self._uncollected > _CLOSED_TABLES_KEPT + len(self._tables) and not self._context.stopping:
            self._uncollected = 0
            gc.collect()
        else:
            gc.collect(1)
        self._loop.call_later(_COLLECT_EVERY_S, self._collect_often)

    def _report_often(self) -> None:
        self._report()
        self._loop.call_later(_REPORT_EVERY_S, self._report_often)

    def _report(self) -> None:
        tally, cpu_s = self._context.tally, process_time()
        now, due_at = perf_counter(), self._context.due_at
        tally.ended = now - self._started_at
        tally.waiting = Waiting(len(due_at), now - min(due_at.values(), default=now))
        tally.cpu_s, self._cpu_s = cpu_s - self._cpu_s, cpu_s
        tally.connections = self._loop.open_connections
        self._context.tally = Tally(began=tally.ended)
        self._pipe.send(tally)
