"""Each player's chance of winning.

A player's strength is a sum of money: cash and deeds, plus the rent to come at the building level that
they can afford. Chances rise exponentially with strength. They depend on the position alone, so no chain of
trades that each raise a bot's chance can lead it to a lower one.
"""

from collections.abc import Callable, Mapping, Sequence
from math import exp, sqrt
from operator import mul

from msgspec import Struct

from moguls.engine.bots.value.growth import Growth
from moguls.engine.bots.value.ledger import Holding, Ledger

_EXPONENT_MAX = 30.0

Gains = Callable[[float, float], tuple[float, float]]
"""From the change in two players' cash to the change in their chances."""


class Outlook(Struct, frozen=True):
    """How a bot weighs a position. Turns are anyone's turns, and sums are in `Survey.unit`s."""

    district_turns: float  # For how long whole districts earn.
    loose_turns: float  # For how long other squares earn.
    hopes: tuple[float, ...]  # For how long a share in a district that is not whole may be expected to.
    further_hopes: float  # What is left of those for a player who has a district to spend on already.
    soon: float  # The part of the time spent at the level affordable now, as against later.
    savings: float  # How much more there is to spend later.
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
        strengths = {seat: self._strength(each, ledger.cash[seat]) for seat, each in ledger.holdings.items()}
        self._best = max(strengths.values())
        self._odds = {seat: self._odds_of(strength) for seat, strength in strengths.items()}
        self._total = total = sum(self._odds.values())
        self.chances = {seat: odds / total for seat, odds in self._odds.items()}

    def chances_with(self, holdings: Mapping[int, Holding], cash: Sequence[float]) -> dict[int, float]:
        """The chances if the seats in `holdings` were all that is left, with those squares and that cash."""
        odds = {seat: self._odds_of(self._strength(each, cash[seat])) for seat, each in holdings.items()}
        total = sum(odds.values())
        return {seat: each / total for seat, each in odds.items()}

    def exchange(self, one: int, ones: Holding, other: int, others: Holding) -> Gains:
        """What two players would gain by having these holdings instead."""
        cash, odds_of, rent_to_come = self.ledger.cash, self._odds_of, self._rent_to_come
        ones_start, others_start = self._settled(ones) + cash[one], self._settled(others) + cash[other]
        ones_budget, others_budget = cash[one] + ones.spare, cash[other] + others.spare
        ones_chance, others_chance = self.chances[one], self.chances[other]
        rest = max(0.0, self._total - self._odds[one] - self._odds[other])

        def gains(to_one: float, to_other: float) -> tuple[float, float]:
            first, second = ones_start + to_one, others_start + to_other
            if ones.growth:
                first += rent_to_come(ones.growth, ones_budget + to_one)
            if others.growth:
                second += rent_to_come(others.growth, others_budget + to_other)
            first, second = odds_of(first), odds_of(second)
            total = rest + first + second
            return first / total - ones_chance, second / total - others_chance

        return gains

    def _odds_of(self, strength: float) -> float:
        lead = (strength - self._best) / self._luck
        if -_EXPONENT_MAX < lead < _EXPONENT_MAX:
            return exp(lead)
        return exp(_EXPONENT_MAX if lead > 0 else -_EXPONENT_MAX)

    def _strength(self, holding: Holding, cash: float) -> float:
        strength = self._settled(holding) + cash
        if holding.growth:
            strength += self._rent_to_come(holding.growth, cash + holding.spare)
        return strength

    def _settled(self, holding: Holding) -> float:
        """The strength that does not depend on cash."""
        outlook = self._outlook
        hoped: float = sum(map(mul, holding.prizes, outlook.hopes))
        if holding.growth:
            hoped *= outlook.further_hopes
        return holding.book + self.fade * (outlook.loose_turns * holding.income + self.fade * hoped)

    def _rent_to_come(self, growth: Growth, budget: float) -> float:
        return self._soon * growth.income_at(budget) + self._later * growth.income_at(budget + self._savings)
