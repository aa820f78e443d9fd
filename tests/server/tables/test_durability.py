"""Crashes and outages, on the mock clock. The real stores have their own tests."""

import pytest
import trio

from moguls.server.store.interface import SaveTable
from tests.support.games import act_plainly, begin, gather, plain_move, play_until
from tests.support.world import ShakyStore, open_world


def reopen(store, seed=2, **config):
    return open_world(store, seed, ping_interval_s=1e6, **config)


@pytest.mark.parametrize("rounds", [1, 30], ids=["before a checkpoint", "after several"])
async def test_a_game_goes_on_after_a_crash_as_if_there_had_been_none(rounds, autojump_clock):
    async def ten_more_rounds(peers):
        await play_until(peers, lambda state: state["round"] == rounds + 10 or state["phase"] == "over")
        return peers[0].state

    async def opening(world):
        peers = await begin(await world.players(2))
        await play_until(peers, lambda state: (state["round"], state["turn"]) == (rounds, 1))
        return peers

    async with open_world() as world:
        undisturbed = await ten_more_rounds(await opening(world))
    store = ShakyStore()
    async with open_world(store) as world:
        peers = await opening(world)
    async with reopen(store) as world:
        back = [await world.come_back(peer) for peer in peers]
        assert back[0].seen[2]["past"]
        assert await back[0].refusal("act", id=peers[0].last_id, action={"type": "resign"}) == "duplicate"
        assert await ten_more_rounds(back) == undisturbed


async def test_a_lobby_keeps_its_host_bots_and_commitment(autojump_clock):
    store = ShakyStore()
    async with open_world(store) as world:
        host = await world.player()
        await gather([host], bots=2, private=True)
    async with reopen(store) as world:
        back = await world.come_back(host)
        assert back.table == host.table
        await back.ask("start", "snapshot")


async def test_grace_starts_afresh_after_a_restart(autojump_clock):
    store = ShakyStore()
    async with reopen(store, seed=1) as world:
        gone, staying = await begin(await world.players(2), turn_seconds=0)
        await gone.reset()
        await trio.sleep(59)
    async with reopen(store) as world:
        back = await world.come_back(staying)
        assert await back.idle(59) == []
        await back.expect("update", within=2, seat=gone.seat, cause="disconnected")


@pytest.mark.parametrize(("grace_s", "kept_s"), [(0, 60), (0.5, 5), (3, 5), (10, 10)])
async def test_a_short_grace_still_leaves_time_to_notice_a_restart(grace_s, kept_s, autojump_clock):
    store = ShakyStore()
    async with reopen(store, seed=1) as world:
        gone, staying = await begin(await world.players(2), turn_seconds=0)
    async with reopen(store, grace_s=grace_s) as world:
        back = await world.come_back(staying)
        assert await back.idle(kept_s - 0.5) == []
        await back.expect("update", within=1, seat=gone.seat, cause="disconnected")


async def test_one_unreadable_table_does_not_stop_the_rest(autojump_clock):
    store = ShakyStore()
    async with open_world(store) as world:
        unlucky, _ = await begin(await world.players(2))
        lucky, _ = await begin(await world.players(2))
    table = unlucky.table["table"]
    damaged = store.read(table).head.replace(b"P0", b"P9")
    store.commit([SaveTable(table, "running", True, damaged, (unlucky.player,), None, 0)])
    async with reopen(store) as world:
        assert world.events("table.unreadable", table=table, cause="a stored head fails its checksum")
        await (await world.come_back(lucky)).act("roll")
        await (await world.come_back(unlucky)).ask("create", "table")


async def test_while_the_store_is_away_nobody_hears_of_a_move_and_time_stands_still(autojump_clock):
    store = ShakyStore()
    async with reopen(store) as world:
        mover, other, gone = await begin(await world.players(3))
        waiting, _ = await begin(await world.players(2))
        await gone.reset()
        await other.idle(30)

        store.down = True
        await mover.send("act", id=1, action={"type": "roll"})
        assert [message["type"] for message in await other.idle(600)] == ["paused"]
        assert (await world.http("/readyz"))[0] == 503
        assert await other.catch_up() == {"type": "pong"}
        assert await (await world.connect()).refusal("hello", name="Late") == "unavailable"

        store.down = False
        assert [message["type"] for message in await other.idle(28)] == ["resumed", "update"]
        assert (await world.http("/readyz"))[0] == 200
        assert [message["type"] for message in await waiting.idle(0.1)] == ["paused", "resumed"]
        await other.expect("update", within=4, seat=gone.seat, cause="disconnected")


async def test_one_commit_serves_the_moves_of_many_tables(monkeypatch, autojump_clock):
    store = ShakyStore()
    async with reopen(store) as world:
        movers = [(await begin(await world.players(2)))[0] for _ in range(20)]
        sizes, commit = [], store.commit
        monkeypatch.setattr(store, "commit", lambda writes: sizes.append(len(writes)) or commit(writes))
        async with trio.open_nursery() as nursery:
            for mover in filter(plain_move, movers):
                nursery.start_soon(act_plainly, mover)
        assert sum(sizes) == 20
        assert len(sizes) <= 3


async def test_a_table_that_another_node_has_taken_says_no_more(monkeypatch, autojump_clock):
    store = ShakyStore()
    async with reopen(store) as world:
        peers = await begin(await world.players(2))
        monkeypatch.setattr(store, "commit", lambda writes: {peers[0].table["table"]})
        await peers[0].send("act", id=1, action={"type": "roll"})
        for peer in peers:
            assert (await peer.close_code(), peer.seq) == (1012, 0)
        assert world.resignations() == []
