"""A request with a `ref` gets exactly one answer, last, and for its sender alone."""

import pytest

from moguls.engine import Game
from tests.support.games import begin, gather


async def answers(peer, kind, **fields):
    await peer.send(kind, **fields)
    return [(each.get("code", each["type"]), each.get("ref")) for each in await peer.idle(0.1)]


async def test_every_kind_of_request_gets_its_ok_after_all_that_it_caused(world):
    peer, other = await world.connect(), await world.player()
    others_table = await gather([other])
    for kind, fields, caused in [
        ("ping", {}, ["pong"]),
        ("hello", {"name": "Ann"}, ["welcome"]),
        ("list", {}, ["tables"]),
        ("unlist", {}, []),
        ("watch", {"table": others_table}, ["table"]),
        ("join", {"table": others_table}, ["table"]),
        ("leave", {}, ["left"]),
        ("quick_match", {}, ["table"]),
        ("leave", {}, ["left"]),
        ("create", {}, ["table"]),
        ("add_bot", {}, ["table"]),
        ("configure", {"settings": {"round_limit": 9}}, ["table"]),
        ("entropy", {"entropy": "e"}, ["table"]),
        ("chat", {"text": "hi"}, ["chat"]),
    ]:
        assert await answers(peer, kind, ref=kind, **fields) == [
            *((each, None) for each in caused),
            ("ok", kind),
        ]
    assert await answers(peer, "remove", ref=1, player=peer.table["seats"][1]["player"]) == [
        ("table", None),
        ("ok", 1),
    ]
    assert not [message for message in await other.idle(1) if message["type"] == "ok"]


async def test_in_a_game_too(world):
    host, guest = peers = await world.players(2)
    await gather(peers)
    assert await answers(host, "start", ref=1) == [("table", None), ("snapshot", None), ("ok", 1)]
    assert await answers(host, "sync", ref=2) == [("snapshot", None), ("ok", 2)]
    assert await answers(host, "ping", ref=3) == [("pong", None), ("ok", 3)]
    resign = {"id": 1, "action": {"type": "resign"}}
    assert await answers(host, "act", ref=4, **resign) == [("update", None), ("table", None), ("ok", 4)]
    assert await answers(host, "act", ref=5, **resign) == [("duplicate", 5)]
    assert await answers(host, "rematch", ref=6) == [("table", None), ("ok", 6)]
    back = await answers(await world.connect(), "hello", token=guest.token, ref=7)
    assert back == [("welcome", None), ("table", None), ("snapshot", None), ("ok", 7)]


@pytest.mark.parametrize("encoding", ["cbor", "json"])
@pytest.mark.parametrize("ref", [0, -1, 2**63 - 1, "", "é" * 64])
async def test_a_ref_comes_back_as_it_was_sent(world, ref, encoding):
    peer = await world.player(encoding=encoding)
    assert await answers(peer, "unlist", ref=ref) == [("ok", ref)]
    assert await answers(peer, "start", ref=ref) == [("not_at_a_table", ref)]
    assert await answers(peer, "fly", ref=ref) == [("bad_message", ref)]
    assert await answers(peer, "create", settings={"colour": 1}, ref=ref) == [("bad_message", ref)]


@pytest.mark.parametrize("ref", [1.5, True, 2**63, "x" * 65, [1]])
async def test_what_is_no_ref_is_refused_with_the_cause(world, ref):
    error = await (await world.player()).ask("unlist", "error", ref=ref)
    assert (error["code"], "$.ref" in error["message"], "ref" in error) == ("bad_message", True, False)


async def test_of_three_who_add_a_bot_for_two_seats_one_is_refused(world):
    peers = await world.players(3)
    await gather(peers, max_players=5)
    for peer in peers:
        await peer.send("add_bot", ref="bot")
    heard = [each.get("code", each["type"]) for peer in peers for each in await peer.idle(1) if "ref" in each]
    assert sorted(heard) == ["ok", "ok", "table_full"]


@pytest.mark.config(rate=1)
async def test_a_request_that_came_too_fast_is_named(world):
    peer = await world.player()
    await peer.stream.send_all(b"".join(peer.frame("ping", ref=ref) for ref in range(20)))
    heard = {each["ref"]: each.get("code", "ok") for each in await peer.idle(1) if "ref" in each}
    assert [heard[ref] for ref in range(20)] == ["ok"] * 9 + ["rate_limited"] * 11


async def test_more_requests_than_an_inbox_holds_are_each_answered_once(world):
    peer = await world.player()
    await gather([peer])
    await peer.stream.send_all(b"".join(peer.frame("entropy", entropy="e", ref=ref) for ref in range(300)))
    assert [each["ref"] for each in await peer.idle(5) if "ref" in each] == list(range(300))


@pytest.mark.config(faults_expected=True)
async def test_a_request_that_breaks_its_table_is_answered_too(world, monkeypatch):
    mover, _ = await begin(await world.players(2))
    monkeypatch.setattr(Game, "apply", None)
    heard = await answers(mover, "act", id=1, action={"type": "roll"}, ref=1)
    assert heard == [("table_broken", None), ("left", None), ("no_such_table", 1)]
