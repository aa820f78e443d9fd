"""The bot behind all three levels. Its `Style` decides how well it plays."""

from collections.abc import Sequence

from moguls.engine import actions
from moguls.engine.actions import Action
from moguls.engine.bots.interface import Bot
from moguls.engine.bots.money.building import Work, plan_work
from moguls.engine.bots.money.moving import should_buy, should_leave_jam
from moguls.engine.bots.money.raising import cheapest_cash
from moguls.engine.bots.styles import Style
from moguls.engine.bots.trade.answering import answer
from moguls.engine.bots.trade.trader import Trader
from moguls.engine.bots.value.survey import Survey, survey_of
from moguls.engine.documents import Moves
from moguls.engine.events import Declined, Event
from moguls.engine.rules.position import Position

_ROLL, _END_TURN, _BUY, _PASS = actions.Roll(), actions.EndTurn(), actions.Buy(), actions.Pass()
_MOVE_NAMES = {actions.Build: "build", actions.Mortgage: "mortgage", actions.Redeem: "redeem"}


class Strategist(Bot):
    """A turn is: roll, deal with the square, make a few offers, carry out one plan of work, end."""

    def __init__(self, seat: int, seed: int, style: Style) -> None:
        super().__init__(seat, seed)
        self._style = style
        self._trader = Trader(seat, seed, style)
        self._owners: list[int | None] = []
        self._districts: list[int] = []  # Its whole ones, as of `_owners`.
        self._work: Work = []
        self._planned_round = 0
        self._latest: Sequence[Event] = ()

    def observe(self, position: Position, events: Sequence[Event]) -> None:
        self._latest = events

    def choose(self, position: Position, moves: Moves) -> Action:
        if "roll" in moves and not position.players[self.seat].jam:
            return _ROLL
        survey = survey_of(position.board)
        if "end_turn" in moves:
            return self._finish_turn(survey, position, moves)
        if "pass" in moves:
            return _BUY if "buy" in moves and should_buy(survey, position, self.seat) else _PASS
        if offer := position.offer:
            if offer.seat == self.seat:
                return actions.Withdraw(offer.id)
            return answer(survey, position, offer, self._style)
        if debt := position.debt:
            if "pay" in moves:
                return actions.Pay()
            if "bankrupt" in moves:
                return actions.Bankrupt()
            return cheapest_cash(survey, position, moves, debt.amount - position.players[self.seat].cash)
        return self._in_jam(survey, position, moves)

    def _in_jam(self, survey: Survey, position: Position, moves: Moves) -> Action:
        if not self._style.spending.waits_in_jam or should_leave_jam(survey, position, self.seat):
            if "use_card" in moves:
                return actions.UseCard()
            if "pay_toll" in moves:
                return actions.PayToll()
        return _ROLL

    def _finish_turn(self, survey: Survey, position: Position, moves: Moves) -> Action:
        if self._planned_round != position.round:
            if offer := self._next_offer(survey, position, "offer" in moves):
                return offer
            self._planned_round = position.round
            self._work = self._plan(survey, position, moves)
        if self._work:
            action = self._work.pop(0)
            # A rival may have resigned, or a clock moved for this seat, since the plan was made.
            if action.square in moves.get(_MOVE_NAMES[type(action)], ()):  # type: ignore[operator]
                return action
            self._work = []
        return _END_TURN

    def _next_offer(self, survey: Survey, position: Position, may_offer: bool) -> actions.Offer | None:
        # Only a counter in the latest move is sure to be allowed still.
        declined = next((event for event in self._latest if isinstance(event, Declined)), None)
        if may_offer and declined and (offer := self._trader.take_up(survey, position, declined)):
            return offer
        if position.owners != self._owners:
            self._note_owners(survey, position)
        return self._trader.next_offer(survey, position, bool(self._districts), may_offer)

    def _note_owners(self, survey: Survey, position: Position) -> None:
        owners = self._owners = position.owners.copy()
        self._districts, within_reach = [], []
        for district, pick in survey.pickers.items():
            if self.seat in (holders := pick(owners)) and None not in holders:
                if (count := len(set(holders))) == 1:
                    self._districts.append(district)
                elif count == 2:
                    within_reach.append(district)
        self._trader.note_reach(within_reach)

    def _plan(self, survey: Survey, position: Position, moves: Moves) -> Work:
        if "redeem" in moves or "build" in moves or (self._districts and "mortgage" in moves):
            whole = tuple(
                [survey.standing(each, position.buildings, position.mortgaged) for each in self._districts]
            )
            return plan_work(survey, position, self.seat, moves, survey.growth(whole), self._style.spending)
        return []
