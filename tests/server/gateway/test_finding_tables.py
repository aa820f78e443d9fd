import pytest
import trio

from tests.support.games import begin, gather


def listed(page):
    return [listing["table"] for listing in page["tables"]]


async def test_the_list_has_lobbies_first_and_no_private_table(world):
    running, waiting, hidden, reader = await world.players(4)
    await begin([running], bots=1)
    await gather([waiting])
    secret_table = await gather([hidden], private=True)
    page = await reader.ask("list", "tables")
    assert listed(page) == [waiting.table["table"], running.table["table"]]
    assert (page["tables"][1]["host"], page["tables"][1]["players"]) == ("P0", 2)
    assert listed(await reader.ask("list", "tables", status="running")) == [running.table["table"]]
    await reader.ask("join", "table", table=secret_table)


async def test_a_table_made_private_leaves_the_list(world):
    host, reader = await world.players(2)
    await gather([host])
    await reader.ask("list", "tables")
    await host.send("configure", settings={"private": True})
    assert listed(await reader.expect("tables")) == []


async def test_many_changes_come_as_one_page_and_none_as_nothing(world):
    reader = await world.player()
    await reader.ask("list", "tables")
    tables = [await gather([host]) for host in await world.players(45)]
    (page,) = await reader.idle(10)
    assert (page["total"], page["pages"], listed(page)) == (45, 3, tables[:20])
    assert listed(await reader.ask("list", "tables", page=2)) == tables[40:]
    assert listed(await reader.ask("list", "tables", page=9)) == []
    await reader.send("unlist")
    await gather([await world.player()])
    assert await reader.idle(10) == []


async def test_a_quick_match_starts_by_itself_with_bots_in_the_empty_seats(world):
    ann, bob = await world.players(2)
    assert (await ann.ask("quick_match", "table"))["starts_in_ms"] == 15_000
    await trio.sleep(5)
    assert (await bob.ask("quick_match", "table"))["starts_in_ms"] == 10_000
    seats = (await ann.expect("snapshot", within=10.1))["seats"]
    assert sorted("bot" in seat for seat in seats) == [False, False, True, True]


@pytest.mark.parametrize("crowd", [12, 80])
async def test_a_crowd_of_quick_matches_is_seated_in_fours(world, crowd):
    peers = await world.players(crowd)
    for peer in peers:
        await peer.send("quick_match")
    snapshots = [await peer.expect("snapshot", within=2.1) for peer in peers]
    assert len({snapshot["table"] for snapshot in snapshots}) == crowd // 4
    assert not any("bot" in seat for snapshot in snapshots for seat in snapshot["seats"])
