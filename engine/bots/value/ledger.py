"""Who has what, summed up so that a trade can be tried out in a few microseconds."""

from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

from moguls.engine.bots.value.growth import Growth
from moguls.engine.bots.value.survey import Standing, Survey
from moguls.engine.rules.position import Position

HOPES = 6


class Holding(NamedTuple):
    """One player's squares."""

    book: int  # Prices and buildings, less what it costs to redeem.
    spare: int  # What mortgages outside whole districts would raise.
    income: float  # From outside whole districts.
    prizes: list[float]  # Shares in districts that are not whole, by how near they are.
    whole: tuple[Standing, ...]
    growth: Growth | None  # Of the whole districts, if there are any.


_NOTHING = Holding(0, 0, 0.0, [0.0] * HOPES, (), None)


class Ledger:
    """A position as it was when the ledger was made. A debt counts as paid."""

    def __init__(self, survey: Survey, position: Position) -> None:
        self.survey = survey
        self.seats = [player.seat for player in position.players if not player.out]
        self.cash = [player.cash for player in position.players]
        if debt := position.debt:
            self.cash[debt.seat] -= debt.amount
            if debt.to is not None:
                self.cash[debt.to] += debt.amount
        limit = position.rules.round_limit
        self.turns_left = None if limit is None else self._turns_left(position, limit)
        self._buildings = position.buildings.copy()
        self._mortgages = position.mortgaged.copy()
        self.owned = owned = [0] * len(self.cash)
        self.mortgaged = sum(compress(survey.bits, position.mortgaged))
        for bit, owner in zip(survey.bits, position.owners, strict=True):
            if owner is not None:
                owned[owner] |= bit
        self.sold = sum(owned)
        self.holdings = {seat: self.holding(owned[seat]) for seat in self.seats}

    def _turns_left(self, position: Position, limit: int) -> int:
        return (limit - position.round) * len(self.seats) + sum(seat > position.turn for seat in self.seats)

    def holding(self, squares: int) -> Holding:
        """What it would be to own just these squares."""
        return self._changed(_NOTHING, 0, squares, self.survey.groups)

    def after_trading(self, seat: int, moved: int) -> Holding:
        """What `seat` would hold if those of `moved` that it owns went, and the others came."""
        owned = self.owned[seat]
        return self._changed(self.holdings[seat], owned, owned ^ moved, self.survey.groups_of(moved))

    def _changed(self, holding: Holding, before: int, after: int, groups: Iterable[int]) -> Holding:
        book, spare, income, prizes, whole, growth = holding
        prizes = prizes.copy()
        survey, mortgaged, sold = self.survey, self.mortgaged, self.sold
        for owned, sign in ((before, -1), (after, 1)) if before else ((after, 1),):
            for group in groups:
                if not (held := owned & group):
                    continue
                if held == group and group in survey.districts:
                    standing = survey.standing(group, self._buildings, self._mortgages)
                    book += sign * survey.plan(standing).book
                    whole = (*whole, standing) if sign > 0 else tuple([s for s in whole if s != standing])
                else:
                    stake = survey.stake(group, held, mortgaged & held, sold & group == held)
                    book += sign * stake.book
                    spare += sign * stake.spare
                    income += sign * stake.income
                    prizes[stake.hope] += sign * stake.prize
        if whole is not holding.whole:
            growth = survey.growth(whole) if whole else None
        return Holding(book, spare, income, prizes, whole, growth)

    def is_deadlocked(self) -> bool:
        """Whether every district is split between players, so that nothing is built until they trade."""
        return not any(holding.growth for holding in self.holdings.values()) and not any(
            self.sold & district & ~squares == 0
            for district in self.survey.districts
            for squares in self.owned
        )
