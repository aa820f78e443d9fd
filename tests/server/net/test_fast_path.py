"""Whatever the fast path reads or writes, the library would have read or written the same."""

from functools import partial

import trio
import trio.testing
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from wsproto import ConnectionType, events
from wsproto.connection import Connection

from moguls.protocol import frames as fast
from moguls.server.net.listener import serve_stream
from tests.server.net.raw import Raw
from tests.support import frames
from tests.support.echo import echo
from tests.support.frames import BINARY, CLOSE, CONTINUATION, PING, PONG, TEXT

repeatable = partial(settings, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))

masks = st.binary(min_size=4, max_size=4)
texts = (st.text(st.characters(codec="ascii")) | st.text(st.characters(codec="utf-8"))).map(str.encode)
near_the_short_limit = st.integers(122, 129).map(lambda size: b"x" * size)
payloads = texts | st.binary(max_size=30) | near_the_short_limit
plain_frames = st.builds(frames.frame, st.sampled_from([TEXT, BINARY]), payloads, mask=masks)
odd_frames = st.builds(
    frames.frame,
    st.sampled_from([TEXT, BINARY, CONTINUATION, CONTINUATION, PING, PONG]),
    payloads,
    final=st.booleans(),
    mask=masks,
)
wild_frames = st.builds(
    frames.frame,
    st.sampled_from([TEXT, BINARY]) | st.integers(0, 15),
    payloads,
    final=st.booleans(),
    mask=masks | st.just(b""),
    reserved=st.just(0) | st.integers(0, 7),
    width=st.sampled_from([0, 0, 2, 8]),
)
any_frames = plain_frames | odd_frames | wild_frames


@st.composite
def fragmented_messages(draw):
    first, *middle, last = draw(st.lists(texts, min_size=2, max_size=4))
    parts = [frames.frame(draw(st.sampled_from([TEXT, BINARY])), first, final=False)]
    parts += [frames.frame(CONTINUATION, part, final=False) for part in middle]
    return draw(st.sampled_from([b"", frames.frame(PING, b"?")])).join(
        [*parts, frames.frame(CONTINUATION, last)]
    )


def library_reads(data):
    library = Connection(ConnectionType.SERVER)
    library.receive_data(data)
    return library.events()


def as_bytes(data):
    return data.encode() if isinstance(data, str) else bytes(data)


def library_echoes(data):
    """What an echo server on the library alone would answer."""
    answers, message = [], b""
    for event in library_reads(data):
        if isinstance(event, events.CloseConnection):
            return [*answers, (CLOSE, event.code)]
        if isinstance(event, events.Ping):
            answers.append((PONG, bytes(event.payload)))
        elif isinstance(event, events.Message):
            message += as_bytes(event.data)
            if event.message_finished:
                answers.append((TEXT if isinstance(event, events.TextMessage) else BINARY, message))
                message = b""
    return answers


async def we_echo(data, chunk_bytes):
    near, far = trio.testing.memory_stream_pair()
    async with trio.open_nursery() as nursery, near:
        nursery.start_soon(serve_stream, far, "192.0.2.1", partial(echo, max_bytes=65_536))
        await near.send_all(frames.upgrade())
        for start in range(0, len(data), chunk_bytes):
            await near.send_all(data[start : start + chunk_bytes])
            await trio.testing.wait_all_tasks_blocked()
        raw = await Raw(near).read()
    return [(opcode, frames.close_code(body) if opcode == CLOSE else body) for opcode, body in raw.frames]


@repeatable(max_examples=600)
@given(any_frames, st.binary(max_size=8))
def test_the_fast_path_takes_exactly_the_short_plain_messages_and_reads_them_alike(frame, following):
    event = next(library_reads(frame), None)
    expected = None
    if isinstance(event, events.Message) and event.message_finished:
        payload, text = as_bytes(event.data), isinstance(event, events.TextMessage)
        if len(payload) <= 125 and (payload.isascii() or not text):
            expected = payload, text, following
    assert fast.plain_message(frame + following) == expected
    assert not any(fast.plain_message(frame[:cut]) for cut in range(len(frame)))


@repeatable(max_examples=200)
@given(any_frames)
def test_a_header_tells_where_its_frame_ends_or_nothing(frame):
    header = fast.header_of(frame)
    assert header.frame_bytes == len(frame)
    assert {fast.header_of(frame[:cut]) for cut in range(len(frame))} <= {None, header}


@repeatable(max_examples=100)
@given(st.integers(0, 70_000), st.booleans())
@example(125, True)
@example(126, False)
@example(65_535, True)
@example(65_536, False)
def test_our_data_frames_are_the_librarys_byte_for_byte(size, text):
    message = events.TextMessage("x" * size) if text else events.BytesMessage(b"x" * size)
    assert fast.from_server(TEXT if text else BINARY, b"x" * size) == Connection(ConnectionType.SERVER).send(
        message
    )


@repeatable(max_examples=100)
@given(st.integers(3000, 4999), st.text(st.characters(codec="ascii"), max_size=200))
@example(3000, "x" * 124)
def test_our_control_frames_are_the_librarys_byte_for_byte(code, reason):
    library = Connection(ConnectionType.SERVER)
    assert library.send(events.Ping()) == fast.from_server(PING, b"")
    assert library.send(events.CloseConnection(code, reason)) == fast.close_from_server(code, reason)


@repeatable(max_examples=200)
@given(
    st.lists(plain_frames | fragmented_messages(), max_size=4),
    st.lists(any_frames, max_size=4),
    st.sampled_from([1, 7, 50, 10_000]),
)
def test_a_link_answers_any_frames_in_any_pieces_as_the_library_alone_would(opening, rest, chunk_bytes):
    data = b"".join([*opening, *rest, frames.close(1000)])
    clock = trio.testing.MockClock(autojump_threshold=0)
    assert trio.run(we_echo, data, chunk_bytes, clock=clock) == library_echoes(data)
