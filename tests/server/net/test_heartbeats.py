import pytest
import trio

from moguls.server.net.transport import CLOSE_TIMEOUT_S
from tests.server.net.raw import Raw, all_sockets_closed, message
from tests.support import frames

GREETING = frames.upgrade() + message("hello", name="Ann")


def pings(raw):
    return sum(opcode == frames.PING for opcode, _ in raw.frames)


@pytest.mark.config(ping_interval_s=15, pong_timeout_s=25)
async def test_silence_gets_a_ping_and_then_a_close(world):
    raw = await (await Raw.sending(world, GREETING)).read(until=pings)
    assert trio.current_time() == pytest.approx(15, abs=0.01)
    assert ((await raw.read()).close_code, pings(raw)) == (1001, 1)
    assert trio.current_time() == pytest.approx(40, abs=0.01)
    await all_sockets_closed(world)
    assert trio.current_time() == pytest.approx(40 + CLOSE_TIMEOUT_S, abs=0.1)


@pytest.mark.config(ping_interval_s=15)
async def test_a_client_that_keeps_talking_is_never_pinged(world):
    raw = await Raw.sending(world, GREETING)
    for _ in range(10):
        await trio.sleep(14)
        await raw.stream.send_all(message("ping"))
    await raw.stream.send_all(frames.close(1000))
    assert ((await raw.read()).close_code, pings(raw)) == (1000, 0)


@pytest.mark.config(ping_interval_s=0.02, pong_timeout_s=0.02)
async def test_a_silent_socket_is_given_up(live):
    raw = await (await Raw.sending(live, GREETING)).read()
    assert (pings(raw), raw.close_code) == (1, 1001)
    assert live.events("connection.closed", cause="no_heartbeat")


@pytest.mark.config(ping_interval_s=0.01, pong_timeout_s=600)
async def test_a_socket_that_answers_is_kept_and_pinged_again(live):
    raw = await Raw.sending(live, GREETING)
    for count in range(1, 6):
        await raw.read(until=lambda raw, count=count: pings(raw) >= count)
        await raw.stream.send_all(frames.frame(frames.PONG))
    await raw.stream.send_all(message("ping"))
    await raw.read(until=lambda raw: len(raw.messages) == 2)
    assert (raw.messages[-1], raw.close_code) == ({"type": "pong"}, None)


@pytest.mark.config(ping_interval_s=15, pong_timeout_s=25)
@pytest.mark.parametrize("begins_at", [0.01, 0.25, 0.49])
async def test_the_ping_and_the_close_may_come_half_a_second_early_but_never_late(world, begins_at):
    await trio.sleep(begins_at)
    raw = await (await Raw.sending(world, GREETING)).read(until=pings)
    assert 14.5 <= trio.current_time() - begins_at <= 15
    await raw.read()
    assert 39.5 <= trio.current_time() - begins_at <= 40


@pytest.mark.config(ping_interval_s=15, pong_timeout_s=25)
async def test_bytes_that_look_like_a_pong_are_part_of_a_frame_that_has_begun(world):
    looks_like_a_pong, no_mask = frames.frame(frames.PONG, mask=b"abcd"), bytes(4)
    ping = frames.frame(frames.PING, looks_like_a_pong, mask=no_mask)
    raw = await (await Raw.sending(world, GREETING, ping[:6])).read(until=pings)
    await raw.stream.send_all(ping[6:])
    await raw.read(until=lambda raw: raw.frames[-1][0] == frames.PONG)
    assert raw.frames[-1] == (frames.PONG, looks_like_a_pong)
