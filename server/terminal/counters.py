"""The counter that the player on turn can still take up. It is in no state, so it is read from events."""

from collections.abc import Iterable
from typing import NamedTuple

from moguls.engine.actions import Terms
from moguls.engine.events import Declined, Event, Offered, TurnStarted, WentOut


class Counter(NamedTuple):
    """`partner` declined the terms `offered`, and would take `terms`. Both are as the maker sees them."""

    partner: int
    offered: Terms
    terms: Terms


class CounterWatch:
    """A counter stands until the next offer, the end of the turn, or its author going out."""

    def __init__(self) -> None:
        self.standing: Counter | None = None
        self._offered: Terms | None = None

    def hear(self, events: Iterable[Event]) -> None:
        for event in events:
            match event:
                case Offered(give=give, take=take):
                    self._offered, self.standing = Terms(give, take), None
                case Declined(seat=seat, counter=Terms() as terms):
                    self.standing = Counter(seat, self._offered or terms, terms)
                case WentOut(seat) if self.standing and self.standing.partner == seat:
                    self.standing = None
                case TurnStarted():
                    self.standing = None
