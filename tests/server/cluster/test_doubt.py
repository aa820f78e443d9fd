"""What the players of one table hear while their node cannot be sure of the database."""

import json
import signal
import subprocess
import sys

import pytest
import trio

from moguls.server.store.postgres.lease import LEASE_S
from tests.server.cluster.nodes import cluster, moves_by_game, require_clean_log
from tests.server.cluster.relay import relay
from tests.server.store.postgres import new_database, outage, shared_postgres
from tests.support.games import act_plainly, begin
from tests.support.process import TIMEOUT_S, ServerProcess
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def updates(peer):
    return [message["seq"] for message in peer.seen if message["type"] == "update"]


async def test_tables_and_clocks_wait_out_an_outage_longer_than_the_lease(guests):
    with cluster(2) as nodes:
        mover, other = await begin([await guests.greet(nodes[0]) for _ in range(2)], turn_seconds=600)
        began_at = trio.current_time()
        left_before_ms = (await mover.ask("sync", "snapshot"))["deadline"]["in_ms"]
        with outage():
            for peer in (mover, other):
                await peer.expect("paused")
            eventually(lambda: [node.get("/readyz") for node in nodes] == [(503, b"the store is away\n")] * 2)
            assert [node.get("/healthz")[0] for node in nodes] == [200, 200]
            assert await (await guests.dial(nodes[1])).refusal("hello", token=mover.token) == "unavailable"
            away_s = LEASE_S + 3
            assert await mover.idle(away_s) == []
        await mover.expect("resumed")
        left_after_ms = (await mover.ask("sync", "snapshot"))["deadline"]["in_ms"]
        assert (left_before_ms - left_after_ms) / 1000 <= trio.current_time() - began_at - away_s
        assert (await act_plainly(mover))["seq"] == (await other.expect("update"))["seq"] == 1
        eventually(lambda: [node.get("/readyz")[0] for node in nodes] == [200, 200])
        assert [len(node.events("cluster.joined")) for node in nodes] == [1, 1]


async def test_a_move_whose_commit_was_never_confirmed_is_told_once_it_is_settled(guests):
    url = new_database()
    with relay() as line, ServerProcess("--store", line.url(url)) as node:
        mover, other = await begin([await guests.greet(node) for _ in range(2)])
        table = mover.table["table"]
        line.loses_answers = lambda: moves_by_game(url)[table] > 0
        await mover.send("act", id=1, action={"type": "roll"})
        await mover.expect("paused")
        eventually(lambda: moves_by_game(url) == {table: 1})
        await mover.catch_up()
        assert updates(mover) == []
        line.mend()
        await mover.expect("update", id=1)
        assert await mover.refusal("act", id=1, action={"type": "roll"}) == "duplicate"
        await other.catch_up()
        assert (updates(mover), updates(other), moves_by_game(url)) == ([1], [1], {table: 1})
    require_clean_log(node)


async def test_a_node_that_wakes_after_a_takeover_neither_writes_nor_tells(guests):
    with cluster(2) as (sleeper, heir):
        players = await begin([await guests.greet(sleeper) for _ in range(2)])
        mover, table = players[0], players[0].table["table"]
        sleeper.process.send_signal(signal.SIGSTOP)
        await mover.send("act", id=1, action={"type": "roll"})
        heir.wait_for("table.restored", table=table)
        sleeper.process.send_signal(signal.SIGCONT)
        assert [await peer.close_code() for peer in players] == [1012, 1012]
        assert ([updates(peer) for peer in players], moves_by_game(heir.store)) == ([[], []], {table: 0})
        moved = await (await guests.dial(sleeper)).ask("hello", "moved", token=mover.token)
        assert moved["url"] == heir.ws_url
        assert (await act_plainly(await guests.resume(heir, mover)))["seq"] == 1


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://moguls:{secret}x@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://moguls:{secret}@127.0.0.1:{port}/absent", "does not exist"),
        ("postgresql://moguls@127.0.0.1:{port}/absent?password={secret}", "does not exist"),
        ("postgresql://moguls:{secret}%zz@127.0.0.1:{port}/postgres", "write % as %25"),
        ("postgresql://moguls:{secret}@127.0.0.1:{port}/postgres?colour=red", "unknown option"),
    ],
)
def test_a_node_that_cannot_start_names_the_cause_but_not_the_password(url, cause):
    server = shared_postgres()
    store = url.format(secret=server.password, port=server.port)
    command = [sys.executable, "-m", "moguls.server", "serve", "--port=0", "--log-level=debug"]
    done = subprocess.run([*command, f"--store={store}"], capture_output=True, text=True, timeout=TIMEOUT_S)
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert server.password not in done.stdout + done.stderr


def test_an_outage_shows_the_password_nowhere_even_at_the_debug_level(capfd):
    token = "correct-horse-battery"
    with cluster(1, "--log-level=debug", "--admin-token", token) as [node], outage():
        assert "127.0.0.1" in node.wait_for("store.away")["cause"]
        paths = "/readyz", "/metrics", "/records/abc", "/admin/api/status", "/admin/api/tables/abc"
        pages = [node.get(path, {"Authorization": f"Bearer {token}"})[1].decode() for path in paths]
        assert node.stop() == 0
    assert shared_postgres().password not in json.dumps([pages, capfd.readouterr().err])
