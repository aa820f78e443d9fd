"""When a bot looks for a trade, and what it remembers of the answers."""

from moguls.engine.actions import Offer
from moguls.engine.bots.styles import Style
from moguls.engine.bots.trade.manners import Manners
from moguls.engine.bots.trade.proposing import Proposal, Search
from moguls.engine.bots.value.ledger import Ledger
from moguls.engine.bots.value.survey import Survey, members
from moguls.engine.rules.position import Position

OFFERS_PER_TURN = 3


class Trader:
    def __init__(self, seat: int, seed: int, style: Style) -> None:
        self._seat = seat
        self._style = style
        self._manners = Manners()
        self._looks = seed % 1024  # Where it starts among the swaps, when there are too many to price.
        self._next_round = 0
        self._within_reach: list[int] = []  # Districts that one partner could complete.
        self._asked: Proposal | None = None
        self._offers = (0, 0)  # A round, and the offers made in it.

    def note_owners(self, survey: Survey, position: Position, mine: int) -> None:
        """Squares have changed hands. A new district within reach is worth a look at once."""
        owners, before = position.owners, self._within_reach
        self._within_reach = []
        for district, streets in survey.districts.items():
            if district & mine:
                holders = {owners[at] for at in streets}
                if len(holders) == 2 and None not in holders:
                    self._within_reach.append(district)
                    if district not in before:
                        self._next_round = 0

    def next_offer(self, survey: Survey, position: Position) -> Offer | None:
        round, trading = position.round, self._style.trading
        if self._asked:
            self._note_answer(position, self._asked)
        if round < self._next_round or self._offers == (round, OFFERS_PER_TURN):
            return None
        self._next_round = round + trading.pause_rounds
        if not (self._within_reach or trading.bargains or round > 20):
            return None
        partners = [seat for seat in position.rivals(self._seat) if self._manners.may_approach(seat, round)]
        if not partners:
            return None
        self._looks += 1
        search = Search(Ledger(survey, position), position, self._seat, self._style, self._manners)
        self._asked = search.best(partners, self._looks)
        if self._asked is None:
            return None
        self._offers = (round, self._offers[1] + 1 if self._offers[0] == round else 1)
        return self._asked.offer()

    def _note_answer(self, position: Position, asked: Proposal) -> None:
        swap = asked.deal.swap
        self._asked = None
        receiver = self._seat if swap.take else swap.partner
        if position.owners[members(swap.take or swap.give)[0]] == receiver:
            self._manners.accepted(swap)
            self._next_round = 0
        else:
            self._manners.declined(swap, asked.paid, position.round)
