"""The one thing that a table waits for at a time: a move, or a player's resignation."""

from dataclasses import dataclass
from math import inf
from typing import Any

from moguls.protocol.values import LEAST_RESTART_GRACE_S

_CLOCK_TOLERANCE_S = 0.05
_LATENESS_ALLOWED_S = 1.0
_ROUND_TRIPS_ALLOWED = 10  # On a swamped server, a ping can overtake a `leave` on another connection.


class Desync(Exception):
    """The server said something that cannot be true."""


@dataclass(slots=True)
class Move:
    seat: int
    id: int
    action: dict[str, Any]


@dataclass(slots=True)
class Departure:
    """`seat` went at `at`, and must be resigned between `earliest_s` and `latest_s` later."""

    seat: int
    at: float
    causes: tuple[str, ...]
    earliest_s: float = 0
    latest_s: float = 0
    missed_at: float = inf

    @property
    def overdue_at(self) -> float:
        return self.at + self.latest_s + _LATENESS_ALLOWED_S

    def start_afresh(self, now: float, grace_s: float) -> None:
        """After a restart or a pause the grace begins again, and a `leave` may never have arrived."""
        self.latest_s = max(self.latest_s, now - self.at + max(grace_s, LEAST_RESTART_GRACE_S))
        self.missed_at = inf
        self.causes = (*self.causes[:1], "disconnected")

    def judge(self, cause: str | None, now: float) -> None:
        """`cause` is None when the resignation is seen in a snapshot."""
        if cause is not None and cause not in self.causes:
            raise Desync(f"seat {self.seat} was resigned as {cause!r}, not as {self.causes[0]!r}")
        if now - self.at < self.earliest_s - _CLOCK_TOLERANCE_S:
            raise Desync(
                f"seat {self.seat} was resigned early: {now - self.at:.2f} s into a grace of "
                f"{self.earliest_s:g} s (is --grace that of the server?)"
            )

    def judge_absence(self, asked_at: float, now: float) -> None:
        """A ping sent at `asked_at` found no resignation. Judging by pings avoids blaming a slow server."""
        if asked_at <= self.at + self.latest_s:
            return
        # A stall delays a `leave` more than a ping, so lateness counts from the first answer after it.
        self.missed_at = min(self.missed_at, now)
        if asked_at > self.missed_at + _LATENESS_ALLOWED_S + _ROUND_TRIPS_ALLOWED * (now - asked_at):
            raise Desync(
                f"seat {self.seat} was not resigned: it went {asked_at - self.at:.1f} s ago, and was due "
                f"after {self.latest_s:.1f} s (is --grace that of the server?)"
            )
