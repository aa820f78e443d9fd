"""At `--max-guests`, a newcomer replaces a guest who has nothing to lose."""

import time

import pytest
import trio

from moguls.server.store.interface import GUESTS_AT_ONCE, GUESTS_COUNTED_AT_ONCE, Guest
from tests.server.observe.scraping import scrape
from tests.server.store.writes import finished, guest_count, sweep, table
from tests.support.games import begin
from tests.support.world import ShakyStore, open_world

config = pytest.mark.config


def guest(name, seen_at):
    return Guest(name.encode(), name, name, seen_at)


def all_unused(store):
    found, last = store.guests.unused(None)
    while last:
        more, last = store.guests.unused(last)
        found += more
    return [each.player for each in found]


async def leave(peer):
    await peer.reset()
    await trio.sleep(0.1)
    return peer


async def is_known(world, earlier):
    peer = await world.connect()
    await peer.send("hello", token=earlier.token)
    return (await peer.receive())["type"] == "welcome"


def test_the_unused_are_found_oldest_first_also_where_many_share_a_time(store):
    names = [f"g{n:04}" for n in range(2 * GUESTS_AT_ONCE + 1)]
    store.commit([guest("latest", 9), *(guest(name, 5) for name in names), guest("oldest", 1)])
    store.commit([table("A", *names[:3]), finished("B", *names[3:300], at=7)])
    assert all_unused(store) == ["oldest", *names[300:], "latest"]
    assert [store.guests.latest(skipped) for skipped in (0, len(names) + 1, 999)] == [
        guest("latest", 9),
        guest("oldest", 1),
        None,
    ]
    sweep(store, 8)
    assert all_unused(store) == ["oldest", *names[3:], "latest"]


def test_a_guest_is_not_dropped_who_has_sat_down_played_or_come_back_since_being_found(store):
    found = [guest(name, 1) for name in ("sat", "played", "back", "unused")]
    store.commit(found)
    store.commit([table("A", "sat"), finished("B", "played"), guest("back", 2)])
    assert [store.guests.drop(each) for each in found] == [False, False, False, True]
    assert [bool(store.guest(each.token_hash)) for each in found] == [True, True, True, False]


def test_guests_are_counted_and_swept_in_steps(store):
    store.commit([guest(f"g{n}", n) for n in range(GUESTS_COUNTED_AT_ONCE + 1)])
    assert guest_count(store) == GUESTS_COUNTED_AT_ONCE + 1
    assert sweep(store, 0, guests_before=2 * GUESTS_AT_ONCE + 1) == 3
    assert guest_count(store) == GUESTS_COUNTED_AT_ONCE - 2 * GUESTS_AT_ONCE


@config(max_guests=3)
async def test_a_newcomer_replaces_the_longest_unseen_who_is_not_connected(world):
    connected, older, newer = await world.players(3)
    await leave(newer)
    await leave(older)
    await world.player()
    assert [await is_known(world, each) for each in (connected, older, newer)] == [True, False, True]
    figures = await scrape(world)
    assert (figures["guests"], figures["max_guests"], guest_count(world.node.store.sync)) == (3, 3, 3)


@config(max_guests=5, grace_s=600)
async def test_nobody_is_replaced_who_has_a_seat_or_a_game_even_one_that_goes_on_without_them(world):
    quitter, *seated = await begin(await world.players(3), turn_seconds=0)
    played = await begin(await world.players(2), turn_seconds=0)
    for peer in (quitter, *played):
        await peer.ask("leave", "left")
    for peer in (quitter, *played, *seated):
        await leave(peer)
    assert await (await world.connect()).refusal("hello", name="Late") == "too_many_guests"
    assert all([await is_known(world, each) for each in (quitter, *played, *seated)])


@config(max_guests=1)
async def test_a_guest_who_was_passed_over_makes_room_after_leaving(world):
    first = await world.player()
    assert await (await world.connect()).refusal("hello", name="Early") == "too_many_guests"
    await leave(first)
    await world.player()
    assert not await is_known(world, first)


@pytest.mark.parametrize("returning", [False, True])
async def test_nobody_is_replaced_whose_hello_is_stored_but_not_yet_answered(autojump_clock, returning):
    async def slow_to_report_commits(call, *arguments):
        await trio.sleep(1e-8)
        result = call(*arguments)
        await trio.sleep(0.2 if call == store.commit else 0)
        return result

    store = ShakyStore()
    async with open_world(store, offload=slow_to_report_commits, max_guests=1) as world:
        await trio.sleep(0.01)
        token = {"token": (await leave(await world.player())).token} if returning else {}
        ann, late = await world.connect(), await world.connect()
        await ann.send("hello", name="Ann", **token)
        await trio.sleep(0.1)
        assert await late.refusal("hello", name="Late") == "too_many_guests"
        assert store.personal_data.guest_of((await ann.receive())["player"])


async def test_a_guest_whom_another_node_has_replaced_keeps_the_token_by_sitting_down(world, monkeypatch):
    monkeypatch.setattr(world.node.cluster, "shared", True)
    ann, store = await world.player(), world.node.store.sync
    assert store.guests.drop(store.personal_data.guest_of(ann.player))
    await ann.ask("create", "table")
    await leave(ann)
    assert await is_known(world, ann)


@config(max_guests=1, per_address=2)
async def test_one_address_replaces_guests_more_slowly_than_it_adds_them(world):
    for _ in range(3):
        await leave(await world.player())
    assert await (await world.connect()).refusal("hello", name="Late") == "too_many_guests"
    await world.player(address="198.51.100.7")


def crowded_store(unused):
    """Forty steps of a search lie before the first unused guest. Returns its options too."""
    store, names, now = ShakyStore(), [f"g{n}" for n in range(40 * GUESTS_AT_ONCE)], time.time()
    store.commit([*(guest(name, now - 9) for name in names), finished("A", *names, at=now)])
    store.commit([guest(f"unused{n:04}", now - 5) for n in range(unused)])
    return store, {"max_guests": len(names) + unused, "ping_interval_s": 1e6}


async def test_the_guests_in_use_are_not_searched_again_for_each_newcomer(autojump_clock, monkeypatch):
    store, options = crowded_store(unused=20)
    async with open_world(store, **options) as world:
        await trio.sleep(0.01)
        steps, search = [], store.guests.unused
        monkeypatch.setattr(store.guests, "unused", lambda after: steps.append(after) or search(after))
        await world.players(20)
        assert steps == []
        assert await (await world.connect()).refusal("hello", name="Late") == "too_many_guests"
        assert len(steps) < 10


async def test_a_newcomer_does_not_wait_for_the_first_search_after_a_start(autojump_clock):
    async def slow_searches(call, *arguments):
        await trio.sleep(0.05 if call == store.guests.unused else 1e-8)
        return call(*arguments)

    store, options = crowded_store(unused=2000)
    async with open_world(store, offload=slow_searches, **options) as world:
        await trio.sleep(0.01)
        await world.player()
        assert [bool(store.guest(name)) for name in (b"unused0000", b"unused1000")] == [True, False]
        await trio.sleep(10)
        await world.player()
        assert not store.guest(b"unused0000")
