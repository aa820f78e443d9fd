"""Whether memory and open files level off while games, guests and faults come and go."""

from dataclasses import replace
from statistics import fmean

import click

from moguls.loadtest.bench.contenders import moguls
from moguls.loadtest.bench.findings import Figure, Findings, Request, Target
from moguls.loadtest.plan import CannotRun, Fault
from moguls.loadtest.report import html
from moguls.loadtest.results import Results
from moguls.loadtest.running.run import Run

_LEVEL_MEMORY, _LEVEL_FILES = 0.03, 0.10
_FAULTS = (Fault.RESET, Fault.SILENT, Fault.SLOW, Fault.QUIT, Fault.ABANDON)


def run(request: Request) -> Findings:
    """Memory levels off after some thousands of games, so they are very short."""
    plan = request.plan(100, think_s=0.1, ramp_s=3, duration_s=600)
    plan = replace(plan, rounds=2, spectators=1, faults=_FAULTS, grace_s=3, audit_every=10)
    click.echo(f"Churn for {plan.duration_s:.0f} s, at {plan.tables:,} tables.", err=True)
    python, *other_pythons = request.pythons
    with moguls(python, durable=True).serving(plan) as server:
        results = Run(replace(plan, urls=(server.url,)), server).play()
    for problem in results.problems[:3]:
        click.echo(f"  {problem.kind}: {problem.message}", err=True)
    target = Target(
        f"Growth at the end of {plan.duration_s:,.0f} s of churn",
        f"under {_LEVEL_MEMORY:.0%} for memory and {_LEVEL_FILES:.0%} for open files, and no errors",
        [growth(results), *(Figure("not measured") for _ in other_pythons)],
    )
    text = (
        f"The churn test runs on SQLite with {plan.tables:,} tables. Its games last {plan.rounds} rounds, "
        f"and each has new guests and a spectator. It finished "
        f"{len(results.finished):,} games and injected {results.faults.total():,} faults. Growth compares "
        "the mean of the last quarter of the run with the mean of the third quarter."
    )
    return Findings([target], [text], html.server_charts(results, " under churn"))


def growth(results: Results) -> Figure:
    start, end = results.window
    quarter_s = (end - start) / 4
    third, last = (results.readings_between(at - quarter_s, at) for at in (end - quarter_s, end))
    if not (third and last):
        raise CannotRun("The churn ended before it could be measured.")
    memory = fmean(each.memory_bytes for each in last) / fmean(each.memory_bytes for each in third) - 1
    files = fmean(each.open_files for each in last) / fmean(each.open_files for each in third) - 1
    errors = results.problem_counts.total()
    return Figure(
        f"memory {memory:+.1%}, open files {files:+.1%}, {errors:,} errors",
        memory < _LEVEL_MEMORY and files < _LEVEL_FILES and not errors,
    )
