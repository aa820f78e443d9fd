"""The behaviours that use WebSockets. Each runs until it is cancelled."""

import itertools
import secrets
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import cbor2
import trio

from moguls.loadtest.greedy.client import Client, frame_of
from moguls.loadtest.greedy.context import ODD_FRAME_BURST, ODD_FRAME_RATE, RETRY_S, WEBSOCKETS, Greed
from moguls.loadtest.greedy.link import Interrupted
from moguls.loadtest.greedy.pace import Pace
from moguls.loadtest.greedy.tables import SETTINGS, Game, Scene, for_each, keep_table, open_lobby
from moguls.protocol import frames
from moguls.protocol.codec import CBOR
from moguls.protocol.values import MAX_MESSAGE_BYTES, MAX_PLAYERS

_ENOUGH_FOR_THE_RATE = 2 * MAX_PLAYERS
_OPENING_MOVES = 100  # So that a snapshot has a past, and there are deeds to explain.
_HISTORY_PAGE = 20
_TABLES_FILLED_AT_ONCE = 10
_CHAT_CHARS = 300
_NESTING = 13
_PING_OVERHEAD_BYTES = 18
_PING_BYTES = 125
_FRAMES_AT_ONCE = 10


class Share(NamedTuple):
    """The WebSockets that one behaviour may hold."""

    players: int
    watchers: int = 0


async def _at_tables(
    greed: Greed,
    share: Share,
    scene: Scene,
    size: int = MAX_PLAYERS,
    most: int = WEBSOCKETS,
    deaf: bool = False,
) -> None:
    """At as many full tables as the share allows, with up to `most` players. The first has the spectators."""
    players = min(share.players, most)
    size = min(size, players)
    async with trio.open_nursery() as nursery:
        for number in range(players // size):
            nursery.start_soon(keep_table, greed, size, 0 if number else share.watchers, scene, deaf)


async def _each_alone(
    greed: Greed, count: int, work: Callable[[Client], Awaitable[None]], pause_s: float = RETRY_S
) -> None:
    async def run(number: int) -> None:
        with Client(greed, number) as client:
            await greed.repeat(partial(work, client), pause_s)

    async with trio.open_nursery() as nursery:
        for number in range(count):
            nursery.start_soon(run, number)


async def _flood(client: Client, messages: Iterator[bytes], explain: bool = False) -> None:
    """Sends without waiting for answers. After a close it returns to its seat, if that is still there."""
    table = client.table
    while client.table == table:
        try:
            await client.send(next(messages), explain)
        except Interrupted as cause:
            client.greed.refusals[str(cause)] += 1
            await client.connect()
    raise Interrupted("seat lost")


def _same(message: object) -> Iterator[bytes]:
    return itertools.repeat(frame_of(message))


async def _play(seats: Sequence[Client]) -> None:
    await (await Game.start(seats)).play()


async def play(greed: Greed, share: Share) -> None:
    await _at_tables(greed, share, _play, size=4)


async def crowd(greed: Greed, share: Share) -> None:
    await _at_tables(greed, share, _play)


async def entropy(greed: Greed, share: Share) -> None:
    same = _same({"type": "entropy", "entropy": "🎲" * 64})
    await _at_tables(
        greed,
        share,
        lambda seats: for_each(seats, lambda client: _flood(client, same)),
        most=_ENOUGH_FOR_THE_RATE,
    )


async def configure(greed: Greed, share: Share) -> None:
    def changes(is_host: bool) -> Iterator[bytes]:
        for number in itertools.count():
            yield frame_of({"type": "entropy", "entropy": "🎲" * 56 + secrets.token_hex(4)})
            if is_host:
                yield frame_of({"type": "configure", "settings": SETTINGS | {"jackpot": number % 2 == 0}})

    async def scene(seats: Sequence[Client]) -> None:
        await for_each(seats, lambda client: _flood(client, changes(client is seats[0])))

    await _at_tables(greed, share, scene, most=_ENOUGH_FOR_THE_RATE)


async def _ask_in_a_game(request: str, opening_moves: int, seats: Sequence[Client]) -> None:
    await (await Game.start(seats)).play(opening_moves)
    await for_each(seats, lambda client: _flood(client, _same({"type": request}), request == "explain"))


async def sync(greed: Greed, share: Share) -> None:
    await _at_tables(greed, share, partial(_ask_in_a_game, "sync", _OPENING_MOVES), most=_ENOUGH_FOR_THE_RATE)


async def explain(greed: Greed, share: Share) -> None:
    scene = partial(_ask_in_a_game, "explain", _OPENING_MOVES)
    await _at_tables(greed, share, scene, most=_ENOUGH_FOR_THE_RATE)


async def unread_sync(greed: Greed, share: Share) -> None:
    await _at_tables(greed, share, partial(_ask_in_a_game, "sync", 0), deaf=True)


async def chat(greed: Greed, share: Share) -> None:
    same = _same({"type": "chat", "text": "💬" * _CHAT_CHARS})
    await _at_tables(greed, share, lambda seats: for_each(seats, lambda client: _flood(client, same)))


async def list_tables(greed: Greed, share: Share) -> None:
    async def work(client: Client) -> None:
        await open_lobby([client], SETTINGS | {"private": False})  # So that the pages are full.
        await _flood(client, itertools.cycle([frame_of({"type": "list", "page": page}) for page in (0, 1)]))

    await _each_alone(greed, share.players, work)


async def _start_with_bots(client: Client, bots: int, level: str) -> None:
    await open_lobby([client])
    for _ in range(bots):
        await client.ask({"type": "add_bot", "level": level})
    await client.ask({"type": "start"})


async def history(greed: Greed, share: Share) -> None:
    async def work(client: Client) -> None:
        for _ in range(_HISTORY_PAGE):
            await _start_with_bots(client, 1, "easy")
        await client.make_free()
        await _flood(client, _same({"type": "history"}))

    await _each_alone(greed, min(share.players, 4), work)


async def new_tables(greed: Greed, share: Share) -> None:
    await _each_alone(
        greed, min(share.players, _ENOUGH_FOR_THE_RATE), lambda client: _start_with_bots(client, 1, "easy")
    )


async def bots(greed: Greed, share: Share) -> None:
    # A few at a time, so that the first tables play while a server that holds us back fills the others.
    filling = trio.Semaphore(_TABLES_FILLED_AT_ONCE)

    async def work(client: Client) -> None:
        async with filling:
            await _start_with_bots(client, MAX_PLAYERS - 1, "hard")
            # It stays to watch, so the bots neither wait for it nor stop.
            await client.ask({"type": "act", "id": 1, "action": {"type": "resign"}})
        await client.until(lambda message: message.get("status") == "finished" or message["type"] == "left")

    await _each_alone(greed, share.players, work)


async def guests(greed: Greed, share: Share) -> None:
    async def work(client: Client) -> None:
        await client.open()
        while not await client.greet(as_newcomer=True):
            pass

    await _each_alone(greed, share.players, work)


async def handshakes(greed: Greed, share: Share) -> None:
    await _each_alone(greed, min(share.players, _ENOUGH_FOR_THE_RATE), Client.open, pause_s=0)


async def reconnect(greed: Greed, share: Share) -> None:
    async def come_and_go(client: Client) -> None:
        table = client.table
        while client.table == table:
            await client.connect()
            await client.ask({"type": "ping"})  # The snapshot comes before the answer.
        raise Interrupted("seat lost")

    async def scene(seats: Sequence[Client]) -> None:
        await Game.start(seats)
        await for_each(seats, come_and_go)

    await _at_tables(greed, share, scene, most=MAX_PLAYERS)


def nested_message() -> bytes:
    """A valid `ping` of the largest size. Keys that are bytes make the server walk all of it once more."""
    nest: list[object] = []
    for _ in range(_NESTING - 1):
        nest = [nest]
    nests = (MAX_MESSAGE_BYTES - _PING_OVERHEAD_BYTES) // _NESTING
    return cbor2.dumps({b"type": b"ping", b"pad": [nest] * nests})


async def nested(greed: Greed, share: Share) -> None:
    same = itertools.repeat(frames.from_client(frames.BINARY, nested_message()))

    async def work(client: Client) -> None:
        await client.make_free()
        await _flood(client, same)

    await _each_alone(greed, min(share.players, _ENOUGH_FOR_THE_RATE), work)


async def odd_frames(greed: Greed, share: Share) -> None:
    pings = frames.from_client(frames.PING, bytes(_PING_BYTES)) * _FRAMES_AT_ONCE
    fragments = frames.fragments_from_client(
        CBOR.encode({"type": "ping", "pad": "x" * 4000}), _FRAMES_AT_ONCE + 1
    )

    async def work(client: Client) -> None:
        await client.make_free()
        pace = Pace(ODD_FRAME_RATE, ODD_FRAME_BURST)
        while True:
            await pace.wait(2 * _FRAMES_AT_ONCE)
            await client.send(pings + fragments)
            greed.done["frames"] += 2 * _FRAMES_AT_ONCE

    await _each_alone(greed, share.players, work)
