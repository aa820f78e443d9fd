"""Tables that a backend opens for named players."""

import pytest
import trio

from tests.server.admin.calls import TOKEN, call, call_process
from tests.server.backend.studio import ok, studio
from tests.support.games import catch_up
from tests.support.world import ShakyStore, open_world

pytestmark = pytest.mark.config(admin_token=TOKEN)


async def reserve(world, peers, **more):
    status, answer = await call(world, "tables", {"players": [peer.player for peer in peers], **more})
    assert status == 200, answer
    return answer["table"]


async def test_only_the_named_may_join_and_the_game_starts_once_they_all_have(world, autojump_clock):
    ann, bob, stranger = await world.players(3)
    table = await reserve(world, [ann, bob], bots=["easy"], settings={"jackpot": True}, reference="m-1")
    lobby = await ann.ask("join", "table", table=table)
    assert (lobby["reserved"], lobby.get("host"), lobby["expires_in_ms"]) == (True, None, 600_000)
    assert lobby["expected"] == [{"player": bob.player, "name": "Invited player"}]
    assert (lobby["settings"]["max_players"], lobby["settings"]["jackpot"]) == (3, True)
    assert await stranger.refusal("join", table=table) == "not_invited"
    assert (await stranger.ask("list", "tables"))["tables"] == []
    for request in ("start", "add_bot"):
        assert await ann.refusal(request) == "not_host"
    assert [each for each in await ann.idle(60) if each["type"] == "snapshot"] == []

    assert (await bob.ask("join", "table", table=table))["starts_in_ms"] == 2000
    assert await stranger.refusal("join", table=table) == "not_invited"
    seats = (await ann.expect("snapshot"))["seats"]
    assert {seat.get("bot") or seat["name"] for seat in seats} == {"P0", "P1", "easy"}
    assert (await call(world, f"tables/{table}"))[1]["reference"] == "m-1"


@pytest.mark.parametrize("how", ["leaves", "drops"])
async def test_the_seat_of_a_player_who_goes_before_the_start_stays_theirs(world, autojump_clock, how):
    ann, bob, cy, stranger = await world.players(4)
    table = await reserve(world, [ann, bob, cy])
    for peer in (ann, bob):
        await peer.ask("join", "table", table=table)
    if how == "leaves":
        await cy.ask("join", "table", table=table)
        await bob.ask("leave", "left")
    else:
        await bob.reset()
    async with trio.open_nursery() as nursery:
        for peer in (ann, cy, stranger):
            nursery.start_soon(peer.idle, 100)
    assert (ann.table["status"], ann.table.get("starts_in_ms")) == ("lobby", None)
    assert {"player": bob.player, "name": "P1"} in ann.table["expected"]
    assert await stranger.refusal("join", table=table) == "not_invited"
    bob = await world.come_back(bob)
    for peer in (bob, cy) if how == "drops" else (bob,):
        await peer.ask("join", "table", table=table)
    await ann.expect("snapshot")


@pytest.mark.parametrize("away_s", [5, 100])
async def test_the_game_never_starts_while_one_of_them_is_away(world, autojump_clock, away_s):
    ann, bob = await world.players(2)
    await ann.ask("join", "table", table=(table := await reserve(world, [ann, bob])))
    await ann.reset()
    await bob.idle(away_s)
    await bob.ask("join", "table", table=table)
    await bob.idle(10)
    assert bob.table["status"] == "lobby"
    ann = await world.come_back(ann)
    if ann.table is None:  # The grace has run out, so the seat is only held.
        await ann.ask("join", "table", table=table)
    await bob.expect("snapshot")


async def test_the_last_to_come_is_in_time_at_the_last_moment_unless_the_node_drains(world, autojump_clock):
    for draining, outcome in ((True, "left"), (False, "snapshot")):
        ann, bob = await world.players(2)
        await ann.ask("join", "table", table=(table := await reserve(world, [ann, bob], wait_seconds=10)))
        await call(world, "drain", {"draining": draining})
        await ann.idle(9.9)
        await bob.ask("join", outcome, table=table)
        await call(world, "drain", {"draining": False})


async def test_a_ban_closes_a_table_that_waits_for_the_player_and_no_other_opens(world):
    ann, bob = await world.players(2)
    await ann.ask("join", "table", table=await reserve(world, [ann, bob]))
    await call(world, f"players/{bob.player}/ban", {})
    assert (await ann.expect("left"))["reason"] == "closed"
    status, answer = await call(world, "tables", {"players": [ann.player, bob.player]})
    assert (status, answer["error"]) == (409, "banned")


async def test_a_request_does_not_wait_out_an_outage(world, autojump_clock):
    world.node.store.sync.down = True
    assert (await call(world, "tables", {"players": ["a", "b"]}))[0] == 504


async def test_it_expires_on_time_however_much_the_others_chat(world, autojump_clock):
    ann, bob = await world.players(2)
    table, began_at = await reserve(world, [ann, bob], wait_seconds=30, reference="m"), trio.current_time()
    await ann.ask("join", "table", table=table)
    await ann.idle(20)
    await ann.ask("chat", "chat", text="Anyone?")
    assert (await ann.expect("left"))["reason"] == "expired"
    assert trio.current_time() - began_at == pytest.approx(30, abs=0.1)
    assert (await call(world, f"tables/{table}"))[0] == 404
    assert await reserve(world, [ann, bob], reference="m") == table
    assert await bob.refusal("join", table=table) == "no_such_table"


@pytest.mark.config(admin_token=TOKEN, max_tables=1)
async def test_one_that_nobody_has_come_to_keeps_its_room_until_it_expires(world, autojump_clock):
    [ann] = await world.players(1)
    await call(world, "tables", {"players": ["a", "b"], "wait_seconds": 100})
    await ann.idle(99)
    assert await ann.refusal("create") == "too_many_tables"
    await ann.idle(2)
    await ann.ask("create", "table")


@pytest.mark.config(admin_token=TOKEN, per_address=2)
async def test_a_backend_is_not_held_to_one_addresss_share_of_tables(world):
    for _ in range(5):
        assert (await call(world, "tables", {"players": ["a", "b"]}))[0] == 200
    assert len(world.node.registry.handles) == 5


async def test_the_same_reference_gives_the_same_table_also_at_once_and_after_a_crash():
    store, match, tables = ShakyStore(), {"players": ["a", "b"], "reference": "m"}, []

    async def create():
        tables.append((await call(world, "tables", match))[1]["table"])

    async with open_world(store, admin_token=TOKEN) as world:
        async with trio.open_nursery() as nursery:
            for _ in range(5):
                nursery.start_soon(create)
        await trio.sleep(0.1)
        assert list(world.node.registry.handles) == tables[:1]
    async with open_world(store, seed=2, admin_token=TOKEN) as world:
        await create()
        assert list(world.node.registry.handles) == list(set(tables))
        status, answer = await call(world, "tables", match | {"players": ["a", "c"]})
        assert (status, answer["error"]) == (409, "reference_taken")
        assert await (await world.player()).refusal("join", table=tables[0]) == "not_invited"


async def test_removing_a_named_player_before_the_start_closes_the_table(world):
    ann, bob = await world.players(2)
    await ann.ask("join", "table", table=(table := await reserve(world, [ann, bob])))
    await catch_up([ann])
    assert (await call(world, f"tables/{table}/remove", {"player": bob.player}))[0] == 200
    assert (await ann.expect("left"))["reason"] == "closed"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "`players`"),
        ({"players": ["a"]}, "2 to 12 in all, not 1"),
        ({"players": [], "bots": ["easy", "easy"]}, "$.players"),
        ({"players": ["a", "a"]}, "twice"),
        ({"players": ["a", "b\n"]}, "control character"),
        ({"players": ["a", "b"], "bots": ["easy"] * 11}, "not 13"),
        ({"players": ["a"], "bots": ["genius"]}, "genius"),
        ({"players": ["a", "b", "c"], "settings": {"max_players": 2}}, "2 to 2 in all"),
        ({"players": ["a", "b"], "settings": {"round_limt": 2}}, "round_limt"),
        ({"players": ["a", "b"], "reference": ""}, "$.reference"),
        ({"players": ["a", "b"], "wait_seconds": 0}, "$.wait_seconds"),
    ],
)
async def test_a_wrong_request_names_its_cause_and_opens_nothing(world, body, cause):
    status, answer = await call(world, "tables", body)
    assert (status, world.node.registry.handles) == (400, {})
    assert cause in answer["message"]


@pytest.mark.slow
async def test_in_a_cluster_a_draining_node_passes_the_request_on_and_any_node_knows_the_reference(tmp_path):
    async with studio("cluster", tmp_path) as (one, other, _):
        ok(one, "POST", "drain")
        match = {"players": ["a", "b"], "reference": "m"}
        created = ok(one, "POST", "tables", match)
        assert created["node"] == other.ws_url
        assert {ok(node, "POST", "tables", match)["table"] for node in (one, other)} == {created["table"]}
        status, answer = call_process(one, "tables?here=1", {"players": ["a", "b"]})
        assert (status, answer["error"]) == (409, "draining")
