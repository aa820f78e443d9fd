"""Runs the parts, prints the results, and writes those of a full run into the docs."""

import os
import platform
import signal
from pathlib import Path

import click
import psutil

from moguls.loadtest.bench import tools
from moguls.loadtest.bench.findings import Findings, Request, render
from moguls.loadtest.bench.markdown import with_results
from moguls.loadtest.bench.parts import churn, peers, records, scale
from moguls.loadtest.charts import sheet
from moguls.loadtest.plan import CannotRun

_PARTS = {"peers": peers.run, "scale": scale.run, "records": records.run, "churn": churn.run}
_PYTHONS = {"current": tools.current_python, "own": tools.own_python}
_DOCS = tools.ROOT / "docs" / "performance.md"
_SHARE = click.FloatRange(0, 1, min_open=True)
_RUNS = 5


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.option("--quick", is_flag=True, help="Only the main ratios, on one Python, in under two minutes.")
@click.option("--part", "parts", multiple=True, type=click.Choice(list(_PARTS)), help="Run only these parts.")
@click.option(
    "--python",
    type=click.Choice(list(_PYTHONS)),
    help="Measure only the current Python, which micromamba fetches, or only this machine's own.",
)
@click.option("--against", default=tools.RELEASED, metavar="REV", help="The commit to compare with.")
@click.option("--runs", type=click.IntRange(min=1), default=_RUNS, help="Runs of the scale part.")
@click.option("--time", type=_SHARE, default=1.0, help="Share of the full durations.")
@click.option("--load", type=_SHARE, default=1.0, help="Share of the full numbers of tables.")
@click.option(
    "--write",
    type=click.Path(exists=True, dir_okay=False, writable=True, path_type=Path),
    help="The document for the results.  [default: docs/performance.md, for a full run only]",
)
def command(
    quick: bool,
    parts: tuple[str, ...],
    python: str | None,
    against: str,
    runs: int,
    time: float,
    load: float,
    write: Path | None,
) -> None:
    """Measure Moguls against its targets and its peers. A full run takes about 40 minutes."""
    if quick and (write or set(parts) - {"peers"}):
        raise click.UsageError("--quick runs only the part `peers`, and writes nothing.")
    is_full = not (quick or parts or python) and (against, runs, time, load) == (tools.RELEASED, _RUNS, 1, 1)
    if write is None and is_full:
        write = _DOCS
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if write is not None:
            with_results(write.read_text(encoding="utf-8"), "")
        request = Request(_pythons(python, quick), against, time, load, runs, quick)
        findings = []
        for name in ["peers"] if quick else parts or _PARTS:
            findings.append(_PARTS[name](request))
            click.echo(f"\n{render(request.pythons, findings[-1:])}\n")
    except CannotRun as error:
        raise click.ClickException(str(error)) from error
    if write is not None:
        _write(write, request, findings)
        click.echo(f"Wrote {write} and its plot.")


def _pythons(chosen: str | None, quick: bool) -> list[tools.Python]:
    if chosen:
        return [_PYTHONS[chosen]()]
    if not tools.has_micromamba():
        click.echo("There is no micromamba here, so only this machine's own Python is measured.", err=True)
        return [tools.own_python()]
    return [tools.current_python(), *([] if quick else [tools.own_python()])]


def _write(document: Path, request: Request, findings: list[Findings]) -> None:
    plot = document.with_suffix(".svg")
    charts = [chart for part in findings for chart in part.charts]
    plot.write_text(sheet("Benchmark results", charts) + "\n", encoding="utf-8")
    results = f"{render(request.pythons, findings)}\n\n![Plots of the results]({plot.name})\n\n{_machine()}"
    document.write_text(with_results(document.read_text(encoding="utf-8"), results), encoding="utf-8")


def _machine() -> str:
    about = Path("/proc/cpuinfo")
    lines = about.read_text().splitlines() if about.exists() else []
    model = next(
        (line.partition(":")[2].strip() for line in lines if "model name" in line), platform.machine()
    )
    return (
        f"These results were measured on {platform.system()} with {os.cpu_count()} cores ({model}) and "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB of memory. The servers and the load tester shared "
        "that machine and talked over loopback."
    )
