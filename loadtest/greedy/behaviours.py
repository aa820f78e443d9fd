"""Runs the chosen behaviours at once, within one address's WebSockets."""

from collections.abc import Awaitable, Callable, Collection
from functools import partial

import trio

from moguls.loadtest.greedy import fetching, messages
from moguls.loadtest.greedy.context import SPECTATORS, WEBSOCKETS, Greed
from moguls.loadtest.greedy.messages import Share
from moguls.loadtest.greedy.tables import play_long_game
from moguls.loadtest.plan import Behaviour

LONG_GAME_MOVES = 20_000

_ON_WEBSOCKETS: dict[Behaviour, Callable[[Greed, Share], Awaitable[None]]] = {
    Behaviour.PLAY: messages.play,
    Behaviour.CROWD: messages.crowd,
    Behaviour.ENTROPY: messages.entropy,
    Behaviour.CONFIGURE: messages.configure,
    Behaviour.SYNC: messages.sync,
    Behaviour.EXPLAIN: messages.explain,
    Behaviour.LIST: messages.list_tables,
    Behaviour.HISTORY: messages.history,
    Behaviour.UNREAD_SYNC: messages.unread_sync,
    Behaviour.CHAT: messages.chat,
    Behaviour.TABLES: messages.new_tables,
    Behaviour.BOTS: messages.bots,
    Behaviour.GUESTS: messages.guests,
    Behaviour.HANDSHAKES: messages.handshakes,
    Behaviour.RECONNECT: messages.reconnect,
    Behaviour.NESTED: messages.nested,
    Behaviour.FRAMES: messages.odd_frames,
}
_ON_HTTP: dict[Behaviour, Callable[[Greed], Awaitable[None]]] = {
    Behaviour.FILES: fetching.files,
    Behaviour.CHUNKS: fetching.odd_requests,
    Behaviour.RECORDS: fetching.records,
    Behaviour.GZIP_RECORDS: partial(fetching.records, gzip=True),
    Behaviour.UNREAD_RECORDS: fetching.unread_records,
}
_WATCHED = {Behaviour.CROWD, Behaviour.ENTROPY, Behaviour.CONFIGURE, Behaviour.CHAT, Behaviour.RECONNECT}
NEED_A_GAME = {Behaviour.RECORDS, Behaviour.GZIP_RECORDS, Behaviour.UNREAD_RECORDS}
_LONG_GAME_PLAYERS = 2


def shares(behaviours: Collection[Behaviour], websockets: int) -> dict[Behaviour, Share]:
    """The spectators are split evenly among those that gain by them, and the other WebSockets among all."""
    chosen = [each for each in _ON_WEBSOCKETS if each in behaviours]
    watched = _WATCHED.intersection(chosen)
    watchers = SPECTATORS // len(watched) if watched else 0
    players, spare = divmod(websockets - watchers * len(watched), len(chosen) or 1)
    return {
        each: Share(players + (index < spare), watchers * (each in watched))
        for index, each in enumerate(chosen)
    }


async def behave(greed: Greed, behaviours: Collection[Behaviour]) -> None:
    """Runs until it is cancelled."""
    lacks_game = greed.long_game is None and not NEED_A_GAME.isdisjoint(behaviours)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(greed.read_in_background)
        if lacks_game:
            nursery.start_soon(_play_longer_games, greed)
        for behaviour, share in shares(behaviours, WEBSOCKETS - lacks_game * _LONG_GAME_PLAYERS).items():
            nursery.start_soon(_ON_WEBSOCKETS[behaviour], greed, share)
        for behaviour in _ON_HTTP.keys() & behaviours:
            nursery.start_soon(_ON_HTTP[behaviour], greed)


async def _play_longer_games(greed: Greed) -> None:
    """The longest takes minutes at the permitted rate, so shorter ones are fetched meanwhile."""
    for moves in (200, 1000, 5000, LONG_GAME_MOVES):
        await play_long_game(greed, moves)
