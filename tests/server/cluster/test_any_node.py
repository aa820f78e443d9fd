"""What a player can do at a node that does not have their table."""

import json

import pytest
import trio

from moguls.protocol import connect
from tests.server.admin.calls import TOKEN, call_process
from tests.server.cluster.nodes import await_beats, cluster
from tests.server.store.postgres import sql
from tests.support.games import begin, gather, play_to_the_end

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def nodes():
    with cluster(2, "--admin-token", TOKEN) as nodes:
        yield nodes


@pytest.fixture
def drain(nodes):
    def set_draining(node, draining=True):
        assert call_process(node, "drain", {"draining": draining})[0] == 200
        await_beats(node.store)

    yield set_draining
    for node in nodes:
        call_process(node, "drain", {"draining": False})
    await_beats(nodes[0].store)


async def test_a_token_is_known_everywhere_and_leads_to_its_seat(nodes, guests):
    near, far = nodes
    first = await guests.greet(near)
    second = await guests.greet(far, first.token)
    assert second.player == first.player
    await begin([second], bots=1)
    assert (await (await guests.dial(near)).ask("hello", "moved", token=first.token))["url"] == far.ws_url
    assert (await guests.resume(far, first)).seat == second.seat
    assert await second.close_code() == 4000


async def test_a_second_connection_at_another_node_cannot_take_a_second_seat(nodes, guests):
    near, far = nodes
    first = await guests.greet(near)
    second = await guests.greet(far, first.token)
    await begin([first], bots=1, turn_seconds=0)
    lobby = await gather([await guests.greet(far)])
    for kind, fields in (("create", {}), ("quick_match", {}), ("join", {"table": lobby})):
        assert await second.refusal(kind, **fields) == "at_a_table"
    assert (await guests.resume(near, first)).seat == first.seat


async def test_a_seat_taken_at_the_same_instant_elsewhere_does_not_hide_the_running_game(nodes, guests):
    near, far = nodes
    first = await guests.greet(near)
    second = await guests.greet(far, first.token)
    lobby = await gather([second])
    sql(
        near.store, "DELETE FROM moguls.all_seats WHERE table_id = %s", lobby
    )  # As if it were not stored yet.
    await begin([first], bots=1, turn_seconds=0)
    await second.ask("add_bot", "table")
    assert (await guests.resume(near, first)).table["table"] == first.table["table"]
    await second.ask("leave", "left")
    assert (await guests.resume(near, first)).table["table"] == first.table["table"]


async def test_a_broken_table_does_not_hold_its_players_at_its_node(nodes, guests):
    near, far = nodes
    [player] = await begin([await guests.greet(near)], bots=1, turn_seconds=0)
    table = player.table["table"]
    sql(near.store, f"ALTER TABLE moguls.journal ADD CHECK (table_id <> '{table}') NOT VALID")
    await player.send("act", id=1, action={"type": "resign"})
    near.logs.remove(near.wait_for("table.broken", table=table))
    await_beats(near.store)
    await gather([await guests.greet(far, player.token)])


async def test_a_node_of_format_1_sees_one_seat_for_each_player_and_the_right_one(nodes, guests):
    near, far = nodes
    first = await guests.greet(near)
    second = await guests.greet(far, first.token)
    await begin([first, await guests.greet(near), await guests.greet(near)], turn_seconds=0)
    await first.act("resign")
    lobby = await gather([second])
    assert sql(near.store, "SELECT table_id FROM moguls.seats WHERE player = %s", first.player) == [(lobby,)]


async def test_moved_carries_the_ref_in_place_of_an_answer(nodes, guests):
    near, far = nodes
    table, friend = await gather([await guests.greet(far)]), await guests.greet(near)
    await friend.send("join", table=table, ref=7)
    assert await friend.idle(1) == [{"type": "moved", "url": far.ws_url, "ref": 7}]


async def test_a_private_link_works_everywhere_and_is_listed_nowhere(nodes, guests):
    near, far = nodes
    table = await gather([await guests.greet(far)], private=True)
    friend = await guests.greet(near)
    for kind in ("watch", "join"):
        assert (await friend.ask(kind, "moved", table=table.upper()))["url"] == far.ws_url
    assert await friend.refusal("join", table="nosuchtable") == "no_such_table"
    assert table not in json.dumps(await friend.ask("list", "tables"))
    arrived = await guests.greet(far, friend.token)
    assert len((await arrived.ask("join", "table", table=table))["seats"]) == 2


async def test_the_list_follows_a_table_of_another_node_and_its_record_is_served(nodes, guests):
    near, far = nodes
    host, reader = await guests.greet(far), await guests.greet(near)
    table = await gather([host], bots=1, round_limit=1)

    async def await_listing(status):
        page = await reader.ask("list", "tables", status=status)
        while (table, status) not in [(each["table"], each["status"]) for each in page["tables"]]:
            page = await reader.expect("tables")

    await await_listing("lobby")
    await host.ask("start", "snapshot")
    await await_listing("running")
    assert near.get(f"/records/{table}")[0] == 409
    await play_to_the_end(host)
    await await_listing("finished")
    status, record = near.get(f"/records/{table}")
    assert (status, len(json.loads(record)["actions"])) == (200, host.seq)
    assert record == far.get(f"/records/{table}")[1]


async def test_a_quick_match_gathers_players_from_all_nodes(nodes, guests):
    near, far = nodes
    first, second = await guests.greet(far), await guests.greet(near)
    table = (await first.ask("quick_match", "table"))["table"]
    assert (await second.ask("quick_match", "moved"))["url"] == far.ws_url
    second = await guests.greet(far, second.token)
    assert (await second.ask("quick_match", "table"))["table"] == table
    for peer in (first, second):
        await peer.ask("leave", "left")


async def test_a_draining_node_draws_no_quick_matches_and_passes_new_tables_on(nodes, guests, drain):
    near, far = nodes
    stranded, newcomer, latecomer = await guests.greet(far), await guests.greet(near), await guests.greet(far)
    await stranded.ask("quick_match", "table")
    drain(far)
    assert (await latecomer.ask("quick_match", "moved"))["url"] == near.ws_url
    assert (await latecomer.ask("create", "moved", anywhere=True))["url"] == near.ws_url
    assert await latecomer.refusal("create") == "draining"
    assert (await newcomer.ask("quick_match", "table"))["table"] != stranded.table["table"]
    drain(near)
    assert await latecomer.refusal("quick_match") == "draining"
    for peer in (stranded, newcomer):
        await peer.ask("leave", "left")


async def test_tables_that_are_all_opened_at_one_node_spread_over_three():
    async def host(url, task_status):
        async with connect(url, name="Ann") as client:
            task_status.started(await client.create())
            await trio.sleep_forever()

    with cluster(3) as nodes:
        async with trio.open_nursery() as hosts:
            for _ in range(12):
                await hosts.start(host, nodes[0].ws_url)
            hosts.cancel_scope.cancel()
        assert [node.stop() for node in nodes] == [0, 0, 0]
    shares = [len(node.events("table.created")) for node in nodes]
    assert (sum(shares), min(shares) >= 2) == (12, True), shares


async def test_any_node_knows_what_a_link_leads_to_and_that_a_lobby_is_empty(guests):
    with cluster(2) as (near, far):
        host, looker = await guests.greet(near), await guests.greet(far)
        table = await gather([host])
        assert json.loads(far.get(f"/tables/{table}")[1]) == {"table": table, "status": "lobby"}
        assert (await looker.ask("list", "tables"))["total"] == 1
        await host.reset()
        await looker.expect("tables", total=0)


async def test_a_rematch_still_holds_its_seats_after_a_change_of_node(guests):
    with cluster(2) as (leaver, heir):
        first, late = await begin([await guests.greet(leaver) for _ in range(2)], max_players=2)
        await first.act("resign")
        await first.expect("table", status="finished")
        lobby = (await first.ask("rematch", "table"))["table"]
        await late.expect("table", rematch=lobby)
        leaver.stop()
        late = await guests.resume(heir, late)
        assert await (await guests.greet(heir)).refusal("join", table=lobby) == "not_invited"
        assert (await late.ask("rematch", "table"))["table"] == lobby


async def test_a_games_moves_and_its_place_in_history_are_read_at_any_node(nodes, guests):
    near, far = nodes
    first, second = await begin([await guests.greet(near) for _ in range(2)])
    table, update = first.table["table"], await first.act("roll")
    status, body = far.get(f"/tables/{table}/moves")
    assert (status, json.loads(body)["moves"]) == (200, [{"seq": 1, "seat": 0, "events": update["events"]}])
    await second.ask("leave", "left")
    [game] = (await (await guests.greet(far, second.token)).ask("history", "games"))["games"]
    assert (game["table"], game["players"][1]["out_because"]) == (table, "left")
