"""Finding the best offer to make. Only so many swaps are priced, so it never takes long."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from moguls.engine.bots.trade import swaps
from moguls.engine.bots.trade.deal import Deal, Swap
from moguls.engine.bots.trade.pricing import Pricer, Proposal
from moguls.engine.bots.value.ledger import Ledger

_WORTH_ASKING = 0.02
"""A bot troubles nobody for less than this part of an even chance, unless it gets a whole district."""
_GAIN = attrgetter("gain")


class Partners(NamedTuple):
    """Who may be approached now."""

    for_mutual_swaps: list[int]
    for_purchases: list[int]  # Towards a district.
    for_sales: list[int]  # Only those whose last answer was not a no.


class Search:
    """`look` counts a bot's searches. It picks the swaps to price, so that all come up in time."""

    def __init__(self, ledger: Ledger, pricer: Pricer, seat: int, partners: Partners, look: int) -> None:
        self._ledger = ledger
        self._pricer = pricer
        self._mutual = list(swaps.mutual(ledger, seat, partners.for_mutual_swaps))
        self._parties = (ledger, seat, partners.for_purchases)
        self._sales = swaps.sales(ledger, seat, partners.for_sales)
        self._look = look
        self._least_gain = _WORTH_ASKING / len(ledger.seats)

    def for_a_district(self, in_stages: bool) -> Proposal | None:
        """A swap that completes one for both, else a purchase that completes one or brings one nearer."""
        return (
            self._best(self._priced(self._mutual, 4))
            or self._best(self._priced(swaps.completing(*self._parties), 3))
            or (self._best(self._priced(swaps.nearing(*self._parties), 4)) if in_stages else None)
        )

    def for_any_bargain(self) -> Proposal | None:
        """The best of all kinds of swap. Where one completes a district, it tries adding a lot to it."""
        wanted = [*self._mutual, *swaps.completing(*self._parties)]
        found = self._priced(wanted, 6)
        found += self._priced(swaps.nearing(*self._parties), 3)
        found += self._priced(self._sales, 7)
        best = max(found, key=_GAIN, default=None)
        if wanted and (best is None or best.gain < 4 * self._least_gain):
            found += self._priced(swaps.sweetened(self._ledger, wanted[self._look % len(wanted)]), 6)
        elif best and best.gain > 0 and _completes_a_district(best.deal):
            richer = self._priced(swaps.sweetened(self._ledger, best.deal.swap), 6)
            found += [each for each in richer if each.gain > best.gain + self._least_gain / 2]
        return self._best(found)

    def _priced(self, candidates: Iterable[Swap], count: int) -> list[Proposal]:
        listed = list(candidates)
        if len(listed) > count:
            start = self._look * count % len(listed)
            listed = (listed[start:] + listed[:start])[:count]
        return [proposal for swap in listed if (proposal := self._pricer.price(swap))]

    def _best(self, proposals: list[Proposal]) -> Proposal | None:
        for proposal in sorted(proposals, key=_GAIN, reverse=True)[:3]:
            gets_district = proposal.deal.completes_for(proposal.deal.swap.seat)
            if (gets_district or proposal.gain > self._least_gain) and self._pricer.is_sound(proposal):
                return proposal
        return None


def _completes_a_district(deal: Deal) -> bool:
    return deal.completes_for(deal.swap.seat) or deal.completes_for(deal.swap.partner)
