"""Every kind of disconnect in every phase."""

from functools import partial

import pytest
import trio

from tests.support.games import begin, catch_up, gather, play_into_debt, play_until
from tests.support.world import open_world

GRACE_S = 60
SILENCE_S = 15 + 25


async def on_turn(peers):
    return peers[0]


async def off_turn(peers):
    return peers[1]


async def about_to_buy(peers):
    await play_until(peers, lambda state: state["phase"] == "buy")
    return peers[peers[0].state["turn"]]


async def about_to_end_the_turn(peers):
    await play_until(peers, lambda state: state["phase"] == "end")
    return peers[peers[0].state["turn"]]


async def in_the_jam(peers):
    await play_until(peers, lambda state: state["players"][str(state["turn"])]["jam"])
    return peers[peers[0].state["turn"]]


async def in_debt(peers):
    await play_into_debt(peers)
    return peers[peers[0].state["debt"]["seat"]]


async def owed_a_debt(peers):
    await in_debt(peers)
    return peers[peers[0].state["debt"]["to"]]


async def making_an_offer(peers):
    await peers[0].act("offer", to=1, give={"cash": 5})
    return peers[0]


async def weighing_an_offer(peers):
    await making_an_offer(peers)
    return peers[1]


async def fall_silent(peer):
    """The link stays open, but nothing is read from it or sent."""


async def send_a_bad_frame(peer):
    await peer.stream.send_all(b"\x83\x80\0\0\0\0")


PHASES = [
    on_turn,
    off_turn,
    about_to_buy,
    about_to_end_the_turn,
    in_the_jam,
    in_debt,
    owed_a_debt,
    making_an_offer,
    weighing_an_offer,
]
DELIBERATE = {
    "leave": lambda peer: peer.send("leave"),
    "close 1000": lambda peer: peer.close(1000),
    "close with no code": lambda peer: peer.close(1005),
}
ACCIDENTAL = {
    "reload": lambda peer: peer.close(1001),
    "private close code": lambda peer: peer.close(4000),
    "reset": lambda peer: peer.reset(),
    "bad frame": send_a_bad_frame,
    "silence": fall_silent,
}
EVERY_WAY = DELIBERATE | ACCIDENTAL


async def seated(world, phase):
    peers = await begin(await world.players(4), turn_seconds=0, start_cash=1000)
    leaver = await phase(peers)
    await catch_up(peers)
    return leaver, [peer for peer in peers if peer is not leaver]


async def all_see(peers, *args, **fields):
    async with trio.open_nursery() as nursery:
        for peer in peers:
            nursery.start_soon(partial(peer.expect, *args, within=1000, **fields))


async def assert_out_and_the_rest_play_on(leaver, others):
    for peer in others:
        assert peer.state["players"][str(leaver.seat)]["out"]
        assert "offer" not in peer.state
    round_now = others[0].state["round"]
    await play_until(others, lambda state: state["round"] > round_now)


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("way", DELIBERATE)
@pytest.mark.parametrize("sockets", [False, True], ids=["memory", "sockets"])
async def test_a_deliberate_departure_resigns_at_once(way, phase, sockets):
    async with open_world(grace_s=3600) as world:
        if sockets:
            world.listen()
        leaver, others = await seated(world, phase)
        await DELIBERATE[way](leaver)
        await all_see(others, "update", seat=leaver.seat, cause="left")
        await assert_out_and_the_rest_play_on(leaver, others)
        assert world.resignations() == [(leaver.player, "left")]


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("way", ACCIDENTAL)
async def test_any_other_loss_resigns_when_the_grace_runs_out(way, phase, autojump_clock):
    async with open_world(grace_s=GRACE_S) as world:
        leaver, others = await seated(world, phase)
        lost_at = trio.current_time()
        await ACCIDENTAL[way](leaver)
        await all_see(others, "update", seat=leaver.seat, cause="disconnected")
        due_s = GRACE_S + SILENCE_S * (way == "silence")
        assert trio.current_time() - lost_at == pytest.approx(due_s, abs=0.01)
        await assert_out_and_the_rest_play_on(leaver, others)
        assert world.resignations() == [(leaver.player, "disconnected")]


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("way", ["reload", "reset"])
async def test_with_no_grace_a_lost_socket_resigns_at_once(way, phase):
    async with open_world(grace_s=0) as world:
        world.listen()
        leaver, others = await seated(world, phase)
        await ACCIDENTAL[way](leaver)
        await all_see(others, "update", seat=leaver.seat, cause="disconnected")
        await assert_out_and_the_rest_play_on(leaver, others)


@pytest.mark.parametrize("phase", PHASES)
async def test_a_player_who_is_back_in_time_gets_a_snapshot_and_plays_on(phase, autojump_clock):
    async with open_world(grace_s=GRACE_S, ping_interval_s=1000) as world:
        leaver, others = await seated(world, phase)
        await leaver.reset()
        await others[0].idle(GRACE_S - 1)
        assert not others[0].table["seats"][leaver.seat]["present"]

        back = await world.come_back(leaver, encoding="json")
        assert [message["type"] for message in back.seen] == ["welcome", "table", "snapshot", "pong"]
        assert (back.seat, back.state, back.legal) == (leaver.seat, leaver.state, leaver.legal)
        assert back.last_id == leaver.last_id
        await others[0].idle(2 * GRACE_S)
        assert others[0].table["seats"][leaver.seat]["present"]
        await play_until([back, *others], lambda state: state["round"] > leaver.state["round"])
        assert world.resignations() == []


@pytest.mark.parametrize("phase", PHASES)
async def test_two_who_go_at_once_each_resign_once(phase):
    async with open_world(grace_s=0) as world:
        world.listen()
        leaver, (second, *others) = await seated(world, phase)
        await leaver.close(1000)
        await second.reset()
        for _ in range(2):
            await all_see(others, "update")
        await assert_out_and_the_rest_play_on(leaver, others)
        assert sorted(world.resignations()) == sorted(
            [(leaver.player, "left"), (second.player, "disconnected")]
        )


async def test_when_the_last_two_go_at_once_one_of_them_wins(autojump_clock):
    async with open_world(grace_s=0) as world:
        for peer in await begin(await world.players(2)):
            await peer.reset()
        await trio.sleep(1)
        assert len(world.resignations()) == 1
        assert len(world.events("table.finished", reason="last_standing")) == 1


async def test_a_second_connection_replaces_the_first_even_with_no_grace(autojump_clock):
    async with open_world(grace_s=0) as world:
        first, _ = await begin(await world.players(2))
        second = await world.come_back(first)
        assert await first.close_code() == 4000
        await second.idle(20)
        await second.act("roll")
        assert world.resignations() == []


async def test_a_player_who_is_back_too_late_sees_what_became_of_the_game(autojump_clock):
    async with open_world(grace_s=5) as world:
        leaver, *_ = await begin(await world.players(3))
        await leaver.reset()
        await trio.sleep(6)
        back = await world.come_back(leaver)
        assert back.state["players"]["0"]["out"]
        assert await back.refusal("act", id=1, action={"type": "roll"}) == "player_out"
        assert (await back.ask("create", "table"))["status"] == "lobby"


async def test_a_player_who_left_has_no_seat_to_come_back_to(autojump_clock):
    async with open_world() as world:
        leaver, *_ = await begin(await world.players(3))
        assert await leaver.ask("leave", "left") == {"type": "left", "reason": "left"}
        back = await world.come_back(leaver)
        assert [message["type"] for message in back.seen] == ["welcome", "pong"]


async def test_a_departure_gets_past_a_full_inbox(autojump_clock):
    async with open_world() as world:
        leaver, other, _ = await begin(await world.players(3))
        await leaver.stream.send_all(b"".join(leaver.frame("ping") for _ in range(400)))
        await leaver.close(1000)
        await other.expect("update", seat=0, cause="left")


@pytest.mark.parametrize("way", EVERY_WAY)
async def test_a_lobby_gives_up_a_seat_when_a_game_would_and_passes_the_host_on(way, autojump_clock):
    async with open_world(grace_s=GRACE_S) as world:
        host, guest = await world.players(2)
        await gather([host, guest])
        lost_at = trio.current_time()
        await EVERY_WAY[way](host)
        if way in ACCIDENTAL:
            assert [seat["present"] for seat in (await guest.expect("table"))["seats"]] == [False, True]
        assert len((await guest.expect("table", within=1000, host=guest.player))["seats"]) == 1
        due_s = GRACE_S * (way in ACCIDENTAL) + SILENCE_S * (way == "silence")
        assert trio.current_time() - lost_at == pytest.approx(due_s, abs=0.01)
        assert world.resignations() == []


@pytest.mark.parametrize("way", EVERY_WAY)
@pytest.mark.parametrize("who", ["spectator", "player who is out", "winner"])
async def test_the_loss_of_one_with_no_part_left_in_the_game_makes_no_move(who, way, autojump_clock):
    async with open_world(grace_s=GRACE_S) as world:
        players = await begin(await world.players(2 if who == "winner" else 3), turn_seconds=0)
        witness, spectator = await world.players(2)
        for peer in (witness, spectator):
            await peer.ask("watch", "snapshot", table=players[0].table["table"])
        await players[0].act("resign")
        leaver = {"spectator": spectator, "player who is out": players[0], "winner": players[1]}[who]
        await EVERY_WAY[way](leaver)
        async with trio.open_nursery() as nursery:
            for peer in {witness, spectator, *players} - {leaver}:
                nursery.start_soon(peer.idle, SILENCE_S + GRACE_S + 5)
        assert [seat["present"] for seat in witness.table["seats"]] == [
            peer is not leaver for peer in players
        ]
        assert witness.table["spectators"] == (1 if who == "spectator" else 2)
        assert (witness.seq, world.resignations()) == (1, [(players[0].player, "resigned")])
