"""One run of the client: a server, the proxy and the rivals, and the ways in which a step waits for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import trio

from moguls.server.drill.checklist import Failure
from moguls.server.drill.connection import Connection, Message
from moguls.server.drill.game import CLIENT, GONE, Rivals
from moguls.server.drill.game_server import GameServer
from moguls.server.drill.lobby import Lobby
from moguls.server.drill.proxy import Proxy
from moguls.server.drill.trace import show
from moguls.server.drill.waiting import wait

ANSWER_WITHIN_S = 15


class Mark(NamedTuple):
    """A moment in the traffic: how many messages the client had sent and received."""

    sent: int
    received: int


BEGINNING = Mark(0, 0)


@dataclass
class Harness:
    proxy: Proxy
    lobby: Lobby
    rivals: Rivals
    server: GameServer
    home_url: str
    other_url: str
    process: trio.Process | None  # None for a client that is started by hand.
    faults: dict[str, str]
    synced_since: Mark = BEGINNING  # From when the client has had no cause to fetch the whole game.
    step_began: Mark = BEGINNING

    @property
    def connection(self) -> Connection:
        return self.proxy.connections[-1]

    @property
    def exit_status(self) -> int | None:
        return self.process.returncode if self.process else None

    def mark(self) -> Mark:
        return Mark(len(self.proxy.sent), len(self.proxy.received))

    def sent(self, since: Mark, *kinds: str) -> list[Message]:
        return [message for message in self.proxy.sent[since.sent :] if message["type"] in kinds]

    def received(self, since: Mark, *kinds: str) -> list[Message]:
        return [message for message in self.proxy.received[since.received :] if message["type"] in kinds]

    async def within(self, seconds: float, condition: Callable[[], object] = lambda: False) -> bool:
        """Whether the condition came true in time. It is a failure if the client is gone before then."""

        def gone() -> str | None:
            if self.exit_status is not None:
                # A client that resigns may exit before or after the rivals have heard of it.
                if any(act.get("action") == {"type": "resign"} for act in self.sent(BEGINNING, "act")):
                    return GONE
                return f"It exited with status {self.exit_status} before the game was over."
            if self.rivals.state and self.rivals.state["players"][str(CLIENT)]["out"]:
                return GONE
            return None

        await wait(seconds, until=lambda: gone() or condition())
        if did := gone():
            raise Failure(did)
        return bool(condition())

    async def expect(
        self, condition: Callable[[], object], did: str, seconds: float = ANSWER_WITHIN_S
    ) -> None:
        """`did` says what the client did instead, and is followed by how long it had."""
        if not await self.within(seconds, condition):
            raise Failure(f"{did} within {seconds:g} s.{self._refusals()}")

    def _refusals(self) -> str:
        """A client that seems to do nothing may be sending something that the server will not take."""
        if not (errors := self.received(self.step_began, "error")):
            return ""
        times = "once," if len(errors) == 1 else f"{len(errors)} times, last"
        return f" It was refused {times} with {show(errors[-1])}."

    async def move(self, did: str = "It made no move") -> None:
        seq = self.rivals.seq
        await self.expect(lambda: self.rivals.seq > seq, did)

    async def played(self, did: str = "It made no move") -> None:
        """Wait until the client's turn is over. Each move earns it fresh time."""
        while self.rivals.state["turn"] == CLIENT:
            await self.move(did)

    async def turn(self, did: str = "It made no move") -> None:
        """Give the client a turn, and wait until it is over."""
        await self.rivals.hand_over()
        await self.played(did)

    async def back(
        self, since: Mark, did: str = "It did not come back", seconds: float = ANSWER_WITHIN_S
    ) -> None:
        """Wait until the client has returned to its seat."""
        token = self.received(BEGINNING, "welcome")[0]["token"]

        def is_back() -> bool:
            if any(hello.get("token") != token for hello in self.sent(since, "hello")):
                raise Failure("It said `hello` without its token, and so left its seat behind.")
            return bool(self.received(since, "welcome"))

        await self.expect(is_back, did, seconds)
