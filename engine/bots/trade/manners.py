"""What keeps a bot from nagging. An offer that is withdrawn or left to lapse counts as declined."""

from math import inf

from moguls.engine.bots.trade.deal import Swap
from moguls.engine.bots.value.survey import Survey

_QUIET_ROUNDS_MAX = 16
_REPEAT_ROUNDS = 5
_REPEAT_RAISE = 0.25


class Manners:
    def __init__(self) -> None:
        self._declines: dict[int, int] = {}  # By partner: how many in a row.
        self._quiet_until: dict[int, int] = {}
        self._declined: dict[Swap, tuple[int, int]] = {}  # The round, and the cash that went with it.

    def declined(self, swap: Swap, paid: int, round: int) -> None:
        """Each decline in a row doubles the time for which that partner is left in peace."""
        count = self._declines[swap.partner] = self._declines.get(swap.partner, 0) + 1
        self._quiet_until[swap.partner] = round + min(2**count, _QUIET_ROUNDS_MAX)
        self._declined[swap] = (round, paid)

    def accepted(self, swap: Swap) -> None:
        self._declines.pop(swap.partner, None)

    def may_approach(self, partner: int, round: int) -> bool:
        return round >= self._quiet_until.get(partner, 0)

    def has_declined(self, partner: int) -> bool:
        """Whether that was their last answer."""
        return partner in self._declines

    def least_to_pay(self, swap: Swap, survey: Survey, round: int) -> float:
        """A declined swap comes up again only later, on clearly better terms that are even at list prices."""
        if swap not in self._declined:
            return -inf
        when, paid = self._declined[swap]
        if round < when + _REPEAT_ROUNDS:
            return inf
        give, take = survey.price(swap.give), survey.price(swap.take)
        return max(take - give, paid + _REPEAT_RAISE * max(abs(paid), give + take))
