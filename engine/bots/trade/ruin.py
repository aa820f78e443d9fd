"""Trades with a player who may be about to go bankrupt, and to leave all they have to somebody."""

from moguls.engine.bots.trade.deal import Deal
from moguls.engine.bots.value.appraisal import Appraisal
from moguls.engine.bots.value.danger import hazards
from moguls.engine.bots.value.survey import members
from moguls.engine.rules.position import Position

_FEARED = 0.1
"""A smaller chance of ruin is left to the appraisal."""


def loses_by_ruin(appraisal: Appraisal, position: Position, deal: Deal, paid: int) -> bool:
    """Whether the deal is a loss for `seat`, once it counts who would inherit its partner's squares."""
    ledger, (seat, partner, give, take) = appraisal.ledger, deal.swap
    deeds = ledger.survey.board.squares
    means = position.players[partner].cash + position.can_raise(partner)
    mortgages = [sum(deeds[at].mortgage for at in members(side & ~ledger.mortgaged)) for side in (give, take)]
    heirs_before = _heirs(appraisal, position, partner, means)
    heirs_after = _heirs(appraisal, position, partner, means + paid + mortgages[0] - mortgages[1])
    if max(sum(heirs_before.values()), sum(heirs_after.values())) < _FEARED:
        return False

    owned, cash = ledger.owned.copy(), ledger.cash.copy()
    before = _chance(appraisal, seat, partner, owned, cash, heirs_before)
    owned[seat] ^= give | take
    owned[partner] ^= give | take
    cash[seat] -= paid
    cash[partner] += paid
    return _chance(appraisal, seat, partner, owned, cash, heirs_after) < before


def _heirs(appraisal: Appraisal, position: Position, seat: int, means: int) -> dict[int | None, float]:
    """For each creditor, the chance that `seat` goes bankrupt to them by the end of its next turn."""
    if (debt := position.debt) and debt.seat == seat:
        if means < debt.amount:
            return {debt.to: 1.0}
        means -= debt.amount
    heirs: dict[int | None, float] = {}
    for hazard in hazards(appraisal.ledger.survey, position, seat):
        if hazard.amount > means:
            heirs[hazard.to] = heirs.get(hazard.to, 0) + hazard.next_turn
    return heirs


def _chance(
    appraisal: Appraisal,
    seat: int,
    partner: int,
    owned: list[int],
    cash: list[int],
    heirs: dict[int | None, float],
) -> float:
    ledger = appraisal.ledger
    holdings = {each: ledger.holding(owned[each]) for each in ledger.seats}
    chance = max(0, 1 - sum(heirs.values())) * appraisal.chances_with(holdings, cash)[seat]
    del holdings[partner]
    for heir, risk in heirs.items():
        left, after = dict(holdings), cash.copy()
        if heir is not None:
            left[heir] = ledger.holding(owned[heir] | owned[partner])
            after[heir] += cash[partner]
        chance += risk * appraisal.chances_with(left, after)[seat]
    return chance
