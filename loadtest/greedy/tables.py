"""How the greedy client fills its tables, watches them and plays at them."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import count

import trio

from moguls.engine.documents import Legal, State
from moguls.engine.patch import merge
from moguls.loadtest.greedy.client import Client, Message, frame_of
from moguls.loadtest.greedy.context import Greed
from moguls.loadtest.greedy.link import Interrupted
from moguls.loadtest.play import moves
from moguls.protocol.errors import ErrorCode

# The turn clock runs, as in real games, but never moves for a player whom the server is holding back.
SETTINGS = {"private": True, "turn_seconds": 86_400, "start_cash": 2000}

_OFFERS_PER_TURN = 50
_STALLING = ("withdraw", "pay", "pass", "roll", "end_turn", "bankrupt")

Scene = Callable[[Sequence[Client]], Awaitable[None]]
Chooser = Callable[[State, Legal], tuple[int, Message] | None]


async def for_each(clients: Sequence[Client], work: Callable[[Client], Awaitable[object]]) -> None:
    """All at once. If one is interrupted, so are all."""
    try:
        async with trio.open_nursery() as nursery:
            for client in clients:
                nursery.start_soon(work, client)
    except* Interrupted as group:
        cause = group.exceptions[0]
    else:
        return
    raise cause


async def keep_table(greed: Greed, players: int, watchers: int, scene: Scene, deaf: bool = False) -> None:
    """Runs `scene` in a full lobby, and in a new one whenever it ends or is interrupted."""
    with ExitStack() as stack:
        seats = [stack.enter_context(Client(greed, number, deaf)) for number in range(players)]

        async def attempt() -> None:
            await open_lobby(seats)
            await scene(seats)

        async with trio.open_nursery() as nursery:
            for number in range(watchers):
                watcher = stack.enter_context(Client(greed, players + number))
                nursery.start_soon(greed.repeat, partial(_watch, watcher, seats[0]))
            await greed.repeat(attempt)


async def open_lobby(seats: Sequence[Client], settings: Message = SETTINGS) -> None:
    await for_each(seats, Client.make_free)
    table = (await seats[0].ask({"type": "create", "settings": settings}))["table"]["table"]
    for client in seats:
        client.table = table
    await for_each(seats[1:], lambda client: client.ask({"type": "join", "table": table}))


async def _watch(watcher: Client, host: Client) -> None:
    if not watcher.is_connected:
        await watcher.connect()
    if table := host.table:
        await watcher.ask({"type": "watch", "table": table})
    await watcher.idle(while_=lambda: host.table == table)


class Game:
    """A game in which only these clients move, so each move's own update is all that has to be read."""

    def __init__(self, seats: Sequence[Client], snapshot: Message) -> None:
        order = [seat["player"] for seat in snapshot["seats"]]
        self._clients = sorted(seats, key=lambda client: order.index(client.player))
        self._ids = [count(1) for _ in seats]
        self._seq: int = snapshot["seq"]
        self._state: State = snapshot["state"]
        self._legal: Legal = snapshot["legal"]

    @classmethod
    async def start(cls, seats: Sequence[Client]) -> "Game":
        return cls(seats, (await seats[0].ask({"type": "start"}))["snapshot"])

    async def play(self, most_moves: float = float("inf"), choose: Chooser = moves.choose) -> None:
        """Ordinary moves, as fast as they are allowed."""
        while self._seq < most_moves and (choice := choose(self._state, self._legal)):
            await self._move(*choice)

    async def drag_out(self, least_moves: int) -> None:
        """Nobody buys, and each turn has all the offers that it may. Then everyone leaves."""
        offered_in = None
        while self._seq < least_moves and self._legal:
            seat, legal = next(iter(self._legal.items()))
            turn = self._state["round"], self._state["turn"]
            if "offer" in legal and turn != offered_in and "debt" not in self._state:
                offered_in = turn
                await self._make_offers(int(seat))
            else:
                name = next(name for name in _STALLING if name in legal)
                which = {"offer": self._state["offer"]["id"]} if name == "withdraw" else {}
                await self._move(int(seat), {"type": name, **which})
        await for_each(self._clients, Client.make_free)

    async def _make_offers(self, seat: int) -> None:
        """Without waiting for each, since offers are numbered in a row."""
        client = self._clients[seat]
        offer = {"type": "offer", "to": (seat + 1) % len(self._clients), "give": {"cash": 1}}
        await self._move(seat, offer)
        if "offer" not in self._state:
            return
        first = self._state["offer"]["id"]
        for number in range(first, first + _OFFERS_PER_TURN):
            for action in (offer, {"type": "withdraw", "offer": number})[number == first :]:
                await client.send(frame_of({"type": "act", "id": next(self._ids[seat]), "action": action}))
        snapshot = (await client.ask({"type": "sync"}))["snapshot"]
        self._seq, self._state, self._legal = snapshot["seq"], snapshot["state"], snapshot["legal"]

    async def _move(self, seat: int, action: Message) -> None:
        client, move_id = self._clients[seat], next(self._ids[seat])

        def is_answer(message: Message) -> bool:
            if message.get("cause") or message["type"] == "left":
                raise Interrupted("game disturbed")
            return message.get("id") == move_id and message.get("seat", seat) == seat

        client.skip_unread()
        await client.send(frame_of({"type": "act", "id": move_id, "action": action}))
        answer = (await client.until(is_answer))[-1]
        if answer["type"] == "update" and answer["seq"] == self._seq + 1:
            merge(self._state, answer["patch"])
            self._seq, self._legal = answer["seq"], answer["legal"]
            client.greed.done["moves"] += 1
        elif answer.get("code") != ErrorCode.RATE_LIMITED:
            raise Interrupted("game disturbed")


async def play_long_game(greed: Greed, least_moves: int) -> None:
    """Leaves a finished game in `greed.long_game`."""
    with Client(greed) as one, Client(greed, 1) as other:

        async def attempt() -> None:
            await open_lobby([one, other])
            table = one.table
            await (await Game.start([one, other])).drag_out(least_moves)
            greed.long_game = table

        await greed.keep_trying(attempt)
