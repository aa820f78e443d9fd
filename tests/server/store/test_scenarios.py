"""A scenario's table on a real server and a real store, which is restarted without `--dev`."""

import json

import pytest

from tests.engine.support.small_board import small_board_file
from tests.server.admin.calls import TOKEN
from tests.server.backend.studio import ok
from tests.server.observe.reading import moguls
from tests.server.store.postgres import new_database
from tests.server.store.scenes import peers_of
from tests.support.games import begin
from tests.support.process import ServerProcess
from tests.support.receiver import Receiver
from tests.support.scenarios import record, stage
from tests.support.waiting import until

pytestmark = pytest.mark.slow

# From square 3 of the small board: to the park, to the tax, and then to a Headline.
SCRIPT = {"dice": [[2, 2], [1, 1], [1, 2]], "headline": ["green2"]}


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
async def test_it_plays_on_in_mid_script_and_is_no_result(tmp_path, kind):
    store = new_database() if kind == "postgres" else tmp_path / "a.db"
    scenario = record(board=small_board_file(), script=SCRIPT, actions=[(0, "roll")])
    scenario["start"] = {"players": {"0": {"at": 3}}}
    with ServerProcess("--store", store, "--dev") as server:
        async with peers_of(server) as hello:
            ann, bob = await hello(name="Ann"), await hello(name="Bob")
            staged = (await stage(ann, scenario))["table"]
            await ann.act("roll")
            await bob.ask("create", "table", scenario="debt")
            server.stop()
    with (
        Receiver() as receiver,
        ServerProcess("--store", store, "--admin-token", TOKEN, *receiver.flags) as server,
    ):
        async with peers_of(server) as hello:
            ann, bob = await hello(token=ann.token), await hello(token=bob.token)
            assert (await bob.ask("start", "snapshot"))["state"]["phase"] == "debt"
            await ann.catch_up()
            events = (await ann.act("roll"))["events"]
            assert events[0]["dice"] == [1, 2]
            assert [event["card"] for event in events if "card" in event] == ["green2"]
            await ann.act("resign")
            await ann.ask("leave", "left")

            await begin([ann], bots=1)
            await ann.act("resign")
            fair = [ann.table["table"]]
            await until(lambda: receiver.taken)
            assert [game["table"] for game in (await ann.ask("history", "games"))["games"]] == fair
            for path in "results", f"results?player={ann.player}", f"players/{ann.player}":
                assert [result["table"] for result in ok(server, "GET", path)["results"]] == fair
            assert {body["data"]["table"] for _, body in receiver.attempts} == set(fair)
            assert "result" not in {
                name for name, part in ok(server, "GET", f"tables/{staged}").items() if part
            }
            assert json.loads(server.get(f"/records/{staged}")[1])["script"]["dice"] == SCRIPT["dice"]
    assert "staged from the scenario custom" in moguls("inspect", staged, "--store", store).output
    assert json.loads(moguls("inspect", staged, "--store", store, "--json").output)["scenario"] == "custom"
