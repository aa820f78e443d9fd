"""Trades with a player who may be about to go bankrupt, and to leave all they have to somebody."""

from moguls.engine.bots.trade.deal import Deal
from moguls.engine.bots.value.appraisal import Appraisal
from moguls.engine.bots.value.danger import hazards, next_turn
from moguls.engine.bots.value.survey import Survey, members
from moguls.engine.rules.position import Position

Heirs = dict[int | None, float]
"""For each creditor, the chance of going bankrupt to them. None is the bank."""

_FEARED = 0.1
"""A smaller chance of ruin is left to the appraisal."""


def loses_by_ruin(appraisal: Appraisal, position: Position, deal: Deal, judge: int, paid: int) -> bool:
    """Whether the deal is a loss for `judge`, once it counts who would inherit from the other side."""
    ledger, (seat, other, gets, loses) = deal.ledger, deal.swap
    if judge == other:
        other, gets, loses, paid = seat, loses, gets, -paid
    survey, holding = ledger.survey, ledger.holdings[other]

    def mortgages(squares: int) -> int:
        return sum([survey.board.squares[at].mortgage for at in members(squares & ~ledger.mortgaged)])

    means = position.players[other].cash + holding.spare + sum([survey.plan(d).raises for d in holding.whole])
    heirs_before = _heirs(survey, position, other, means)
    heirs_after = _heirs(survey, position, other, means + paid + mortgages(gets) - mortgages(loses))
    if max(sum(heirs_before.values()), sum(heirs_after.values())) < _FEARED:
        return False

    owned, cash = ledger.owned.copy(), ledger.cash.copy()
    before = _chances(appraisal, other, owned, cash, heirs_before)[judge]
    owned[judge] ^= gets | loses
    owned[other] ^= gets | loses
    cash[judge] -= paid
    cash[other] += paid
    return _chances(appraisal, other, owned, cash, heirs_after)[judge] < before


def _heirs(survey: Survey, position: Position, seat: int, means: int) -> Heirs:
    """By the end of its next turn, for a player who can raise `means` in all."""
    if (debt := position.debt) and debt.seat == seat:
        if means < debt.amount:
            return {debt.to: 1.0}
        means -= debt.amount
    heirs: Heirs = {}
    ahead = next_turn(survey, position, seat)
    for at, amount in hazards(survey, position, seat):
        if amount > means:
            heirs[position.owners[at]] = heirs.get(position.owners[at], 0) + ahead[at]
    return heirs


def _chances(
    appraisal: Appraisal, shaky: int, owned: list[int], cash: list[int], heirs: Heirs
) -> dict[int, float]:
    """Averaged over what may become of the seat `shaky`."""
    ledger = appraisal.ledger
    holdings = {seat: ledger.holding(owned[seat]) for seat in ledger.seats}
    survival = max(0, 1 - sum(heirs.values()))
    chances = {seat: survival * each for seat, each in appraisal.chances_with(holdings, cash).items()}
    del holdings[shaky]
    for heir, risk in heirs.items():
        left, after = dict(holdings), cash.copy()
        if heir is not None:
            left[heir] = ledger.holding(owned[heir] | owned[shaky])
            after[heir] += cash[shaky]
        for seat, chance in appraisal.chances_with(left, after).items():
            chances[seat] += risk * chance
    return chances
