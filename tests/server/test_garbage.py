import gc
import sys
import weakref

import pytest
import trio
import trio.testing

from moguls.server.garbage import collect_garbage


class Knot:
    def __init__(self, blocks=0):
        self.itself, self.load = self, [object() for _ in range(blocks)]


@pytest.fixture
async def sockets(nursery):
    """A list whose length the collector takes for the number of connections."""
    gc.collect()
    sockets = []
    nursery.start_soon(collect_garbage, sockets.__len__)
    await trio.testing.wait_all_tasks_blocked()
    return sockets


async def grown_old_and_dropped(blocks):
    knot = Knot(blocks)
    await trio.sleep(1)
    return weakref.ref(knot)


async def test_a_young_cycle_goes_at_once(sockets, autojump_clock):
    knot = weakref.ref(Knot())
    await trio.sleep(1)
    assert knot() is None


async def test_old_cycles_go_once_the_heap_has_outgrown_its_load(sockets, autojump_clock):
    small = await grown_old_and_dropped(10)
    await trio.sleep(60)
    assert small() is not None
    large = await grown_old_and_dropped(sys.getallocatedblocks())
    await trio.sleep(60)
    assert (small(), large()) == (None, None)


async def test_a_heap_that_grows_with_its_connections_is_not_searched(sockets, autojump_clock):
    sockets += [None] * 1000
    knot = await grown_old_and_dropped(sys.getallocatedblocks())
    await trio.sleep(60)
    assert knot() is not None
    sockets.clear()
    await trio.sleep(60)
    assert knot() is None
