import hashlib

import pytest
import trio

from moguls.engine import Seed, seat_order
from moguls.server.table.timing import BOTS_ALONE_S, DESERTED_LIFE_S, FINISHED_LIFE_S, LOBBY_LIFE_S
from tests.support.games import begin, catch_up, gather


def names(peer):
    return [seat["name"] for seat in peer.table["seats"]]


async def test_a_new_table_has_the_default_settings_and_its_maker_as_host(world):
    ann = await world.player()
    table = await ann.ask("create", "table")
    assert (table["status"], table["host"]) == ("lobby", ann.player)
    assert table["seats"] == [{"player": ann.player, "name": "Ann", "present": True}]
    assert table["settings"] == {
        "start_cash": 1500,
        "jackpot": False,
        "max_players": 12,
        "turn_seconds": 90,
        "private": False,
        "grace_seconds": 60,
    }


async def test_messages_sent_in_one_burst_are_served_in_order(world):
    ann = await world.connect()
    burst = [ann.frame("hello", name="Ann"), ann.frame("create"), ann.frame("add_bot"), ann.frame("start")]
    await ann.stream.send_all(b"".join(burst))
    assert len((await ann.expect("snapshot"))["seats"]) == 2


async def test_only_the_host_starts_configures_or_removes(world):
    host, guest = await world.players(2)
    await gather([host, guest])
    assert await guest.refusal("start") == "not_host"
    assert await guest.refusal("configure", settings={}) == "not_host"
    assert await guest.refusal("remove", player=host.player) == "not_host"


async def test_a_lobby_refuses_what_makes_no_sense_there(world):
    host, guest, late = await world.players(3)
    table = await gather([host], max_players=2)
    assert await host.refusal("start") == "too_few_players"
    assert await host.refusal("act", id=1, action={"type": "roll"}) == "not_started"
    assert await host.refusal("create") == "at_a_table"
    assert await host.refusal("remove", player=host.player) == "no_such_player"
    await guest.ask("join", "table", table=f" {table.upper()} ")
    assert await late.refusal("join", table=table) == "table_full"
    assert await host.refusal("add_bot") == "table_full"
    assert await late.refusal("join", table="nowhere") == "no_such_table"
    assert await late.refusal("start") == "not_at_a_table"


async def test_a_running_game_takes_no_more_players(world):
    host, late = await world.players(2)
    await begin([host], bots=1)
    assert await late.refusal("join", table=host.table["table"]) == "already_started"
    assert await host.refusal("add_bot") == "already_started"
    assert await host.refusal("create") == "at_a_table"


async def test_new_settings_reach_everyone_and_the_game(world):
    peers = host, guest, _ = await world.players(3)
    await gather(peers)
    assert await host.refusal("configure", settings={"max_players": 2}) == "too_few_seats"
    await host.send("configure", settings={"start_cash": 2000})
    await host.send("start")
    await guest.expect("snapshot")
    assert guest.state["players"]["0"]["cash"] == guest.table["settings"]["start_cash"] == 2000


async def test_the_host_removes_a_bot_or_a_player_who_then_stays_out(world):
    host, guest = await world.players(2)
    table = await gather([host, guest], bots=1)
    await host.ask("remove", "table", player=host.table["seats"][2]["player"])
    await host.ask("remove", "table", player=guest.player)
    assert names(host) == ["P0"]
    await guest.expect("left", reason="removed")
    assert await guest.refusal("start") == "not_at_a_table"
    assert await guest.refusal("join", table=table) == "removed"


async def test_the_host_passes_on_and_the_table_closes_with_its_last_player(world):
    host, guest, watcher = await world.players(3)
    table = await gather([host, guest], bots=1)
    await watcher.ask("watch", "table", table=table)
    await host.ask("leave", "left")
    await guest.catch_up()
    assert guest.table["host"] == guest.player
    await guest.ask("leave", "left")
    await watcher.expect("left", reason="closed")
    assert await host.refusal("join", table=table) == "no_such_table"


async def test_seats_follow_from_the_committed_secret_and_the_players_entropy(world):
    peers = await world.players(6)
    await gather(peers)
    commitment = peers[0].table["commitment"]
    for peer in peers[:2]:
        await peer.send("entropy", entropy=f"from {peer.player}")
    await catch_up(peers)
    await peers[0].ask("start", "snapshot")
    assert len({seat["colour"] for seat in peers[0].table["seats"]}) == 6
    for peer in peers[1:]:
        assert "secret" not in peers[0].table
        await peer.ask("leave", "left")
    await peers[0].catch_up()

    secret = bytes.fromhex(peers[0].table["secret"])
    assert hashlib.sha256(secret).hexdigest() == commitment
    seed = Seed(secret, tuple(f"from {peer.player}" for peer in peers[:2]))
    assert names(peers[0]) == [f"P{index}" for index in seat_order(seed, 6)]


async def assert_nothing_is_left(world, player):
    await trio.sleep(1)
    assert not world.node.registry.handles
    assert not any(world.node.registry.public.values())
    assert world.node.store.sync.seats_of(player.player) == []


async def test_an_unused_lobby_expires(world):
    host = await world.player()
    table = await gather([host])
    assert await host.idle(LOBBY_LIFE_S - 121) == []
    assert [message["expires_in_ms"] for message in await host.idle(120)] == [120_000]
    await host.expect("left", within=2, reason="expired")
    await assert_nothing_is_left(world, host)
    assert world.node.store.sync.read(table) is None


async def test_a_finished_table_expires_and_its_record_stays(world):
    loser, winner = await begin(await world.players(2))
    await loser.act("resign")
    assert world.resignations() == [(loser.player, "resigned")]
    await winner.idle(FINISHED_LIFE_S - 1)
    await winner.expect("left", within=2, reason="expired")
    await assert_nothing_is_left(world, winner)
    assert (await world.http(f"/records/{winner.table['table']}"))[0] == 200


async def test_a_finished_table_waits_only_a_little_for_a_player_who_was_cut_off(world):
    loser, winner = await begin(await world.players(2))
    await loser.reset()
    await winner.expect("update", within=61, cause="disconnected")
    await winner.ask("leave", "left")
    await trio.sleep(DESERTED_LIFE_S - 1)
    assert not world.events("table.closed")
    await trio.sleep(2)
    await assert_nothing_is_left(world, loser)


@pytest.mark.config(bot_delay_s=10)
@pytest.mark.parametrize("going", [lambda host: host.ask("leave", "left"), lambda host: host.close(1000)])
async def test_bots_that_nobody_follows_wind_their_game_up(world, going):
    (host,) = await begin([await world.player()], bots=3, turn_seconds=0)
    await host.idle(2 * BOTS_ALONE_S)
    await going(host)
    await trio.sleep(BOTS_ALONE_S - 1)
    assert not world.events("table.finished")
    await trio.sleep(2)
    assert world.events("table.finished")
    await assert_nothing_is_left(world, host)
