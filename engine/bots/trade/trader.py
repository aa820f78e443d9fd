"""When a bot looks for a trade, and what it remembers of the answers."""

from moguls.engine.actions import Accept, Offer
from moguls.engine.bots.styles import Style
from moguls.engine.bots.trade.answering import answer
from moguls.engine.bots.trade.manners import Manners
from moguls.engine.bots.trade.pricing import Pricer, Proposal
from moguls.engine.bots.trade.proposing import Partners, Search
from moguls.engine.bots.value.ledger import Ledger
from moguls.engine.bots.value.survey import Survey, members
from moguls.engine.events import Declined
from moguls.engine.rules.position import OpenOffer, Position

OFFERS_PER_TURN = 3
COUNTERS_PER_TURN = 3
"""How many counters a bot takes up, besides its own offers. Haggling ends there."""
_PATIENCE_ROUNDS = 20
"""After this, a bot with no district buys towards one that is split three ways."""
_CASH_FOR_THE_FIRST, _CASH_FOR_ANOTHER = 0.4, 0.7
"""With less than these parts of a unit, cash alone hardly ever buys a district."""


class Trader:
    def __init__(self, seat: int, seed: int, style: Style) -> None:
        self._seat = seat
        self._style = style
        self._manners = Manners()
        self._looks = seed % 1024
        self._next_round = 0
        self._within_reach: list[int] = []  # Districts that one partner could complete.
        self._asked: Proposal | None = None
        self._offers = (0, 0)  # A round, and the offers made in it.
        self._counters = (0, 0)  # Likewise, the counters taken up.

    def note_reach(self, districts: list[int]) -> None:
        """A district that has newly come within reach is worth a look at once."""
        if districts != self._within_reach:
            if not set(districts).issubset(self._within_reach):
                self._next_round = 0
            self._within_reach = districts

    def take_up(self, survey: Survey, position: Position, declined: Declined) -> Offer | None:
        """The counter just made, as an offer, if the bot would have accepted one with those terms."""
        terms, round = declined.counter, position.round
        if terms is None or self._counters == (round, COUNTERS_PER_TURN):
            return None
        as_offered = OpenOffer(declined.offer, declined.seat, self._seat, terms.take, terms.give)
        if not isinstance(answer(survey, position, as_offered, self._style), Accept):
            return None
        self._counters = _one_more(self._counters, round)
        return Offer(declined.seat, terms.give, terms.take)

    def next_offer(
        self, survey: Survey, position: Position, has_district: bool, may_offer: bool
    ) -> Offer | None:
        round = position.round
        if self._asked:
            self._note_answer(position, self._asked)
        if not may_offer or round < self._next_round or self._offers == (round, OFFERS_PER_TURN):
            return None
        trading, in_stages = self._style.trading, round > _PATIENCE_ROUNDS and not has_district
        if not (trading.bargains or self._has_prospects(survey, position, has_district, in_stages)):
            return None
        self._next_round = round + trading.pause_rounds
        may_approach = self._manners.may_approach
        listening = [seat for seat in position.rivals(self._seat) if seat not in position.refusing]
        if not (willing := [seat for seat in listening if may_approach(seat, True, round)]):
            return None
        sellers = [seat for seat in willing if may_approach(seat, False, round)]
        partners = Partners(
            willing, sellers, [seat for seat in sellers if not self._manners.has_declined(seat)]
        )
        self._looks += 1
        ledger = Ledger(survey, position)
        pricer = Pricer(ledger, position, self._style, self._manners)
        search = Search(ledger, pricer, self._seat, partners, self._looks)
        self._asked = search.for_any_bargain() if trading.bargains else search.for_a_district(in_stages)
        if self._asked is None:
            return None
        self._offers = _one_more(self._offers, round)
        return self._asked.offer()

    def _has_prospects(self, survey: Survey, position: Position, has_district: bool, in_stages: bool) -> bool:
        """Whether a search for a district could well succeed. This spares most of those that would not."""
        if len(self._within_reach) > 1:
            return True
        least_cash = survey.unit * (_CASH_FOR_ANOTHER if has_district else _CASH_FOR_THE_FIRST)
        return (in_stages or bool(self._within_reach)) and position.players[self._seat].cash >= least_cash

    def _note_answer(self, position: Position, asked: Proposal) -> None:
        swap = asked.deal.swap
        self._asked = None
        receiver = self._seat if swap.take else swap.partner
        if position.owners[members(swap.take or swap.give)[0]] == receiver:
            self._manners.accepted(swap)
            if self._style.trading.bargains:
                self._next_round = 0
        else:
            self._manners.declined(swap, asked.paid, asked.deal.is_mutual(), position.round)


def _one_more(count: tuple[int, int], round: int) -> tuple[int, int]:
    return round, count[1] + 1 if count[0] == round else 1
