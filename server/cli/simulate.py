"""`moguls simulate`: bots play each other, and the results are counted."""

import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table

from moguls.engine import Rules
from moguls.engine.unsafe_text import printable
from moguls.loadtest.simulate.lineup import BUILT_IN, BadBot, parse_lineup
from moguls.loadtest.simulate.match import ROUND_CAP, Setup
from moguls.loadtest.simulate.report import render
from moguls.loadtest.simulate.running import simulate, usable_cores
from moguls.loadtest.simulate.summary import WIN_HEADINGS, Summary
from moguls.protocol.values import MAX_ROUNDS
from moguls.server.cli.files import board_option, load_board, report_option


def _lineup(context: click.Context, option: click.Parameter, text: str) -> tuple[str, ...]:
    try:
        with redirect_stdout(sys.stderr):  # A user's module may print as it is imported.
            return parse_lineup(text)
    except BadBot as error:
        raise click.BadParameter(str(error)) from None


@click.command("simulate")
@click.option(
    "--bots",
    default="hard,normal,normal,easy",
    callback=_lineup,
    metavar="A,B,...",
    help=f"2 to 12 players: {', '.join(BUILT_IN)}, or your own as module:name.",
)
@click.option("--games", type=click.IntRange(min=1), default=200, help="How many games to play.")
@click.option("--seed", type=int, default=0, help="The same seed gives the same games.")
@click.option("--start-cash", type=click.Choice([1000, 1500, 2000]), default=1500, help="Each player's cash.")
@click.option("--round-limit", type=click.IntRange(1, MAX_ROUNDS), help="The richest wins after this round.")
@click.option("--jackpot", is_flag=True, help="Play with the park jackpot.")
@board_option
@click.option(
    "--round-cap",
    type=click.IntRange(min=1),
    show_default=f"{ROUND_CAP}, or the round limit",
    help="A game that is not over after this round is unfinished.",
)
@click.option("--jobs", type=click.IntRange(1, 256), show_default="all cores", help="Processes to play in.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as one JSON object.")
@report_option("--html", "html", "Write a report with game lengths, landing odds and return by district.")
def command(
    bots: tuple[str, ...],
    games: int,
    seed: int,
    start_cash: int,
    round_limit: int | None,
    jackpot: bool,
    board: Path | None,
    round_cap: int | None,
    jobs: int | None,
    as_json: bool,
    html: Path | None,
) -> None:
    """Play bots against each other, and count who wins."""
    rules = Rules(start_cash, round_limit, jackpot)
    setup = Setup(bots, seed, load_board(board), rules, round_cap or round_limit or ROUND_CAP)
    summary = _run(setup, games, jobs or usable_cores(), detailed=html is not None)
    if as_json:
        click.echo(json.dumps(summary.document()))
    else:
        _print(summary)
    if html:
        try:
            html.write_text(render(summary), encoding="utf-8")
        except OSError as error:
            raise click.ClickException(
                f"{printable(str(html))}: cannot be written: {error.strerror}"
            ) from None


def _run(setup: Setup, games: int, jobs: int, detailed: bool) -> Summary:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    started = time.perf_counter()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Playing", total=games)
        try:
            tally = simulate(setup, games, jobs, detailed, lambda played: bar.advance(task, played))
        except BadBot as error:
            raise click.ClickException(str(error)) from None
    return Summary(setup, tally, time.perf_counter() - started)


def _print(summary: Summary) -> None:
    name, *numbers = WIN_HEADINGS
    columns = [Column(name, overflow="fold"), *(Column(heading, justify="right") for heading in numbers)]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in summary.win_rows():
        table.add_row(*row)
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(table, "", summary.endings(), summary.speed(), sep="\n")
