"""The load tester against servers that are wrong in one way each."""

import itertools
import time

import pytest

from moguls.loadtest.plan import Fault, Plan
from moguls.loadtest.running.run import Run
from tests.loadtest.meddler import meddling, unchanged
from tests.loadtest.running import loadtest, serving

pytestmark = pytest.mark.slow


def play(url, enough=lambda results: results.problems, **plan):
    """Plays until there is `enough` to judge."""
    plan = Plan(urls=(url,), tables=1, players=3, think_s=0, duration_s=60, encoding="json", **plan)
    return Run(plan).play(lambda run: enough(run.results) and run.stop())


def play_through(server, down=unchanged, up=unchanged, **how):
    with meddling(server.url, down, up) as url:
        return play(url, **how)


def first_problem(results):
    assert results.problems
    return f"{results.problems[0].kind}: {results.problems[0].message}"


def at_update_5(change, only=None):
    def meddle(message, name):
        hit = message["type"] == "update" and message["seq"] == 5 and only in (None, name)
        return change(message) if hit else [message]

    return meddle


def patched(patch):
    return lambda update: [update | {"patch": update["patch"] | patch}]


def test_a_faithful_proxy_passes(server):
    results = play_through(server, enough=lambda results: results.finished, rounds=2)
    assert results.problems == []
    assert results.counts["audits"] > 0


@pytest.mark.parametrize("only", [None, "Load 2", "Load 4"], ids=["all", "a player", "a spectator"])
@pytest.mark.parametrize(
    ("change", "verdict"),
    [(lambda _: [], "update 5 never came"), (lambda update: [update, update], "update 5 came again")],
    ids=["dropped", "doubled"],
)
def test_a_dropped_or_doubled_update_is_caught(server, only, change, verdict):
    results = play_through(server, at_update_5(change, only), spectators=1)
    assert first_problem(results).startswith(f"desync: {verdict}")
    assert results.problems[0].table


@pytest.mark.parametrize(
    ("change", "only", "verdict"),
    [
        (patched({"jackpot": 7}), "Load 2", "different updates 5"),
        (patched({"jackpot": 7}), None, "is not the server's"),
        (patched({"players": {"0": {"cash": 99_999}}}), None, "does not match its events"),
        (lambda update: [{"type": "update", "seq": 5}], None, "malformed"),
    ],
    ids=["for one client", "for all alike", "cash", "shape"],
)
def test_a_corrupt_update_is_caught(server, change, only, verdict):
    assert verdict in first_problem(play_through(server, at_update_5(change, only)))


def test_a_server_that_forgets_which_moves_it_applied_is_caught(server):
    def forget(message, name):
        return [message | {"last_id": 0} if "last_id" in message else message]

    results = play_through(server, forget, faults=(Fault.RESET,), fault_every_s=0.05)
    assert "but its `last_id` is 0" in first_problem(results)


def test_a_player_resigned_out_of_the_blue_is_caught(server):
    def leave_instead(message, name):
        return [{"type": "leave"} if message.get("id") == 3 else message]

    def hide_left(message, name):
        return [] if message["type"] == "left" else [message]

    assert "when not due" in first_problem(play_through(server, hide_left, leave_instead))


def test_a_server_that_ignores_leave_is_caught(server):
    def ignore_leave(message, name):
        return [] if message["type"] == "leave" else [message]

    results = play_through(server, up=ignore_leave, faults=(Fault.QUIT,), fault_every_s=0.05)
    assert "was not resigned" in first_problem(results)


@pytest.mark.parametrize(
    ("real_grace_s", "promised_s", "verdict"), [(0.1, 30, "resigned early"), (3600, 0.2, "was not resigned")]
)
def test_a_resignation_that_comes_early_or_never_is_caught(tmp_path, real_grace_s, promised_s, verdict):
    with serving(tmp_path, f"--grace {real_grace_s}") as server:
        results = play(
            server.url, faults=(Fault.ABANDON,), fault_every_s=0.05, grace_s=promised_s, heartbeat_s=600
        )
    assert verdict in first_problem(results)


def test_a_table_that_stands_still_is_an_error(server):
    def ignore_moves(message, name):
        return [] if message["type"] == "act" else [message]

    results = play_through(server, up=ignore_moves, patience_s=2)
    assert first_problem(results).startswith("error: ")
    assert results.commands == 0


def test_a_stall_counts_against_every_move_that_fell_due_in_it(server):
    def stall(message, name):
        if message["type"] == "update" and message["seq"] == 5:
            time.sleep(1)
        return [message]

    with meddling(server.url, stall) as url:
        plan = Plan(urls=(url,), tables=1, think_s=0.02, duration_s=60, ramp_s=0, encoding="json")
        results = Run(plan).play(lambda run: run.results.commands >= 30 and run.stop())
    assert results.longest_stall_s >= 1
    # About 25 moves fell due in its first half. Timed from their sending, only one would be slow.
    assert results.latency.percentile_ms(100 - 100 * 10 / results.commands) >= 500


def test_moved_is_followed_and_a_dead_node_is_left_for_the_first_url(server, tmp_path):
    with serving(tmp_path) as gone:
        pass
    targets = itertools.chain([gone.url], itertools.repeat(server.url))

    def redirect(message, name):
        return [{"type": "moved", "url": next(targets)}]

    with meddling(server.url, redirect) as url:
        results = play(url, enough=lambda results: results.commands)
    assert results.problems == []
    assert results.counts["moved"] >= 4
    assert results.retries["Connection refused"] == 1


def test_a_fault_fails_the_command_and_names_the_table_to_replay(server, tmp_path):
    with meddling(server.url, at_update_5(lambda update: [update, update])) as url:
        outcome = loadtest(tmp_path, f"--url {url} --tables 1 --duration 2 --think 0 --encoding json")
    assert outcome.status == 1
    assert outcome.summary["desyncs"] >= 1
    assert f"moguls inspect {outcome.summary['problems'][0]['table']}" in outcome.output
