"""`moguls logs`: a timeline or a summary of a server's log."""

import heapq
import sys
from collections.abc import Iterable
from contextlib import ExitStack

import click

from moguls.engine.unsafe_text import escaped
from moguls.server.cli.reading.source import LogLine, Source
from moguls.server.cli.reading.summary import summarise
from moguls.server.cli.reading.timeline import Timeline, tell
from moguls.server.observe.writing.formats import as_json


@click.command("logs")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--table", metavar="ID", help="Show this table's timeline.")
@click.option("--player", metavar="ID_OR_NAME", help="Show this player's timeline.")
@click.option("--json", "as_data", is_flag=True, help="Print JSON.")
def command(files: tuple[str, ...], table: str | None, player: str | None, as_data: bool) -> None:
    """Summarise a server's log, or follow one table or player.

    Reads standard input if there is no FILE. Several files, such as those of several nodes, are merged by
    time. Files may be gzipped. Prefixes from journald or Docker, and other programs' lines, are ignored.
    """
    if not files and sys.stdin.isatty():
        raise click.UsageError("Name a log file, or pipe a log in.")
    if any(value is not None and not value.strip() for value in (table, player)):
        raise click.UsageError("--table and --player cannot be empty.")
    with ExitStack() as opened:
        names = dict.fromkeys(files or "-")
        sources = [_open(name, opened, alone=len(names) == 1) for name in names]
        entries = heapq.merge(*sources, key=lambda entry: entry.at)
        if table or player:
            found = _print_timeline(Timeline(table, player), entries, as_data)
        else:
            found = _print_summary(entries, sources, as_data)
    _report_on(sources)
    if not found:
        raise click.ClickException(
            "No line is about that. A name works only if its player joined in this log."
        )


def _open(name: str, opened: ExitStack, alone: bool) -> Source:
    try:
        file = sys.stdin.buffer if name == "-" else opened.enter_context(open(name, "rb"))  # noqa: PTH123, SIM115
    except OSError as error:
        raise click.ClickException(escaped(f"{name}: cannot be read: {error.strerror}")) from None
    return Source("standard input" if name == "-" else name, file, alone)


def _print_timeline(timeline: Timeline, entries: Iterable[LogLine], as_data: bool) -> bool:
    found = False
    for step in timeline.follow(entries):
        found = True
        why = {"why": step.why} if step.why else {}
        click.echo(as_json(step.entry.fields | why) if as_data else tell(step).encode())
    return found


def _print_summary(entries: Iterable[LogLine], sources: list[Source], as_data: bool) -> bool:
    summary = summarise(entries)
    summary.skipped = sum(source.skipped for source in sources)
    if summary.lines:
        click.echo(as_json(summary) if as_data else "\n".join(summary.rows()).encode())
    return bool(summary.lines)


def _report_on(sources: list[Source]) -> None:
    for source in sources:
        if source.skipped:
            note = f"{source.name}: lines skipped, as cut off or not the server's: {source.skipped:,}"
            click.echo(escaped(note), err=True)
    if damaged := [
        escaped(f"{each.name}: read only in part: {each.damage}") for each in sources if each.damage
    ]:
        raise click.ClickException("\n".join(damaged))
    if not any(source.read for source in sources):
        raise click.ClickException(
            "There is no line of a Moguls log here. It has to be in --log-format json."
        )
