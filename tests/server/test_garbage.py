import gc
import os
import subprocess
import sys
import weakref

import pytest
import trio
import trio.testing
from wsproto import events
from wsproto.frame_protocol import FrameProtocol

from moguls.server.garbage import collect_garbage
from tests.support.games import begin, play_until


class Knot:
    def __init__(self, blocks):
        self.itself, self.load = self, [object() for _ in range(blocks)]


@pytest.fixture
def tables():
    return []


@pytest.fixture
async def sockets(nursery, tables):
    """A list whose length the collector takes for the number of connections."""
    gc.collect()
    sockets = []
    nursery.start_soon(collect_garbage, sockets.__len__, tables.__len__)
    await trio.testing.wait_all_tasks_blocked()
    return sockets


async def test_cycles_go_once_the_heap_has_outgrown_its_load(sockets, autojump_clock):
    small = weakref.ref(Knot(10))
    await trio.sleep(60)
    assert small() is not None
    large = weakref.ref(Knot(sys.getallocatedblocks()))
    await trio.sleep(60)
    assert (small(), large()) == (None, None)


@pytest.mark.parametrize("kind", ["sockets", "tables"])
async def test_a_heap_that_grows_with_its_load_is_not_searched(sockets, tables, kind, autojump_clock):
    load = sockets if kind == "sockets" else tables
    load += [None] * 3000
    knot = weakref.ref(Knot(sys.getallocatedblocks()))
    await trio.sleep(60)
    assert knot() is not None
    load.clear()
    await trio.sleep(60)
    assert knot() is None


async def test_a_heap_that_was_large_at_the_start_does_not_excuse_later_garbage(nursery, autojump_clock):
    gc.collect()
    blocks = sys.getallocatedblocks()
    restored = [object() for _ in range(blocks)]
    nursery.start_soon(collect_garbage, lambda: 0, lambda: 0)
    await trio.sleep(6)
    restored.clear()
    await trio.sleep(6)
    knot = weakref.ref(Knot(blocks * 2 // 3))
    await trio.sleep(6)
    assert knot() is None


def test_without_pythons_allocator_it_collects_when_the_heap_grows_and_only_then():
    script = """if True:
        import gc, trio, trio.testing
        from moguls.server.garbage import collect_garbage

        async def main():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(collect_garbage, lambda: 0, lambda: 0)
                await trio.sleep(1)
                gc.callbacks.append(lambda phase, _: phase == "start" and print("collected"))
                await trio.sleep(60)
                print("growing")
                grown = b"x" * 50_000_000
                await trio.sleep(60)
                gc.callbacks.clear()
                nursery.cancel_scope.cancel()

        trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))
    """
    env = os.environ | {"PYTHONMALLOC": "malloc"}
    output = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert output.split() == ["growing", "collected"]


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


def count_parsers():
    return sum(type(each) is FrameProtocol for each in gc.get_objects())


@pytest.mark.parametrize("kind", ["ping", "long message", "fragments"])
async def test_frames_that_wsproto_reads_leave_no_cycles_behind(world, sockets, kind):
    """`gc.collect` counts none of wsproto's cycles, since closing a generator breaks them first."""
    peer = await world.player(encoding="json")
    frames = {
        "ping": [events.Ping(b"x"), events.TextMessage('{"type": "ping"}')],
        "long message": [events.TextMessage('{"type": "ping"}' + " " * 200)],
        "fragments": [events.TextMessage('{"type":', message_finished=False), events.TextMessage('"ping"}')],
    }
    before = count_parsers()
    for _ in range(100):
        for frame in frames[kind]:
            await peer.emit(frame)
        await peer.expect("pong")
    assert count_parsers() <= before + 1
