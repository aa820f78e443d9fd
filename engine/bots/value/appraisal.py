"""Each player's chance of winning.

A player's strength is a sum of money: cash and deeds, plus the rent to come at the building level that
they can afford. Chances rise exponentially with strength. They depend on the position alone, so no chain of
trades that each raise a bot's chance can lead it to a lower one.
"""

from collections.abc import Callable, Mapping, Sequence
from math import exp, sqrt
from operator import mul

from msgspec import Struct

from moguls.engine.bots.value.ledger import Holding, Ledger

_FORECAST_STEPS = 3
_EXPONENT_MAX = 30.0

Gains = Callable[[float, float], tuple[float, float]]
"""From the change in two players' cash to the change in their chances."""


class Outlook(Struct, frozen=True):
    """How a bot weighs a position. Turns are anyone's turns, and sums are in `Survey.unit`s."""

    district_turns: float  # For how long whole districts earn.
    loose_turns: float  # For how long other squares earn.
    hopes: tuple[float, ...]  # For how long a share in a district that is not whole may be expected to.
    soon: float  # The part of the time spent at the level affordable now, as against later.
    savings: float  # How much more there is to spend later.
    forecast_turns: float  # How far ahead to work out who pays whom, for "later". 0 for not at all.
    luck: float  # The lead in strength that multiplies the odds by e.
    luck_per_wealth: float  # More of it, as a part of the players' mean wealth.


class Appraisal:
    def __init__(self, ledger: Ledger, outlook: Outlook) -> None:
        self.ledger = ledger
        self._outlook = outlook
        unit, left = ledger.survey.unit, ledger.turns_left
        # As a round limit nears, rent to come counts for less and less, until only net worth is left.
        self.fade = 1.0 if left is None else min(1.0, left / outlook.district_turns)
        self._soon = outlook.district_turns * min(self.fade, outlook.soon)
        self._later = outlook.district_turns * self.fade - self._soon
        self._savings = outlook.savings * unit * self.fade
        wealth = sum([ledger.cash[seat] + holding.book for seat, holding in ledger.holdings.items()])
        luck = outlook.luck * unit + outlook.luck_per_wealth * max(0, wealth) / len(ledger.seats)
        self._luck = luck * sqrt(max(self.fade, 0.02))
        self._settled = {seat: self._settled_part(holding) for seat, holding in ledger.holdings.items()}
        strengths = self._strengths(ledger.holdings, self._settled, ledger.cash)
        self._best = max(strengths.values())
        self._odds = {seat: self._odds_of(strength) for seat, strength in strengths.items()}
        total = sum(self._odds.values())
        self.chances = {seat: odds / total for seat, odds in self._odds.items()}

    def chances_with(self, holdings: Mapping[int, Holding], cash: Sequence[float]) -> dict[int, float]:
        """The chances if the seats in `holdings` were all that is left, with those squares and that cash."""
        settled = {seat: self._settled_part(holding) for seat, holding in holdings.items()}
        return self._chances(holdings, settled, cash)

    def exchange(self, one: int, ones: Holding, other: int, others: Holding) -> Gains:
        """What two players would gain by having these holdings instead."""
        cash, before = self.ledger.cash, self.chances
        settled = {**self._settled, one: self._settled_part(ones), other: self._settled_part(others)}
        if self._outlook.forecast_turns:
            holdings = {**self.ledger.holdings, one: ones, other: others}

            def with_forecast(to_one: float, to_other: float) -> tuple[float, float]:
                after: list[float] = list(cash)
                after[one] += to_one
                after[other] += to_other
                chances = self._chances(holdings, settled, after)
                return chances[one] - before[one], chances[other] - before[other]

            return with_forecast

        # Without a forecast a trade changes nobody else's strength, which saves most of the work.
        rest = sum([odds for seat, odds in self._odds.items() if seat != one and seat != other])

        def without_forecast(to_one: float, to_other: float) -> tuple[float, float]:
            first = self._odds_of(settled[one] + self._cash_part(ones, cash[one] + to_one, 0))
            second = self._odds_of(settled[other] + self._cash_part(others, cash[other] + to_other, 0))
            total = rest + first + second
            return first / total - before[one], second / total - before[other]

        return without_forecast

    def _chances(
        self, holdings: Mapping[int, Holding], settled: Mapping[int, float], cash: Sequence[float]
    ) -> dict[int, float]:
        strengths = self._strengths(holdings, settled, cash)
        odds = {seat: self._odds_of(strength) for seat, strength in strengths.items()}
        total = sum(odds.values())
        return {seat: each / total for seat, each in odds.items()}

    def _odds_of(self, strength: float) -> float:
        lead = (strength - self._best) / self._luck
        if -_EXPONENT_MAX < lead < _EXPONENT_MAX:
            return exp(lead)
        return exp(_EXPONENT_MAX if lead > 0 else -_EXPONENT_MAX)

    def _strengths(
        self, holdings: Mapping[int, Holding], settled: Mapping[int, float], cash: Sequence[float]
    ) -> dict[int, float]:
        takings = self._forecast(holdings, cash)
        return {
            seat: settled[seat] + self._cash_part(holding, cash[seat], taken)
            for (seat, holding), taken in zip(holdings.items(), takings, strict=True)
        }

    def _settled_part(self, holding: Holding) -> float:
        """The strength that does not depend on cash."""
        outlook = self._outlook
        hoped: float = sum(map(mul, holding.prizes, outlook.hopes))
        return holding.book + self.fade * (outlook.loose_turns * holding.income + self.fade * hoped)

    def _cash_part(self, holding: Holding, cash: float, takings: float) -> float:
        if (growth := holding.growth) is None:
            return cash
        budget = cash + holding.spare
        later = budget + self._savings + takings
        return cash + self._soon * growth.income_at(budget) + self._later * growth.income_at(later)

    def _forecast(self, holdings: Mapping[int, Holding], cash: Sequence[float]) -> list[float]:
        """What each player takes in rent less what they pay, while all build with whatever they take."""
        count = len(holdings)
        takings = [0.0] * count
        if not (turns := self._outlook.forecast_turns * self.fade / _FORECAST_STEPS):
            return takings
        rows = [(each.income, each.growth, cash[seat] + each.spare) for seat, each in holdings.items()]
        for _ in range(_FORECAST_STEPS):
            incomes = [
                loose + growth.income_at(budget + taken) if growth else loose
                for (loose, growth, budget), taken in zip(rows, takings, strict=True)
            ]
            mean = sum(incomes) / count
            takings = [
                taken + turns * (income - mean) for taken, income in zip(takings, incomes, strict=True)
            ]
        return takings
