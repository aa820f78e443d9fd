"""The benchmark's arithmetic and verdicts, and what it does when a tool is missing."""

import math
import os
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner

from moguls.loadtest.bench import tools
from moguls.loadtest.bench.command import command
from moguls.loadtest.bench.contenders import moguls
from moguls.loadtest.bench.cores import Cores
from moguls.loadtest.bench.parts import peers, records, scale
from moguls.loadtest.bench.together import Mark, Usage, measure, usages
from moguls.loadtest.plan import CannotRun, Plan
from moguls.loadtest.timings import Timings


def test_a_window_takes_its_commands_and_its_cpu_from_the_same_two_marks():
    marks = [
        Mark(-math.inf, 0, 0),
        Mark(9, 50, 7),
        Mark(10.5, 100, 8),
        Mark(12.5, 2100, 9),
        Mark(14.5, 3100, 10),
    ]
    found = usages("A server", marks, edges=[10, 12, 14])
    assert found == [Usage(1000, 0.5), Usage(500, 0.5)]
    assert [each.cpu_us for each in found] == [500, 1000]


def test_a_server_that_stood_still_for_a_window_gets_no_figure():
    with pytest.raises(CannotRun, match="A server did too little"):
        usages("A server", [Mark(9, 50, 7), Mark(13, 100, 8)], edges=[10, 12])


def group(*windows):
    """Each window has every server's CPU per command."""
    return peers.Group(Plan(tables=400), [], [tuple(Usage(1e6, cpu) for cpu in each) for each in windows])


def ratio_figures(commit):
    groups = peers.Groups(
        memory=group((110, 150, 100), (230, 300, 200), (130, 150, 100)),
        sqlite=group((160, 180, 100)),
        durable=group((100, 102, 350)),
        paced=group((170, 100)),
    )
    return [str(each.figures[0]) for each in peers.targets([groups], commit)]


def test_ratios_are_taken_within_each_window_and_judged_by_their_median():
    assert ratio_figures(tools.RELEASED) == [
        "1.15 (1.10 to 1.30): met",
        "1.60: **missed**",
        "0.77 (0.73 to 0.87): met",
        "0.89: **missed**",
        "3.50: **missed**",
        "1.70: met",
        "0.98",
    ]


def test_only_the_released_commit_has_a_target():
    assert ratio_figures("abc1234")[2:4] == ["0.77 (0.73 to 0.87)", "0.89"]


def scale_run(p99_ms=20, errors=0, **changes):
    latency = Timings()
    latency.add([p99_ms / 1000])
    figures = {"kept_pace": True, "server_cpu": 0.4, "kb_per_connection": 24} | changes
    return SimpleNamespace(latency=latency, problem_counts=Counter(error=errors), **figures)


@pytest.mark.parametrize(
    ("change", "missed"),
    [
        ({}, []),
        ({"p99_ms": 51}, [scale.latency]),
        ({"errors": 1}, [scale.latency]),
        ({"kept_pace": False}, [scale.latency, scale.cpu]),
        ({"server_cpu": 0.51}, [scale.cpu]),
        ({"kb_per_connection": 25.1}, [scale.memory]),
    ],
)
def test_one_bad_run_misses_a_scale_target(change, missed):
    runs = [scale_run(), scale_run(**change), scale_run()]
    assert [judge for judge in (scale.latency, scale.cpu, scale.memory) if not judge(runs).met] == missed


@pytest.mark.parametrize(("cpu_ms", "size", "met"), [(50, 100, True), (65, 100, False), (50, 130, False)])
def test_a_record_is_linear_only_if_both_its_cpu_and_its_size_are(cpu_ms, size, met):
    normal, long = records.Record("a", 300, 10, 1), records.Record("b", 3000, size, 1)
    assert records.growth(normal, long, [(5, cpu_ms)]).met is met


def test_a_missing_commit_is_named_with_the_remedy():
    with pytest.raises(CannotRun, match=r"'no-such-commit'.*git fetch --unshallow"):
        tools.find_commit("no-such-commit")


def test_missing_programs_are_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CannotRun, match=r"need Node\.js"):
        tools.node_with_peers()
    with pytest.raises(CannotRun, match="needs micromamba"):
        tools.current_python()


def test_the_quick_form_refuses_to_write(tmp_path):
    (document := tmp_path / "results.md").touch()
    result = CliRunner().invoke(command, ["--quick", "--write", str(document)])
    assert (result.exit_code, "writes nothing" in result.output) == (2, True)


@pytest.mark.slow
def test_without_micromamba_a_part_runs_on_our_own_python_and_writes_its_results(tmp_path):
    document = tmp_path / "results.md"
    document.write_text("Before\n<!-- bench:begin -->\nStale\n<!-- bench:end -->\nAfter\n")
    flags = ["--part=scale", "--runs=1", "--time=0.01", "--load=0.004", f"--write={document}"]
    done = subprocess.run(
        [sys.executable, "-m", "moguls.loadtest.bench", *flags],
        env={**os.environ, "PATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "no micromamba" in done.stderr
    written = document.read_text(encoding="utf-8")
    assert f"| What | Target | {tools.own_python().name} |" in written
    assert "40 connections and 10 moves a second" in written
    assert "Stale" not in written
    assert "slowest scale run" in document.with_suffix(".svg").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux pins processes to cores.")
@pytest.mark.slow
def test_servers_that_run_together_are_each_measured_in_every_window():
    allowed = psutil.Process().cpu_affinity()
    server = moguls(tools.own_python(), durable=False)
    plan = Plan(tables=2, think_s=0, ramp_s=0, duration_s=2, rounds=0)
    found = measure([server, server], plan, Cores(allowed[0], allowed[-1]), warm_up_s=0, windows=1)
    assert [len(each.windows) for each in found] == [1, 1]
    assert all(each.windows[0].cpu_us > 0 for each in found)
    assert found[0].results.plan.urls != found[1].results.plan.urls
    assert psutil.Process().cpu_affinity() == allowed
