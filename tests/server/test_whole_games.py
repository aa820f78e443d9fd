"""Whole games through a real server process."""

import json
import signal

import pytest
import trio

from moguls.engine.records import verify_record
from moguls.protocol.checksum import checksum
from tests.support.games import begin, play_to_the_end
from tests.support.peer import Peer, greeted
from tests.support.process import ServerProcess

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("encodings", "bots"),
    [(["cbor", "cbor"], 0), (["json", "json"], 1), (["cbor", "json"] * 4, 4)],
    ids=["cbor", "json", "twelve"],
)
async def test_a_game_is_played_to_its_end_and_its_record_verifies(encodings, bots, tmp_path):
    with ServerProcess("--store", tmp_path / "games.db") as server:
        peers = [await greeted(server.port, encoding, name=f"P{n}") for n, encoding in enumerate(encodings)]
        await begin(peers, bots, round_limit=12, start_cash=1000)
        table = peers[0].table["table"]
        assert server.get(f"/records/{table}")[0] == 409
        async with trio.open_nursery() as nursery:
            for peer in peers:
                nursery.start_soon(play_to_the_end, peer)

        for peer in peers:
            assert (await peer.catch_up())["checksum"] == checksum(peer.state)
            assert peer.table["status"] == "finished"
            await peer.close(1000)
        status, record = server.get(f"/records/{table}")
        assert status == 200
        verify_record(record)
        assert len(json.loads(record)["actions"]) == peers[0].seq
        finished = server.wait_for("table.finished", table=table)
        assert finished["winners"] == peers[0].state["result"]["winners"]
        assert not server.events("player.resigned")
        log = json.dumps(server.logs)
        assert all(secret not in log for secret in [peers[0].table["secret"], *(p.token for p in peers)])


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
async def test_a_stop_sends_1012_and_costs_no_seat_even_with_no_grace(how, tmp_path):
    with ServerProcess("--store", tmp_path / "games.db", "--grace", 0) as server:
        first, second = await begin(
            [await greeted(server.port, name="Ann"), await greeted(server.port, "json", name="Ann")]
        )
        await first.act("roll")
        assert await trio.to_thread.run_sync(server.stop, how) == 0
        assert [await first.close_code(), await second.close_code()] == [1012, 1012]

        server.start()
        back = await Peer.dial(server.port)
        await back.ask("hello", "snapshot", token=first.token)
        assert (back.state, back.last_id) == (first.state, 1)
        assert not server.events("player.resigned")
        await back.reset()
