"""From tallies to figures, notes, pages and the search."""

from unittest.mock import Mock
from xml.etree import ElementTree

import pytest

from moguls.loadtest import trials
from moguls.loadtest.bench.markdown import with_results
from moguls.loadtest.charts import Series, bar_chart, line_chart, sheet
from moguls.loadtest.plan import CannotRun, Plan
from moguls.loadtest.report import html, terminal
from moguls.loadtest.report.summary import summarise
from moguls.loadtest.report.verdict import Thresholds
from moguls.loadtest.results import Reading, Results
from moguls.loadtest.running.search import most_tables
from moguls.loadtest.tally import Problem, Tally


def results_of(**steady):
    """A ramp-up of 10 s with one slow move, then 10 s with 1,000 moves of 1 to 1,000 ms."""
    readings = [Reading(0, 0, 50e6, 9), Reading(10, 4, 55e6, 109), Reading(20, 6, 53e6, 109)]
    results = Results(Plan(tables=25, ramp_s=10, urls=("ws://127.0.0.1/ws",)), readings)
    results.add(0, Tally(began=0, ended=10, tables_begun=25, commands=1, latencies_s=[9.0]))
    latencies_s = [ms / 1000 for ms in range(1, 1001)]
    results.add(0, Tally(began=10, ended=20, commands=1000, latencies_s=latencies_s, **steady))
    results.close_stretch(20)
    results.close_window(20)
    return results


def test_rates_and_latencies_leave_the_ramp_up_out():
    summary = summarise(results_of(), Thresholds())
    assert (summary["commands"], summary["commands_per_s"]) == (1001, 100)
    assert [summary["latency_ms"][name] for name in ("p50", "p99", "max")] == pytest.approx(
        [500, 990, 1000], rel=0.002
    )
    assert summary["server"]["cpu_us_per_command"] == 2000
    assert summary["server"]["kb_per_connection"] == 50


def test_measuring_waits_for_a_table_that_begins_late():
    results = Results(Plan(tables=2, ramp_s=1), [])
    results.add(0, Tally(began=0, ended=5, tables_begun=1, commands=5))
    results.add(0, Tally(began=5, ended=7, tables_begun=1, commands=4))
    results.close_window(7)
    assert (results.window, results.commands_per_s) == ((5, 7), 2)


def test_a_load_that_falls_short_of_its_pace_says_so():
    results = Results(Plan(tables=100, ramp_s=0), [])
    results.add(0, Tally(began=0, ended=10, tables_begun=100, commands=500))
    results.close_window(10)
    assert (
        "50 commands a second, where --tables and --think ask for 100"
        in summarise(results, Thresholds())["notes"][0]
    )


@pytest.mark.parametrize(
    ("steady", "is_bottleneck"),
    [({"cpu_s": 5, "lags_s": [0.01]}, False), ({"cpu_s": 9.5}, True), ({"lags_s": [0.6]}, True)],
)
def test_a_busy_or_late_generator_says_so(steady, is_bottleneck):
    summary = summarise(results_of(**steady), Thresholds())
    assert summary["generator"]["bottleneck"] is is_bottleneck
    assert any("bottleneck" in note for note in summary["notes"]) is is_bottleneck


def test_a_run_without_a_move_does_not_pass():
    results = Results(Plan(), [])
    results.close_window(0)
    summary = summarise(results, Thresholds())
    assert summary["failures"] == ["no move was made"]
    assert "no move was made" in html.render(results, summary)


def test_a_servers_text_stays_text_in_the_page_and_the_terminal(capsys):
    results = results_of(problems=[Problem("error", "<script>\x1b[2J[bold]", "<b>", 1)])
    summary = summarise(results, Thresholds())
    page = html.render(results, summary)
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b>" not in page
    terminal.show(summary, lambda table, seq: table)
    assert r"<script>\u001b[2J[bold]" in capsys.readouterr().out


@pytest.mark.parametrize("points", [[], [(0, 0)], [(1, 1e-9), (2, 3e12)]])
def test_charts_of_any_size_are_well_formed(points):
    charts = [
        line_chart("a & b", [Series("<", points), Series('"', [])]),
        bar_chart("<", dict.fromkeys("&", 0)),
    ]
    assert "a & b" in ElementTree.fromstring(sheet("both", charts)).itertext()


def test_a_long_series_is_thinned_and_keeps_its_spike():
    chart = ElementTree.fromstring(line_chart("t", [Series("s", [(x, x == 4321) for x in range(9000)])]))
    heights = [point.split(",")[1] for point in chart.find("{*}polyline").get("points").split()]
    assert len(heights) < 1000
    assert len(set(heights)) == 2


@pytest.mark.parametrize("first", [1, 50, 5000])
@pytest.mark.parametrize("capacity", [0, 1, 7, 1234])
def test_the_search_ends_within_a_tenth_of_what_holds(first, capacity):
    assert capacity / 1.1 <= most_tables(lambda tables: tables <= capacity, first) <= capacity


def test_benchmark_results_replace_only_what_is_between_the_markers():
    document = "a\n<!-- bench:begin -->\n{}\n<!-- bench:end -->\nz\n"
    assert with_results(document.format("old"), "new") == document.format("new")
    with pytest.raises(CannotRun, match="bench:begin"):
        with_results("no markers", "new")


def test_an_interrupted_trial_of_a_search_is_judged_neither_way(monkeypatch):
    def run_trial(plan, thresholds, store):
        latency, generator = {"p99": 1}, {"bottleneck": False}
        summary = {"tables": plan.tables, "latency_ms": latency, "generator": generator, "desyncs": 0}
        summary |= {"passed": True, "notes": []}
        return trials.Trial(Mock(plan=plan), summary, interrupted=plan.tables == 20)

    monkeypatch.setattr(trials, "run_trial", run_trial)
    summary = trials.run_search(Plan(tables=10), Thresholds()).summary
    assert summary["search"] == {"most_tables": 10, "trials": [{"tables": 10, "p99_ms": 1, "held": True}]}
    assert summary["notes"] == ["The search was interrupted at 20 tables, so the server may hold more."]
