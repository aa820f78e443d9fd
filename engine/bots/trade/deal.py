"""A swap of squares between two players, and what it does to their chances at any price."""

from collections.abc import Callable
from typing import NamedTuple

from moguls.engine.bots.styles import Trading
from moguls.engine.bots.value.appraisal import Appraisal
from moguls.engine.bots.value.ledger import Ledger

_DEADLOCK_SLACK = 0.02
"""The chance that a bot gives up for a swap that gets a deadlocked game going."""


class Swap(NamedTuple):
    """`seat` would hand the squares `give` to `partner`, and receive `take`."""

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
        self.mine = ledger.after_trading(swap.seat, moved)
        self.theirs = ledger.after_trading(swap.partner, moved)
        # With two players left, one's gain is the other's loss, so neither would ever agree otherwise.
        self.breaks_deadlock = bool(
            len(ledger.seats) == 2 and self.mine.growth and self.theirs.growth and ledger.is_deadlocked()
        )

    def gains(self, appraisal: Appraisal) -> Callable[[float], tuple[float, float]]:
        """For any sum paid, the change in the chances of `seat` and of `partner`."""
        gains = appraisal.exchange(self.swap.seat, self.mine, self.swap.partner, self.theirs)
        return lambda paid: gains(-paid, paid)

    def appeal(self, appraisal: Appraisal, judge: int, style: Trading) -> Callable[[float], float]:
        """For any sum paid, how much more one side gains than it insists on. It agrees above zero."""
        swap, price = self.swap, self.ledger.survey.price
        gains = appraisal.exchange(swap.seat, self.mine, swap.partner, self.theirs)
        markup = style.markup * price(swap.give if judge == swap.seat else swap.take)
        share, slack = style.share, 0.0
        if self.breaks_deadlock:
            markup, share, slack = 0, 0, _DEADLOCK_SLACK

        def appeal(paid: float) -> float:
            if judge == swap.seat:
                own, other = gains(-paid - markup, paid)
            else:
                other, own = gains(-paid, paid - markup)
            return own + slack - share * other if other > 0 else own + slack

        return appeal
