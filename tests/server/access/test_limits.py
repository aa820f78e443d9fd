from contextlib import suppress

import pytest
import trio

from moguls.server.config import Config
from moguls.server.limits import Buckets
from tests.support.games import act_plainly, begin, gather, plain_move
from tests.support.peer import Rejected

ELSEWHERE = "198.51.100.7"
config = pytest.mark.config


@config(rate=Config().rate, per_address=Config().per_address)
async def test_twelve_quick_friends_behind_one_address_meet_no_limit(world):
    async def play(peer):
        while peer.state["phase"] != "over":
            if plain_move(peer):
                await trio.sleep(0.05)
                await act_plainly(peer)
            else:
                await peer.receive()

    peers = await begin(await world.players(12), round_limit=5)
    for watcher in await world.players(12):
        await watcher.ask("watch", "snapshot", table=peers[0].table["table"])
        await watcher.ask("create", "table")
    async with trio.open_nursery() as nursery:
        for peer in peers:
            nursery.start_soon(play, peer)
    assert not [message for peer in peers for message in peer.seen if message["type"] == "error"]


@config(rate=5)
async def test_too_fast_gets_an_error_and_a_pause_is_enough(world):
    peer = await world.connect()
    for _ in range(20):
        await peer.catch_up()
    assert await peer.refusal("ping") == "rate_limited"
    await trio.sleep(0.21)
    await peer.catch_up()


@config(rate=5)
@pytest.mark.parametrize("kind", ["ping", "nonsense"])
async def test_a_flood_is_closed_with_1008(world, kind):
    peer = await world.player()
    with suppress(trio.BrokenResourceError):
        for _ in range(200):
            await peer.send(kind)
            await trio.sleep(0.001)
    assert await peer.close_code() == 1008


@config(rate=5, per_address=100)
async def test_many_connections_from_one_address_share_a_rate(world):
    peers = [await world.connect() for _ in range(30)]
    await trio.sleep(10)
    began_at = trio.current_time()
    for peer in peers:
        for _ in range(15):
            await peer.send("ping")
    answers = [(await peer.receive())["type"] for peer in peers for _ in range(15)]
    assert 400 <= answers.count("pong") <= 400 + 100 * (trio.current_time() - began_at) < len(answers)
    await (await world.connect(address=ELSEWHERE)).catch_up()


@config(per_address=2, max_connections=3)
async def test_connections_are_limited_by_address_and_overall(world):
    first, _ = await world.players(2)
    with pytest.raises(Rejected, match="429"):
        await world.connect()
    await world.connect(address=ELSEWHERE)
    with pytest.raises(Rejected, match="503"):
        await world.connect(address=ELSEWHERE)
    assert (await world.http("/healthz", ELSEWHERE))[0] == 200
    await first.close(1000)
    await trio.sleep(0.1)
    await world.connect()


@config(per_address=1)
async def test_sockets_that_say_nothing_are_limited_too(world):
    for _ in range(7):
        await world.stream()
    await trio.sleep(0.1)
    assert (await world.http("/healthz"))[0] == 429
    await trio.sleep(11)
    assert (await world.http("/healthz"))[0] == 200


@config(per_address=1, max_tables=2)
async def test_tables_are_limited_by_address_and_overall(world):
    first = await world.player()
    await gather([first])
    await first.reset()
    await trio.sleep(0.1)
    assert await (await world.player()).refusal("create") == "too_many_tables"
    second, third = [await world.player(address=f"198.51.100.{n}") for n in (1, 2)]
    await gather([second])
    assert await third.refusal("quick_match") == "too_many_tables"
    await second.ask("leave", "left")
    await trio.sleep(0.1)
    await gather([third])


@config(per_address=10)
async def test_new_tables_have_a_rate_and_joining_has_none(world):
    peer, far = await world.player(), await world.player(address=ELSEWHERE)
    for _ in range(20):
        await begin([peer], bots=1)
        await peer.ask("leave", "left")
    assert [await peer.refusal(kind) for kind in ("create", "quick_match")] == ["too_many_tables"] * 2
    await gather([far, peer])
    await peer.ask("leave", "left")
    await peer.idle(30)
    await gather([peer])


@config(per_address=1, max_guests=5)
async def test_new_guests_are_limited_and_known_ones_still_get_in(world):
    for _ in range(4):
        known = await world.player()
        await known.reset()
        await trio.sleep(0.1)
    assert await (await world.connect()).refusal("hello", name="Fifth") == "too_many_guests"
    await world.player(address=ELSEWHERE)
    await world.player(address="198.51.100.8")  # In place of the first.
    await world.come_back(known, address="198.51.100.9")


@config(per_address=4, max_spectators=3)
async def test_spectators_are_limited_by_address_and_by_table(world):
    table = await gather([await world.player(address="203.0.113.1")])
    near, far = await world.players(3), await world.players(2, address=ELSEWHERE)
    for watcher in (near[0], near[1]):
        await watcher.ask("watch", "table", table=table)
    assert await near[2].refusal("watch", table=table) == "too_many_spectators"
    await far[0].ask("watch", "table", table=table)
    assert await far[1].refusal("watch", table=table) == "too_many_spectators"


async def test_an_overloaded_server_refuses_new_tables_and_keeps_games_going(world, autojump_clock):
    playing, _ = await begin(await world.players(2))
    late = await world.player()
    for _ in range(5):
        autojump_clock.jump(2)
        await trio.sleep(0.001)
    assert await late.refusal("create") == "overloaded"
    await playing.act("roll")
    await trio.sleep(3)
    await late.ask("create", "table")


def test_buckets_forget_addresses_that_have_gone_quiet():
    buckets = Buckets(per_s=1, burst=1)
    for second in range(10_000):
        assert buckets.take(str(second), now=second)
        assert not buckets.take(str(second), now=second)
    assert len(buckets._buckets) <= 1025
