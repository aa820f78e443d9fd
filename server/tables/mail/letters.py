"""All that can arrive in a table's inbox."""

from typing import Any, Literal

import outcome
import trio
from msgspec import Struct

from moguls.protocol import client_messages as sent
from moguls.protocol.server_messages import Welcome
from moguls.server.connection import Connection

Purpose = Literal["join", "watch", "return"]
TableMessage = (
    sent.Act
    | sent.Ping
    | sent.Sync
    | sent.Say
    | sent.AddBot
    | sent.Remove
    | sent.Configure
    | sent.AddEntropy
    | sent.Start
)


class Visit:
    """One connection's stay at a table. The table marks it `over` when it lets the visitor go."""

    __slots__ = ("client", "over", "seat", "watching")

    def __init__(self, client: Connection) -> None:
        self.client = client
        self.watching = False
        self.seat: int | None = None
        self.over = False


class Request(Struct, gc=False):
    """A visitor's message. The table answers the client itself."""

    visit: Visit
    message: TableMessage


class Depart(Struct):
    """The visitor's connection has ended. Its websocket knows how."""

    visit: Visit


class Stop(Struct):
    """The server is stopping. The table stays in the store as it is."""


class Arrive(Struct):
    """A `welcome` is sent first, if the table does have a seat for the player."""

    visit: Visit
    purpose: Purpose
    welcome: Welcome | None = None


class Leave(Struct):
    visit: Visit


class MoveOn(Struct):
    """Leave without a word, unless the visitor still has a part in the game."""

    visit: Visit


class Rematch(Struct):
    """Answered with the door of the next table."""

    visit: Visit


class Inspect(Struct):
    """For the operator. Answered with a `Report`."""


class Expel(Struct):
    """For the operator: remove a player, who resigns if the game is running."""

    player: str


class Close(Struct):
    """For the operator: end the table as it stands."""


Query = Arrive | Leave | MoveOn | Rematch | Inspect | Expel | Close


class Question:
    """A letter whose sender waits for the answer."""

    __slots__ = ("_answer", "_answered", "query")

    _answer: outcome.Outcome[Any]

    def __init__(self, query: Query) -> None:
        self.query = query
        self._answered = trio.Event()

    @property
    def answered(self) -> bool:
        return self._answered.is_set()

    def answer(self, value: object) -> None:
        self._answer = outcome.Value(value)
        self._answered.set()

    def refuse(self, refusal: Exception) -> None:
        self._answer = outcome.Error(refusal)
        self._answered.set()

    async def wait(self) -> Any:
        await self._answered.wait()
        return self._answer.unwrap()


Letter = Request | Depart | Stop | Question
