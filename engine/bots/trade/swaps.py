"""The swaps that are worth pricing. A lot is all that one player has of a district, or one other square."""

from collections.abc import Iterator

from moguls.engine.bots.trade.deal import Swap
from moguls.engine.bots.value.ledger import Ledger
from moguls.engine.bots.value.survey import members


def mutual(ledger: Ledger, seat: int, partners: list[int]) -> Iterator[Swap]:
    """Each side completes a district."""
    mine = ledger.owned[seat]
    for partner in partners:
        shared = _shared(ledger, seat, partner)
        for one in shared:
            yield from (Swap(seat, partner, one & mine, other & ~mine) for other in shared if other != one)


def completing(ledger: Ledger, seat: int, partners: list[int]) -> Iterator[Swap]:
    """`seat` buys the rest of a district."""
    for partner in partners:
        for district in _shared(ledger, seat, partner):
            yield Swap(seat, partner, 0, district & ledger.owned[partner])


def nearing(ledger: Ledger, seat: int, partners: list[int]) -> Iterator[Swap]:
    """`seat` buys more of a group that it has begun, short of a whole district."""
    mine, survey = ledger.owned[seat], ledger.survey
    for group in survey.groups:
        if group & mine:
            for partner in partners:
                lot = group & ledger.owned[partner]
                if lot and (group & ~(mine | lot) or group not in survey.districts):
                    yield Swap(seat, partner, 0, lot)


def sales(ledger: Ledger, seat: int, partners: list[int]) -> Iterator[Swap]:
    """`seat` sells one lot, but not one that it could swap with that partner for a district of its own."""
    lots = loose_lots(ledger, seat)
    for partner in partners:
        shared = _shared(ledger, seat, partner)
        kept = sum(shared) if len(shared) > 1 else 0
        yield from (Swap(seat, partner, give, 0) for give in lots if not give & kept)


def sweetened(ledger: Ledger, swap: Swap) -> Iterator[Swap]:
    """The swap with one more lot in it, on either side."""
    seat, partner, give, take = swap
    for lot in loose_lots(ledger, seat):
        if not lot & give and _apart(ledger, lot, take):
            yield Swap(seat, partner, give | lot, take)
    for lot in loose_lots(ledger, partner):
        if not lot & take and _apart(ledger, lot, give):
            yield Swap(seat, partner, give, take | lot)


def loose_lots(ledger: Ledger, seat: int) -> list[int]:
    """All that `seat` has outside whole districts."""
    lots = []
    for group in ledger.survey.groups:
        lot = group & ledger.owned[seat]
        if group not in ledger.survey.districts:
            lots += [1 << at for at in members(lot)]
        elif lot and lot != group:
            lots.append(lot)
    return lots


def _shared(ledger: Ledger, one: int, other: int) -> list[int]:
    """The districts that two players own between them."""
    ones, others = ledger.owned[one], ledger.owned[other]
    both = ones | others
    return [each for each in ledger.survey.districts if each & both == each and each & ones and each & others]


def _apart(ledger: Ledger, lot: int, squares: int) -> bool:
    """Whether none of `squares` is in the lot's group."""
    return not ledger.survey.groups_of(lot)[0] & squares
