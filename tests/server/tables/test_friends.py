"""Rematches, unwanted spectators, and names that could be mixed up."""

import pytest
import trio

from moguls.protocol.values import MAX_NAME_CHARS
from moguls.server.table.timing import DESERTED_LIFE_S
from tests.support.games import begin, catch_up, gather
from tests.support.world import ShakyStore, open_world


async def finish(world, people=2, **settings):
    peers = await begin(await world.players(people), **settings)
    for peer in peers[1:]:
        await peer.act("resign")
    await catch_up(peers)
    return peers


def ids(people):
    return [person["player"] for person in people]


async def test_a_rematch_holds_the_seats_of_the_last_games_players(autojump_clock):
    store = ShakyStore()
    async with open_world(store) as world:
        first, late = await finish(world, max_players=2)
        lobby = await first.ask("rematch", "table")
        assert lobby["expected"] == [{"player": late.player, "name": late.seen[0]["name"]}]
        assert await first.refusal("add_bot") == "table_full"
        await late.expect("table", rematch=lobby["table"])
    async with open_world(store, seed=2) as world:
        assert await (await world.player()).refusal("join", table=lobby["table"]) == "not_invited"
        arrived = await (await world.come_back(late)).ask("rematch", "table")
        assert (ids(arrived["seats"]), arrived.get("expected")) == ([first.player, late.player], None)


async def test_spare_seats_are_anyones_and_held_ones_cannot_be_configured_away(world):
    first, *_ = await finish(world, people=3, max_players=4)
    lobby = (await first.ask("rematch", "table"))["table"]
    assert await first.refusal("configure", settings={"max_players": 2}) == "too_few_seats"
    await (await world.player()).ask("join", "table", table=lobby)
    assert await (await world.player()).refusal("join", table=lobby) == "not_invited"


@pytest.mark.parametrize(
    ("fate", "code", "words"),
    [("start", "already_started", "started"), ("leave", "no_such_table", "abandoned")],
)
async def test_a_late_player_is_told_what_became_of_the_rematch_and_can_open_another(
    world, fate, code, words
):
    first, late, later = await finish(world, people=3)
    missed = (await first.ask("rematch", "table"))["table"]
    await first.send("add_bot")
    await first.send(fate)
    await trio.sleep(1)
    refusal = await late.ask("rematch", "error")
    assert (refusal["code"], words in refusal["message"]) == (code, True)
    another = (await late.ask("rematch", "table", anew=True))["table"]
    await later.send("rematch", anew=True)
    await later.expect("table", table=another)
    assert another != missed


async def test_freeing_a_held_seat_bans_nobody_even_if_they_watch(world):
    first, late = await finish(world)
    lobby = (await first.ask("rematch", "table"))["table"]
    await late.send("watch", table=lobby)
    await late.expect("table", table=lobby)
    assert "expected" not in await first.ask("remove", "table", player=late.player)
    await late.catch_up()
    assert len((await late.ask("join", "table", table=lobby))["seats"]) == 2


async def test_players_who_all_left_the_results_can_come_back_to_chat_and_rematch(world):
    first, second = await finish(world)
    table = first.table["table"]
    for peer in (first, second):
        await peer.ask("leave", "left")
    await trio.sleep(DESERTED_LIFE_S - 1)
    assert await (await world.player()).refusal("join", table=table) == "already_started"
    for peer in (first, second):
        assert (await peer.ask("join", "snapshot", table=table))["seat"] == peer.seat
    await first.ask("chat", "chat", text="Again?")
    lobby = (await first.ask("rematch", "table"))["table"]
    await second.send("rematch")
    await second.expect("table", table=lobby)


async def test_a_finished_table_that_nobody_comes_back_to_closes(world):
    for peer in await finish(world):
        await peer.ask("leave", "left")
    await trio.sleep(DESERTED_LIFE_S + 1)
    assert not world.node.registry.handles


async def test_leaving_a_running_game_is_for_good(world):
    gone, *_ = await begin(await world.players(3))
    await gone.ask("leave", "left")
    assert await gone.refusal("join", table=gone.table["table"]) == "already_started"


@pytest.mark.parametrize("seat", [gather, begin], ids=["lobby", "game"])
async def test_the_host_alone_can_remove_a_spectator_who_then_stays_out(world, seat):
    host, guest, stranger = await world.players(3)
    await seat([host, guest])
    table = host.table["table"]
    await stranger.ask("watch", "table", table=table)
    assert ids((await host.expect("table"))["watchers"]) == [stranger.player]
    assert await guest.refusal("remove", player=stranger.player) == "not_host"
    assert await stranger.refusal("remove", player=stranger.player) == "not_seated"
    assert "watchers" not in await host.ask("remove", "table", player=stranger.player)
    await stranger.expect("left", reason="removed")
    assert [await stranger.refusal(kind, table=table) for kind in ("watch", "join")] == ["removed"] * 2


async def names_at_a_table(world, *names, bots=0):
    peers = [await world.player(name) for name in names]
    await gather(peers, bots)
    return [seat["name"] for seat in peers[0].table["seats"]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Sam", "Sam"),
        ("Sam", "sAM"),
        ("Sam", "S am"),
        ("Sam", "Sarn"),
        ("Sam", "\u0405\u0430m"),
        ("Sam", "Sa\u200bm"),
        ("Sam", "\uff33am"),
        ("Tim", "TIM"),
        ("Al", "AI"),
        ("Bob", "B0b"),
        ("Zo\u00eb", "Zoe\u0308"),
        ("שרה", "שרה"),
    ],
)
async def test_a_name_that_looks_like_another_gets_a_number(world, first, second):
    assert await names_at_a_table(world, first, second) == [first, f"{second} (2)"]


async def test_names_that_differ_stay_as_they_are(world):
    names = ["Sam", "Sara", "李明", "李华", "😀", "😁", "Young"]
    assert await names_at_a_table(world, *names) == names


async def test_numbers_do_not_clash_either_and_fit_the_longest_name(world):
    assert await names_at_a_table(world, "Sam (2)", "Sam", "Sam ") == ["Sam (2)", "Sam", "Sam (3)"]
    names = await names_at_a_table(world, *["x" * MAX_NAME_CHARS] * 12)
    assert (len(set(names)), max(map(len, names))) == (12, MAX_NAME_CHARS)


async def test_bots_and_people_do_not_share_names(world):
    host = await world.player("abacus")
    table = await gather([host], bots=1)
    arrived = await (await world.player("Bullion")).ask("join", "table", table=table)
    assert [seat["name"] for seat in arrived["seats"]] == ["abacus", "Bullion", "Bullion (2)"]


async def test_nobody_is_called_you_or_the_bank(world):
    names = await names_at_a_table(world, "You", "y\u043eu", "The Bank")
    assert names == ["Player “You”", "Player “y\u043eu” (2)", "Player “The Bank”"]
