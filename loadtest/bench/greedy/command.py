"""Measures each behaviour and all together, and prints the table."""

import signal
import statistics

import click

from moguls.loadtest.bench.contenders import SCRATCH
from moguls.loadtest.bench.cores import two_cores
from moguls.loadtest.bench.greedy import long_game
from moguls.loadtest.bench.greedy.measuring import Bench
from moguls.loadtest.bench.greedy.rows import HEADINGS, Row
from moguls.loadtest.bench.markdown import table
from moguls.loadtest.greedy.behaviours import NEED_A_GAME
from moguls.loadtest.plan import Behaviour, CannotRun, Fault, Plan
from moguls.loadtest.running import preflight

_CHOICES: dict[str, tuple[Behaviour, ...]] = {each.value: (each,) for each in Behaviour}
_CHOICES["all"] = tuple(Behaviour)
_ROWS_PER_QUIET_RUN = 8


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(_CHOICES), case_sensitive=False))
@click.option("--seconds", type=click.IntRange(min=1), default=7, help="The length of each measurement.")
@click.option("--store", type=click.Choice(["sqlite", "memory"], False), default="sqlite", help="The store.")
@click.option("--tables", type=click.IntRange(min=1), default=200, help="The other tables.")
@click.option("--no-latency", is_flag=True, help="Only CPU and memory, in half the time.")
def command(names: tuple[str, ...], seconds: int, store: str, tables: int, no_latency: bool) -> None:
    """Measure what one greedy address costs a server, in the named behaviours or else in each.

    `all` is all of them at once. It exits with 1 if a target is missed.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    SCRATCH.mkdir(exist_ok=True)
    try:
        cores = two_cores()
        preflight.raise_file_limit(Plan(tables=tables, faults=(Fault.GREEDY,)), with_server=True)
        names, durable = names or tuple(_CHOICES), store == "sqlite"
        needs_game = durable and any(NEED_A_GAME.intersection(_CHOICES[name]) for name in names)
        game = long_game.prepare() if needs_game else None
        rows, quiet = _measure(Bench(durable, seconds, tables, cores, game), names, not no_latency)
    except CannotRun as error:
        raise click.ClickException(str(error)) from error
    quiet_ms = statistics.median_low(quiet) if quiet else 0
    click.echo(table(HEADINGS, [row.cells(quiet_ms) for row in rows]))
    if runs := ", ".join(f"{each:,.1f}" for each in quiet):
        click.echo(f"\nWithout the greedy client, the p99 was {quiet_ms:,.1f} ms (runs: {runs}).")
    if any(row.misses(quiet_ms) for row in rows):
        raise SystemExit(1)


def _measure(bench: Bench, names: tuple[str, ...], latency: bool) -> tuple[list[Row], list[float]]:
    """The rows, and the p99 of each run without the greedy client."""
    rows, quiet = [], []
    for index, name in enumerate(names):
        if latency and index % _ROWS_PER_QUIET_RUN == 0:
            quiet.append(_quiet_p99_ms(bench))
        behaviours = _CHOICES[name]
        rows.append(Row(name, *bench.costs(behaviours), bench.others(behaviours) if latency else None))
        click.echo(rows[-1].account(), err=True)
    return rows, quiet


def _quiet_p99_ms(bench: Bench) -> float:
    results = bench.others(())
    if results.problems:
        raise CannotRun(f"Even without the greedy client: {results.problems[0].message}.")
    p99_ms = results.latency.percentile_ms(99)
    click.echo(f"Without the greedy client: p99 {p99_ms:,.1f} ms", err=True)
    return p99_ms
