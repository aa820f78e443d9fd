import trio

from tests.support.games import begin, catch_up, play_into_debt, play_until


async def next_update(peer, **fields):
    """The update, and how long it took to come."""
    since = trio.current_time()
    update = await peer.expect("update", within=10_000, **fields)
    return update, round(trio.current_time() - since, 2)


def told(update):
    return [event["type"] for event in update["events"]]


async def test_clients_get_the_deadline_with_the_snapshot_and_each_update(world):
    first, _ = await begin(await world.players(2))
    assert first.seen[-1]["deadline"] == {"seat": 0, "in_ms": 90_000}
    await trio.sleep(30)
    assert (await first.ask("sync", "snapshot"))["deadline"] == {"seat": 0, "in_ms": 60_000}
    assert (await first.act("roll"))["deadline"] == {"seat": 0, "in_ms": 90_000}


async def test_with_no_clock_the_table_waits_for_good(world):
    first, _ = await begin(await world.players(2), turn_seconds=0)
    assert "deadline" not in first.seen[-1]
    assert await first.idle(3600) == []


async def test_the_clock_rolls_and_then_hurries_the_player(world):
    first, _ = await begin(await world.players(2))
    update, waited_s = await next_update(first)
    assert (waited_s, update["cause"], told(update)[0]) == (90, "clock", "rolled")
    assert "id" not in update
    assert (await next_update(first))[1] == 10


async def test_the_clock_passes_rather_than_buys(world):
    peers = await begin(await world.players(2))
    await play_until(peers, lambda state: state["phase"] == "buy")
    assert told((await next_update(peers[0]))[0]) == ["passed"]


async def test_the_clock_raises_cash_and_pays_a_debt_in_one_go(world):
    peers = await begin(await world.players(4), start_cash=1000)
    await play_into_debt(peers)
    debtor = peers[0].state["debt"]["seat"]
    await peers[0].idle(90.5)
    moves = [message for message in peers[0].seen if message.get("cause") == "clock"]
    assert "mortgaged" in told(moves[0])
    assert {move["seat"] for move in moves} == {debtor}
    assert "debt" not in peers[0].state
    assert not peers[0].state["players"][str(debtor)]["out"]


async def test_a_player_who_times_out_in_three_turns_is_resigned_as_idle(world):
    first, second = await begin(await world.players(2), turn_seconds=20)
    await next_update(second, cause="idle")
    assert (second.state["round"], second.state["result"]["winners"]) == (3, [1])
    assert world.resignations() == [(first.player, "idle")]


async def test_a_move_of_ones_own_wipes_out_earlier_timeouts(world):
    peers = first, _ = await begin(await world.players(2), turn_seconds=20)
    for round_now in range(1, 6):
        await play_until(peers, lambda state, n=round_now: (state["round"], state["turn"]) == (n, 0))
        assert (await next_update(first, cause="clock"))[1] == 20
        await catch_up(peers)
    assert world.resignations() == []


async def test_unanswered_offers_are_declined_and_cannot_make_their_receiver_idle(world):
    peers = first, second = await begin(await world.players(2), turn_seconds=20)
    for round_now in range(1, 6):
        await play_until(peers, lambda state, n=round_now: (state["round"], state["turn"]) == (n, 0))
        offered = await first.act("offer", to=1, give={"cash": 1})
        assert offered["deadline"] == {"seat": second.seat, "in_ms": 20_000}
        update, waited_s = await next_update(first)
        assert (told(update), waited_s) == (["declined"], 20)
        assert update["deadline"] == {"seat": first.seat, "in_ms": 20_000}
        await catch_up(peers)
    assert world.resignations() == []


async def test_offers_cannot_hold_the_table(world):
    first, _ = await begin(await world.players(2), turn_seconds=20)
    began_at = trio.current_time()
    while "dice" not in first.state:
        await first.act("offer", to=1, give={"cash": 1})
        await trio.sleep(15)
        await first.act("withdraw", offer=first.state["offer"]["id"])
        await first.idle(0.1)
    assert trio.current_time() - began_at < 3 * 20


async def test_managing_deeds_does_not_restart_the_clock(world):
    peers = await begin(await world.players(2), turn_seconds=20)
    await play_until(peers, lambda state: state["squares"])
    owner = peers[peers[0].state["turn"]]
    square = owner.moves["mortgage"][0]
    await trio.sleep(5)
    assert (await owner.act("mortgage", square=square))["deadline"]["in_ms"] == 15_000
    await trio.sleep(5)
    assert (await owner.act("redeem", square=square))["deadline"]["in_ms"] == 10_000
