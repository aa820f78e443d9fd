"""What each action needs besides the right moment. Every function gives the reason against it, or None."""

from moguls.engine.actions import Decline, Offer, Side
from moguls.engine.board import TOWER
from moguls.engine.refusals import Reason
from moguls.engine.rules.position import Player, Position


def against_buying(position: Position, player: Player) -> Reason | None:
    return Reason.NOT_ENOUGH_CASH if player.cash < position.board.squares[player.at].price else None


def against_toll(position: Position, player: Player) -> Reason | None:
    if not player.jam:
        return Reason.NOT_JAMMED
    return Reason.NOT_ENOUGH_CASH if player.cash < position.board.toll else None


def against_green_light(position: Position, player: Player) -> Reason | None:
    if not player.jam:
        return Reason.NOT_JAMMED
    return None if player.cards else Reason.NO_GREEN_LIGHT


def against_paying(position: Position, player: Player) -> Reason | None:
    return Reason.NOT_ENOUGH_CASH if player.cash < position.owed else None


def against_bankruptcy(position: Position, player: Player) -> Reason | None:
    return Reason.CAN_STILL_PAY if player.cash + position.can_raise(player.seat) >= position.owed else None


def against_owning(position: Position, seat: int, square: int) -> Reason | None:
    if not 0 <= square < len(position.owners):
        return Reason.NO_SUCH_SQUARE
    return None if position.owners[square] == seat else Reason.NOT_YOUR_SQUARE


# The next four are asked about a square that `seat` owns. They leave cash aside, so that their
# answers hold until one of that seat's deeds in the square's group changes.


def against_building(position: Position, seat: int, square: int) -> Reason | None:
    if position.board.squares[square].kind != "street":
        return Reason.NOT_A_STREET
    if not position.owns_group(seat, square):
        return Reason.DISTRICT_INCOMPLETE
    height = position.buildings[square]
    for street in position.board.groups[square]:
        if position.mortgaged[street]:
            return Reason.DISTRICT_MORTGAGED
        if position.buildings[street] < height < TOWER:
            return Reason.BUILD_EVENLY
    return Reason.FULLY_BUILT if height == TOWER else None


def against_selling(position: Position, seat: int, square: int) -> Reason | None:
    height = position.buildings[square]
    if not height:
        return Reason.NOTHING_BUILT
    for street in position.board.groups[square]:
        if position.buildings[street] > height:
            return Reason.SELL_EVENLY
    return None


def against_mortgaging(position: Position, seat: int, square: int) -> Reason | None:
    if position.mortgaged[square]:
        return Reason.ALREADY_MORTGAGED
    return Reason.DISTRICT_BUILT_UP if position.is_built_up(square) else None


def against_redeeming(position: Position, seat: int, square: int) -> Reason | None:
    return None if position.mortgaged[square] else Reason.NOT_MORTGAGED


def against_trading(position: Position, square: int) -> Reason | None:
    return Reason.DISTRICT_BUILT_UP if position.is_built_up(square) else None


def against_offering(position: Position, player: Player, offer: Offer) -> Reason | None:
    if offer.to not in position.rivals(player.seat):
        return Reason.BAD_PARTNER
    if offer.to in position.refusing:
        return Reason.OFFERS_REFUSED
    if reason := _against_swapping(position, player, offer.give, position.players[offer.to], offer.take):
        return reason
    return Reason.DEBT_UNCOVERED if _uncovers_debt(position, offer.give, offer.take) else None


def against_declining(position: Position, player: Player, decline: Decline) -> Reason | None:
    """A counter has to pass as the maker's offer, but the reason against it is worded for `player`."""
    if (terms := decline.counter) is None:
        return None
    if decline.no_more:
        return Reason.COUNTER_WITH_NO_MORE
    if reason := _against_swapping(position, player, terms.take, position.players[position.turn], terms.give):
        return reason
    return Reason.PARTNER_DEBT_UNCOVERED if _uncovers_debt(position, terms.give, terms.take) else None


def _against_swapping(
    position: Position, player: Player, give: Side, partner: Player, take: Side
) -> Reason | None:
    named = [*give.squares, *take.squares]
    if min(give.cash, give.cards, take.cash, take.cards) < 0:
        return Reason.NEGATIVE_AMOUNT
    if not (named or give.cash or give.cards or take.cash or take.cards):
        return Reason.EMPTY_OFFER
    if len(set(named)) < len(named):
        return Reason.SQUARE_REPEATED
    if not all(0 <= square < len(position.owners) for square in named):
        return Reason.NO_SUCH_SQUARE
    if reason := _against_giving(position, player, give):
        return reason
    if _against_giving(position, partner, take):
        return Reason.PARTNER_LACKS
    for square in named:
        if reason := against_trading(position, square):
            return reason
    return None


def _uncovers_debt(position: Position, give: Side, take: Side) -> bool:
    """Whether there is a debtor who could not pay after handing over `give` and receiving `take`."""
    if (debt := position.debt) is None:
        return False
    means = position.players[debt.seat].cash + position.can_raise(debt.seat)
    return means - _raises(position, give) + _raises(position, take) < debt.amount


def _against_giving(position: Position, player: Player, side: Side) -> Reason | None:
    if player.cash < side.cash:
        return Reason.NOT_ENOUGH_CASH
    if len(player.cards) < side.cards:
        return Reason.NO_GREEN_LIGHT
    if any(position.owners[square] != player.seat for square in side.squares):
        return Reason.NOT_YOUR_SQUARE
    return None


def _raises(position: Position, side: Side) -> int:
    return side.cash + sum(map(position.raises, side.squares))
