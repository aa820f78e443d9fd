"""Seeded damage to frames and to the HTTP head: only clean refusals, for bounded work and memory."""

import itertools
import random
import tracemalloc
from collections import Counter

import pytest
import trio
import trio.testing

from moguls.server.net.transport import READ_BYTES
from tests.server.net.raw import Raw, all_sockets_closed, assert_still_serving, message
from tests.support import frames
from tests.support.frames import BINARY, CONTINUATION, PING, PONG, TEXT, frame

SEEDS = range(4)
CASES = 200
MOST_MEMORY_BYTES = 400_000
HEADS = [
    frames.upgrade(),
    frames.upgrade(b"Sec-WebSocket-Protocol: chat, moguls.v1.json", b"Origin: http://localhost"),
    b"GET /records/abc/steps?from=a%20friend&x HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer x\r\n\r\n",
    b"HEAD http://localhost/client/index.js HTTP/1.0\r\nIf-None-Match: x\r\n\r\n",
    b"POST /healthz HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
]
HEADER_LINES = [
    b"Content-Length: 3",
    b"Content-Length: 99999999999999999999",
    b"Transfer-Encoding: chunked",
    b"Transfer-Encoding: gzip",
    b"Expect: 100-continue",
    b"Host: [",
    b"Connection: close",
    b"X-Forwarded-For: ::1, 1e9, ",
    b"Sec-WebSocket-Key: ",
    b"Sec-WebSocket-Extensions: ;=,",
    b"Accept-Encoding: gzip;q=x",
    b" folded",
]
SPLINTERS = [
    b"\0",
    b"\xff",
    b"\r\n",
    b"\n",
    b" ",
    b"%",
    b"%00",
    b"%ff",
    b"//[",
    b"/../",
    b":",
    b"xn--",
    b"x" * 300,
]
BLAMING_THE_CLIENT = {1002, 1003, 1007, 1008, 1009}


def damage(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([0, 1, 1, 2, 5])):
        at = rng.randrange(min(len(data), rng.choice([24, len(data)])) + 1)
        size = rng.choice([0, 1, 1, 4, 20])
        flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1])
        data[at : at + size] = rng.choice([b"", flipped, rng.randbytes(size), rng.choice(SPLINTERS)])
    return bytes(data)


def damaged_head(rng):
    first, _, rest = rng.choice(HEADS).partition(b"\r\n")
    return damage(rng, b"\r\n".join([first, *rng.sample(HEADER_LINES, rng.randrange(3)), rest]))


def damaged_frames(rng):
    def any_frame():
        if rng.random() < 0.6:
            return message(rng.choice(["ping", "create", "leave", "list", "sync"]))
        return frame(
            rng.choice([BINARY, BINARY, TEXT, CONTINUATION, PING, PONG, rng.randrange(16)]),
            rng.randbytes(rng.choice([0, 1, 2, 125, 126, 3000, 5000])),
            final=rng.random() < 0.7,
            mask=rng.randbytes(4),
        )

    parts = [any_frame() for _ in range(rng.randint(1, 6))]
    return b"".join(damage(rng, part) if rng.random() < 0.3 else part for part in parts)


class StepCounter(trio.abc.Instrument):
    """Counts the turns that connections' tasks get, as a measure of work that no clock affects."""

    steps = 0

    def before_task_step(self, task):
        self.steps += ".net." in task.name or "trio_websocket" in task.name


async def answer_in_bounded_work(world, rng, data):
    """Send `data` in pieces, and read to the end. The server has to hang up by its own deadlines."""
    raw, counter = await Raw.sending(world), StepCounter()
    cuts = sorted(rng.randrange(len(data) + 1) for _ in range(rng.randrange(4)))
    trio.lowlevel.add_instrument(counter)
    for start, end in itertools.pairwise([0, *cuts, len(data)]):
        await raw.stream.send_all(data[start:end])
        await trio.testing.wait_all_tasks_blocked()
    await raw.read(within=11)
    await raw.stream.aclose()
    trio.lowlevel.remove_instrument(counter)
    assert 0 < counter.steps < 400, data
    return raw


@pytest.fixture(autouse=True)
def short_wait_for_a_request(monkeypatch):
    monkeypatch.setattr("moguls.server.net.http.REQUEST_TIMEOUT_S", 0.1)


@pytest.mark.config(ping_interval_s=0.1, pong_timeout_s=0.1)
@pytest.mark.parametrize("seed", SEEDS)
async def test_a_damaged_head_is_served_or_refused_with_4xx(world, seed):
    rng, statuses = random.Random(seed), Counter()
    for _ in range(CASES):
        head = damaged_head(rng)
        raw = await answer_in_bounded_work(world, rng, head)
        assert raw.status in (101, 200) or 400 <= raw.status < 500, head
        assert raw.received.count(b"\r\nHTTP/1.1 ") == 0, head
        assert raw.status != 101 or raw.close_code in {1001, *BLAMING_THE_CLIENT}, head
        statuses[raw.status] += 1
    assert statuses.keys() >= {101, 200, 400, 404, 408}
    await all_sockets_closed(world)
    await assert_still_serving(world)


@pytest.mark.config(ping_interval_s=0.1, pong_timeout_s=0.1)
@pytest.mark.parametrize("seed", SEEDS)
async def test_damaged_frames_end_in_a_close_that_blames_the_client_or_its_silence(world, seed):
    rng, codes = random.Random(seed), Counter()
    for _ in range(CASES):
        sent = message("hello", name="Ann") + damaged_frames(rng)
        raw = await answer_in_bounded_work(world, rng, frames.upgrade() + sent)
        echoed = world.events("connection.closed")[-1]["cause"] == "closed"
        assert echoed or raw.close_code in {1001, *BLAMING_THE_CLIENT}, sent
        assert raw.frames[-1][0] == frames.CLOSE, sent
        codes[raw.close_code] += 1
    assert codes.keys() >= {1001, 1002, 1007, 1009}
    await all_sockets_closed(world)
    await assert_still_serving(world)


CHUNKED = b"POST / HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
ENDLESS = {
    "request line": (b"GET /", b"x", 431),
    "headers": (b"GET / HTTP/1.1\r\n", b"A: b\r\n", 431),
    "body": (b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 999999999\r\n\r\n", b"x", 413),
    "chunks": (CHUNKED, b"1\r\nx\r\n", 413),
    "payload": (frames.upgrade() + b"\x82\xff" + (2**40).to_bytes(8), b"x", 1009),
    "ping's payload": (frames.upgrade() + b"\x89\xff" + (2**40).to_bytes(8), b"x", 1002),
    "fragments": (
        frames.upgrade() + frame(BINARY, final=False),
        frame(CONTINUATION, b"x", final=False),
        1008,
    ),
    "senseless messages": (frames.upgrade(), frame(BINARY, bytes(100)), 1008),
    "pings": (frames.upgrade(), frame(PING, bytes(125)), 1008),
}


@pytest.mark.config(rate=50)
@pytest.mark.parametrize("what", ENDLESS)
async def test_endless_input_is_refused_in_bounded_memory(world, what):
    opening, unit, refusal = ENDLESS[what]
    block = unit * (READ_BYTES // len(unit))
    await assert_still_serving(world)  # So that what is loaded once is not counted.
    raw = await Raw.sending(world, opening)
    tracemalloc.start()
    try:
        for _ in range(4 * MOST_MEMORY_BYTES // len(block)):
            await raw.stream.send_all(block)
            await trio.testing.wait_all_tasks_blocked()
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < MOST_MEMORY_BYTES
    await raw.read()
    assert (raw.close_code if raw.status == 101 else raw.status) == refusal
