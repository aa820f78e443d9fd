"""What all of the greedy client's connections share."""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import trio

from moguls.loadtest.greedy.link import Interrupted
from moguls.loadtest.greedy.pace import Pace
from moguls.loadtest.net.address import Address
from moguls.loadtest.sign_in import SignIn

# The server's default limits.
WEBSOCKETS, SPECTATORS = 100, 50
CONNECTION_RATE, ADDRESS_RATE, BURST_S = 50, 1000, 4
ODD_FRAME_RATE, ODD_FRAME_BURST = 100, 1000

RETRY_S = 0.25


@dataclass
class Greed:
    """`long_game` is the finished table to fetch. `speed` multiplies the rates, for a server without limits.

    `done` counts what was sent and received, and `refusals` what the server turned down or cut off.
    """

    address: Address
    sign_in: SignIn | None = None
    long_game: str | None = None
    speed: float = 1
    done: Counter[str] = field(default_factory=Counter)
    refusals: Counter[str] = field(default_factory=Counter)
    readers: set[Callable[[], None]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.paces = self.new_paces(ADDRESS_RATE)

    def new_paces(self, per_s: float) -> dict[bool, Pace]:
        """By whether the message is an `explain`, which the server counts apart."""
        return {explain: Pace(per_s * self.speed, per_s * BURST_S) for explain in (False, True)}

    async def keep_trying(self, attempt: Callable[[], Awaitable[None]], pause_s: float = RETRY_S) -> None:
        """Until one attempt is not interrupted."""
        while True:
            try:
                return await attempt()
            except Interrupted as cause:
                self.refusals[str(cause)] += 1
            await trio.sleep(pause_s)

    async def repeat(self, attempt: Callable[[], Awaitable[None]], pause_s: float = RETRY_S) -> None:
        while True:
            await self.keep_trying(attempt, pause_s)

    async def read_in_background(self, every_s: float = 0.04) -> None:
        """One pass over all sockets costs far less than a task's wake-up for each frame."""
        while True:
            await trio.sleep(every_s)
            for read in list(self.readers):
                read()
