"""Accepting an offer, or saying why not and what would do."""

from moguls.engine.actions import MAX_CASH, Accept, Decline, Offer, Side, Terms
from moguls.engine.bots.styles import Style
from moguls.engine.bots.trade.deal import Deal, Swap
from moguls.engine.bots.trade.pricing import least_that_appeals
from moguls.engine.bots.trade.ruin import loses_by_ruin
from moguls.engine.bots.value.appraisal import Appraisal
from moguls.engine.bots.value.ledger import Ledger
from moguls.engine.bots.value.survey import Survey, bits
from moguls.engine.rules.conditions import against_offering
from moguls.engine.rules.position import OpenOffer, Position

_CARD_BOUGHT, _CARD_SOLD = 0.4, 0.8
"""A Green Light's worth, as a part of the toll. The gap keeps a bot from losing on a round trip."""
_TRIFLE = 0.1
"""Of the list price of what is traded."""


def answer(survey: Survey, position: Position, offer: OpenOffer, style: Style) -> Accept | Decline:
    """It depends on the position and the terms alone, so a bot's own counter is accepted if it comes back."""
    give, take = offer.give, offer.take
    if not (take.squares or take.cards) and take.cash <= give.cash:
        return Accept(offer.id)
    ledger = Ledger(survey, position)
    appraisal = Appraisal(ledger, style.outlook)
    deal = Deal(ledger, Swap(offer.seat, offer.to, bits(give.squares), bits(take.squares)))
    cards = round(survey.board.toll * (_CARD_BOUGHT * appraisal.fade * give.cards - _CARD_SOLD * take.cards))
    paid = give.cash - take.cash + cards
    appeal, least = deal.appeal(appraisal, offer.to, style.trading), deal.least_paid()

    def is_ruinous(paid: int) -> bool:
        return loses_by_ruin(appraisal, position, deal, offer.to, paid)

    if paid >= least and appeal(paid) > 0:
        if is_ruinous(paid):
            return Decline(offer.id, "You are too close to bankruptcy for that deal.")
        return Accept(offer.id)

    most = min(position.players[offer.seat].cash, MAX_CASH)
    price = least_that_appeals(lambda cash: appeal(cash + cards), max(least, paid) - cards, most, survey.coin)
    if price is None or is_ruinous(price + cards) or not (counter := _at_price(position, offer, price)):
        return Decline(offer.id, _objection(deal, paid))
    trifle = survey.coin + _TRIFLE * survey.price(deal.swap.give | deal.swap.take)
    objection = "Close." if price + cards - paid <= trifle else _objection(deal, paid)
    # The price is in the reason too, for clients that do not show a counter.
    return Decline(offer.id, f"{objection} {_in_words(price)}", counter)


def _at_price(position: Position, offer: OpenOffer, price: int) -> Terms | None:
    """The same goods for other cash, if there are any goods and the maker could offer that."""
    give = Side(max(price, 0), offer.give.squares, offer.give.cards)
    take = Side(max(-price, 0), offer.take.squares, offer.take.cards)
    has_goods = give.squares or give.cards or take.squares or take.cards
    if not has_goods or against_offering(position, position.players[offer.seat], Offer(offer.to, give, take)):
        return None
    return Terms(give, take)


def _in_words(price: int) -> str:
    if price == 0:
        return "Try it with no cash."
    return f"Make it ${price:,}." if price > 0 else f"I would pay ${-price:,}."


def _objection(deal: Deal, paid: int) -> str:
    ledger, (maker, bot, give, take) = deal.ledger, deal.swap
    if deal.breaks_up_for(bot):
        return "I will not give up a whole district for that."
    if deal.completes_for(maker):
        if deal.completes_for(bot):
            return "We would each get a district, but you would gain far more."
        return "That completes a district for you, so it is worth much more."
    if give & ledger.mortgaged:
        return "I would still have to pay off what is mortgaged."
    if paid < 0 and (growth := ledger.holdings[bot].growth) and growth.steps:
        return "I need my cash for building."
    if take and not give:
        return "That is worth more to me than you offer."
    return "I would be giving more than I get."
