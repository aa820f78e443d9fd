"""A node that is told to stop while it has more tables than it passes on at once."""

import signal

import psycopg
import pytest

from moguls.server.cluster.shared import TABLES_PER_PEER
from tests.server.cluster.nodes import cluster, tables_of
from tests.support.games import act_plainly, begin
from tests.support.process import TIMEOUT_S
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


async def test_games_play_on_until_an_heir_has_time_for_them(guests):
    with cluster(2) as (leaver, heir), psycopg.connect(heir.store) as locks:
        games = [
            await begin([await guests.greet(leaver) for _ in range(2)]) for _ in range(TABLES_PER_PEER + 1)
        ]
        locks.execute("SELECT FROM moguls.tables FOR KEY SHARE")  # This holds up claims, and nothing else.
        leaver.process.send_signal(signal.SIGTERM)
        eventually(lambda: len(tables_of(leaver)) <= 1)
        [(mover, _)] = [game for game in games if game[0].table["table"] in tables_of(leaver)]
        assert (await act_plainly(mover))["seq"] == 1
        locks.rollback()

        assert (await mover.close_code(), leaver.process.wait(TIMEOUT_S)) == (1012, 0)
        eventually(lambda: len(tables_of(heir)) == len(games))
        assert (await guests.resume(heir, mover)).state == mover.state


async def test_nodes_that_stop_together_leave_their_tables_to_the_next_start(guests):
    with cluster(2) as nodes:
        players = [(await begin([await guests.greet(node) for _ in range(2)]))[0] for node in nodes]
        for node in nodes:
            node.process.send_signal(signal.SIGTERM)
        assert [node.process.wait(TIMEOUT_S) for node in nodes] == [0, 0]
        nodes[0].start()
        assert nodes[0].events("server.restored")[-1]["tables"] == 2
        for player in players:
            assert (await guests.resume(nodes[0], player)).state == player.state


async def test_a_running_game_that_moves_here_comes_before_the_table_last_joined_here(guests):
    with cluster(2) as (near, far):
        first = await guests.greet(near)
        second = await guests.greet(far, first.token)
        await begin([first, await guests.greet(near), await guests.greet(near)], turn_seconds=0)
        await first.act("resign")
        await begin([second], bots=1, turn_seconds=0)
        far.stop()
        assert (await guests.resume(near, first)).table["table"] == second.table["table"]
