"""The real server comes through every fault that the load tester can inject."""

from dataclasses import replace

import pytest

from moguls.loadtest.plan import Fault, Plan
from moguls.loadtest.running.run import Run
from moguls.loadtest.running.server_process import serve_command, started

pytestmark = pytest.mark.slow


def play_until(tmp_path, plan, enough):
    with started(serve_command(plan, str(tmp_path / "moguls.db")), tmp_path / "server.log") as server:
        run = Run(replace(plan, urls=(server.url,)), server)
        return run.play(lambda run: (run.results.problems or enough(run.results)) and run.stop()), server


def test_every_fault_at_once_leaves_no_error_or_desync(tmp_path):
    faults = tuple(fault for fault in Fault if fault is not Fault.GREEDY)
    plan = Plan(
        tables=8,
        think_s=0.01,
        duration_s=300,
        faults=faults,
        fault_every_s=0.7,
        grace_s=5,
        heartbeat_s=8,
    )
    results, _ = play_until(tmp_path, plan, lambda results: len(results.faults) == len(faults))
    assert results.problems == []
    assert set(results.faults) == set(faults)
    assert (
        results.counts["resignations_checked"] >= results.faults[Fault.QUIT] + results.faults[Fault.ABANDON]
    )
    assert results.counts["duplicates_refused"] > 0


def test_a_link_that_stays_silent_is_resigned_after_the_heartbeat_and_the_grace(tmp_path):
    # Half of the players who abandon do so in silence, so 24 leave no real chance of none.
    faults = {"faults": (Fault.ABANDON,), "fault_every_s": 0.01, "grace_s": 0.5, "heartbeat_s": 4}
    plan = Plan(tables=24, players=2, think_s=0.05, duration_s=300, **faults)
    results, server = play_until(tmp_path, plan, lambda results: results.faults[Fault.ABANDON] >= 24)
    assert results.problems == []
    assert '"no_heartbeat"' in server.log.read_text()
