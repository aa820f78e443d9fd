"""The lines that a running server leaves when it is frozen, is busy, or waits for its store."""

import time
from contextlib import nullcontext
from functools import partial

import pytest
import trio

from moguls.server.observe import lag
from tests.support.games import begin
from tests.support.world import open_world


async def one_move(commit):
    """The world after a move, during whose commit `commit` ran."""
    armed = []

    async def offload(call, *args):
        await trio.lowlevel.checkpoint()
        if armed and args and args[0]:
            await armed.pop()()
        return call(*args)

    async with open_world(offload=offload, ping_interval_s=1e6) as world:
        mover, _ = await begin(await world.players(2), turn_seconds=0)
        armed.append(commit)
        await mover.act("roll")
        await trio.sleep(1)
    return world


@pytest.fixture
def cpu(monkeypatch):
    """The seconds that the process has spent on a CPU, and in the queue for one."""
    spent = {"busy": 0.0, "starved": 0.0}
    monkeypatch.setattr(time, "process_time", lambda: spent["busy"])
    monkeypatch.setattr(lag, "_cpu_queue_timer", lambda: nullcontext(lambda: spent["starved"]))
    return spent


@pytest.mark.parametrize("seconds", [0.5, 3])
@pytest.mark.parametrize("cause", ["frozen", "busy", "starved"])
async def test_a_process_that_is_late_during_a_commit_does_not_blame_the_store(
    cause, seconds, cpu, autojump_clock
):
    async def commit():
        cpu[cause] = seconds
        autojump_clock.jump(seconds)

    world = await one_move(commit)
    [slow], [late] = world.events("table.slow"), world.events("server.late")
    assert (slow["seconds"], slow["commit_s"]) == (seconds, pytest.approx(0, abs=0.051))
    assert slow["queue_s"] + slow["commit_s"] == pytest.approx(seconds)
    assert (late["cause"], late["seconds"]) == (cause, pytest.approx(seconds, abs=0.251))
    assert world.events("store.slow") == []


@pytest.mark.parametrize("seconds", [0.6, 2, 6])
async def test_a_store_that_is_slow_does_not_blame_the_process(seconds, autojump_clock):
    world = await one_move(partial(trio.sleep, seconds))
    [slow], [store] = world.events("table.slow"), world.events("store.slow")
    assert (slow["queue_s"], slow["commit_s"]) == (0, seconds)
    assert (store["access"], store["seconds"]) == ("write", seconds)
    assert world.events("server.late") == world.events("server.stalled") == []
    assert len(world.events("store.away")) == (seconds > 3)


async def test_a_freeze_within_a_slow_commit_is_split_from_it(autojump_clock):
    async def commit():
        await trio.sleep(1)
        autojump_clock.jump(3)
        await trio.sleep(1)

    [slow] = (await one_move(commit)).events("table.slow")
    assert (slow["queue_s"], slow["commit_s"]) == pytest.approx((3, 2), abs=0.051)
