"""Whether memory and open files level off while games, guests and faults come and go."""

from dataclasses import replace
from statistics import fmean

import click

from moguls.loadtest.bench import together
from moguls.loadtest.bench.contenders import moguls
from moguls.loadtest.bench.findings import Figure, Findings, Request, Target, describe
from moguls.loadtest.plan import CannotRun, Fault
from moguls.loadtest.report import html
from moguls.loadtest.results import Results

_LEVEL_MEMORY, _LEVEL_FILES = 0.03, 0.10
_FAULTS = (Fault.RESET, Fault.SILENT, Fault.SLOW, Fault.QUIT, Fault.ABANDON)


def run(request: Request) -> Findings:
    plan = request.plan(100, think_s=0.1, ramp_s=3, duration_s=180)
    plan = replace(plan, rounds=5, spectators=1, faults=_FAULTS, grace_s=3)
    click.echo(f"Churn for {plan.duration_s:.0f} s, with {describe(plan)}.", err=True)
    # Nothing is timed here, so the Pythons need not take turns.
    with together.loaded([moguls(python, durable=True) for python in request.pythons], plan) as loads:
        runs = [each.ended.result() for each in loads]
    for problem in [problem for each in runs for problem in each.problems[:3]]:
        click.echo(f"  {problem.kind}: {problem.message}", err=True)
    target = Target(
        f"Growth at the end of {plan.duration_s:,.0f} s of churn",
        f"under {_LEVEL_MEMORY:.0%} for memory and {_LEVEL_FILES:.0%} for open files, and no errors",
        [growth(each) for each in runs],
    )
    text = (
        f"The churn test runs on SQLite with {plan.tables:,} tables. Its games last {plan.rounds} rounds, "
        f"and each has new guests and a spectator. On Python {request.pythons[0].version} it finished "
        f"{len(runs[0].finished):,} games and injected {runs[0].faults.total():,} faults. Growth compares "
        "the mean of the last quarter of the run with the mean of the third quarter."
    )
    return Findings([target], [text], html.server_charts(runs[0], " under churn"))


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
