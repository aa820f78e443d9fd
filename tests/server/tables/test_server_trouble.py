"""The server's own trouble costs no seat and no move, and one table's trouble is its own."""

import time

import pytest
import trio

from moguls.server.store.interface import BadWrite, StoreError
from tests.support.games import begin
from tests.support.world import ShakyStore, open_world

ROLL = {"id": 1, "action": {"type": "roll"}}


def freeze(seconds):
    trio.lowlevel.current_clock().jump(seconds)


@pytest.mark.parametrize("frozen_s", [0.6, 5, 3600])
async def test_a_move_that_was_sent_in_time_beats_the_clock_of_a_frozen_server(world, frozen_s):
    mover, _ = await begin(await world.players(2), turn_seconds=3)
    await trio.sleep(2.9)
    freeze(frozen_s)
    await mover.send("act", **ROLL)  # It has lain in the socket meanwhile.
    assert (await mover.expect("update")).get("id") == 1
    stalls = [line["seconds"] for line in world.events("server.stalled")]
    assert stalls == ([pytest.approx(frozen_s, abs=0.25)] if frozen_s > 1 else [])


@pytest.mark.parametrize("grace_s", [0.4, 3])
async def test_after_a_freeze_a_client_has_time_for_its_next_try_and_no_more(grace_s, autojump_clock):
    async with open_world(grace_s=grace_s, ping_interval_s=1e6) as world:
        returning, gone, staying = await begin(await world.players(3), turn_seconds=0)
        await returning.reset()
        await gone.reset()
        await trio.sleep(0.3)
        freeze(60)
        await trio.sleep(2.5)
        await world.come_back(returning)
        await staying.expect("update", within=3, seat=gone.seat)
        assert world.resignations() == [(gone.player, "disconnected")]


async def test_a_pong_that_came_while_the_server_was_frozen_counts(autojump_clock):
    async with open_world(ping_interval_s=15, pong_timeout_s=25, grace_s=0) as world:
        peer = await world.player()
        await begin([peer], bots=1, turn_seconds=0)
        await trio.sleep(16)
        freeze(60)
        await peer.idle(5)
        assert not world.events("player.dropped")


async def test_a_slow_commit_is_not_taken_from_the_next_players_time(autojump_clock):
    commit_s = 0

    async def slowly(call, *args):
        await trio.sleep(commit_s if args and args[0] else 0)
        return call(*args)

    async with open_world(offload=slowly, ping_interval_s=1e6) as world:
        mover, _ = await begin(await world.players(2), turn_seconds=2)
        commit_s = 2.5
        await mover.act("roll")
        commit_s = 0
        assert await mover.idle(1.7) == []
        await mover.expect("update", within=0.1, cause="clock")
        [slow] = world.events("table.slow")
        assert (slow["seconds"], slow["queue_s"], slow["commit_s"]) == (2.5, 0, 2.5)


@pytest.mark.parametrize("read", ["guest", "seats_of"])
async def test_while_reads_fail_the_grace_waits_and_the_node_is_not_ready(read, monkeypatch, autojump_clock):
    def fail(_):
        raise StoreError("No connection is free.")

    async with open_world(store := ShakyStore(), grace_s=5, ping_interval_s=1e6) as world:
        mover, away = await begin(await world.players(2), turn_seconds=0)
        with monkeypatch.context() as patches:
            patches.setattr(store, read, fail)
            assert (
                await (await world.connect()).refusal("hello", token=away.token, name="New") == "unavailable"
            )
            await away.expect("paused")  # The refused `hello` has not replaced this connection.
            await away.reset()
            await mover.act("roll")
            await trio.sleep(60)
            assert await world.http("/readyz") == (503, b"the store is away\n")
        await mover.expect("resumed")
        await trio.sleep(4)
        back = await world.come_back(away)
        assert (world.resignations(), (await world.http("/readyz"))[0]) == ([], 200)
        assert back.seen[0]["name"] != "New"


@pytest.mark.parametrize("early_s", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("hang_s", [0.6, 1.5, 2.5])
async def test_a_hello_that_was_sent_in_time_outlasts_slow_reads(early_s, hang_s, autojump_clock):
    store, clear_at = ShakyStore(), 0

    async def hanging(call, *args):
        await trio.sleep_until(0 if call == store.commit else clear_at)
        return call(*args)

    async with open_world(store, offload=hanging, grace_s=10.3, ping_interval_s=1e6) as world:
        away, _ = await begin(await world.players(2), turn_seconds=0)
        await away.reset()
        await trio.sleep(10.3 - early_s)
        clear_at = trio.current_time() + hang_s
        await world.come_back(away)
        assert world.resignations() == []


async def test_reads_that_are_always_slow_do_not_keep_a_grace_open_for_ever(autojump_clock):
    store = ShakyStore()

    async def slow(call, *args):
        await trio.sleep(0 if call == store.commit else 0.5)
        return call(*args)

    async with open_world(store, offload=slow, grace_s=10, ping_interval_s=1e6) as world:
        away, staying = await begin(await world.players(2), turn_seconds=0)
        await away.reset()
        await staying.expect("update", within=60, cause="disconnected")


async def test_a_suspended_machine_is_a_stall_too(monkeypatch, autojump_clock):
    async with open_world(grace_s=1) as world:
        away, _ = await begin(await world.players(2))
        await away.reset()
        monkeypatch.setattr(time, "time", lambda before=time.time: before() + 600)
        await trio.sleep(4)
        assert (round(world.events("server.stalled")[0]["seconds"]), world.resignations()) == (600, [])


async def test_one_unreadable_game_is_no_outage(monkeypatch, autojump_clock):
    def fail(_):
        raise StoreError("Its moves are damaged.")

    async with open_world(store := ShakyStore()) as world:
        monkeypatch.setattr(store, "head", fail)
        assert (await world.http("/records/abc"))[0] == 503
        await trio.sleep(5)
        assert not world.events("store.away")


@pytest.mark.parametrize("error", [BadWrite("No."), OverflowError()], ids=["rejected", "bug"])
async def test_a_bad_write_breaks_its_own_table_and_none_in_the_same_commit(
    error, monkeypatch, autojump_clock
):
    async with open_world(store := ShakyStore(), faults_expected=True, ping_interval_s=1e6) as world:
        movers = [(await begin(await world.players(2)))[0] for _ in range(5)]
        doomed, commit, batches = movers.pop(2), store.commit, []

        def picky(writes):
            batches.append({write.table for write in writes})
            if doomed.table["table"] in batches[-1]:
                raise error
            return commit(writes)

        monkeypatch.setattr(store, "commit", picky)
        for mover in (*movers, doomed):
            await mover.send("act", **ROLL)
        assert [each["type"] for each in await doomed.idle(1)] == ["error", "left"]
        for mover in movers:
            assert [each["type"] for each in await mover.idle(1)] == ["update"]
            assert len(store.read(mover.table["table"]).entries) == 1
        assert any(doomed.table["table"] in batch and len(batch) > 1 for batch in batches)
        assert [line["table"] for line in world.events("table.broken")] == [doomed.table["table"]]


async def test_a_store_that_fails_every_commit_in_an_unknown_way_is_away(monkeypatch, autojump_clock):
    async with open_world(store := ShakyStore(), faults_expected=True, ping_interval_s=1e6) as world:
        mover, _ = await begin(await world.players(2))
        with monkeypatch.context() as patches:
            patches.setattr(store, "commit", lambda writes: 1 / 0)
            await mover.ask("act", "paused", **ROLL)
        await mover.expect("update", id=1)
