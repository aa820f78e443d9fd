import gc
import sys
import weakref

import pytest
import trio
import trio.testing

from moguls.server.garbage import collect_garbage
from tests.support.games import begin, play_until


class Knot:
    def __init__(self, blocks):
        self.itself, self.load = self, [object() for _ in range(blocks)]


@pytest.fixture
async def sockets(nursery):
    """A list whose length the collector takes for the number of connections."""
    gc.collect()
    sockets = []
    nursery.start_soon(collect_garbage, sockets.__len__)
    await trio.testing.wait_all_tasks_blocked()
    return sockets


async def test_cycles_go_once_the_heap_has_outgrown_its_load(sockets, autojump_clock):
    small = weakref.ref(Knot(10))
    await trio.sleep(60)
    assert small() is not None
    large = weakref.ref(Knot(sys.getallocatedblocks()))
    await trio.sleep(60)
    assert (small(), large()) == (None, None)


async def test_a_heap_that_grows_with_its_connections_is_not_searched(sockets, autojump_clock):
    sockets += [None] * 1000
    knot = weakref.ref(Knot(sys.getallocatedblocks()))
    await trio.sleep(60)
    assert knot() is not None
    sockets.clear()
    await trio.sleep(60)
    assert knot() is None


async def test_play_leaves_no_cycles_behind(world, sockets):
    peers = await begin(await world.players(4))
    await play_until(peers, lambda state: state["round"] == 2)
    while gc.collect():  # What earlier tests left can take more than one pass.
        pass
    await play_until(peers, lambda state: state["round"] == 20)
    assert gc.collect() < peers[0].seq / 10


async def test_refusals_and_pings_away_from_a_table_leave_no_cycles_behind(world, sockets):
    peer = await world.player()
    while gc.collect():
        pass
    for _ in range(100):
        await peer.refusal("join", table="nowhere")
        await peer.catch_up()
    assert gc.collect() < 50
