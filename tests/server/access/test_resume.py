"""A `resume` token leads to its seat while the game runs, and nowhere else."""

import json

import pytest
import trio

from moguls.server.config import SignIn
from tests.server.access.hellos import answer, signed_in
from tests.support.games import begin, catch_up, gather
from tests.support.tokens import KEY, player_token
from tests.support.world import ShakyStore, open_world

ADMIN = "a" * 16
CONFIG = {"sign_in": SignIn(KEY, "HS256"), "admin_token": ADMIN, "ping_interval_s": 1e6}
pytestmark = pytest.mark.config(**CONFIG)


async def game(world, users=("ann", "bob", "cy")):
    """The players in seat order, each with their `resume`."""
    peers = await begin([await signed_in(world, player_token(user)) for user in users], turn_seconds=0)
    for peer in peers:
        peer.resume = peer.seen[-1]["resume"]
    return peers


async def request(world, method, path, bearer, body=""):
    head = f"{method} {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {bearer}\r\nConnection: close\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    return await world.http((head + body).encode())


@pytest.mark.config()
async def test_guests_get_none(world):
    ann, _ = await begin(await world.players(2))
    assert "resume" not in ann.seen[-1]
    assert await answer(world, f"resume-{ann.table['table']}-{'0' * 64}") == "bad_token"


async def test_only_its_player_sees_it(world):
    first, second, _ = await game(world)
    table, watcher = first.table["table"], await signed_in(world, player_token("dee"))
    assert "resume" not in await watcher.ask("watch", "snapshot", table=table)
    await first.act("roll")
    await catch_up([second, watcher])
    pages = [
        await request(world, "GET", f"/admin/api/tables/{table}", ADMIN),
        await request(world, "GET", f"/tables/{table}/moves", player_token("dee")),
    ]
    assert [status for status, _ in pages] == [200, 200]
    assert "resume-" not in str([pages, watcher.seen, world.logs])
    assert first.resume not in str(second.seen)


async def test_it_leads_back_once_the_jwt_has_expired(world):
    first, *_ = await game(world)
    await first.reset()
    again = await world.connect()
    assert await again.refusal("hello", token=player_token(first.player, lasts_s=-600)) == "sign_in_required"
    welcome = await again.ask("hello", "welcome", token=first.resume, name="Impostor")
    assert (welcome["player"], welcome["name"]) == (first.player, first.player.title())
    assert (await again.expect("snapshot"))["resume"] == first.resume
    await again.act("roll")
    await trio.sleep(120)
    assert world.resignations() == []


async def test_it_leads_back_after_a_restart(autojump_clock):
    async with open_world(store := ShakyStore(), **CONFIG) as world:
        first, *_ = await game(world)
    async with open_world(store, seed=2, **CONFIG) as world:
        again = await world.connect()
        assert (await again.ask("hello", "snapshot", token=first.resume))["seat"] == first.seat
        await again.act("roll")


async def test_a_forged_one_is_refused(world):
    first, *_ = await game(world)
    other, _ = await game(world, ("dee", "eve"))
    lobby = await gather([await signed_in(world, player_token("fay"))])
    _, table, mac = first.resume.split("-")
    for forged in [
        f"resume-{table}-{mac[::-1]}",
        f"resume-{other.table['table']}-{mac}",
        f"resume-{lobby}-{mac}",
        f"resume-nowhere-{mac}",
        first.resume[:-1],
        first.resume + "\n",
    ]:
        assert await answer(world, forged) == "sign_in_required"


async def leave(world, peer):
    await peer.ask("leave", "left")


async def close(world, peer):
    await peer.close(1000)


async def be_removed(world, peer):
    path, body = f"/admin/api/tables/{peer.table['table']}/remove", json.dumps({"player": peer.player})
    assert (await request(world, "POST", path, ADMIN, body))[0] == 200


@pytest.mark.parametrize("go", [leave, close, be_removed])
async def test_it_dies_with_the_seat(world, go):
    first, second, _ = await game(world)
    await go(world, first)
    await second.expect("update", seat=first.seat)
    assert await answer(world, first.resume) == "sign_in_required"
    assert (await request(world, "GET", f"/tables/{first.table['table']}/moves", first.resume))[0] == 401
    assert await answer(world, second.resume) == "welcome"


async def test_after_the_grace_it_shows_the_player_that_they_are_out(world):
    first, *_ = await game(world)
    await first.reset()
    await trio.sleep(61)
    snapshot = await (await world.connect()).ask("hello", "snapshot", token=first.resume)
    assert snapshot["seats"][first.seat]["out_because"] == "disconnected"


async def test_it_dies_with_the_game_whose_secret_is_then_public(world):
    first, second = await game(world, ("ann", "bob"))
    await first.act("resign")
    for peer in (first, second):
        assert "resume" not in await peer.ask("sync", "snapshot")
        assert await answer(world, peer.resume) == "sign_in_required"


async def test_it_opens_nothing_else(world):
    first, *_ = await game(world)
    other = (await game(world, ("dee", "eve")))[0].table["table"]
    assert (await request(world, "GET", f"/tables/{first.table['table']}/moves", first.resume))[0] == 200
    for path in [f"/tables/{other}/moves", "/admin/api/tables"]:
        assert (await request(world, "GET", path, first.resume))[0] == 401, path
    again = await signed_in(world, first.resume)
    for _ in ("in the seat", "after leaving it"):
        for kind in ("create", "join", "watch", "quick_match", "rematch", "list", "history"):
            assert await again.refusal(kind, table=other) == "sign_in_required", kind
        await again.send("leave")


async def test_it_does_not_follow_its_player_to_another_table(world):
    first, *_ = await game(world)
    await first.act("resign")
    await begin([first], bots=1)
    assert await answer(world, first.resume) == "sign_in_required"
    await first.catch_up()
