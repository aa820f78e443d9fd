"""The client among real nodes."""

import trio

from moguls.protocol import connect
from tests.protocol.client.test_live import begin_against_a_bot, play
from tests.server.cluster.nodes import cluster


async def test_a_player_goes_from_a_finished_table_to_one_on_another_node():
    with cluster(2) as (here, there), trio.fail_after(60):
        async with connect(here.ws_url, name="Ada") as ada, connect(there.ws_url, name="Bo") as bo:
            await begin_against_a_bot(ada, rounds=1)
            await play(ada)
            table = await bo.create()
            await ada.join(table)
            assert [seat.name for seat in ada.table.seats] == ["Bo", "Ada"]
        assert there.wait_for("player.joined", player=ada.player)["table"] == table
