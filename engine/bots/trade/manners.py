"""What keeps a bot from nagging. An offer that is withdrawn or left to lapse counts as declined."""

from collections import Counter
from math import inf

from moguls.engine.bots.trade.deal import Swap
from moguls.engine.bots.value.survey import Survey

_QUIET_ROUNDS_MIN, _QUIET_ROUNDS_MAX = 2, 16
_REPEAT_ROUNDS = 5
_REPEAT_RAISE = 0.25


class Manners:
    """`mutual` says that a swap completes a district for both sides. Such swaps are seldom unwelcome, so
    declines of lesser offers put them off only briefly.
    """

    def __init__(self) -> None:
        self._declines: Counter[tuple[int, bool]] = Counter()  # In a row, by partner and `mutual`.
        self._quiet_until: dict[tuple[int, bool], int] = {}
        self._declined: dict[Swap, tuple[int, int]] = {}  # The round, and the cash that went with it.

    def declined(self, swap: Swap, paid: int, mutual: bool, round: int) -> None:
        """Each decline in a row doubles the time for which that partner is left in peace."""
        partner = swap.partner
        self._declines[partner, mutual] += 1
        until = round + min(2 ** self._declines[partner, mutual], _QUIET_ROUNDS_MAX)
        self._quiet_until[partner, True] = until if mutual else round + _QUIET_ROUNDS_MIN
        self._quiet_until[partner, False] = max(until, self._quiet_until.get((partner, False), 0))
        self._declined[swap] = (round, paid)

    def accepted(self, swap: Swap) -> None:
        del self._declines[swap.partner, True], self._declines[swap.partner, False]

    def may_approach(self, partner: int, mutual: bool, round: int) -> bool:
        return round >= self._quiet_until.get((partner, mutual), 0)

    def has_declined(self, partner: int) -> bool:
        """Whether that was their last answer."""
        return (partner, True) in self._declines or (partner, False) in self._declines

    def least_to_pay(self, swap: Swap, survey: Survey, round: int) -> float:
        """A declined swap comes up again only later, on clearly better terms that are even at list prices.

        So does one that asks for the same squares or more, and offers no new ones.
        """
        least, price = -inf, survey.price
        for (_, partner, give, take), (when, paid) in self._declined.items():
            if partner == swap.partner and not (take & ~swap.take or swap.give & ~give):
                if round < when + _REPEAT_ROUNDS:
                    return inf
                as_before = paid + price(swap.take ^ take) + price(swap.give ^ give)
                better = as_before + _REPEAT_RAISE * max(abs(paid), price(give | take))
                least = max(least, better, price(swap.take) - price(swap.give))
        return least
