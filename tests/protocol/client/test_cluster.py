"""The client among real nodes."""

import pytest
import trio

from moguls.protocol import Refusal, Settings, connect
from tests.protocol.client.test_live import begin_against_a_bot, play, recorded_moves
from tests.server.cluster.nodes import cluster
from tests.support.games import gather
from tests.support.peer import Peer

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def nodes():
    with cluster(2) as nodes:
        yield nodes


@pytest.fixture
async def table_there(nodes):
    """A lobby at the second node."""
    host = await Peer.dial(nodes[1].port)
    await host.ask("hello", "welcome", name="Bo")
    yield await gather([host])
    await host.close(1000)


async def test_a_player_goes_from_a_finished_table_to_one_on_another_node(nodes, table_there):
    here, there = nodes
    with trio.fail_after(60):
        async with connect(here.ws_url, name="Ada") as ada:
            await begin_against_a_bot(ada, rounds=1)
            await play(ada)
            await ada.join(table_there)
            assert [seat.name for seat in ada.table.seats] == ["Bo", "Ada"]
    assert there.wait_for("player.joined", player=ada.player)["table"] == table_there


async def test_a_player_in_a_game_is_refused_a_table_on_another_node(nodes, table_there):
    with trio.fail_after(60):
        async with connect(nodes[0].ws_url, name="Ada") as ada:
            table = await begin_against_a_bot(ada, rounds=1)
            with pytest.raises(Refusal, match="at_a_table"):
                await ada.watch(table_there)
            assert ada.table.table == table


async def test_a_game_is_played_to_its_end_although_its_node_is_killed():
    with cluster(2) as (home, doomed), trio.fail_after(120):
        async with connect(doomed.ws_url, name="Bo") as bo, connect(home.ws_url, name="Ada") as ada:
            table = await bo.create(Settings(round_limit=5))
            await ada.join(table)
            await bo.add_bot("easy")
            await bo.leave()
            await ada.start()
            made = await play(ada, lambda count: count == 2 and doomed.kill())
            assert recorded_moves(home, table, ada.game.seat) == made
        assert home.events("table.restored", table=table)
