"""Accepting an offer, or saying why not."""

from moguls.engine.actions import Accept, Decline
from moguls.engine.bots.styles import Style
from moguls.engine.bots.trade.deal import Deal, Swap
from moguls.engine.bots.trade.ruin import loses_by_ruin
from moguls.engine.bots.value.appraisal import Appraisal
from moguls.engine.bots.value.ledger import Ledger
from moguls.engine.bots.value.survey import Survey, bits
from moguls.engine.rules.position import OpenOffer, Position

_CARD_BOUGHT, _CARD_SOLD = 0.4, 0.8
"""A Green Light's worth, as a part of the toll. The gap keeps a bot from losing on a round trip."""


def answer(survey: Survey, position: Position, offer: OpenOffer, style: Style) -> Accept | Decline:
    given, taken = offer.take, offer.give
    if not (given.cash or given.squares or given.cards):
        return Accept(offer.id)
    ledger = Ledger(survey, position)
    appraisal = Appraisal(ledger, style.outlook)
    deal = Deal(ledger, Swap(offer.to, offer.seat, bits(given.squares), bits(taken.squares)))
    card_bought = _CARD_BOUGHT * appraisal.fade
    cards = survey.board.toll * (_CARD_SOLD * given.cards - card_bought * taken.cards)
    paid = given.cash - taken.cash + round(cards)
    if deal.appeal(appraisal, offer.to, style.trading)(paid) <= 0:
        return Decline(offer.id, _objection(appraisal, deal, paid))
    if loses_by_ruin(appraisal, position, deal, paid):
        return Decline(offer.id, "You are too close to bankruptcy for that deal.")
    return Accept(offer.id)


def _objection(appraisal: Appraisal, deal: Deal, paid: int) -> str:
    ledger, (seat, partner, give, take) = deal.ledger, deal.swap
    districts = ledger.survey.districts
    mine, theirs = ledger.owned[seat], ledger.owned[partner]

    def completes(squares: int, owned: int) -> bool:
        return any(district & squares and district & ~(owned ^ give ^ take) == 0 for district in districts)

    if any(district & give and district & ~mine == 0 for district in districts):
        return "I will not break up a whole district for that."
    if completes(give, theirs):
        if completes(take, mine):
            return "Your new district would earn far more than mine. Add some cash."
        return "That completes a district for you, so it is worth much more."
    if take & ledger.mortgaged:
        return "A mortgaged square is worth less than half its price to me."
    if paid > 0 and (holding := ledger.holdings[seat]).growth and holding.growth.steps:
        return "I need my cash for building."
    if deal.gains(appraisal)(paid)[0] > 0:
        return "Close, but I would need a little more."
    return "I would be giving more than I get."
