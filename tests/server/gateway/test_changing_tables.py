"""The new table says yes before the old one is left."""

import pytest
import trio

from moguls.server.actors.handle import Seat
from tests.support.games import begin, catch_up, gather
from tests.support.world import ShakyStore, open_world


async def watching(world, peer):
    players = await begin(await world.players(2), turn_seconds=0)
    await peer.ask("watch", "snapshot", table=players[0].table["table"])
    return players[0]


async def out_of_the_game(world, peer):
    others = await world.players(2)
    await begin([peer, *others], turn_seconds=0)
    await peer.act("resign")
    return others[0]


async def after_the_game(world, peer):
    other = await world.player()
    await begin([peer, other])
    await peer.act("resign")
    return other


async def kinds(peer, seconds=0.1):
    return [message.get("code", message["type"]) for message in await peer.idle(seconds)]


@pytest.mark.config(max_spectators=1, max_tables=4)
@pytest.mark.parametrize("place", [watching, out_of_the_game, after_the_game])
async def test_whoever_is_refused_stays_where_they_were(world, place):
    peer, host, spectator = await world.players(3)
    banned = await gather([host, peer])
    await host.send("remove", player=peer.player)
    await peer.expect("left")
    await spectator.ask("watch", "table", table=banned)
    full = await gather(await world.players(2), max_players=2)
    started = (await begin(await world.players(2), turn_seconds=0))[0].table["table"]
    neighbour = await place(world, peer)
    await peer.idle(2)
    for kind, fields, code in [
        ("join", {"table": banned}, "removed"),
        ("join", {"table": full}, "table_full"),
        ("join", {"table": started}, "already_started"),
        ("join", {"table": "nowhere"}, "no_such_table"),
        ("watch", {"table": banned}, "too_many_spectators"),
        ("create", {}, "too_many_tables"),
        ("quick_match", {}, "too_many_tables"),
    ]:
        await peer.send(kind, **fields)
        assert await kinds(peer) == [code]
    await neighbour.send("chat", text="Still here?")
    assert await kinds(peer) == ["chat"]


async def test_a_rematch_that_is_full_leaves_the_player_at_the_finished_table(world):
    first, second = await begin(await world.players(2), max_players=2)
    await first.act("resign")
    await first.expect("table", status="finished")
    lobby = (await first.ask("rematch", "table"))["table"]
    await first.ask("remove", "table", player=second.player)
    await first.ask("add_bot", "table")
    await second.expect("table", rematch=lobby)
    await second.send("rematch")
    assert await kinds(second) == ["table_full"]
    assert (await world.come_back(second)).table["status"] == "finished"


@pytest.mark.parametrize("seat", [gather, begin], ids=["lobby", "game"])
async def test_joining_or_watching_ones_own_table_again_gets_at_a_table(world, seat):
    peers = await world.players(2)
    await seat(peers)
    for kind in ("join", "watch"):
        assert await peers[1].refusal(kind, table=peers[1].table["table"]) == "at_a_table"
        assert await peers[1].refusal(kind, table="nowhere") == "no_such_table"


@pytest.mark.parametrize("place", [watching, out_of_the_game, after_the_game])
async def test_whoever_is_accepted_hears_no_more_of_the_old_table_and_has_no_seat_there(world, place):
    peer = await world.player()
    neighbour = await place(world, peer)
    await peer.idle(2)
    await peer.send("create")
    await trio.sleep(0.01)
    await neighbour.send("chat", text="Bye")
    assert await kinds(peer, 2) == ["table"]
    await peer.ask("leave", "left")
    assert (await world.come_back(peer)).table is None


async def test_a_spectator_may_take_a_seat_at_the_same_table_and_a_player_who_is_out_may_watch(world):
    host, guest, third = await world.players(3)
    table = await gather([host, third])
    await guest.ask("watch", "table", table=table)
    joined = await guest.ask("join", "table", table=table)
    assert (len(joined["seats"]), joined["spectators"], world.node.gateway.spectators.total) == (3, 0, 0)
    await host.send("start")
    await catch_up([host, guest])
    await guest.act("resign")
    assert "seat" not in await guest.ask("watch", "snapshot", table=table)
    assert (guest.table["spectators"], world.node.gateway.spectators.total) == (1, 1)


async def test_a_crash_in_the_middle_leaves_the_player_at_the_new_table_alone(monkeypatch, autojump_clock):
    async with open_world(store := ShakyStore()) as world:
        await out_of_the_game(world, peer := await world.player())
        with monkeypatch.context() as patches:
            patches.setattr(Seat, "admitted", lambda seat, table: None)
            await peer.send("create")
            await trio.sleep(1)
        assert len(store.seats_of(peer.player)) == 2
    async with open_world(store, seed=2) as world:
        back = await world.come_back(peer)
        await trio.sleep(1)
        assert (back.table["status"], store.seats_of(peer.player)) == (
            "lobby",
            [(back.table["table"], False)],
        )
