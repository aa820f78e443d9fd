"""Reading chat, removing, banning, searching and announcing."""

from urllib.parse import quote

import pytest
import trio

from tests.server.admin.calls import TOKEN, call
from tests.server.backend.studio import STORES, ok, studio
from tests.server.backend.test_results import finish_a_game
from tests.support.games import begin, catch_up, gather
from tests.support.waiting import until
from tests.support.world import ShakyStore, open_world, without_threads

pytestmark = pytest.mark.config(admin_token=TOKEN)


async def found(world, text="", status=""):
    answer = (await call(world, f"tables?q={quote(text, safe='')}&status={status}"))[1]
    assert answer["total"] == len(answer["tables"])
    return [each["table"] for each in answer["tables"]]


async def close_by_leaving(world, peers):
    for peer in peers:
        await peer.ask("create", "table", settings={"private": True})
        await peer.ask("leave", "left")
    await until(lambda: not world.node.registry.handles)


async def test_chat_can_be_read_while_the_game_is_kept(world):
    ann, bob = peers = await world.players(2)
    table = await finish_a_game(peers)
    await ann.ask("chat", "chat", text="<b>rude</b>")
    said = [{"player": ann.player, "name": "P0", "text": "<b>rude</b>"}]
    assert (await call(world, f"tables/{table}"))[1]["chat"] == said
    await close_by_leaving(world, [ann, bob])
    report = (await call(world, f"tables/{table.upper()}"))[1]
    assert (report["chat"], report["closed"], report["result"]["reason"]) == (said, True, "last_standing")
    assert (await call(world, f"tables/{table}/remove", {"player": ann.player}))[0] == 404
    world.node.store.sync.sweep(1e12, 0)
    assert (await call(world, f"tables/{table}"))[0] == 404


async def test_a_game_that_the_operator_closed_keeps_its_chat_and_its_secret(world):
    ann, _ = await begin(await world.players(2))
    await ann.ask("chat", "chat", text="Hello")
    await call(world, f"tables/{ann.table['table']}/close", {})
    await until(lambda: not world.node.registry.handles)
    report = (await call(world, f"tables/{ann.table['table']}"))[1]
    assert (len(report["chat"]), "result" in report, "secret" in report["table"]) == (1, False, False)
    assert (await found(world, "p0"), await found(world, "p0", "finished")) == ([ann.table["table"]], [])


async def test_search_finds_an_absent_player_a_closed_game_and_a_link(world):
    zoe, bob = await world.player("Zoë Quinn"), await world.player("Bob")
    closed = await finish_a_game([bob, zoe])
    await close_by_leaving(world, [zoe, bob])
    await begin([bob, zoe])
    running = bob.table["table"]
    await zoe.reset()
    await until(lambda: world.events("player.dropped"))
    assert await found(world, "ZOË q") == await found(world, zoe.player) == [running, closed]
    assert (await found(world), await found(world, status="finished")) == ([running], [closed])
    assert (await found(world, "zoe", "running"), await found(world, "nobody")) == ([running], [])
    for table in (running, closed):
        links = (
            f"https://a.test/x/#table={table}.",
            f"a.test/#token=t&watch={table.upper()}",
            f"/records/{table}",
        )
        for text in (*links, table[:6]):
            assert await found(world, text) == [table]


async def test_anyone_at_a_table_can_be_removed_and_hears_by_whom(world):
    host, guest, other, *watchers = await world.players(17)
    table = await gather([host, guest, other])
    for peer in watchers:
        await peer.ask("watch", "table", table=table)
    assert len((await call(world, f"tables/{table}"))[1]["spectators"]) == 14
    for by_host, by_operator in ((guest, other), watchers[:2]):
        await host.send("remove", player=by_host.player)
        assert await by_host.expect("left") == {"type": "left", "reason": "removed", "by": "host"}
        assert (await call(world, f"tables/{table}/remove", {"player": by_operator.player}))[0] == 200
        assert await by_operator.expect("left") == {"type": "left", "reason": "removed", "by": "operator"}
        assert await by_operator.refusal("join", table=table) == "removed"
    assert await watchers[1].refusal("watch", table=table) == "removed"


@pytest.mark.parametrize("when", ["before the rematch", "after leaving", "after it opens", "at the rematch"])
async def test_a_removed_player_cannot_join_the_rematch(world, when):
    ann, abuser = peers = await world.players(2)
    table = await finish_a_game(peers)
    if when == "after leaving":
        await abuser.ask("leave", "left")
    if when in ("after it opens", "at the rematch"):
        await ann.ask("rematch", "table")
    place = ann.table["table"] if when == "at the rematch" else table
    assert (await call(world, f"tables/{place}/remove", {"player": abuser.player}))[0] == 200
    await catch_up(peers)
    if ann.table["table"] == table:
        await ann.ask("rematch", "table")
    assert "expected" not in ann.table
    assert await abuser.refusal("join", table=ann.table["table"]) == "removed"


async def test_a_ban_that_leaves_a_seat_behind_says_so(world):
    abuser, _ = await begin(await world.players(2))
    world.node.registry.abandon([table := abuser.table["table"]])
    status, answer = await call(world, f"players/{abuser.player}/ban", {})
    assert (status, table in answer["message"]) == (503, True)
    assert await (await world.connect()).refusal("hello", token=abuser.token) == "banned"


@pytest.mark.parametrize("kind", STORES)
async def test_a_ban_takes_the_seat_and_holds_everywhere_until_it_is_lifted(kind, tmp_path):
    async with studio(kind, tmp_path) as (games, backend, hello):
        abuser, absent, *others = await begin([await hello(name=name) for name in "ABCD"])
        await absent.reset()
        games.wait_for("player.dropped")
        for peer in (absent, abuser):
            answer = ok(backend, "POST", f"players/{peer.player}/ban", {"reason": "Insults."})
            assert not any("error" in node for node in answer["nodes"])
        assert (await abuser.expect("left"))["by"] == "operator"
        told = await abuser.expect("error", code="banned")
        assert (told["message"].endswith("Insults."), await abuser.close_code()) == (True, 4403)
        await catch_up(others)
        assert [seat.get("out_because") for seat in others[0].table["seats"]] == ["removed"] * 2 + [None] * 2

        backend.kill()
        backend.start()
        for node in (games, backend):
            assert (await hello(node, "error", token=abuser.token)).seen == [told]
        assert [ban["player"] for ban in ok(games, "GET", "bans")["bans"]] == [abuser.player, absent.player]
        ok(games, "POST", f"players/{abuser.player}/unban")
        assert (await hello(backend, token=abuser.token)).player == abuser.player


async def test_a_ban_for_a_time_ends_by_itself(world, monkeypatch):
    ann = await world.player()
    monkeypatch.setattr("time.time", lambda: 1_800_000_000.0)
    await call(world, f"players/{ann.player}/ban", {"seconds": 3600})
    again = await world.connect()
    assert "until 2027-01-15 09:00:00 UTC" in (await again.ask("hello", "error", token=ann.token))["message"]
    monkeypatch.setattr("time.time", lambda: 1_800_003_600.0)
    await again.ask("hello", "welcome", token=ann.token)
    assert (await call(world, "bans"))[1] == {"bans": []}


async def test_a_hello_that_is_under_way_does_not_slip_past_a_ban():
    read, go_on = trio.Event(), trio.Event()

    async def offload(function, *args):
        answer = await without_threads(function, *args)
        if function.__name__ == "_seats_unless_banned":
            read.set()
            await go_on.wait()
        return answer

    async with open_world(offload=offload, admin_token=TOKEN) as world:
        ann, again = await world.player(), await world.connect()
        await again.send("hello", token=ann.token)
        await read.wait()
        await call(world, f"players/{ann.player}/ban", {})
        go_on.set()
        assert (await again.close_code(), again.seen) == (1012, [])


@pytest.mark.parametrize("body", [{"seconds": 0}, {"seconds": 1e30}, {"reason": "a\nb"}, {"second": 5}])
async def test_a_wrong_ban_bans_nobody(world, body):
    status, answer = await call(world, "players/ann/ban", body)
    assert (status, (await call(world, "bans"))[1]) == (400, {"bans": []})
    assert next(iter(body)) in answer["message"]


@pytest.mark.parametrize("kind", STORES)
async def test_an_announcement_lasts_for_later_arrivals_and_restarts_until_it_is_withdrawn(kind, tmp_path):
    notice = {"type": "notice", "text": "Restart at noon", "lasting": True}

    async def told(node):
        peer = await hello(node, name="Late")
        await peer.catch_up()
        return peer, [message for message in peer.seen if message["type"] == "notice"]

    async with studio(kind, tmp_path) as (games, backend, hello):
        ok(backend, "POST", "announce", {"text": notice["text"]})
        assert (await told(games))[1] == [notice]
        games.kill()
        games.start()
        peer, notices = await told(games)
        assert (notices, ok(games, "GET", "status?here=1")["announcement"]) == ([notice], notice["text"])
        ok(games, "DELETE", "announce")
        await peer.expect("notice_withdrawn")
        games.kill()
        games.start()
        assert (await told(games))[1] == []


async def test_an_announcement_is_shown_at_once_while_the_store_is_away(autojump_clock):
    store = ShakyStore()
    async with open_world(store, admin_token=TOKEN) as world:
        ann, _ = await begin(await world.players(2))
        store.down = True
        await ann.send("act", id=1, action={"type": "roll"})
        await ann.expect("paused")
        assert (await call(world, "announce", {"text": "We are on it"}))[0] == 200
        await ann.expect("notice")
        assert (await call(world, f"players/{ann.player}/ban", {}))[0] == 503
