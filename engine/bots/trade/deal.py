"""A swap of squares between two players, and what it does to their chances at any price."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from moguls.engine.bots.styles import Trading
from moguls.engine.bots.value.appraisal import Appraisal, Gains
from moguls.engine.bots.value.ledger import Holding, Ledger
from moguls.engine.bots.value.survey import members

_DEADLOCK_SLACK = 0.02
"""The chance that a bot gives up for a swap that gets a deadlocked game going."""
_MORTGAGED_MAX, _LONE_MAX = 0.75, 1.5
"""The most that a bot agrees to pay, as a part of its price, for a square that completes nothing."""


class Swap(NamedTuple):
    """`seat` offers the squares `give` to `partner`, for the squares `take`."""

    seat: int
    partner: int
    give: int
    take: int


class Deal:
    """`paid` is the cash that goes from `seat` to `partner`. It is negative when it goes the other way."""

    def __init__(self, ledger: Ledger, swap: Swap) -> None:
        self.swap = swap
        self.ledger = ledger
        moved = swap.give | swap.take
        self._seats = ledger.after_trading(swap.seat, moved)
        self._partners = ledger.after_trading(swap.partner, moved)
        self._gains: dict[Appraisal, Gains] = {}
        # With two players left, one's gain is the other's loss, so neither would ever agree otherwise.
        self._breaks_deadlock = bool(
            len(ledger.seats) == 2 and self._seats.whole and self._partners.whole and ledger.is_deadlocked()
        )

    def completes_for(self, seat: int) -> bool:
        return _has_more(self._after(seat), self.ledger.holdings[seat])

    def is_mutual(self) -> bool:
        """Whether each side completes a district."""
        return self.completes_for(self.swap.seat) and self.completes_for(self.swap.partner)

    def breaks_up_for(self, seat: int) -> bool:
        return _has_more(self.ledger.holdings[seat], self._after(seat))

    def least_paid(self) -> float:
        """The partner's floor, whatever its appraisal: hopes are no reason to overpay or undersell."""
        ledger, (seat, partner, give, take) = self.ledger, self.swap
        if self.completes_for(partner) or self.breaks_up_for(seat):
            return -inf
        survey, mortgaged = ledger.survey, ledger.mortgaged
        working = give & ~mortgaged
        if any(group & ledger.owned[partner] & ~take for group in survey.groups_of(working)):
            return -inf
        owing = sum([survey.board.squares[at].redeem for at in members(take & mortgaged)])
        most = _LONE_MAX * survey.price(working) + _MORTGAGED_MAX * survey.price(give & mortgaged)
        return survey.price(take) - owing - most

    def gains(self, appraisal: Appraisal, paid: float) -> tuple[float, float]:
        """The change in the chances of `seat` and of `partner`."""
        return self._gains_by(appraisal)(-paid, paid)

    def appeal(self, appraisal: Appraisal, judge: int, style: Trading) -> Callable[[float], float]:
        """For any sum paid, how much more one side gains than it insists on. It agrees above zero."""
        swap, price = self.swap, self.ledger.survey.price
        gains = self._gains_by(appraisal)
        markup = style.markup * price(swap.give if judge == swap.seat else swap.take)
        share, slack = style.share, 0.0
        if self._breaks_deadlock:
            markup, share, slack = 0, 0, _DEADLOCK_SLACK

        def appeal(paid: float) -> float:
            if judge == swap.seat:
                own, other = gains(-paid - markup, paid)
            else:
                other, own = gains(-paid, paid - markup)
            return own + slack - share * other if other > 0 else own + slack

        return appeal

    def _gains_by(self, appraisal: Appraisal) -> Gains:
        if appraisal not in self._gains:
            seat, partner, _, _ = self.swap
            self._gains[appraisal] = appraisal.exchange(seat, self._seats, partner, self._partners)
        return self._gains[appraisal]

    def _after(self, seat: int) -> Holding:
        return self._seats if seat == self.swap.seat else self._partners


def _has_more(holding: Holding, than: Holding) -> bool:
    """Whether it has a whole district that the other lacks."""
    return holding.whole is not than.whole and any(each not in than.whole for each in holding.whole)
