"""How long a table waits for those who are away, and when it gives way to a new one."""

import pytest
import trio

from moguls.engine.records import verify_record
from moguls.server.table.timing import LOBBY_LIFE_S
from tests.support.games import act_plainly, begin, gather, plain_move
from tests.support.world import ShakyStore, open_world

DAY_S = 86_400


def seat_of(peer, other):
    return next(seat for seat in peer.table["seats"] if seat["player"] == other.player)


async def listed(world):
    return [listing["table"] for listing in (await (await world.player()).ask("list", "tables"))["tables"]]


@pytest.mark.parametrize(
    ("flags", "asked", "in_force"),
    [
        ({}, 600, 600),
        ({}, 5, 60),
        ({}, 10 * DAY_S, DAY_S),
        ({"max_grace_s": 90.5}, 600, 90.5),
        ({"grace_s": 0}, 600, 0),
        ({"grace_s": 0, "max_grace_s": 30}, 600, 30),
        ({"grace_s": 2 * DAY_S}, 600, 2 * DAY_S),
    ],
)
async def test_the_grace_asked_for_is_kept_within_the_operators_bounds(
    flags, asked, in_force, autojump_clock
):
    async with open_world(**flags) as world:
        host = await world.player()
        created = await host.ask("create", "table", settings={"grace_seconds": asked})
        configured = await host.ask("configure", "table", settings={"grace_seconds": asked})
        assert created["settings"]["grace_seconds"] == configured["settings"]["grace_seconds"] == in_force


@pytest.mark.parametrize("asked", [-1, "600", True, float("nan"), float("inf")])
async def test_a_grace_that_is_no_length_of_time_is_refused(world, asked):
    assert await (await world.player()).refusal("create", settings={"grace_seconds": asked}) == "bad_message"


async def test_others_see_how_long_a_seat_is_kept_and_it_is_kept_that_long(world):
    stayer, gone, _ = await begin(await world.players(3), grace_seconds=600, turn_seconds=0)
    await gone.reset()
    await stayer.expect("table")
    assert seat_of(stayer, gone)["grace_ms"] == 600_000
    assert await stayer.idle(599) == []
    await stayer.expect("update", within=2, cause="disconnected")
    await stayer.expect("table")
    assert "grace_ms" not in seat_of(stayer, gone)


async def test_a_seat_that_another_connection_took_and_never_used_shows_as_away(world):
    stayer, gone = await begin(await world.players(2), grace_seconds=600, turn_seconds=0)
    world.node.connections.players[gone.player].connection.websocket.close(4000, "replaced")
    await gone.close_code()
    await stayer.expect("table", within=2)
    assert seat_of(stayer, gone)["present"] is False


async def test_a_long_grace_outlasts_a_restart(autojump_clock):
    store = ShakyStore()
    async with open_world(store) as world:
        [ann] = await begin([await world.player()], bots=1, grace_seconds=DAY_S)
    async with open_world(store, seed=2) as world:
        await trio.sleep(600)
        assert (await world.come_back(ann)).moves


async def test_the_turn_clock_waits_for_the_only_person_and_then_gives_a_whole_step(world):
    [ann] = await begin([await world.player()], bots=2, grace_seconds=DAY_S, turn_seconds=15)
    await ann.reset()
    await trio.sleep(600)
    back = await world.come_back(ann)
    [snapshot] = [message for message in back.seen if message["type"] == "snapshot"]
    assert snapshot["deadline"] == {"seat": ann.seat, "in_ms": 15_000}
    await back.expect("update", within=16, cause="clock")


async def test_the_clock_stops_after_one_timeout_for_the_only_person_though_still_connected(world):
    [ann] = await begin([await world.player()], bots=2, grace_seconds=DAY_S, turn_seconds=15)
    await ann.idle(600)
    assert (len(world.events("player.timed_out")), world.resignations()) == (1, [])
    await act_plainly(ann)
    await ann.expect("update", within=16, cause="clock")


async def test_bots_do_not_play_on_for_a_day_for_someone_who_is_out(world):
    [ann] = await begin([await world.player()], bots=1, grace_seconds=DAY_S)
    await ann.act("resign")
    await ann.reset()
    await trio.sleep(1)
    assert world.events("player.dropped")[0]["grace_s"] == 60


@pytest.mark.parametrize(("people", "grace_s"), [(1, DAY_S), (2, 60)])
async def test_a_quick_match_takes_the_longer_grace_only_if_nobody_else_comes(world, people, grace_s):
    peers = await world.players(people)
    for peer in peers:
        await peer.ask("quick_match", "table", grace_alone_seconds=DAY_S)
    assert (await peers[0].expect("table", status="running"))["settings"]["grace_seconds"] == grace_s


async def test_a_lone_hosts_lobby_stays_off_the_list_until_the_host_is_back(world):
    host = await world.player()
    table = await gather([host])
    await host.reset()
    await trio.sleep(LOBBY_LIFE_S - 10)
    assert await listed(world) == []
    assert (await world.come_back(host)).table["host"] == host.player
    assert await listed(world) == [table]


async def test_other_nodes_learn_from_the_store_that_a_lobby_is_empty(autojump_clock):
    listings = []

    class Noting(ShakyStore):
        def commit(self, writes):
            listings.extend(write.listing is not None for write in writes if hasattr(write, "listing"))
            return super().commit(writes)

    async with open_world(Noting()) as world:
        host = await world.player()
        await gather([host])
        await host.reset()
        await trio.sleep(1)
        await world.come_back(host)
    assert listings == [True, False, True]


async def test_an_empty_lobby_still_expires(world):
    host = await world.player()
    table = await gather([host])
    await host.reset()
    await trio.sleep(LOBBY_LIFE_S + 1)
    assert await (await world.player()).refusal("join", table=table) == "no_such_table"


@pytest.mark.parametrize("host_returns", [True, False])
async def test_a_friend_who_finds_the_host_away_stands_in_while_a_fresh_grace_runs(world, host_returns):
    host, friend = await world.players(2)
    table = await gather([host])
    await host.reset()
    await trio.sleep(300)
    await friend.ask("join", "table", table=table)
    await friend.expect("table", within=1, host=friend.player)
    await friend.idle(59)
    if host_returns:
        await world.come_back(host)
    await friend.idle(100)
    people = [host.player, friend.player] if host_returns else [friend.player]
    assert [seat["player"] for seat in friend.table["seats"]] == people
    assert friend.table["host"] == people[0]


async def test_a_long_grace_does_not_keep_a_lobby_without_a_host(world):
    host, friend = await world.players(2)
    await gather([host, friend], grace_seconds=DAY_S)
    await host.reset()
    await friend.idle(59)
    assert friend.table["host"] == host.player
    await friend.expect("table", within=2, host=friend.player)
    await friend.ask("start", "snapshot")


async def test_the_hosts_role_skips_those_who_are_away(world):
    host, away, present = await world.players(3)
    await gather([host, away, present])
    await away.reset()
    await host.ask("leave", "left")
    await present.expect("table", host=present.player)
    assert (await world.come_back(away)).table["host"] == present.player


async def test_with_nobody_there_the_first_to_come_back_is_the_host(world):
    host, second, third = await world.players(3)
    await gather([host, second, third])
    await second.reset()
    await third.reset()
    await trio.sleep(1)
    await host.ask("leave", "left")
    assert (await world.come_back(third)).table["host"] == third.player


async def test_chat_puts_off_the_expiry_and_ends_the_warning(world):
    host = await world.player()
    await gather([host])
    await host.idle(LOBBY_LIFE_S - 60)
    assert "expires_in_ms" in host.table
    await host.ask("chat", "table", text="Anyone?")
    assert "expires_in_ms" not in host.table
    assert [message["type"] for message in await host.idle(LOBBY_LIFE_S - 1)] == ["table"]
    await host.expect("left", within=2, reason="expired")


async def waiting_game(world, **options):
    [peer] = await begin([await world.player(**options)], bots=2, grace_seconds=DAY_S, turn_seconds=0)
    await peer.reset()
    await trio.sleep(1)
    return peer


@pytest.mark.config(max_tables=3)
async def test_on_a_full_server_the_table_unattended_for_longest_ends_first(world):
    await gather([await world.player()])
    host = await world.player()
    lobby = await gather([host])
    first = await waiting_game(world)
    await host.reset()
    await trio.sleep(61)

    await gather([await world.player()])
    assert [line["table"] for line in world.events("table.evicted")] == [first.table["table"]]
    assert world.resignations() == [(first.player, "disconnected")]
    verify_record((await world.http(f"/records/{first.table['table']}"))[1])

    await (await world.player()).ask("quick_match", "table")
    assert world.events("table.evicted")[1]["table"] == lobby
    assert await (await world.player()).refusal("create") == "too_many_tables"
    assert len(world.node.registry.handles) == 3


@pytest.mark.config(max_tables=1)
async def test_even_a_full_server_gives_the_usual_grace_and_spares_a_table_whose_player_is_back(world):
    gone, newcomer = await waiting_game(world), await world.player()
    await trio.sleep(58)
    assert await newcomer.refusal("create") == "too_many_tables"
    await trio.sleep(100)
    await world.come_back(gone)
    assert await newcomer.refusal("create") == "too_many_tables"
    assert world.resignations() == []


@pytest.mark.config(per_address=2)
async def test_an_address_at_its_limit_loses_its_own_waiting_table_and_nobody_elses(world):
    await waiting_game(world, address="192.0.2.9")
    own = await waiting_game(world)
    await waiting_game(world)
    await trio.sleep(61)
    await gather([await world.player()])
    assert world.resignations() == [(own.player, "disconnected")]


@pytest.mark.config(max_tables=2)
async def test_a_table_that_someone_has_just_come_to_is_passed_over_and_the_limit_holds(world):
    watched, other = await waiting_game(world), await waiting_game(world)
    spectator, newcomer = await world.players(2)
    await trio.sleep(61)
    await spectator.ask("watch", "table", table=watched.table["table"])
    await gather([newcomer])
    assert world.resignations() == [(other.player, "disconnected")]
    assert await spectator.refusal("create") == "too_many_tables"


async def test_a_grace_that_is_running_grows_with_the_tables(world):
    host, friend, alone = await world.players(3)
    await gather([host, friend])
    await alone.ask("quick_match", "table", grace_alone_seconds=600)
    await friend.reset()
    await alone.reset()
    await host.idle(30)
    await host.ask("configure", "table", settings={"grace_seconds": 600})
    await host.idle(569)
    assert world.events("player.left") == world.resignations() == []
    await host.idle(2)
    assert [line["player"] for line in world.events("player.left")] == [friend.player]
    assert world.resignations() == [(alone.player, "disconnected")]


async def test_a_long_grace_ends_with_the_game(world):
    stayer, gone = await begin(await world.players(2), grace_seconds=DAY_S)
    await gone.reset()
    await stayer.act("resign")
    await stayer.expect("table", status="finished")
    assert seat_of(stayer, gone)["grace_ms"] == 60_000


async def test_a_host_who_is_resigned_for_staying_away_lends_the_role(world):
    host, second, _ = peers = await world.players(3)
    await begin(peers, turn_seconds=0)
    await host.reset()
    await second.expect("table", within=61, host=second.player)


async def test_a_friend_who_waits_and_gives_up_costs_the_host_neither_link_nor_role(world):
    host, friend = await world.players(2)
    table = await gather([host, friend])
    await host.reset()
    await friend.idle(100)
    await friend.ask("leave", "left")
    await trio.sleep(100)
    assert (await friend.ask("join", "table", table=table))["host"] == friend.player
    back = await world.come_back(host)
    assert (await back.ask("join", "table", table=table))["host"] == host.player
    await friend.ask("leave", "left")
    await back.ask("leave", "left")
    await trio.sleep(1)
    assert not world.node.registry.handles


async def test_the_turn_clock_waits_while_everyone_is_away(world):
    for peer in await begin(await world.players(2), grace_seconds=600, turn_seconds=15):
        await peer.reset()
    await trio.sleep(599)
    assert world.events("player.timed_out") == []


async def test_turns_missed_during_a_long_grace_do_not_count(world):
    gone, stayer = await begin(await world.players(2), grace_seconds=3600, turn_seconds=15)
    await gone.reset()
    while stayer.state["round"] < 6:
        await (act_plainly(stayer) if plain_move(stayer) else stayer.receive())
    assert world.resignations() == []
    back = await world.come_back(gone)
    assert (await back.ask("sync", "snapshot"))["deadline"].keys() == {"seat", "in_ms"}
