"""When a bot looks for a trade, and what it remembers of the answers."""

from moguls.engine.actions import Offer
from moguls.engine.bots.styles import Style
from moguls.engine.bots.trade.manners import Manners
from moguls.engine.bots.trade.pricing import Pricer, Proposal
from moguls.engine.bots.trade.proposing import Partners, Search
from moguls.engine.bots.value.ledger import Ledger
from moguls.engine.bots.value.survey import Survey, members
from moguls.engine.rules.position import Position

OFFERS_PER_TURN = 3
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

    def note_reach(self, districts: list[int]) -> None:
        """A district that has newly come within reach is worth a look at once."""
        if districts != self._within_reach:
            if not set(districts).issubset(self._within_reach):
                self._next_round = 0
            self._within_reach = districts

    def next_offer(self, survey: Survey, position: Position, has_district: bool) -> Offer | None:
        round = position.round
        if self._asked:
            self._note_answer(position, self._asked)
        if round < self._next_round or self._offers == (round, OFFERS_PER_TURN):
            return None
        trading, in_stages = self._style.trading, round > _PATIENCE_ROUNDS and not has_district
        if not (trading.bargains or self._has_prospects(survey, position, has_district, in_stages)):
            return None
        self._next_round = round + trading.pause_rounds
        may_approach = self._manners.may_approach
        if not (willing := [seat for seat in position.rivals(self._seat) if may_approach(seat, True, round)]):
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
        self._offers = (round, self._offers[1] + 1 if self._offers[0] == round else 1)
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
