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
_TRIFLE = 0.1
"""Of the list price of what is traded."""


def answer(survey: Survey, position: Position, offer: OpenOffer, style: Style) -> Accept | Decline:
    give, take = offer.give, offer.take
    if not (take.squares or take.cards) and take.cash <= give.cash:
        return Accept(offer.id)
    ledger = Ledger(survey, position)
    appraisal = Appraisal(ledger, style.outlook)
    deal = Deal(ledger, Swap(offer.seat, offer.to, bits(give.squares), bits(take.squares)))
    cards = survey.board.toll * (_CARD_BOUGHT * appraisal.fade * give.cards - _CARD_SOLD * take.cards)
    paid = give.cash - take.cash + round(cards)
    appeal, least = deal.appeal(appraisal, offer.to, style.trading), deal.least_paid()

    def will_do(paid: float) -> bool:
        return paid >= least and appeal(paid) > 0

    if not will_do(paid):
        if will_do(paid + survey.coin + _TRIFLE * survey.price(deal.swap.give | deal.swap.take)):
            return Decline(offer.id, "Close. A little more and we have a deal.")
        return Decline(offer.id, _objection(deal, paid))
    if loses_by_ruin(appraisal, position, deal, offer.to, paid):
        return Decline(offer.id, "You are too close to bankruptcy for that deal.")
    return Accept(offer.id)


def _objection(deal: Deal, paid: int) -> str:
    ledger, (maker, bot, give, take) = deal.ledger, deal.swap
    if deal.breaks_up_for(bot):
        return "I will not give up a whole district for that."
    if deal.completes_for(maker):
        if deal.completes_for(bot):
            return "We would each get a district, but you would gain far more."
        return "That completes a district for you, so it is worth much more."
    if give & ledger.mortgaged:
        return "Too much for mortgaged squares: I would still have to pay them off."
    if paid < 0 and (growth := ledger.holdings[bot].growth) and growth.steps:
        return "I need my cash for building."
    if take and not give:
        return "That is worth more to me than you offer."
    return "I would be giving more than I get."
