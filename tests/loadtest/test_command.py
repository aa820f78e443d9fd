"""`moguls loadtest` as its users run it."""

import contextlib
import re
import signal
import subprocess
import time
from datetime import UTC, datetime
from importlib.metadata import version

import psutil
import pytest
from click.testing import CliRunner

from moguls.loadtest.net.address import resolve
from moguls.server.cli.loadtest import command
from tests.loadtest.running import MOGULS, finish, loadtest, serving, start_loadtest

pytestmark = pytest.mark.slow


def test_it_starts_a_server_plays_whole_games_and_reports(tmp_path):
    flags = "--tables 3 --spectators 1 --duration 3 --think 0 --rounds 3 --encoding both --processes 2"
    outcome = loadtest(tmp_path, f"{flags} --html report.html")
    summary, latency = outcome.summary, outcome.summary["latency_ms"]
    assert (outcome.status, summary["errors"], summary["desyncs"]) == (0, 0, 0), outcome.output
    assert summary["commands"] > summary["games_finished"] > 0
    assert summary["commands_per_s"] > 0
    assert 0 < latency["p50"] <= latency["p99"] <= latency["max"]
    assert summary["server"]["cpu_us_per_command"] > 0
    report = (tmp_path / "report.html").read_text()
    assert summary["versions"] == dict.fromkeys(("tester", "server"), version("moguls"))
    assert 0 < (datetime.now(UTC) - datetime.fromisoformat(summary["date"])).total_seconds() < 3600
    assert summary["date"] in report and summary["date"] in outcome.output
    assert summary["timeline"][-1]["connections"] > 0 < summary["server_timeline"][-1]["memory_mb"]
    titles = " ".join(re.findall(r'<svg[^>]* aria-label="([^"]*)"', report))
    assert all(topic in titles for topic in ("Throughput", "Latency", "Connections", "CPU", "memory"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.html", "summary.json"]


def test_its_own_server_starts_whatever_the_log_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("MOGULS_LOG_LEVEL", "warning")
    monkeypatch.setenv("MOGULS_LOG_FORMAT", "console")
    outcome = loadtest(tmp_path, "--tables 1 --duration 1 --think 0")
    assert outcome.status == 0, outcome.output


def test_it_counts_as_many_commands_as_the_server(tmp_path):
    with serving(tmp_path) as server:
        outcome = loadtest(tmp_path, f"--url 127.0.0.1:{server.port} --tables 2 --duration 2.5 --think 0")
        metrics = resolve(server.url).request("/metrics").decode()
    assert outcome.status == 0, outcome.output
    assert outcome.summary["commands"] == float(re.search(r"^moguls_commands_total (.*)", metrics, re.M)[1])
    assert outcome.summary["trades"] > 0
    assert outcome.summary["server"]["peak_memory_mb"] > 0


def test_it_copes_with_limits_and_says_how_to_lift_them(tmp_path):
    with serving(tmp_path, "--rate 5") as server:
        outcome = loadtest(tmp_path, f"--url {server.url} --tables 1 --players 2 --duration 3 --think 0")
    assert outcome.status == 0, outcome.output
    assert "--rate 0" in outcome.output


def test_tables_that_never_get_in_fail_the_run_and_say_why(tmp_path):
    with serving(tmp_path, "--per-address 3") as server:
        outcome = loadtest(tmp_path, f"--url {server.url} --tables 1 --duration 1 --patience 2")
    assert outcome.status == 1
    assert "the game did not begin" in outcome.messages[0]
    assert "--per-address 0" in outcome.output


def test_missed_thresholds_fail_the_run(server, tmp_path):
    flags = "--tables 1 --duration 2 --think 0 --max-p99 0 --max-stall 0 --min-rate 1e9"
    outcome = loadtest(tmp_path, f"--url {server.url} {flags}")
    assert (outcome.status, outcome.summary["errors"], len(outcome.summary["failures"])) == (1, 0, 3)


def test_a_search_reports_its_trials(server, tmp_path):
    outcome = loadtest(tmp_path, f"--url {server.url} --search --max-p99 0 --tables 2 --duration 1 --think 0")
    search = outcome.summary["search"]
    assert (outcome.status, search["most_tables"]) == (1, 0)
    assert [trial["tables"] for trial in search["trials"]] == [2, 1]


def interrupt(folder, number):
    """Sends a signal once a game has begun, and waits for the test's own server to end."""
    process = start_loadtest(folder, "--tables 1 --duration 500 --think 0.01")
    while not any('"table.started"' in log.read_text() for log in folder.glob("*/server.log")):
        assert process.poll() is None
        time.sleep(0.05)
    (server,) = [each for each in psutil.Process(process.pid).children() if "serve" in each.cmdline()]
    process.send_signal(number)
    outcome = finish(folder, process)
    with contextlib.suppress(psutil.NoSuchProcess):
        while server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.05)
    return outcome


def test_a_signal_ends_the_run_early_with_its_report(tmp_path):
    outcome = interrupt(tmp_path, signal.SIGTERM)
    assert outcome.summary["measured_s"] < 500
    assert "ended early" in outcome.output


@pytest.mark.timeout(60)
def test_a_killed_load_test_leaves_no_server_behind(tmp_path):
    assert interrupt(tmp_path, signal.SIGKILL).status == -signal.SIGKILL


def test_too_few_open_files_are_explained():
    limited = ["sh", "-c", 'ulimit -n 200 && exec "$@"', "sh", *MOGULS, "loadtest", "--tables", "100"]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert done.returncode == 1
    assert "the limit is 200" in done.stderr
    assert "ulimit -n" in done.stderr


def test_a_low_soft_limit_on_open_files_is_raised():
    flags = ["--tables", "20", "--duration", "1", "--think", "0.1", "--store", "memory"]
    limited = ["sh", "-c", 'ulimit -S -n 50 && exec "$@"', "sh", *MOGULS, "loadtest", *flags]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Too many open files" not in done.stdout


def test_a_server_that_is_not_there_is_named(tmp_path):
    with serving(tmp_path) as gone:
        pass
    outcome = loadtest(tmp_path, f"--url {gone.url}")
    assert outcome.status == 1
    assert f"Cannot connect to {gone.url}: Connection refused" in outcome.output


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--players 13", "--players"),
        ("--tables 0", "--tables"),
        ("--duration nan", "not a finite number"),
        ("--think -1", "--think"),
        ("--max-regression 5", "needs --baseline"),
        ("--greedy everything", "--greedy"),
        ("--jwt-key short", "too short"),
        (f"--jwt-key {__file__}", "not its file"),
        ("--jwt-issuer us", "need --jwt-key"),
        ("--search", "needs --max-p99"),
        ("--fault kill --store memory", "a store on disk"),
        ("--fault reset --grace 0", "--grace of 1 s"),
        ("--url ftp://127.0.0.1", "should look like"),
        ("--url ws://127.0.0.1:port", "Cannot use the URL"),
        ("--html no/such/folder/report.html", "cannot write"),
    ],
)
def test_bad_flags_are_refused_with_their_cause(flags, cause):
    result = CliRunner().invoke(command, flags.split())
    assert isinstance(result.exception, SystemExit)
    assert cause in result.output
