"""Comparing a run with an earlier one."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from moguls.loadtest.report import baseline, html, terminal
from moguls.loadtest.report.summary import summarise
from moguls.loadtest.report.verdict import Thresholds
from moguls.server.cli.loadtest import command
from tests.loadtest.running import loadtest
from tests.loadtest.test_reports import results_of

RELEASED = Path(__file__).parent / "fixtures" / "released-report.json"


def summary_with(**changes):
    return summarise(results_of(), Thresholds()) | changes


def report_with(**changes):
    return baseline.parse(json.dumps(summary_with(**changes)).encode())


def compared(tolerance=10, now={}, **before):  # noqa: B006
    summary = summary_with(**now)
    baseline.compare(summary, report_with(**before), tolerance)
    return summary


def test_a_run_is_no_worse_than_itself():
    summary = compared(tolerance=0)
    assert (summary["passed"], summary["baseline"]["warnings"]) == (True, [])
    assert {row["change_percent"] for row in summary["baseline"]["figures"]} == {0}


@pytest.mark.parametrize(
    ("before", "failure"),
    [
        ({"commands_per_s": 125}, "Commands a second is 20.0% worse"),
        ({"commands_per_s": 111}, None),
        ({"commands_per_s": 50}, None),
        ({"server": {"cpu_us_per_command": 1600}}, "CPU per command (µs) is 25.0% worse"),
        ({"server": {"cpu_us_per_command": 4000}}, None),
        ({"latency_ms": {"p50": 500, "p99": 495, "max": 1}}, "Latency p99 (ms) is 100.0% worse"),
    ],
)
def test_a_figure_fails_the_run_only_when_worse_by_over_the_tolerance(before, failure):
    summary = compared(**before)
    assert summary["passed"] is (failure is None)
    assert [each.partition(" than")[0] for each in summary["failures"]] == [failure] * bool(failure)
    assert compared(tolerance=None, **before)["passed"]


def test_two_searches_are_judged_by_their_tables_alone():
    summary = compared(now={"search": {"most_tables": 40}}, search={"most_tables": 80}, commands_per_s=999)
    assert [each.partition(" than")[0] for each in summary["failures"]] == [
        "Most tables that hold is 50.0% worse"
    ]


def test_whatever_makes_runs_unlike_is_warned_of():
    plan = summary_with()["plan"] | {"encoding": "json", "signed_in": True}
    plans, failed, unknown = compared(plan=plan, passed=False, server={})["baseline"]["warnings"]
    assert plans.endswith("encoding was json and is cbor; signed_in was yes and is no.")
    assert "run failed" in failed
    assert "CPU per command" in unknown


def test_too_few_moves_for_a_p99_are_warned_of():
    [warning] = compared(measured_s=0.2)["baseline"]["warnings"]
    assert "only 20 moves" in warning


def test_a_baselines_text_stays_text(capsys):
    text, summary = "<script>\x1b[2J", summary_with()
    earlier = report_with(date=text, versions={"server": text}, plan={"encoding": text + "\ud800"})
    baseline.compare(summary, earlier, None)
    terminal.show(summary, lambda table, seq: table)
    page = html.render(results_of(), summary, earlier).encode()
    assert (page.count(b"&lt;script&gt;"), page.count(b"<script>")) == (3, 0)
    assert "\x1b" not in capsys.readouterr().out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_reads_the_same_as_windows_saves_it(encoding):
    saved = RELEASED.read_text().replace("\n", "\r\n").encode(encoding)
    assert baseline.parse(saved) == baseline.parse(RELEASED.read_bytes())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "cannot be read"),
        ("", "empty"),
        ("<!doctype html>", "not valid JSON"),
        ('{"seats": []}', "no report of"),
        (json.dumps(summary_with(commands_per_s=float("nan"))), "commands_per_s"),
        (json.dumps(summary_with(commands_per_s=0)), "timed no move"),
    ],
    ids=["missing", "empty", "html", "other", "nan", "idle"],
)
def test_a_bad_file_is_refused_before_the_run(tmp_path, text, cause):
    if text is not None:
        (tmp_path / "old.json").write_text(text)
    result = CliRunner().invoke(command, ["--baseline", str(tmp_path / "old.json")])
    assert result.exit_code == 2
    assert cause in result.output


@pytest.mark.parametrize("flag", ["--json", "--html"])
def test_a_run_may_not_overwrite_its_baseline(tmp_path, monkeypatch, flag):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.json").write_bytes(RELEASED.read_bytes())
    result = CliRunner().invoke(command, ["--baseline", str(tmp_path / "old.json"), flag, "old.json"])
    assert (result.exit_code, "would overwrite it" in result.output) == (2, True)


def test_the_command_compares_with_a_report_of_the_first_release(server, tmp_path):
    flags = f"--baseline {RELEASED} --max-regression 50 --html report.html"
    outcome = loadtest(tmp_path, f"--url {server.url} --tables 1 --think 0.1 --duration 1 {flags}")
    assert outcome.status == 1
    for text in (outcome.output, (tmp_path / "report.html").read_text()):
        assert "Commands a second is" in text
        assert "tables was 20 and is 1" in text
        assert "Baseline: date unknown, tester unknown, server unknown." in text
