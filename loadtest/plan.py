"""What a load test is asked to do."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from moguls.loadtest.sign_in import SignIn

Encoding = Literal["cbor", "json", "both"]

_RAMP_CONNECTIONS_PER_S = 200
_LONGEST_TURN_S = 86_400
_GREEDY_SOCKETS = 500


class CannotRun(Exception):
    """The test cannot start. The message says what to change."""


class Fault(StrEnum):
    RESET = "reset"
    SILENT = "silent"
    SLOW = "slow"
    QUIT = "quit"
    ABANDON = "abandon"
    STORM = "storm"
    KILL = "kill"
    GREEDY = "greedy"


class Behaviour(StrEnum):
    """What the greedy client does."""

    PLAY = "play"
    CROWD = "crowd"
    ENTROPY = "entropy"
    CONFIGURE = "configure"
    SYNC = "sync"
    EXPLAIN = "explain"
    LIST = "list"
    HISTORY = "history"
    UNREAD_SYNC = "unread-sync"
    CHAT = "chat"
    TABLES = "tables"
    BOTS = "bots"
    GUESTS = "guests"
    HANDSHAKES = "handshakes"
    RECONNECT = "reconnect"
    FILES = "files"
    CHUNKS = "chunks"
    RECORDS = "records"
    GZIP_RECORDS = "gzip-records"
    UNREAD_RECORDS = "unread-records"
    NESTED = "nested"
    FRAMES = "frames"


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`grace_s` and `heartbeat_s` describe the server, so that resignations can be judged.

    `store_kind` is known only for the test's own server.
    `long_game` is a finished table for the greedy client to fetch, which otherwise plays its own.
    """

    urls: tuple[str, ...] = ()
    tables: int = 50
    players: int = 4
    spectators: int = 0
    duration_s: float = 30
    think_s: float = 1
    ramp_s: float | None = None
    rounds: int = 30
    encoding: Encoding = "cbor"
    processes: int = 1
    audit_every: int = 10
    faults: tuple[Fault, ...] = ()
    fault_every_s: float = 5
    grace_s: float = 60
    heartbeat_s: float = 40
    patience_s: float = 30
    metrics_token: str | None = None
    sign_in: SignIn | None = None
    greedy: tuple[Behaviour, ...] = tuple(Behaviour)
    long_game: str | None = None
    store_kind: str | None = None

    @property
    def connections(self) -> int:
        return self.tables * (self.players + self.spectators)

    @property
    def most_connections(self) -> int:
        """With slow readers, the greedy client, and a table that closes while the next one opens."""
        greedy = _GREEDY_SOCKETS if Fault.GREEDY in self.faults else 0
        return self.connections + self.connections // 10 + (2 * self.tables if self.faults else 0) + greedy

    @property
    def settings(self) -> dict[str, object]:
        """The turn clock runs, as in real games, but is too long ever to move for a player."""
        absence_s = 2 * self.think_s + self.grace_s + self.patience_s
        turn_s = (
            _LONGEST_TURN_S if Fault.ABANDON in self.faults else min(90 + round(absence_s), _LONGEST_TURN_S)
        )
        rounds = {"round_limit": self.rounds} if self.rounds else {}
        return {"max_players": self.players, "turn_seconds": turn_s, "private": True, **rounds}

    @property
    def ramp_up_s(self) -> float:
        return self.connections / _RAMP_CONNECTIONS_PER_S if self.ramp_s is None else self.ramp_s

    @property
    def warm_up_s(self) -> float:
        """After the ramp-up and before measuring: for its backlog to clear, or for flat out to get going."""
        return self.connections // 1000 if self.think_s else min(4, self.tables / 60)
