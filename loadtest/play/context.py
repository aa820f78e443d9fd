"""What the tables of one generator share, and what the generator asks of a table."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from moguls.loadtest.net.loop import Loop
from moguls.loadtest.plan import Plan
from moguls.loadtest.tally import Tally


class Driver(Protocol):
    """Plays one table. It calls `LoadContext.table_closed` once, when it is done."""

    def check(self, now: float) -> None:
        """Called twice a second, to notice what has not happened."""

    def storm(self) -> None:
        """Reset every connection and come back at once."""


@dataclass
class LoadContext:
    """Tables wind down by themselves once `stopping` is set.

    `heard_at` is by URL, and `due_at` has each table's unanswered move, by its pacer.
    """

    plan: Plan
    loop: Loop
    tally: Tally
    ends_at: float
    table_closed: Callable[[Driver, bool], None]
    tables_to_begin: int = 0
    stopping: bool = False
    heard_at: dict[str, float] = field(default_factory=dict)
    due_at: dict[object, float] = field(default_factory=dict)
    table_numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    def backoff_s(self, failures: int) -> float:
        """Short, to add little to a measured stall. Longer with many connections, to save our own CPU."""
        longest_s = max(0.25, self.plan.connections / 4000)
        return min(0.02 * 2.0 ** min(failures, 16), longest_s) * random.uniform(0.5, 1)

    def wind_down_wait_s(self) -> float:
        """Thousands of tables leaving at once would hold up the last moves, which are still being timed."""
        return random.uniform(0.1, 2) * (self.plan.connections // 1000)
