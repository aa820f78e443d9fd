from urllib.parse import quote

import pytest
import trio

from moguls.server.http.admin.service import LISTED_TABLES
from moguls.server.http.bearer import GUESS_EVERY_S, GUESSES_AT_ONCE
from moguls.server.observe.figures import SAMPLE_S, p99_ms
from moguls.server.table.lobby import QUICK_WAIT_S
from tests.server.admin.calls import TOKEN, call
from tests.support.games import begin, gather
from tests.support.world import ShakyStore, open_world

pytestmark = pytest.mark.config(admin_token=TOKEN)


async def found(world, query=""):
    return [table["table"] for table in (await call(world, f"tables?{query}"))[1]["tables"]]


@pytest.mark.config()
async def test_without_a_token_there_is_no_admin(world):
    for path in ("/admin", "/admin/", "/admin/page/main.js", "/admin/api/status"):
        assert (await world.http(path))[0] == 404
    assert (await call(world, "drain", {}))[0] == 404


@pytest.mark.config(admin_token=TOKEN, metrics_token="only-for-the-metrics")
@pytest.mark.parametrize("token", [None, "wrong", TOKEN + "x", TOKEN[:-1], "only-for-the-metrics", "é"])
async def test_the_page_is_open_but_the_api_needs_the_token(world, token):
    assert (await world.http("/admin"))[0] == 200
    for path, body in (("status", None), ("nonsense", None), ("drain", {})):
        assert (await call(world, path, body, token))[0] == 401
    assert not world.node.registry.draining


@pytest.mark.config(admin_token=TOKEN, metrics_token="only-for-the-metrics", per_address=100)
async def test_guessing_at_any_route_holds_up_that_address_alone(world):
    for _ in range(GUESSES_AT_ONCE):
        guess = b"GET /metrics HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer guess\r\n\r\n"
        assert (await world.http(guess))[0] == 401
    assert (await call(world, "status"))[0] == 429
    assert (await call(world, "status", address="192.0.2.2"))[0] == 200
    await trio.sleep(GUESS_EVERY_S + 0.1)
    assert [(await call(world, "status"))[0] for _ in range(30)] == [200] * 30


async def test_the_figures_follow_play(world):
    first, _ = await begin(await world.players(2))
    await first.act("roll")
    await trio.sleep(2.5 * SAMPLE_S)
    [node] = (await call(world, "status"))[1]["nodes"]
    assert (node["connections"], node["tables"]["running"], node["ready"]) == (2, 1, True)
    assert [sample["commands_per_s"] for sample in node["samples"]] == [1 / SAMPLE_S, 0]
    assert [sample.get("command_p99_ms") for sample in node["samples"]] == [1, None]


def test_the_99th_percentile_is_the_bound_that_holds_it():
    assert [p99_ms([99, 1]), p99_ms([98, 2]), p99_ms([0] * 12 + [1]), p99_ms([0])] == [1, 2.5, 10_000, None]


async def test_a_table_is_found_by_id_player_name_or_status(world):
    ann, bob, cy = [await world.player(name) for name in ("Ann", "Bob Two", "Cy Three")]
    await begin([ann, bob])
    game, lobby = ann.table["table"], await gather([cy], private=True)
    assert await found(world) == [lobby, game]
    assert await found(world, f"q={game[:6].upper()}") == await found(world, "q=bob+t") == [game]
    assert await found(world, "status=lobby") == await found(world, "q=cy+three") == [lobby]
    assert await found(world, "q=bob+t&status=lobby") == []
    await bob.reset()
    assert await found(world, f"q={bob.player}") == [game]


@pytest.mark.parametrize("name", ["می\u200cشل", "Ann\u200f!", "Jo\u00a0Ann"], ids=ascii)
async def test_any_name_that_a_player_may_have_can_be_searched_for(world, name):
    table = await gather([await world.player(name)])
    assert await found(world, f"q={quote(name)}") == [table]


async def test_a_lobby_is_shown_without_a_snapshot(world):
    host = await world.player()
    table = await gather([host])
    assert await call(world, f"tables/{table}") == (
        200,
        {"node": "this node", "table": host.table, "chat": [], "spectators": []},
    )


async def test_the_list_is_bounded_and_says_how_many_there_are(world):
    for peer in await world.players(LISTED_TABLES + 1):
        await gather([peer])
    answer = (await call(world, "tables"))[1]
    assert (len(answer["tables"]), answer["total"]) == (LISTED_TABLES, LISTED_TABLES + 1)


async def test_inspecting_shows_what_a_spectator_sees_and_no_more(world):
    first, _ = await begin(await world.players(2), turn_seconds=0)
    await first.act("roll")
    table = first.table["table"]
    report = (await call(world, f"tables/{table}"))[1]
    spectator = await world.player(encoding="json")
    snapshot = await spectator.ask("watch", "snapshot", table=table)
    assert spectator.table.pop("watchers") == [{"player": spectator.player, "name": "Ann"}]
    assert report == {
        "node": "this node",
        "table": spectator.table | {"spectators": 0},
        "snapshot": snapshot,
        "chat": [],
        "spectators": [],
    }
    assert "secret" not in report["table"]


async def test_a_removed_player_resigns_and_the_rest_play_on(world):
    first, second, third = await begin(await world.players(3))
    table = first.table["table"]
    assert (await call(world, f"tables/{table}/remove", {"player": third.player}))[0] == 200
    await third.expect("left", reason="removed")
    await second.expect("update", cause="removed")
    await first.act("roll")
    assert world.events("admin.remove", table=table, player=third.player, address="192.0.2.1")
    assert (await call(world, f"tables/{table}/remove", {"player": third.player}))[1][
        "error"
    ] == "no_such_player"
    assert world.events("admin.failed", code="no_such_player")


async def test_closing_a_table_sends_everyone_away(world):
    peers = await begin(await world.players(2))
    table = peers[0].table["table"]
    assert (await call(world, f"tables/{table}/close", b""))[0] == 200
    for peer in peers:
        await peer.expect("left", reason="closed")
    assert (await call(world, f"tables/{table}"))[1]["closed"]
    assert (await call(world, f"tables/{table}/close", {}))[0] == 404
    assert world.events("admin.close", table=table)
    assert world.resignations() == []


async def test_an_announcement_reaches_players_at_a_table_or_not(world):
    peers = await world.players(2)
    await gather(peers[:1])
    assert (await call(world, "announce", {"text": "Back at <noon>."}))[0] == 200
    for peer in peers:
        await peer.expect("notice", text="Back at <noon>.")
    assert world.events("admin.announce", text="Back at <noon>.")


async def test_draining_stops_new_games_only_and_can_be_undone(world):
    first, _ = await begin(await world.players(2), turn_seconds=0)
    waiting, newcomer = await world.players(2)
    await waiting.ask("quick_match", "table")
    assert (await call(world, "drain", {}))[1]["draining"] is True
    assert (await world.http("/readyz"))[0] == 503
    assert await newcomer.refusal("create") == await newcomer.refusal("quick_match") == "draining"
    await first.act("roll")
    await waiting.idle(2.5 * QUICK_WAIT_S)
    assert (waiting.table["status"], waiting.table["starts_in_ms"]) == ("lobby", QUICK_WAIT_S * 1000)

    await call(world, "drain", {"draining": False})
    assert (await world.http("/readyz"))[0] == 200
    await waiting.expect("snapshot")
    assert [line["draining"] for line in world.events("admin.drain")] == [True, False]


async def test_a_node_that_is_stopping_stays_drained(world):
    await world.node.stop()
    assert (await call(world, "drain", {"draining": False}))[1]["error"] == "stopping"
    assert world.node.registry.draining


async def test_a_table_that_waits_for_the_store_holds_up_no_operator(autojump_clock):
    store = ShakyStore()
    async with open_world(store, admin_token=TOKEN) as world:
        first, _ = await begin(await world.players(2))
        store.down = True
        await first.send("act", id=1, action={"type": "roll"})
        await first.expect("paused")
        assert (await call(world, f"tables/{first.table['table']}"))[0] == 504
        assert (await call(world, "status"))[1]["nodes"][0]["paused"]
        store.down = False
        await first.expect("update", id=1)


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("announce", {"text": "a\nb"}, 400),
        ("announce", {"text": " "}, 400),
        ("announce", {"text": "x" * 501}, 400),
        ("announce", b'{"text": "\xff"}', 400),
        ("announce", b'{"text": "\\ud800"}', 400),
        ("announce", b"[" * 9000, 400),
        ("drain", {"drainng": False}, 400),
        ("drain", {"draining": "no"}, 400),
        ("drain", {"node": "ws://unknown.invalid/ws"}, 404),
        ("drain", None, 404),
        ("/", None, 404),
        ("tables?status=asleep", None, 400),
        ("tables?q=%00", None, 400),
        ("tables/%00%ff", None, 404),
        ("tables/unknown/close", {}, 404),
    ],
)
async def test_a_wrong_request_gets_its_cause_and_does_nothing(world, path, body, status):
    answered, answer = await call(world, path, body)
    assert (answered, answer.keys()) == (status, {"error", "message"})
    assert not world.events("admin.announce") + world.events("admin.drain")
