"""The load tester against servers that require a JWT."""

import psutil
import pytest
import trio

from moguls.loadtest.greedy.context import Greed
from moguls.loadtest.greedy.tables import play_long_game
from moguls.loadtest.net.address import resolve
from moguls.loadtest.plan import CannotRun, Fault, Plan
from moguls.loadtest.report.verdict import Thresholds
from moguls.loadtest.running.run import Run
from moguls.loadtest.running.server_process import serve_command, started
from moguls.loadtest.sign_in import SignIn
from moguls.loadtest.trials import run_trial
from tests.loadtest.running import loadtest

pytestmark = pytest.mark.slow

KEY = "Zq8vN3kTx7Lw2Pb9Rc5Ym1Hd6Gf4Js0AeUo"
SIGN_IN = SignIn(KEY, "game", "https://site.example")


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    log = tmp_path_factory.mktemp("guarded") / "server.log"
    with started(serve_command(Plan(), "memory"), log, SIGN_IN.variables) as server:
        yield server


def test_signed_in_players_return_to_their_seats_and_are_audited(guarded):
    faults = {"faults": (Fault.RESET,), "fault_every_s": 0.05}
    plan = Plan(urls=(guarded.url,), tables=1, think_s=0.01, duration_s=300, sign_in=SIGN_IN, **faults)
    results = Run(plan).play(
        lambda run: (run.results.problems or run.results.counts["duplicates_refused"] > 3) and run.stop()
    )
    assert results.problems == []
    assert results.counts["audits"] > 0
    assert KEY not in repr(plan) + guarded.log.read_text() + " ".join(psutil.Process(guarded.pid).cmdline())


def test_the_greedy_client_signs_in_too(guarded):
    greed = Greed(resolve(guarded.url), SIGN_IN)
    trio.run(play_long_game, greed, 1)
    assert greed.long_game
    assert not greed.refusals


@pytest.mark.parametrize(
    ("sign_in", "cause"),
    [
        (None, "requires signing in"),
        (SignIn(KEY[::-1], "game", "https://site.example"), "signature fits no key"),
        (SignIn(KEY, "other", "https://site.example"), "`aud` is 'other'"),
        (SignIn(KEY, "game"), "no `iss`"),
    ],
)
def test_a_wrong_or_missing_key_stops_the_run_before_it_starts(guarded, sign_in, cause):
    with pytest.raises(CannotRun, match=cause):
        run_trial(Plan(urls=(guarded.url,), sign_in=sign_in), Thresholds())


def test_its_own_server_gets_the_key_and_no_report_has_it(tmp_path):
    flags = f"--jwt-key {KEY} --jwt-audience game --html report.html"
    outcome = loadtest(tmp_path, f"--tables 1 --duration 0.5 --think 0 --store memory {flags}")
    assert (outcome.status, outcome.summary["plan"]["signed_in"]) == (0, True), outcome.output
    assert all(
        KEY not in text for text in (outcome.output, *(file.read_text() for file in tmp_path.iterdir()))
    )


def test_a_key_in_the_environment_does_not_spoil_a_run_against_a_server_for_guests(
    server, tmp_path, monkeypatch
):
    monkeypatch.setenv("MOGULS_JWT_KEY", KEY)
    outcome = loadtest(tmp_path, f"--url {server.url} --tables 1 --duration 0.5 --think 0")
    assert (outcome.status, outcome.summary["plan"]["signed_in"]) == (0, False), outcome.output
    assert "the players were guests" in outcome.output
