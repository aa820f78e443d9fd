"""Who the table waits for, and until when. It only computes; the table's timer does the waiting.

Only progress restarts the clock, so building and offering cannot hold a table for ever.
"""

from math import inf

from moguls.engine import Game

IDLE_AFTER_TURNS = 3
HURRIED_S = 10.0  # The time for each step, for a player who timed out and has not moved since.


class TurnClock:
    __slots__ = ("_answer_due", "_credit_s", "_lapses", "_offered_at", "_step", "_turn_due", "_turn_s")

    def __init__(self, turn_s: float) -> None:
        self._turn_s = turn_s
        self._step: int | None = None
        self._turn_due = self._answer_due = inf
        self._offered_at: float | None = None
        self._credit_s = 0.0  # How much more waiting for answers is not held against the offers' maker.
        self._lapses: dict[int, set[tuple[int, int]]] = {}  # By seat, the turns in which it timed out.

    def follow(self, seat: int | None, step: int, offer_open: bool, now: float) -> float:
        """Call after every move, with the seat that is awaited. Returns when its time is up."""
        turn_s = self._turn_s
        if seat is None or not turn_s:
            return inf
        allowed_s = min(turn_s, HURRIED_S) if seat in self._lapses else turn_s
        if step != self._step:
            self._step, self._offered_at, self._credit_s = step, None, turn_s
            self._turn_due = now + (turn_s if offer_open else allowed_s)
        if offer_open:
            if self._offered_at is None:
                self._offered_at, self._answer_due = now, now + allowed_s
            return self._answer_due
        if self._offered_at is not None:
            waited_s = min(now - self._offered_at, self._credit_s)
            self._credit_s -= waited_s
            self._turn_due += waited_s
            self._offered_at = None
        return self._turn_due

    def restart(self) -> None:
        """The present step gets its whole time again."""
        self._step = None

    def hurries(self, seat: int | None) -> bool:
        return seat in self._lapses

    def missed(self, seat: int) -> int:
        return len(self._lapses[seat]) if seat in self._lapses else 0

    def is_final(self, game: Game, seat: int) -> bool:
        """Whether a timeout now makes the seat idle. Unanswered offers, which others can force, never do."""
        turns = self._lapses.get(seat, set())
        return not game.offer_open and len(turns | {(game.round, game.turn)}) >= IDLE_AFTER_TURNS

    def note_progress(self, seat: int) -> None:
        self._lapses.pop(seat, None)

    def note_timeout(self, game: Game, seat: int) -> None:
        if not game.offer_open:
            self._lapses.setdefault(seat, set()).add((game.round, game.turn))
