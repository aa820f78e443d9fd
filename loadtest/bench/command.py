"""Runs the parts, prints the results, and writes those of a full run into the docs."""

import os
import platform
import shutil
import signal
import subprocess
from pathlib import Path

import click
import psutil

from moguls.loadtest.bench.markdown import table, with_results
from moguls.loadtest.bench.parts import PARTS, Findings, Size
from moguls.loadtest.charts import sheet
from moguls.loadtest.plan import CannotRun

_DOCS = Path(__file__).resolve().parents[2] / "docs" / "performance.md"
_SHARE = click.FloatRange(0, 1, min_open=True)


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.option("--part", "parts", multiple=True, type=click.Choice(list(PARTS)), help="Run only these parts.")
@click.option("--time", type=_SHARE, default=1.0, help="Share of the full durations.")
@click.option("--load", type=_SHARE, default=1.0, help="Share of the full numbers of tables.")
@click.option(
    "--write",
    type=click.Path(exists=True, dir_okay=False, writable=True, path_type=Path),
    help="The document for the results.  [default: docs/performance.md, for a full run only]",
)
def command(parts: tuple[str, ...], time: float, load: float, write: Path | None) -> None:
    """Measure Moguls against its targets and its peers. A full run takes about 22 minutes."""
    size = Size(time, load)
    if write is None and not parts and size == Size():
        write = _DOCS
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if write is not None:
            with_results(write.read_text(encoding="utf-8"), "")
        findings = []
        for name in parts or PARTS:
            findings.append(PARTS[name](size))
            click.echo(f"\n{_render(findings[-1:])}\n")
    except CannotRun as error:
        raise click.ClickException(str(error)) from error
    if write is not None:
        _write(write, findings)
        click.echo(f"Wrote {write} and its plot.")


def _render(findings: list[Findings]) -> str:
    rows = [
        [each.what, each.target, each.measured, "met" if each.met else "**missed**"]
        for part in findings
        for each in part.targets
    ]
    text = [paragraph for part in findings for paragraph in part.text]
    return "\n\n".join([table(["What", "Target", "Measured", "Result"], rows), *text])


def _write(document: Path, findings: list[Findings]) -> None:
    plot = document.with_suffix(".svg")
    charts = [chart for part in findings for chart in part.charts]
    plot.write_text(sheet("Benchmark results", charts) + "\n", encoding="utf-8")
    results = f"{_render(findings)}\n\n![Plots of the results]({plot.name})\n\n{_machine()}"
    document.write_text(with_results(document.read_text(encoding="utf-8"), results), encoding="utf-8")


def _machine() -> str:
    about = Path("/proc/cpuinfo")
    lines = about.read_text().splitlines() if about.exists() else []
    model = next(
        (line.partition(":")[2].strip() for line in lines if "model name" in line), platform.machine()
    )
    node = subprocess.getoutput("node --version").lstrip("v") if shutil.which("node") else None
    return (
        f"Measured on {platform.system()} with {os.cpu_count()} cores ({model}) and "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, shared by server and generator, over loopback; "
        f"Python {platform.python_version()}{f', Node.js {node}' if node else ''}."
    )
