"""What a generator counts between two reports to the coordinator."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["error", "desync"]


class Problem(NamedTuple):
    """A `desync` is a server that said something untrue; an `error` is one that failed to serve."""

    kind: Kind
    message: str
    table: str | None = None
    seq: int | None = None


class FinishedGame(NamedTuple):
    """`checksum` is that of the last state, unless the server stopped before showing it."""

    table: str
    seq: int
    checksum: int | None


class Waiting(NamedTuple):
    """Moves that are sent and not yet answered. The oldest's age counts from when it was due."""

    moves: int = 0
    oldest_s: float = 0

    def worst(self, other: "Waiting") -> "Waiting":
        return Waiting(max(self.moves, other.moves), max(self.oldest_s, other.oldest_s))


class GreedyTally(NamedTuple):
    """All that the greedy client did, and what the server refused it.

    `steady_moves_per_s` is over the last third of the time, by when its tables have filled.
    """

    seconds: float
    cpu_s: float
    done: Counter[str]
    refusals: Counter[str]
    steady_moves_per_s: float = 0


@dataclass(slots=True)
class Tally:
    """Covers `began` to `ended`, in seconds since the run's start. `waiting` is as of the end."""

    began: float
    ended: float = 0
    cpu_s: float = 0
    connections: int = 0
    tables_begun: int = 0
    commands: int = 0
    update_bytes: int = 0
    latencies_s: list[float] = field(default_factory=list)
    lags_s: list[float] = field(default_factory=list)
    longest_stall_s: float = 0
    waiting: Waiting = field(default_factory=Waiting)
    counts: Counter[str] = field(default_factory=Counter)
    retries: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    finished: list[FinishedGame] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
