"""The parts of the benchmark. Each runs its loads, and gives its targets, text and charts."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

from moguls.loadtest.bench.contenders import (
    BOARDGAME_IO,
    COLYSEUS,
    EVERYONE,
    MEMORY,
    SQLITE,
    Contender,
    install_peers,
    measure,
)
from moguls.loadtest.bench.markdown import table
from moguls.loadtest.charts import Markup, bar_chart, line_chart
from moguls.loadtest.plan import CannotRun, Fault, Plan
from moguls.loadtest.report import html, terminal
from moguls.loadtest.report.verdict import generator_is_bottleneck
from moguls.loadtest.results import Results

_LEVEL_MEMORY, _LEVEL_FILES = 0.03, 0.10
_TURNS = 3


class Target(NamedTuple):
    what: str
    target: str
    measured: str
    met: bool


@dataclass
class Findings:
    targets: list[Target] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    charts: list[Markup] = field(default_factory=list)


class Size(NamedTuple):
    """The shares of the full benchmark's durations and table counts."""

    time: float = 1
    load: float = 1

    def plan(self, tables: int, think_s: float, duration_s: float) -> Plan:
        # No round limit and no audits under way: the peers neither replace tables nor answer audits.
        return Plan(
            tables=max(1, round(tables * self.load)),
            think_s=think_s,
            duration_s=max(2, duration_s * self.time),
            rounds=0,
            audit_every=0,
        )


def _run(contender: Contender, plan: Plan, may_fail: bool = False) -> Results:
    terminal.say(f"{contender.label}: {_load(plan)}", "bold")
    results = measure(contender, plan)
    for problem in results.problems[:3]:
        terminal.say(f"{problem.kind}: {problem.message}", "red")
    if results.cpu_us_per_command is None or (results.problems and not may_fail):
        why = results.problems[0].message if results.problems else "no move was made in time"
        raise CannotRun(f"{contender.label} could not be measured with {_load(plan)}: {why}.")
    return results


def _load(plan: Plan) -> str:
    pace = f"at {plan.tables / plan.think_s:,.0f} moves a second" if plan.think_s else "flat out"
    return f"{plan.tables:,} tables {pace} for {plan.duration_s:,.0f} s"


def _cpu(results: Results) -> float:
    assert results.cpu_us_per_command is not None
    return results.cpu_us_per_command


def _p99(results: Results) -> str:
    late = " (generator late)" if generator_is_bottleneck(results) else ""
    short = "" if results.kept_pace else f" (at only {results.commands_per_s:,.0f} moves a second)"
    return f"{results.latency.percentile_ms(99):,.1f} ms{late}{short}"


def side_by_side(size: Size) -> Findings:
    install_peers()
    flat_plan = replace(size.plan(250, 0, 6), ramp_s=max(1, 6 * size.load))
    paced_plan = replace(size.plan(1000, 2.5, 10), ramp_s=max(1, 15 * size.load))
    # In turns, since a shared machine's speed drifts by more than the servers differ.
    turns = [{each: _run(each, flat_plan) for each in EVERYONE} for _ in range(_TURNS)]
    ranked = {each: sorted((turn[each] for turn in turns), key=_cpu) for each in EVERYONE}
    flat = {each: runs[_TURNS // 2] for each, runs in ranked.items()}
    paced = {each: _run(each, paced_plan) for each in EVERYONE}
    ours = _cpu(flat[MEMORY])
    colyseus, boardgame_io, sqlite = (_cpu(flat[each]) / ours for each in (COLYSEUS, BOARDGAME_IO, SQLITE))
    what = "Server CPU per command, memory store"
    targets = [
        Target(what, "at most 2x Colyseus", f"{1 / colyseus:.2f}x", 1 / colyseus <= 2),
        Target(what, "4x better than boardgame.io", f"{boardgame_io:.1f}x better", boardgame_io >= 4),
        Target("The same with SQLite", "at most 1.3x the memory store", f"{sqlite:.2f}x", sqlite <= 1.3),
    ]
    rows = [
        [
            each.label,
            f"{_cpu(flat[each]):,.0f} µs ({_cpu(ranked[each][0]):,.0f} to {_cpu(ranked[each][-1]):,.0f})",
            f"{flat[each].commands_per_s:,.0f}",
            f"{_cpu(paced[each]):,.0f} µs",
            _p99(paced[each]),
            f"{paced[each].kb_per_connection:,.1f} KB",
            f"{flat[each].update_bytes / flat[each].commands:,.0f} B",
        ]
        for each in EVERYONE
    ]
    headings = ["Server", "CPU, flat out", "Commands/s, flat out", "CPU, paced", "p99, paced"]
    text = [
        f"Flat out is {_load(flat_plan).replace(' flat out', '')}; paced is {_load(paced_plan)}. "
        f"CPU is per command. The targets use the flat-out figure, the median of {_TURNS} runs.",
        table([*headings, "Memory per connection, paced", "Update"], rows),
    ]
    cpus = {each.name: _cpu(flat[each]) for each in EVERYONE}
    memories = {each.name: paced[each].kb_per_connection or 0 for each in EVERYONE}
    p99s = {each.name: paced[each].latency.percentile_ms(99) for each in EVERYONE}
    charts = [
        bar_chart("Server CPU per command, flat out", cpus, " µs"),
        bar_chart("Memory per connection, paced", memories, " KB"),
        bar_chart("p99 latency, paced", p99s, " ms"),
    ]
    return Findings(targets, text, charts)


def scale(size: Size) -> Findings:
    # The same moves a second at both sizes: a server that idles between moves pays more for each.
    few = _run(SQLITE, size.plan(250, 0.1, 20))
    many = _run(SQLITE, size.plan(2500, 1, 60), may_fail=True)
    plan, errors, kb = many.plan, many.problem_counts.total(), many.kb_per_connection or 0
    growth = _cpu(many) / _cpu(few) - 1
    targets = [
        Target(
            f"{plan.tables:,} tables, {plan.connections:,} connections, a move a second at each, SQLite",
            "p99 under 50 ms, no errors",
            f"{_p99(many)}, {errors:,} errors",
            many.latency.percentile_ms(99) < 50 and many.kept_pace and not errors,
        ),
        Target("Memory per connection, tables included", "under 40 KB", f"{kb:.1f} KB", kb < 40),
        Target(
            f"From {few.plan.tables:,} to {plan.tables:,} tables",
            "CPU per command grows under 20%",
            f"{growth:+.0%}, from {_cpu(few):,.0f} to {_cpu(many):,.0f} µs",
            growth < 0.2,
        ),
    ]
    text = (
        f"Scale is {_load(few.plan)}, then {_load(plan)}. In the second, the server made "
        f"{many.commands_per_s:,.0f} moves a second with {many.server_cpu:.0%} of a core, the generator "
        f"used {many.generator_cpu:.0%}, and p50 was {many.latency.percentile_ms(50):,.1f} ms."
    )
    title = f"Latency at {plan.connections:,} connections (ms)"
    return Findings(targets, [text], [line_chart(title, html.latency_series(many), "seconds")])


def churn(size: Size) -> Findings:
    faults = (Fault.RESET, Fault.SILENT, Fault.SLOW, Fault.QUIT, Fault.ABANDON)
    plan = replace(size.plan(100, 0.1, 600), rounds=5, spectators=1, faults=faults, grace_s=3, audit_every=10)
    results = _run(SQLITE, plan, may_fail=True)
    start, end = results.window
    quarter_s = (end - start) / 4
    third, last = (results.readings_between(at - quarter_s, at) for at in (end - quarter_s, end))
    memory = fmean(each.memory_bytes for each in last) / fmean(each.memory_bytes for each in third) - 1
    files = fmean(each.open_files for each in last) / fmean(each.open_files for each in third) - 1
    errors = results.problem_counts.total()
    target = Target(
        f"{plan.duration_s / 60:.3g} minutes of churn",
        "memory and open files level off",
        f"memory {memory:+.1%}, open files {files:+.1%}, {errors:,} errors",
        memory < _LEVEL_MEMORY and files < _LEVEL_FILES and not errors,
    )
    text = (
        f"Churn is {_load(plan)} on SQLite, in games of {plan.rounds} rounds, each with new guests and a "
        f"spectator: {len(results.finished):,} games and {results.faults.total():,} faults. Its figures "
        "compare the mean of the last quarter with that of the third; level means under "
        f"{_LEVEL_MEMORY:.0%} for memory and {_LEVEL_FILES:.0%} for files."
    )
    return Findings([target], [text], html.server_charts(results, " under churn"))


PARTS: dict[str, Callable[[Size], Findings]] = {"peers": side_by_side, "scale": scale, "churn": churn}
