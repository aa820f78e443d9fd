"""Finding the best offer to make: which swap, and at what price."""

from collections.abc import Callable, Iterable
from itertools import islice
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from moguls.engine.actions import MAX_CASH, Offer, Side
from moguls.engine.bots.styles import NORMAL, Style
from moguls.engine.bots.trade import swaps
from moguls.engine.bots.trade.deal import Deal, Swap
from moguls.engine.bots.trade.manners import Manners
from moguls.engine.bots.trade.ruin import loses_by_ruin
from moguls.engine.bots.value.appraisal import Appraisal
from moguls.engine.bots.value.ledger import Ledger
from moguls.engine.bots.value.survey import members
from moguls.engine.rules.position import Position

_EVEN = replace(NORMAL.trading, share=1.0)
_WORTH_ASKING = 0.004
"""A bot troubles nobody for a smaller rise in its chance."""
_SWAPS_PLAIN = 4
_SWAPS_BARGAINING = 10
_PATIENCE_ROUNDS = 20


class Proposal(NamedTuple):
    gain: float
    deal: Deal
    paid: int

    def offer(self) -> Offer:
        _, partner, give, take = self.deal.swap
        return Offer(partner, Side(max(self.paid, 0), members(give)), Side(max(-self.paid, 0), members(take)))


class Search:
    """One look for a trade. It prices a bounded number of swaps, so it never takes long."""

    def __init__(self, ledger: Ledger, position: Position, seat: int, style: Style, manners: Manners) -> None:
        self._ledger = ledger
        self._position = position
        self._seat = seat
        self._style = style
        self._manners = manners
        self._own = Appraisal(ledger, style.outlook)
        # A partner is taken to be a sound player, until they decline.
        self._plain = self._own if style.outlook is NORMAL.outlook else Appraisal(ledger, NORMAL.outlook)
        self._coin = 10 ** max(0, len(str(int(ledger.survey.unit))) - 3)

    def best(self, partners: list[int], turn: int) -> Proposal | None:
        """`turn` picks which swaps are priced when there are too many, so that all come up in time."""
        ledger, seat = self._ledger, self._seat
        completing = list(swaps.completing_swaps(ledger, seat, partners))
        if self._style.trading.bargains:
            best = self._bargain(completing, partners, turn)
        else:
            best = self._best_of(_some(completing, _SWAPS_PLAIN, turn))
            if best is None and self._position.round > _PATIENCE_ROUNDS and not ledger.holdings[seat].growth:
                best = self._best_of(_some(swaps.nearing_swaps(ledger, seat, partners), _SWAPS_PLAIN, turn))
        if (
            best is None
            or best.gain < _WORTH_ASKING * (not ledger.is_deadlocked()) - 0.02 * best.deal._breaks_deadlock
        ):
            return None
        if best.deal.appeal(self._own, seat, replace(self._style.trading, share=0))(best.paid) <= 0:
            return None
        return None if loses_by_ruin(self._own, self._position, best.deal, best.paid) else best

    def _bargain(self, completing: list[Swap], partners: list[int], turn: int) -> Proposal | None:
        ledger, seat = self._ledger, self._seat
        tried = _some(completing, _SWAPS_BARGAINING, turn)
        tried += _some(swaps.nearing_swaps(ledger, seat, partners), 5, turn)
        tried += _some(swaps.other_swaps(ledger, seat, partners), 8, turn)
        best = self._best_of(tried)
        base = best.deal.swap if best and best.gain > 0 else None
        if completing and (base is None or best.gain < 0.02):
            base = completing[turn % len(completing)]
        if base is not None:
            richer = self._best_of(_some(swaps.sweetened(ledger, base), _SWAPS_BARGAINING, turn))
            if richer and (best is None or richer.gain > best.gain + _WORTH_ASKING / 2):
                best = richer
        return best

    def _best_of(self, candidates: Iterable[Swap]) -> Proposal | None:
        priced = (self._priced(Deal(self._ledger, swap)) for swap in candidates)
        return max(filter(None, priced), key=lambda proposal: proposal.gain, default=None)

    def _priced(self, deal: Deal) -> Proposal | None:
        """The deal at the least price at which the partner should agree."""
        swap, position = deal.swap, self._position
        list_price = self._ledger.survey.price(swap.give | swap.take)
        most = min(position.players[swap.seat].cash, MAX_CASH)
        least = max(
            -min(position.players[swap.partner].cash, MAX_CASH),
            self._manners.least_to_pay(swap, list_price, position.round),
        )
        if least > most:
            return None
        if self._style.trading.bargains and not self._manners.drives_hard_bargains(swap.partner):
            appeal = deal.appeal(self._plain, swap.partner, NORMAL.trading)
        else:
            appeal = deal.appeal(self._own, swap.partner, _EVEN)
        paid = _least_that_appeals(appeal, ceil(least / self._coin), most // self._coin, self._coin)
        if paid is None:
            return None
        return Proposal(deal.gains(self._own)(paid)[0], deal, paid)


def _some(candidates: Iterable[Swap], count: int, turn: int) -> list[Swap]:
    listed = list(candidates)
    if len(listed) <= count:
        return listed
    start = turn * count % len(listed)
    return list(islice(listed[start:] + listed[:start], count))


def _least_that_appeals(appeal: Callable[[float], float], low: int, high: int, coin: int) -> int | None:
    """The least sum from `low` to `high` coins whose appeal is above zero, by false position."""
    if low > high or (at_high := appeal(high * coin)) <= 0:
        return None
    if (at_low := appeal(low * coin)) > 0:
        return low * coin
    while high - low > 1:
        guess = min(high - 1, max(low + 1, round(low + (high - low) * at_low / (at_low - at_high))))
        if (found := appeal(guess * coin)) > 0:
            high, at_high, at_low = guess, found, at_low * 0.7
        else:
            low, at_low, at_high = guess, found, at_high * 0.7
    return high * coin
