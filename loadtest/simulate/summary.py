"""A simulation's results, as JSON and as text."""

from dataclasses import dataclass
from typing import Any

from moguls.loadtest.simulate.match import Setup
from moguls.loadtest.simulate.tally import Tally, interval

WIN_HEADINGS = ("Bot", "Seats", "Wins", "Share", "95% interval", "Par")


@dataclass(frozen=True)
class Summary:
    setup: Setup
    tally: Tally
    seconds: float

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.setup.bots))

    def document(self) -> dict[str, Any]:
        tally, wins = self.tally, {name: self.tally.wins[name] for name in self.names}
        return {
            "games": tally.games,
            "finished": tally.finished,
            "wins": wins,
            "intervals": {
                name: [round(end, 4) for end in interval(wins[name], tally.games)] for name in wins
            },
            "rounds": tally.rounds,
            "seconds": round(self.seconds, 3),
            "bots": self.setup.bots,
            "seed": self.setup.seed,
        }

    def win_rows(self) -> list[tuple[str, ...]]:
        """Under `WIN_HEADINGS`. A share is of all games, finished or not."""
        bots, games = self.setup.bots, self.tally.games
        rows: list[tuple[str, ...]] = []
        for name in self.names:
            seats, wins = bots.count(name), self.tally.wins[name]
            shares = (f"{wins / games:.1%}", _span(wins, games), f"{seats / len(bots):.1%}")
            rows.append((name, str(seats), f"{wins:,}", *shares))
        return rows

    def endings(self) -> str:
        tally = self.tally
        text = f"{tally.finished:,} of {tally.games:,} games finished ({_span(tally.finished, tally.games)})."
        if tally.finished:
            text += f" Half of those took at most {_rounds(tally.length_at(0.5))}"
            text += f", and nine in ten at most {tally.length_at(0.9):,}."
        if tally.cut_short:
            text += f" The rest were stopped after {_rounds(self.setup.round_cap)}."
        return text

    def speed(self) -> str:
        rounds = self.tally.rounds
        return f"{rounds:,} rounds in {self.seconds:.1f} s: {rounds / self.seconds:,.0f} a second."


def _rounds(count: int) -> str:
    return f"{count:,} round{'s' * (count != 1)}"


def _span(successes: int, trials: int) -> str:
    low, high = interval(successes, trials)
    return f"{low:.1%} to {high:.1%}"
