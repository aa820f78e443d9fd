"""What a part of the benchmark is given, and what it gives back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from moguls.loadtest.bench.markdown import table
from moguls.loadtest.bench.tools import Python
from moguls.loadtest.charts import Markup
from moguls.loadtest.plan import Plan

_SHORTEST_S = 2


class Request(NamedTuple):
    """`time` and `load` are shares of the full benchmark's durations and numbers of tables."""

    pythons: list[Python]
    against: str
    time: float = 1
    load: float = 1
    runs: int = 5
    quick: bool = False

    def plan(self, tables: int, think_s: float, ramp_s: float, duration_s: float) -> Plan:
        return Plan(
            tables=max(1, round(tables * self.load)),
            think_s=think_s,
            ramp_s=max(1, ramp_s * self.load),
            duration_s=max(_SHORTEST_S, duration_s * self.time),
        )


class Figure(NamedTuple):
    """`met` is None for a figure that has no target."""

    text: str
    met: bool | None = None

    def __str__(self) -> str:
        return self.text + {None: "", True: ": met", False: ": **missed**"}[self.met]


class Target(NamedTuple):
    """It has a figure for each Python of the request."""

    what: str
    target: str
    figures: list[Figure]


@dataclass
class Findings:
    targets: list[Target] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    charts: list[Markup] = field(default_factory=list)


def render(pythons: list[Python], findings: list[Findings]) -> str:
    rows = [[each.what, each.target, *map(str, each.figures)] for part in findings for each in part.targets]
    targets = table(["What", "Target", *(each.name for each in pythons)], rows)
    return "\n\n".join([targets, *(paragraph for part in findings for paragraph in part.text)])


def with_range(values: Iterable[float], style: str, unit: str = "") -> str:
    """The median, and then the lowest and the highest."""
    ranked = sorted(values)
    spread = f" ({ranked[0]:{style}} to {ranked[-1]:{style}})" if len(ranked) > 1 else ""
    return f"{median(ranked):{style}}{unit}{spread}"


def describe(plan: Plan) -> str:
    pace = f"{plan.tables / plan.think_s:,.0f} moves a second in all" if plan.think_s else "moves flat out"
    return f"{plan.tables:,} tables that make {pace}"
