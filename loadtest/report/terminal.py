"""Live progress on standard error, and the outcome on standard output."""

import contextlib
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.text import Text

from moguls.loadtest.report.summary import Summary, checks_made, headline_figures, verdict_line
from moguls.loadtest.running.run import Run

_PLAIN_LINE_EVERY_S = 5
_PROBLEMS_SHOWN = 5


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
        yield lambda run: progress.update(task, completed=run.elapsed_s, description=_status(run))


def _plain_lines(console: Console) -> Callable[[Run], None]:
    next_at = float(_PLAIN_LINE_EVERY_S)

    def watch(run: Run) -> None:
        nonlocal next_at
        if run.elapsed_s >= next_at:
            next_at = run.elapsed_s + _PLAIN_LINE_EVERY_S
            console.print(Text(_status(run)), soft_wrap=True)

    return watch


def _status(run: Run) -> str:
    results = run.results
    parts = [f"{run.elapsed_s:.0f} s"]
    if run.is_stopping:
        parts.append("last checks")
    elif results.timeline:
        point = results.timeline[-1]
        parts += [f"{point.connections:,} conns", f"{point.commands_per_s:,.0f}/s"]
        parts.append("no moves" if point.p99_ms is None else f"p99 {point.p99_ms:,.1f} ms")
    parts += [f"{len(results.finished):,} games", f"{results.problem_counts.total():,} problems"]
    return "  ".join(parts)


def printable(text: str) -> str:
    """Much of our text is the server's, so control characters are shown and not obeyed."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def say(text: str, style: str = "") -> None:
    Console().print(Text(printable(text), style=style), soft_wrap=True)


def show(summary: Summary, replay_command: Callable[[str, int], str]) -> None:
    rows = headline_figures(summary) | checks_made(summary)
    width = max(map(len, rows))
    for label, value in rows.items():
        say(f"{label:<{width}}  {value:>12}")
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
