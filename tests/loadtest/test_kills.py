"""SIGKILL at random moments under play costs nothing. MOGULS_TEST_KILLS sets how many times."""

import json
import os

import pytest

from moguls.engine.records import replay, verify_record
from moguls.loadtest.net.address import resolve
from moguls.loadtest.plan import Fault, Plan
from moguls.loadtest.running.run import Run
from moguls.loadtest.running.server_process import serve_command, started
from moguls.protocol.checksum import checksum

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("MOGULS_TEST_KILLS", "20"))
LONGEST_S = 120 + 20 * KILLS


@pytest.mark.timeout(LONGEST_S + 120)
def test_no_move_is_lost_or_doubled_and_nobody_is_resigned_when_the_server_is_killed(tmp_path):
    # Flat out and in short games, so that kills land in lobbies, commits and endings alike.
    fields = {"tables": 8, "think_s": 0, "rounds": 8, "spectators": 1, "encoding": "both", "patience_s": 120}
    command = serve_command(Plan(**fields), str(tmp_path / "moguls.db"))

    def stop_when_done(run):
        if run.results.problems or (run.results.faults[Fault.KILL] >= KILLS and run.results.finished):
            run.stop()

    with started(command, tmp_path / "server.log") as server:
        plan = Plan(
            **fields, urls=(server.url,), faults=(Fault.KILL,), fault_every_s=0.15, duration_s=LONGEST_S
        )
        results = Run(plan, server).play(stop_when_done)

        # The ledger has judged each move and snapshot, and allows no resignation before the end.
        assert results.problems == []
        assert results.faults[Fault.KILL] >= KILLS
        assert results.counts["connections_lost"] >= KILLS
        assert results.finished
        for game in results.finished:
            record = resolve(server.url).request(f"/records/{game.table}", timeout_s=60)
            assert record is not None, game
            *_, end = replay(verify_record(record))
            assert game.checksum in (None, checksum(end.game.state())), game
            actions = [action["type"] for action in json.loads(record)["actions"]]
            assert len(actions) == game.seq, game
            assert "resign" not in actions, game

    with server.log.open() as log:
        events = [json.loads(line) for line in log if line.endswith("}\n") and line.count('"event"') == 1]
    assert [event for event in events if event["level"] == "error"] == []
    assert {event["cause"] for event in events if event["event"] == "player.resigned"} <= {"left"}
