"""CPU per command, beside the peers and beside an earlier commit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from statistics import median

import click

from moguls.loadtest.bench import together, tools
from moguls.loadtest.bench.contenders import Contender, Peers, moguls
from moguls.loadtest.bench.cores import two_cores
from moguls.loadtest.bench.findings import Figure, Findings, Request, Target, describe, with_range
from moguls.loadtest.bench.markdown import table
from moguls.loadtest.charts import bar_chart
from moguls.loadtest.plan import Plan

_SAMPLES = 3
# Node.js compiles its hot code during this time, which takes longer at a low rate.
_FLAT_WARM_UP_S, _PACED_WARM_UP_S = 4, 8


@dataclass
class Group:
    """Servers that share the core. A ratio is only ever taken within a group, and within one window."""

    plan: Plan
    servers: list[Contender]
    windows: list[tuple[together.Usage, ...]] = field(default_factory=list)
    update_bytes: list[float] = field(default_factory=list)

    def ratios(self, server: int, yardstick: int) -> list[float]:
        return [each[server].cpu_us / each[yardstick].cpu_us for each in self.windows]


@dataclass
class Groups:
    """Those of one Python. Flat out there are always three servers, so each has a like share of the core."""

    memory: Group  # Ours, the earlier commit, Colyseus.
    sqlite: Group  # The same.
    durable: Group  # Ours, ours again, Durable Objects.
    paced: Group  # Ours, Colyseus.


def run(request: Request) -> Findings:
    cores, commit = two_cores(), tools.find_commit(request.against)
    peers = Peers(node := tools.node_with_peers())
    # No round limit and no audits under way: the peers neither replace tables nor answer audits.
    flat, paced = (
        replace(plan, rounds=0, audit_every=0)
        for plan in (
            request.plan(150, think_s=0, ramp_s=2, duration_s=9 if request.quick else 5),
            request.plan(200, think_s=0.5, ramp_s=2, duration_s=9)
            if request.quick
            else request.plan(1000, think_s=2.5, ramp_s=15, duration_s=18),
        )
    )
    by_python = [
        _groups(each, tools.with_commit(each, commit), peers, flat, paced) for each in request.pythons
    ]
    # Flat out with many tables, boardgame.io is too busy to accept the last tables' connections.
    few = replace(flat, tables=math.ceil(flat.tables / 4))
    others = [] if request.quick else [Group(few, [peers.boardgame_io, peers.ws, peers.colyseus])]
    flat_groups = [group for each in by_python for group in (each.memory, each.sqlite, each.durable)] + others
    paced_groups = [each.paced for each in by_python]

    def measure(group: Group, warm_up_s: float, windows: int) -> None:
        click.echo(f"With {describe(group.plan)}:", err=True)
        found = together.measure(group.servers, group.plan, cores, warm_up_s * request.time, windows)
        group.windows += zip(*(each.windows for each in found), strict=True)
        group.update_bytes = [each.results.update_bytes / each.results.commands for each in found]
        for server, each in zip(group.servers, found, strict=True):
            cpu = with_range((usage.cpu_us for usage in each.windows), ",.0f", " µs")
            click.echo(f"  {server.name}: {cpu}", err=True)

    starts = 1 if request.quick else _SAMPLES
    for group in flat_groups * starts:
        measure(group, _FLAT_WARM_UP_S, _SAMPLES // starts)
    for group in paced_groups:
        measure(group, _PACED_WARM_UP_S, _SAMPLES)
    flat_samples = (
        f"{_SAMPLES} windows of {flat.duration_s / _SAMPLES:.2g} s in one run"
        if request.quick
        else f"{_SAMPLES} runs of {flat.duration_s:.2g} s, each with fresh servers"
    )
    method = (
        "Each ratio compares servers that ran at the same time on one core. It is given as the median, with "
        f"the lowest and the highest in brackets. Flat out, each server has {flat.tables:,} tables, and the "
        f"figures come from {flat_samples}. Paced, each has {describe(paced)}, and the figures come from "
        f"{_SAMPLES} windows of {paced.duration_s / _SAMPLES:.2g} s in one run. The peers that need Node.js "
        f"ran on version {tools.node_version(node)}. The next table shows which servers shared the core."
        + (f" In the group with boardgame.io, each server has {few.tables:,} tables." if others else "")
    )
    return Findings(
        targets(by_python, commit),
        [method, _details(flat_groups + paced_groups)],
        [
            bar_chart(f"CPU per command {how}, with Colyseus as 1", _beside(groups, peers.colyseus))
            for how, groups in (("flat out", flat_groups), ("when paced", paced_groups))
        ],
    )


def _groups(python: tools.Python, earlier: tools.Python, peers: Peers, flat: Plan, paced: Plan) -> Groups:
    memory, sqlite = moguls(python, durable=False), moguls(python, durable=True)
    return Groups(
        Group(flat, [memory, moguls(earlier, durable=False), peers.colyseus]),
        Group(flat, [sqlite, moguls(earlier, durable=True), peers.colyseus]),
        Group(flat, [sqlite, sqlite, peers.durable_objects]),
        Group(paced, [sqlite, peers.colyseus]),
    )


def targets(by_python: list[Groups], commit: str) -> list[Target]:
    def row(what: str, ratios: Callable[[Groups], list[float]], most: float | None = None) -> Target:
        figures = [judge(ratios(each), most=most) for each in by_python]
        return Target(what, f"at most {most}" if most else "none", figures)

    is_released = commit.startswith(tools.RELEASED)
    earlier, gain = ("the released commit", 0.83) if is_released else (f"commit {commit}", None)
    paced = by_python[0].paced.plan
    rate = paced.tables / paced.think_s
    return [
        row(
            "CPU per command flat out, memory store, relative to Colyseus",
            lambda of: of.memory.ratios(0, 2),
            1.2,
        ),
        row("CPU per command flat out, SQLite, relative to Colyseus", lambda of: of.sqlite.ratios(0, 2), 1.5),
        row(
            f"CPU per command flat out, memory store, relative to {earlier}",
            lambda of: of.memory.ratios(0, 1),
            gain,
        ),
        row(
            f"CPU per command flat out, SQLite, relative to {earlier}",
            lambda of: of.sqlite.ratios(0, 1),
            gain,
        ),
        Target(
            "CPU per command of Durable Objects flat out, relative to Moguls on SQLite",
            "at least 3.6",
            [judge(each.durable.ratios(2, 0), least=3.6) for each in by_python],
        ),
        row(
            f"CPU per command at {rate:,.0f} moves a second, SQLite, relative to Colyseus",
            lambda of: of.paced.ratios(0, 1),
            1.8,
        ),
        row(
            "The method's error: one copy of Moguls on SQLite relative to another",
            lambda of: of.durable.ratios(0, 1),
        ),
    ]


def judge(ratios: list[float], least: float | None = None, most: float | None = None) -> Figure:
    """By the median."""
    met = (least or 0) <= median(ratios) <= (most or math.inf) if least or most else None
    return Figure(with_range(ratios, ".2f"), met)


def _details(groups: list[Group]) -> str:
    rows = []
    for number, group in enumerate(groups, 1):
        for index, server in enumerate(group.servers):
            usages = [window[index] for window in group.windows]
            rows.append(
                [
                    "" if index else f"{number}, {'paced' if group.plan.think_s else 'flat out'}",
                    server.name,
                    f"{median(each.cpu_us for each in usages):,.0f} µs",
                    with_range(group.ratios(index, -1), ".2f") if server is not group.servers[-1] else "1",
                    f"{median(each.commands_per_s for each in usages):,.0f}",
                    f"{median(each.cores for each in usages):.0%}",
                    f"{group.update_bytes[index]:,.0f} B",
                ]
            )
    costs = ["CPU per command", "Relative to the group's last", "Commands a second", "Share of the core"]
    return table(["Group", "Server", *costs, "Size of an update"], rows)


def _beside(groups: list[Group], yardstick: Contender) -> dict[str, float]:
    """For the chart, which has no room for the earlier commit."""
    return {
        server.name: round(median(group.ratios(index, -1)), 2)
        for group in groups
        if group.servers[-1] is yardstick
        for index, server in enumerate(group.servers)
        if not server.name.startswith("Moguls at")
    }
