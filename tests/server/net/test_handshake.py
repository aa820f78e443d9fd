"""What the library leaves to us in the opening: deadlines, the origin, the subprotocol and the address."""

import pytest
import trio

from moguls.server.net.http import (
    MAX_CHUNKS,
    MAX_HEADER_LINES,
    MAX_REQUEST_BYTES,
    MAX_URL_ITEMS,
    REQUEST_TIMEOUT_S,
)
from tests.server.net.raw import Raw, all_sockets_closed, message
from tests.support import frames


async def answer_to(world, *headers):
    raw = await Raw.sending(world, frames.upgrade(*headers))
    return await raw.read(until=lambda raw: b"\r\n\r\n" in raw.received)


async def test_a_peer_that_says_nothing_is_hung_up_on(world):
    assert (await (await Raw.sending(world)).read()).status is None
    assert trio.current_time() == pytest.approx(REQUEST_TIMEOUT_S)


async def test_a_trickle_does_not_put_off_the_deadline_for_a_request(world):
    raw = await Raw.sending(world)
    for byte in frames.upgrade()[: int(REQUEST_TIMEOUT_S)]:
        await raw.stream.send_all(bytes([byte]))
        await trio.sleep(0.99)
    assert (await raw.read()).status == 408
    assert trio.current_time() == pytest.approx(REQUEST_TIMEOUT_S)


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (frames.upgrade(b"Sec-WebSocket-Protocol: chat"), 400),
        (frames.upgrade().replace(b"Version: 13", b"Version: 8"), 426),
        (frames.upgrade() + frames.frame(frames.BINARY, bytes(5000)), 101),
        (frames.upgrade() + frames.frame(frames.TEXT, b"{}"), 101),
    ],
    ids=["refused by us", "refused by the library", "too big", "closed by us"],
)
async def test_a_peer_that_stays_silent_after_our_last_word_does_not_keep_its_socket(world, sent, status):
    assert (await (await Raw.sending(world, sent)).read()).status == status
    await all_sockets_closed(world)
    assert trio.current_time() <= 2.1


async def test_a_head_that_is_too_long_gets_431(live):
    assert (await answer_to(live, b"Padding: " + b"x" * MAX_REQUEST_BYTES)).status == 431


@pytest.mark.parametrize(("lines", "status"), [(MAX_HEADER_LINES, 200), (MAX_HEADER_LINES + 1, 431)])
async def test_the_lines_of_a_head_are_limited_and_those_of_a_body_are_not(world, lines, status):
    head = b"GET /healthz HTTP/1.1\r\nHost: x\r\nContent-Length: 1000\r\n" + b"A: a\r\n" * (lines - 2)
    raw = await Raw.sending(world, head + b"\r\n" + b"a\n" * 500)
    assert (await raw.read()).status == status


@pytest.mark.parametrize(("chunks", "status"), [(MAX_CHUNKS, 200), (MAX_CHUNKS + 1, 413)])
async def test_the_chunks_of_a_body_are_limited_however_they_arrive(world, chunks, status):
    raw = await Raw.sending(world, b"GET /healthz HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n")
    for piece in [b"2\r\na", b"b\r\n"] * chunks + [b"0\r\n\r\n"]:
        await raw.stream.send_all(piece)
        await trio.sleep(0.001)
    assert (await raw.read()).status == status


async def test_thousands_of_headers_are_refused_after_a_body_too(world):
    head = b"GET /healthz HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
    raw = await Raw.sending(world, head + b"0\r\n" + b"A:\r\n" * 3000 + b"\r\n")
    assert (await raw.read()).status == 431


@pytest.mark.parametrize("item", [b"a&", b"%41"])
@pytest.mark.parametrize(("items", "status"), [(MAX_URL_ITEMS, 200), (MAX_URL_ITEMS + 1, 414)])
async def test_the_parameters_and_escapes_of_a_url_are_limited(world, item, items, status):
    raw = await Raw.sending(world, b"GET /healthz?" + item * items + b" HTTP/1.1\r\nHost: x\r\n\r\n")
    assert (await raw.read()).status == status


async def test_frames_that_come_with_the_request_are_served(live):
    raw = await Raw.sending(live, frames.upgrade(), message("hello", name="Ann"), message("ping"))
    await raw.read(until=lambda raw: len(raw.messages) == 2)
    assert [each["type"] for each in raw.messages] == ["welcome", "pong"]
    assert live.events("player.connected", address="127.0.0.1")


@pytest.mark.config(origins=frozenset({"https://games.example"}))
async def test_the_origin_is_checked(live):
    assert (await answer_to(live, b"Origin: https://games.example")).status == 101
    assert (await answer_to(live, b"Origin: https://other.example")).status == 403


async def test_only_a_subprotocol_that_was_offered_is_named(live):
    assert b"sec-websocket-protocol" not in (await answer_to(live)).head
    offers = b"Sec-WebSocket-Protocol: chat", b"Sec-WebSocket-Protocol: moguls.v1.json"
    assert b"sec-websocket-protocol: moguls.v1.json" in (await answer_to(live, *offers)).head


async def test_compression_is_never_agreed_to(live):
    raw = await answer_to(live, b"Sec-WebSocket-Extensions: permessage-deflate")
    assert (raw.status, b"deflate" in raw.head) == (101, False)
