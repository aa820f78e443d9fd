"""However fast one player changes a lobby, the others get few messages, and always the last state."""

import pytest
import trio

from moguls.server.table.timing import CHANGES_AT_ONCE, LOBBY_LIFE_S
from tests.support.games import catch_up, gather


def tables(messages):
    return [each for each in messages if each["type"] == "table"]


@pytest.mark.parametrize(
    ("kind", "fields"), [("entropy", {"entropy": "e"}), ("configure", {"settings": {"jackpot": True}})]
)
async def test_a_request_that_changes_nothing_is_answered_to_its_sender_alone(world, kind, fields):
    host, guest = peers = await world.players(2)
    await gather(peers)
    first = await host.ask(kind, "table", **fields)
    await catch_up(peers)
    writes = world.node.metrics._writes
    assert await host.ask(kind, "table", **fields) == first
    assert (await guest.idle(2), world.node.metrics._writes) == ([], writes)


@pytest.mark.config(ping_interval_s=1e6)
async def test_such_a_request_still_keeps_the_lobby_open(world):
    host, guest = peers = await world.players(2)
    await gather(peers)
    await host.ask("entropy", "table", entropy="e")
    await guest.idle(LOBBY_LIFE_S - 10)
    assert "expires_in_ms" in guest.table
    await host.send("entropy", entropy="e")
    await guest.idle(60)
    assert "expires_in_ms" not in guest.table
    assert not world.events("table.closed")


async def new_entropy(world, peer, number):
    await peer.ask("entropy", "table", entropy=str(number))
    assert peer.table["seats"][0]["entropy"] == str(number)
    return peer


async def bots_in_and_out(world, peer, number):
    bot = (await peer.ask("add_bot", "table"))["seats"][2]["player"]
    assert len((await peer.ask("remove", "table", player=bot))["seats"]) == 2
    return peer


async def leave_and_join(world, peer, number):
    await peer.ask("leave", "left")
    assert len((await peer.ask("join", "table", table=peer.table["table"]))["seats"]) == 2
    return peer


async def reconnect(world, peer, number):
    await peer.reset()
    await trio.sleep(1e-4)
    return await world.come_back(peer)


@pytest.mark.parametrize("change", [new_entropy, bots_in_and_out, leave_and_join, reconnect])
async def test_a_flood_of_changes_is_coalesced_for_those_who_did_not_make_them(world, change):
    maker, other = peers = await world.players(2)
    await gather(peers)
    await maker.catch_up()
    for number in range(4 * CHANGES_AT_ONCE):
        maker = await change(world, maker, number)
    assert len(tables(await other.idle(1))) <= CHANGES_AT_ONCE + 1
    assert other.table == maker.table


async def test_a_start_in_a_flood_shows_the_entropy_that_counts_before_the_first_snapshot(world):
    host, guest = peers = await world.players(2)
    await gather(peers)
    for number in range(2 * CHANGES_AT_ONCE):
        await host.ask("entropy", "table", entropy=str(number))
    await host.send("start")
    await guest.expect("snapshot")
    assert {seat.get("entropy") for seat in guest.table["seats"]} == {None, str(number)}
