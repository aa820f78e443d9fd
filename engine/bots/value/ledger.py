"""Who has what, summed up so that a trade can be tried out in a few microseconds."""

from typing import NamedTuple

from moguls.engine.bots.value.growth import Growth
from moguls.engine.bots.value.survey import Survey
from moguls.engine.rules.position import Position

HOPES = 6


class Holding(NamedTuple):
    """One player's squares."""

    book: int  # Prices and buildings, less what it costs to redeem.
    spare: int  # What mortgages outside whole districts would raise.
    income: float  # From outside whole districts.
    prizes: list[float]  # Shares in districts that are not whole, by how near they are.
    growth: Growth | None  # Of whole districts.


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
        self.buildings = position.buildings.copy()
        self.owned = owned = [0] * len(self.cash)
        self.mortgaged = 0
        for at, owner in enumerate(position.owners):
            if owner is not None:
                owned[owner] |= 1 << at
                if position.mortgaged[at]:
                    self.mortgaged |= 1 << at
        self.sold = sum(owned)
        self.holdings = {seat: self.holding(owned[seat]) for seat in self.seats}

    def _turns_left(self, position: Position, limit: int) -> int:
        return (limit - position.round) * len(self.seats) + sum(seat > position.turn for seat in self.seats)

    def holding(self, squares: int) -> Holding:
        """What it would be to own just these squares."""
        survey = self.survey
        book = spare = 0
        income = 0.0
        prizes = [0.0] * HOPES
        whole = []
        for group, streets in survey.groups.items():
            if held := squares & group:
                mortgaged = self.mortgaged & held
                stake = survey.stake(group, held, mortgaged, self.sold & group == held)
                book += stake.book
                if held == group and group in survey.districts:
                    heights = tuple([self.buildings[at] for at in streets])
                    whole.append((group, heights, mortgaged))
                    for at in streets:
                        book += survey.board.squares[at].building * self.buildings[at]
                else:
                    spare += stake.spare
                    income += stake.income
                    prizes[stake.hope] += stake.prize
        return Holding(book, spare, income, prizes, survey.growth(tuple(whole)) if whole else None)

    def is_deadlocked(self) -> bool:
        """Whether every district is split between players, so that nothing is built until they trade."""
        return not any(holding.growth for holding in self.holdings.values()) and not any(
            self.sold & district & ~squares == 0
            for district in self.survey.districts
            for squares in self.owned
        )
