"""Live progress on standard error, and the outcome on standard output."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.text import Text

from moguls.engine.unsafe_text import escaped
from moguls.loadtest.report import series
from moguls.loadtest.report.baseline import comparison_rows
from moguls.loadtest.report.summary import Summary, checks_made, headline_figures, provenance, verdict_line
from moguls.loadtest.results import Point
from moguls.loadtest.running.run import Run
from moguls.loadtest.tally import Waiting

_PLAIN_LINE_EVERY_S = 5
_PROBLEMS_SHOWN = 5
_TIMELINE_ROWS = 10


@contextlib.contextmanager
def live_progress(run: Run) -> Iterator[Callable[[Run], None]]:
    """Gives a `watch` for `Run.play`: a bar on a terminal, and else a line now and then."""
    console, plan = Console(stderr=True), run.results.plan
    if not console.is_terminal:
        yield _plain_lines(console)
        return
    columns = BarColumn(bar_width=12), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as progress:
        task = progress.add_task("starting", total=plan.ramp_up_s + plan.duration_s)
        yield lambda run: progress.update(
            task,
            completed=run.elapsed_s,
            description=f"{_status(run, run.results.timeline[-1:])}\n{_waiting(run.results.waiting)}",
        )


def _plain_lines(console: Console) -> Callable[[Run], None]:
    """Each covers all the time since the last, so that no stall falls between two."""
    next_at, worst, points_told = float(_PLAIN_LINE_EVERY_S), Waiting(), 0

    def watch(run: Run) -> None:
        nonlocal next_at, worst, points_told
        worst = worst.worst(run.results.waiting)
        if run.elapsed_s >= next_at:
            next_at = run.elapsed_s + _PLAIN_LINE_EVERY_S
            status = _status(run, run.results.timeline[points_told:])
            console.print(Text(f"{status}  {_waiting(worst)}"), soft_wrap=True)
            worst, points_told = Waiting(), len(run.results.timeline)

    return watch


def _status(run: Run, points: list[Point]) -> str:
    results = run.results
    parts = [f"{run.elapsed_s:.0f} s"]
    if run.is_stopping:
        parts.append("last checks")
    elif points:
        rate, p99 = _mean_rate_and_worst_p99(series.timeline(points))
        parts += [f"{points[-1].connections:,} conns", f"{rate}/s", f"p99 {p99}" if p99 else "no moves"]
    parts += [f"{len(results.finished):,} games", f"{results.problem_counts.total():,} problems"]
    return "  ".join(parts)


def _mean_rate_and_worst_p99(points: list[Summary]) -> tuple[str, str | None]:
    """There is no p99 if no move was timed."""
    rate = fmean(point["commands_per_s"] for point in points)
    p99_ms = max(point["p99_ms"] or 0 for point in points)
    return f"{rate:,.0f}", f"{p99_ms:,.1f} ms" if p99_ms else None


def _waiting(waiting: Waiting) -> str:
    return f"{waiting.moves:,} waiting, oldest {waiting.oldest_s * 1000:,.0f} ms"


def say(text: str, style: str = "") -> None:
    """Much of our text is the server's, so control characters are shown and not obeyed."""
    Console().print(Text(escaped(text), style=style), soft_wrap=True)


def _say_table(rows: Sequence[Sequence[str]]) -> None:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for label, *cells in rows:
        say("  ".join([label.ljust(first), *map(str.rjust, cells, widths)]).rstrip())
    say("")


def _timeline_rows(timeline: list[Summary]) -> list[list[str]]:
    """A few rows, each with the mean rate of its seconds and the worst of the rest."""
    rows = [["Until", "Commands/s", "Worst p99", "Waiting", "Oldest"]]
    stride = math.ceil(len(timeline) / _TIMELINE_ROWS)
    for start in range(0, len(timeline), stride):
        points = timeline[start : start + stride]
        rate, p99 = _mean_rate_and_worst_p99(points)
        rows.append(
            [
                f"{points[-1]['at_s']:,.0f} s",
                rate,
                p99 or "no moves",
                f"{max(point['waiting'] for point in points):,}",
                f"{max(point['oldest_waiting_ms'] for point in points):,.0f} ms",
            ]
        )
    return rows


def show(summary: Summary, replay_command: Callable[[str, int], str]) -> None:
    say(f"This run: {provenance(summary)}.")
    if summary["timeline"]:
        _say_table(_timeline_rows(summary["timeline"]))
    _say_table(list((headline_figures(summary) | checks_made(summary)).items()))
    if comparison := summary.get("baseline"):
        say(f"Baseline: {provenance(comparison)}.")
        _say_table(comparison_rows(comparison))
        for warning in comparison["warnings"]:
            say(warning, "yellow")
    for note in summary["notes"]:
        say(note, "yellow")
    for problem in summary["problems"][:_PROBLEMS_SHOWN]:
        place = f" at table {problem['table']}" if "table" in problem else ""
        say(f"{problem['kind']}{place}: {problem['message']}", "red")
        if "table" in problem and "seq" in problem:
            say(f"  replay: {replay_command(problem['table'], problem['seq'])}")
    if (hidden := summary["errors"] + summary["desyncs"] - _PROBLEMS_SHOWN) > 0:
        say(f"… and {hidden:,} more; --json and --html list up to 100.", "red")
    if search := summary.get("search"):
        say(f"Most tables that hold: {search['most_tables']:,}", "bold")
    say(verdict_line(summary), "bold green" if summary["passed"] else "bold red")
