"""Latency, CPU and memory with ten thousand connections."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import click

from moguls.loadtest.bench.contenders import Contender, moguls
from moguls.loadtest.bench.findings import Figure, Findings, Request, Target, describe, with_range
from moguls.loadtest.bench.markdown import table
from moguls.loadtest.charts import line_chart
from moguls.loadtest.plan import CannotRun, Plan
from moguls.loadtest.report import html
from moguls.loadtest.report.verdict import generator_is_bottleneck
from moguls.loadtest.results import Results
from moguls.loadtest.running.run import Run

_P99_MS, _CORES, _KB = 50, 0.5, 25
_LAST_REPORTS_S = 1


class _AllAnswered(Exception):
    """Ends a run without the wait for its tables to leave, which would add a third to its length."""


def run(request: Request) -> Findings:
    plan = request.plan(2500, think_s=1, ramp_s=50, duration_s=60)
    servers = [moguls(python, durable=True) for python in request.pythons]
    turns = [[_measure(server, plan) for server in servers] for _ in range(request.runs)]
    by_python = list(zip(*turns, strict=True))
    load = f"{plan.connections:,} connections and {plan.tables:,} moves a second, SQLite"
    runs = "one run" if request.runs == 1 else f"each of {request.runs} runs"
    targets = [
        Target(
            f"p99 latency with {load}",
            f"under {_P99_MS} ms and no errors in {runs}",
            [*map(latency, by_python)],
        ),
        Target("Share of a core under that load", f"under {_CORES:.0%} in {runs}", [*map(cpu, by_python)]),
        Target(
            "Memory per connection under that load", f"at most {_KB} KB in {runs}", [*map(memory, by_python)]
        ),
    ]
    text = (
        f"The scale test has {describe(plan)}, with an audit after every {plan.audit_every} moves and a "
        f"limit of {plan.rounds} rounds, which are the load tester's defaults. The tables open over "
        f"{plan.ramp_up_s:.3g} s, warm up for {plan.warm_up_s:.3g} s and are measured for "
        f"{plan.duration_s:.3g} s. Each row of the next table is one run."
    )
    rows = [
        [python.version, *_cells(each)]
        for python, found in zip(request.pythons, by_python, strict=True)
        for each in found
    ]
    headings = ["Python", "p50", "p99", "Moves a second", "Server's CPU", "Load tester's CPU"]
    charts = [
        line_chart(
            f"Latency in the slowest scale run, Python {python.version} (ms)",
            html.latency_series(max(found, key=_p99_ms)),
            "seconds",
        )
        for python, found in zip(request.pythons, by_python, strict=True)
    ]
    return Findings(targets, [text, table([*headings, "Memory per connection", "Errors"], rows)], charts)


def latency(runs: Sequence[Results]) -> Figure:
    errors = sum(each.problem_counts.total() for each in runs)
    behind = sum(not each.kept_pace for each in runs)
    text = with_range(map(_p99_ms, runs), ",.0f", " ms") + f", {errors:,} errors"
    met = max(map(_p99_ms, runs)) < _P99_MS and not errors and not behind
    return Figure(text + (f", too few moves in {behind} of the runs" if behind else ""), met)


def cpu(runs: Sequence[Results]) -> Figure:
    """A server that fell behind has used less than the load would need."""
    cores = [each.server_cpu or 0 for each in runs]
    return Figure(with_range(cores, ".0%"), max(cores) < _CORES and all(each.kept_pace for each in runs))


def memory(runs: Sequence[Results]) -> Figure:
    sizes = [each.kb_per_connection or 0 for each in runs]
    return Figure(with_range(sizes, ".1f", " KB"), max(sizes) <= _KB)


def _measure(contender: Contender, plan: Plan) -> Results:
    click.echo(f"{contender.name}, with {describe(plan)}:", err=True)
    with contender.serving(plan) as server, suppress(_AllAnswered):
        run = Run(replace(plan, urls=(server.url,)), server)
        run.play(_end_once_answered)
    results = run.results
    for problem in results.problems[:3]:
        click.echo(f"  {problem.kind}: {problem.message}", err=True)
    if results.cpu_us_per_command is None:
        raise CannotRun(f"{contender.name} made no move while it was measured.")
    click.echo(f"  p99 {_p99_ms(results):,.1f} ms, {results.server_cpu:.0%} of a core", err=True)
    return results


def _end_once_answered(run: Run) -> None:
    """The moves that were open at the end may be the slowest, so they must be counted first."""
    if run.elapsed_s > run.results.window[1] + _LAST_REPORTS_S and not run.results.waiting.moves:
        raise _AllAnswered


def _p99_ms(results: Results) -> float:
    return results.latency.percentile_ms(99)


def _cells(results: Results) -> list[str]:
    late = " (the load tester was late)" if generator_is_bottleneck(results) else ""
    return [
        f"{results.latency.percentile_ms(50):,.1f} ms",
        f"{_p99_ms(results):,.1f} ms{late}",
        f"{results.commands_per_s:,.0f}",
        f"{results.server_cpu:.0%}",
        f"{results.generator_cpu:.0%}",
        f"{results.kb_per_connection:.1f} KB",
        f"{results.problem_counts.total():,}",
    ]
