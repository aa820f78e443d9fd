"""What keeps a bot from nagging. An offer that is withdrawn or left to lapse counts as declined."""

from moguls.engine.bots.trade.deal import Swap

_QUIET_ROUNDS_MAX = 16
_REPEAT_ROUNDS = 5
_REPEAT_RAISE = 0.25


class Manners:
    def __init__(self) -> None:
        self._declines: dict[int, int] = {}  # By partner, since they last accepted.
        self._quiet_until: dict[int, int] = {}
        self._declined: dict[Swap, tuple[int, int]] = {}  # The round, and the cash that went with it.
        self._wary: set[int] = set()

    def declined(self, swap: Swap, paid: int, round: int) -> None:
        """Each decline in a row doubles the time for which that partner is left in peace."""
        count = self._declines[swap.partner] = self._declines.get(swap.partner, 0) + 1
        self._quiet_until[swap.partner] = round + min(2**count, _QUIET_ROUNDS_MAX)
        self._declined[swap] = (round, paid)
        self._wary.add(swap.partner)

    def accepted(self, swap: Swap) -> None:
        self._declines.pop(swap.partner, None)

    def may_approach(self, partner: int, round: int) -> bool:
        return round >= self._quiet_until.get(partner, 0)

    def drives_hard_bargains(self, partner: int) -> bool:
        return partner in self._wary

    def least_to_pay(self, swap: Swap, price: int, round: int) -> float:
        """A declined swap comes up again only later, and with clearly better terms. `price` is its list price."""
        if swap not in self._declined:
            return -float("inf")
        when, paid = self._declined[swap]
        if round < when + _REPEAT_ROUNDS:
            return float("inf")
        return paid + _REPEAT_RAISE * max(abs(paid), price)
