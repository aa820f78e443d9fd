"""Who is connected to a table, and whose return it waits for."""

from math import inf

from moguls.server.table.messages import NO_TIMER, Attendee, Timer

MAX_EXTENSION_S = 30.0  # So that a server that is always in trouble still ends each grace period.


class Presence:
    def __init__(self, now: float) -> None:
        self.attendees: dict[int, Attendee] = {}  # By connection.
        self.players: dict[str, Attendee] = {}  # By player, those of them who have a seat.
        self.away_since: dict[str, float] = {}  # By player, those whose seat is being kept.
        self.last_left_at = self._promised_until = now
        self.timer = NO_TIMER  # For the first grace period to end.
        self._grace_ends: dict[str, tuple[float, float]] = {}  # By player, as extended and as first set.

    @property
    def spectators(self) -> int:
        return len(self.attendees) - len(self.players)

    @property
    def deserted(self) -> bool:
        return not (self.attendees or self._grace_ends)

    @property
    def waiting_at(self) -> float:
        """From when nobody is here, and everyone has had the grace that any table gives."""
        if self.attendees:
            return inf
        return max(self.last_left_at, self._promised_until) if self.away_since else self.last_left_at

    def watchers(self) -> list[Attendee]:
        return [attendee for attendee in self.attendees.values() if attendee.player not in self.players]

    def grace_end(self, player: str) -> float:
        return self._grace_ends.get(player, (inf, inf))[0]

    def add(self, attendee: Attendee, seated: bool) -> None:
        self.attendees[attendee.conn] = attendee
        if seated:
            self.players[attendee.player] = attendee
            self.end_grace(attendee.player)
        else:
            self.players.pop(attendee.player, None)

    def remove(self, attendee: Attendee, now: float) -> None:
        del self.attendees[attendee.conn]
        self.players.pop(attendee.player, None)
        self.last_left_at = now

    def begin_grace(self, player: str, now: float, grace_s: float, promised_s: float) -> None:
        """The first `promised_s` of it hold even on a full server."""
        self.away_since.setdefault(player, now)
        self._promised_until = max(self._promised_until, now + promised_s)
        self._set_grace({**self._grace_ends, player: (now + grace_s, now + grace_s)})

    def extend_grace(self, until: float) -> None:
        ends = self._grace_ends.items()
        self._set_grace({p: (max(end, min(until, due + MAX_EXTENSION_S)), due) for p, (end, due) in ends})

    def lengthen_grace(self, grace_s: float) -> None:
        """The table's grace has changed, which shortens none that is running."""
        ends = ((player, self.away_since[player] + grace_s, old) for player, old in self._grace_ends.items())
        self._set_grace({player: max(old, (end, end)) for player, end, old in ends})

    def end_grace(self, player: str) -> None:
        self.away_since.pop(player, None)
        self.stop_grace_timer(player)

    def stop_grace_timer(self, player: str) -> None:
        """A player who is still away then has the seat held with no limit."""
        self._set_grace({other: end for other, end in self._grace_ends.items() if other != player})

    def held_seats(self) -> list[str]:
        return [player for player in self.away_since if player not in self._grace_ends]

    def first_overdue(self) -> str:
        return min(self._grace_ends, key=self._grace_ends.__getitem__)

    def _set_grace(self, ends: dict[str, tuple[float, float]]) -> None:
        self._grace_ends = ends
        self.timer = Timer(min(ends.values())[0], "grace") if ends else NO_TIMER
