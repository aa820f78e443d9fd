"""The price at which to offer a swap."""

from collections.abc import Callable
from math import ceil, inf
from typing import NamedTuple

from msgspec.structs import replace

from moguls.engine.actions import MAX_CASH, Offer, Side
from moguls.engine.bots.styles import NORMAL, Style
from moguls.engine.bots.trade.deal import Deal, Swap
from moguls.engine.bots.trade.manners import Manners
from moguls.engine.bots.trade.ruin import loses_by_ruin
from moguls.engine.bots.value.appraisal import Appraisal
from moguls.engine.bots.value.ledger import Ledger
from moguls.engine.bots.value.survey import members
from moguls.engine.rules.position import Position

_EVEN = replace(NORMAL.trading, share=1.0)
_TRIES_MAX = 6


class Proposal(NamedTuple):
    gain: float  # In the bot's chance of winning.
    deal: Deal
    paid: int

    def offer(self) -> Offer:
        _, partner, give, take = self.deal.swap
        return Offer(partner, Side(max(self.paid, 0), members(give)), Side(max(-self.paid, 0), members(take)))


class Pricer:
    """Takes every partner to be a sound player, who weighs a deal as `normal` does."""

    def __init__(self, ledger: Ledger, position: Position, style: Style, manners: Manners) -> None:
        self._ledger = ledger
        self._position = position
        self._trading = style.trading
        self._manners = manners
        self._own = Appraisal(ledger, style.outlook)
        self._partners = self._own if style.outlook == NORMAL.outlook else Appraisal(ledger, NORMAL.outlook)

    def price(self, swap: Swap) -> Proposal | None:
        """At even gains for both; or, from a bargainer not yet turned down, at the least that should do."""
        survey, players = self._ledger.survey, self._position.players
        floor = self._manners.least_to_pay(swap, survey, self._position.round)
        least = max(floor, -players[swap.partner].cash, -MAX_CASH)
        most = min(players[swap.seat].cash, MAX_CASH)
        if least > most:
            return None
        deal = Deal(self._ledger, swap)
        least = max(least, deal.least_paid())
        thrifty = self._trading.bargains and not self._manners.has_declined(swap.partner)
        appeal = deal.appeal(self._partners, swap.partner, NORMAL.trading if thrifty else _EVEN)
        paid = least_that_appeals(appeal, least, most, survey.coin)
        if not thrifty and floor == -inf and deal.is_mutual():
            # People think in list prices, so open there if that is cheaper.
            listed = survey.price(swap.take) - survey.price(swap.give)
            if least <= listed <= (most if paid is None else paid):
                paid = listed
        return None if paid is None else Proposal(deal.gains(self._own, paid)[0], deal, paid)

    def is_sound(self, proposal: Proposal) -> bool:
        """Whether the bot would take these terms itself."""
        _, deal, paid = proposal
        if deal.appeal(self._own, deal.swap.seat, self._trading)(paid) <= 0:
            return False
        return not loses_by_ruin(self._own, self._position, deal, deal.swap.seat, paid)


def least_that_appeals(appeal: Callable[[float], float], least: float, most: int, coin: int) -> int | None:
    """About the least sum in whole coins whose appeal is above zero, by false position."""
    low, high = ceil(least / coin), most // coin
    if low > high or (at_high := appeal(high * coin)) <= 0:
        return None
    if (at_low := appeal(low * coin)) > 0:
        return low * coin
    for _ in range(_TRIES_MAX):
        if high - low <= 1:
            break
        guess = min(high - 1, ceil(low + (high - low) * at_low / (at_low - at_high)))
        guess = max(guess, low + 1)
        if (found := appeal(guess * coin)) > 0:
            high, at_high, at_low = guess, found, at_low * 0.8
        else:
            low, at_low, at_high = guess, found, at_high * 0.8
    return high * coin
