"""Frames that are faulty, too big or too many get a close code that blames the client."""

import gc
import json

import cbor2
import pytest
import trio
import wsproto
from trio_websocket import WebSocketConnection

from moguls.protocol.server_messages import Notice
from moguls.protocol.values import MAX_MESSAGE_BYTES
from moguls.server.net.websocket import ODD_FRAMES_AT_ONCE, ODD_FRAMES_PER_S
from tests.server.net.raw import Raw, message
from tests.support import frames
from tests.support.frames import BINARY, CLOSE, CONTINUATION, PING, PONG, TEXT, frame
from tests.support.games import begin

IN_JSON = frames.upgrade(b"Sec-WebSocket-Protocol: moguls.v1.json")
FAULTY = {
    "no mask": (frame(TEXT, b"{}", mask=b""), 1002),
    "reserved bit": (frame(TEXT, b"{}", reserved=4), 1002),
    "unknown opcode": (frame(3), 1002),
    "wasteful length": (frame(TEXT, b"{}", width=2), 1002),
    "stray continuation": (frame(CONTINUATION, b"{}"), 1002),
    "message inside a message": (frame(TEXT, b"{", final=False) + frame(TEXT, b"{}"), 1002),
    "fragmented ping": (frame(PING, final=False), 1002),
    "long ping": (frame(PING, bytes(126)), 1002),
    "half a close code": (frame(CLOSE, b"\x03"), 1002),
    "forbidden close code": (frames.close(1005), 1002),
    "not UTF-8": (frame(TEXT, b'"\xff"'), 1007),
    "one byte too many": (frame(TEXT, b" " * (MAX_MESSAGE_BYTES + 1)), 1009),
    "few characters in many bytes": (frame(TEXT, "€".encode() * (MAX_MESSAGE_BYTES // 2)), 1009),
    "too big in sum": (frame(TEXT, b" " * 3000, final=False) + frame(CONTINUATION, b" " * 3000), 1009),
    "a huge length alone": (b"\x81\xff" + (2**62).to_bytes(8), 1009),
    "empty fragments": (frame(TEXT, final=False) + frame(CONTINUATION, final=False) * 20_000, 1008),
    "pings": (frame(PING) * 20_000, 1008),
    "pongs": (frame(PONG) * 20_000, 1008),
}


@pytest.mark.parametrize("fault", FAULTY)
async def test_a_fault_gets_its_close_code(live, fault, monkeypatch):
    monkeypatch.setattr("moguls.server.net.websocket.ODD_FRAMES_PER_S", 0.01)  # However slow the machine.
    sent, code = FAULTY[fault]
    assert (await (await Raw.sending(live, IN_JSON, sent)).read()).close_code == code


async def test_a_message_of_the_greatest_size_is_served(live):
    padded = json.dumps({"type": "ping"}).ljust(MAX_MESSAGE_BYTES).encode()
    raw = await (await Raw.sending(live, IN_JSON, frame(TEXT, padded), frames.close(1000))).read()
    assert raw.frames == [(TEXT, b'{"type":"pong"}'), (CLOSE, (1000).to_bytes(2))]


async def test_a_message_may_come_byte_by_byte_with_pings_between(live):
    first, *middle, last = (bytes([byte]) for byte in cbor2.dumps({"type": "ping"}))
    parts = [frame(BINARY, first, final=False), *(frame(CONTINUATION, part, final=False) for part in middle)]
    sent = frame(PING, b"?").join([*parts, frame(CONTINUATION, last)])
    raw = await (await Raw.sending(live, frames.upgrade(), sent)).read(until=lambda raw: raw.messages)
    assert raw.frames[:-1] == [(PONG, b"?")] * len(parts)
    assert raw.messages == [{"type": "pong"}]


async def test_empty_fragments_cannot_pile_up_at_a_pace_that_is_no_flood(world):
    raw = await Raw.sending(world, frames.upgrade(), message("hello", name="Ann"), frame(BINARY, final=False))
    for _ in range(MAX_MESSAGE_BYTES // ODD_FRAMES_AT_ONCE + 1):
        await trio.sleep(ODD_FRAMES_AT_ONCE / ODD_FRAMES_PER_S + 1)
        await raw.stream.send_all(frame(CONTINUATION, final=False) * ODD_FRAMES_AT_ONCE)
    assert (await raw.read()).close_code == 1009


async def test_a_burst_of_messages_hides_neither_a_ping_nor_a_close_behind_it(live):
    peer, other = await begin(await live.players(2))
    await peer.stream.send_all(peer.frame("ping") * 500 + frame(PING, b"?") + frames.close(1000))
    raw = Raw(peer.stream)
    raw.received += b"\r\n\r\n"
    assert (PONG, b"?") in (await raw.read()).frames
    await other.expect("update", seat=peer.seat, cause="left")


async def test_answering_our_close_with_1000_is_no_resignation(live):
    first, _ = await begin(await live.players(2))
    second = await live.come_back(first)
    await first.close(1000)
    await second.act("roll")
    assert live.events("connection.closed", player=first.player, code=4000, cause="replaced")
    assert live.resignations() == []


async def test_a_table_sends_nothing_after_the_close_frame(live):
    raw = await Raw.sending(live, frames.upgrade(), message("hello", name="Ann"), message("create"))
    await raw.read(until=lambda raw: len(raw.messages) == 2)
    [table] = live.node.registry.handles.values()
    [seat] = table.seats.values()
    table.broadcast(Notice("before"))
    seat.connection.websocket.close(4000, "replaced")
    table.broadcast(Notice("after"))
    await raw.read()
    assert (raw.messages[-1]["text"], raw.frames[-1][0]) == ("before", CLOSE)


@pytest.mark.parametrize(("pings", "readers"), [(0, 0), (1, 1), (5, 1)])
async def test_a_connection_has_one_wsproto_reader_and_only_once_it_needs_one(live, pings, readers):
    def kept():
        kinds = (WebSocketConnection, wsproto.Connection)
        return {id(each) for each in gc.get_objects() if type(each) in kinds}

    gc.collect()
    before = kept()
    raw = await Raw.sending(live, frames.upgrade(), frame(PING, b"?") * pings, message("hello", name="Ann"))
    await raw.read(until=lambda raw: raw.messages)
    assert len(kept() - before) == readers
