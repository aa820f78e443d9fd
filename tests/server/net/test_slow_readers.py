"""Nobody waits for a client that does not read, and no frame is ever left half sent."""

import socket

import pytest
import trio

from moguls.protocol.server_messages import Notice
from moguls.server.net.transport import OUTBOX_BYTES, OUTBOX_MESSAGES
from tests.support.games import begin, play_until
from tests.support.peer import PATIENCE_S, Closed
from tests.support.waiting import until

PADDING = "x" * 20_000


def notices(peer):
    return [int(each["text"].removeprefix(PADDING)) for each in peer.seen if each["type"] == "notice"]


def client_of(world, peer):
    return world.node.connections.players[peer.player].connection


async def test_a_player_who_stops_reading_is_dropped_while_the_table_plays_on_and_may_return(live):
    mover, *_, slow = peers = await begin(await live.players(3), turn_seconds=0)
    slow.stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16_384)
    with trio.fail_after(PATIENCE_S):
        while not live.events("player.dropped"):
            await slow.send("sync")
            await mover.catch_up()
    assert [(line["player"], line["cause"]) for line in live.events("player.dropped")] == [
        (slow.player, "slow_reader")
    ]
    await mover.act("roll")
    await until(lambda: live.node.acceptor.sockets.total == 2)
    peers[-1] = await live.come_back(slow)
    await peers[1].catch_up()
    await play_until(peers, lambda state: state["round"] == 2)
    assert live.resignations() == []


async def test_a_reader_that_falls_behind_and_recovers_gets_every_message_whole_and_in_order(live):
    peer, _ = await begin(await live.players(2))
    count = OUTBOX_BYTES // len(PADDING)
    for number in range(count):  # More than the kernel takes.
        client_of(live, peer).send(Notice(f"{PADDING}{number}"))
    await peer.expect("notice", text=f"{PADDING}{number}")
    assert notices(peer) == list(range(count))
    await peer.act("roll")


async def test_a_dropped_reader_finds_no_gap_and_no_frame_inside_another(live):
    peer, _ = await begin(await live.players(2))
    client = client_of(live, peer)
    for number in range(10 * OUTBOX_MESSAGES):
        client.send(Notice(f"{PADDING}{number}"))
    assert client.websocket.ending.cause == "slow_reader"
    with pytest.raises(Closed):
        await peer.idle(PATIENCE_S)
    assert notices(peer) == list(range(max(1, len(notices(peer)))))


async def test_a_few_large_messages_fill_the_outbox_too(world):
    peer, _ = await begin(await world.players(2))
    client = client_of(world, peer)
    for _ in range(OUTBOX_BYTES // len(PADDING) + 1):
        client.send(Notice(PADDING))
    assert client.websocket.ending is None
    client.send(Notice(PADDING))
    assert client.websocket.ending.cause == "slow_reader"


async def test_many_small_messages_in_one_go_do_not_make_a_slow_reader(live):
    peer, _ = await begin(await live.players(2))
    client = client_of(live, peer)
    for number in range(2 * OUTBOX_MESSAGES):
        client.send(Notice(str(number)))
    await peer.act("roll")
    assert notices(peer) == list(range(2 * OUTBOX_MESSAGES))
