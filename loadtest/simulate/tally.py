"""What is counted over many games. Tallies add up to the same, however the games were shared out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from math import sqrt

from moguls.engine import Event, Position, events
from moguls.loadtest.simulate.match import BotGame

_Z_95 = 1.959964


@dataclass
class Tally:
    wins: Counter[str] = field(default_factory=Counter)  # Games that a bot of that name won or shared.
    lengths: Counter[int] = field(default_factory=Counter)  # Finished games, by their number of rounds.
    cut_short: Counter[int] = field(default_factory=Counter)  # Unfinished ones.
    # Only `observe` counts the rest, which go by square.
    landings: Counter[int] = field(default_factory=Counter)
    jammings: Counter[int] = field(default_factory=Counter)
    spent: Counter[int] = field(default_factory=Counter)  # On buying and building, less buildings sold.
    rent: Counter[int] = field(default_factory=Counter)

    @property
    def finished(self) -> int:
        return self.lengths.total()

    @property
    def games(self) -> int:
        return self.finished + self.cut_short.total()

    @property
    def rounds(self) -> int:
        return sum(rounds * games for rounds, games in (self.lengths + self.cut_short).items())

    def count(self, match: BotGame) -> None:
        self.wins.update({match.names[seat] for seat in match.winners})
        (self.lengths if match.game.over else self.cut_short)[match.rounds] += 1

    def observe(self, position: Position, happened: Sequence[Event]) -> None:
        ending: events.Moved | events.Jammed | None = None
        for event in happened:
            if isinstance(event, events.Moved | events.Jammed):
                ending = event
            elif isinstance(event, events.Bought | events.Built):
                self.spent[event.square] += event.amount
            elif isinstance(event, events.Sold):
                self.spent[event.square] -= event.amount
            elif isinstance(event, events.Paid) and event.reason == "rent" and event.square is not None:
                self.rent[event.square] += event.amount
        if ending:
            (self.landings if isinstance(ending, events.Moved) else self.jammings)[ending.to] += 1

    def add(self, other: "Tally") -> None:
        for each in fields(self):
            getattr(self, each.name).update(getattr(other, each.name))

    def length_at(self, part: float) -> int:
        """The number of rounds within which that part of the finished games ended."""
        lengths = sorted(self.lengths.elements())
        return lengths[min(len(lengths) - 1, int(part * len(lengths)))]


def interval(successes: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% confidence interval for a share."""
    centre = successes + _Z_95**2 / 2
    reach = _Z_95 * sqrt(successes * (trials - successes) / trials + _Z_95**2 / 4)
    scale = trials + _Z_95**2
    return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)
