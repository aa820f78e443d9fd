"""The swaps that are worth pricing, most promising first."""

from collections.abc import Iterator
from typing import NamedTuple

from moguls.engine.bots.trade.deal import Swap
from moguls.engine.bots.value.ledger import Ledger
from moguls.engine.bots.value.survey import members


class _Lots(NamedTuple):
    """What one player has that another can use: each lot is all that they have of one group."""

    completing: list[int]
    nearing: list[int]  # These add to a group that the other has begun.


def _lots(ledger: Ledger, seller: int, buyer: int) -> _Lots:
    lots = _Lots([], [])
    sellers, buyers = ledger.owned[seller], ledger.owned[buyer]
    for group in ledger.survey.groups:
        if (lot := group & sellers) and group & buyers:
            whole = group & ~(sellers | buyers) == 0 and group in ledger.survey.districts
            (lots.completing if whole else lots.nearing).append(lot)
    return lots


def completing_swaps(ledger: Ledger, seat: int, partners: list[int]) -> Iterator[Swap]:
    """Those that give `seat` a whole district: for one that completes the partner's, or for cash alone."""
    wanted = [(partner, _lots(ledger, partner, seat).completing) for partner in partners]
    for partner, takes in wanted:
        if takes:
            for give in _lots(ledger, seat, partner).completing:
                yield from (Swap(seat, partner, give, take) for take in takes if _apart(ledger, give, take))
    for partner, takes in wanted:
        yield from (Swap(seat, partner, 0, take) for take in takes)


def nearing_swaps(ledger: Ledger, seat: int, partners: list[int]) -> Iterator[Swap]:
    """Purchases that bring a district nearer, where no one partner has all the rest of it."""
    for partner in partners:
        yield from (Swap(seat, partner, 0, take) for take in _lots(ledger, partner, seat).nearing)


def other_swaps(ledger: Ledger, seat: int, partners: list[int]) -> Iterator[Swap]:
    """Sales of anything loose, and purchases in groups that `seat` has not begun."""
    for partner in partners:
        yield from (Swap(seat, partner, give, 0) for give in loose_lots(ledger, seat))
        for take in loose_lots(ledger, partner):
            if _apart(ledger, take, ledger.owned[seat]):
                yield Swap(seat, partner, 0, take)


def loose_lots(ledger: Ledger, seat: int) -> list[int]:
    """What `seat` has of each district that is not whole, and its stations and farms one by one."""
    lots = []
    for group in ledger.survey.groups:
        lot = group & ledger.owned[seat]
        if group not in ledger.survey.districts:
            lots += [1 << at for at in members(lot)]
        elif lot and lot != group:
            lots.append(lot)
    return lots


def sweetened(ledger: Ledger, swap: Swap) -> Iterator[Swap]:
    """The swap with one more lot in it, on either side."""
    moved = swap.give | swap.take
    for lot in loose_lots(ledger, swap.seat):
        if not lot & moved and _apart(ledger, lot, swap.take):
            yield swap._replace(give=swap.give | lot)
    for lot in loose_lots(ledger, swap.partner):
        if not lot & moved and _apart(ledger, lot, swap.give):
            yield swap._replace(take=swap.take | lot)


def _apart(ledger: Ledger, lot: int, squares: int) -> bool:
    """Whether none of `squares` is in the lot's group."""
    return not any(squares >> at & 1 for at in ledger.survey.board.groups[lot.bit_length() - 1])
