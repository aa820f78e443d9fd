"""Going out of the game, by bankruptcy or by resigning."""

from typing import Literal

from moguls.engine.actions import Bankrupt, Resign, Side
from moguls.engine.events import DebtDropped, OfferLapsed, WentOut
from moguls.engine.rules.ending import end_game
from moguls.engine.rules.managing import sell_buildings
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import Player
from moguls.engine.rules.trading import hand_over
from moguls.engine.rules.turns import carry_on, pass_turn


def bankrupt(play: Play, player: Player, _: Bankrupt) -> None:
    assert play.position.debt is not None
    _go_out(play, player, "bankrupt", play.position.debt.to)


def resign(play: Play, player: Player, _: Resign) -> None:
    _go_out(play, player, "resigned", None)


def _go_out(play: Play, player: Player, cause: Literal["bankrupt", "resigned"], heir: int | None) -> None:
    position, seat = play.position, player.seat
    play.events.append(WentOut(seat, cause, heir))
    if position.offer is not None:
        play.events.append(OfferLapsed(position.offer.id))
        position.offer = None
    _wind_up_estate(play, player, heir)
    player.out, player.jam, player.tries = True, False, 0
    play.departed += (seat,)
    position.refusing = tuple(other for other in position.refusing if other != seat)

    one_left = len(position.rivals(seat)) == 1
    play.due = tuple(charge for charge in play.due if not one_left and seat not in (charge.seat, charge.to))
    debt = position.debt
    if debt is not None and (one_left or seat in (debt.seat, debt.to)):
        position.debt = None
        if debt.seat != seat:
            play.events.append(DebtDropped(debt.seat, debt.amount))

    if one_left:
        end_game(play, "last_standing")
    elif seat == position.turn:
        pass_turn(play)
    elif position.debt is not debt:
        carry_on(play)


def _wind_up_estate(play: Play, player: Player, heir: int | None) -> None:
    squares = tuple(play.position.squares_of(player.seat))
    if heir is not None:
        for square in squares:
            if height := play.position.buildings[square]:
                sell_buildings(play, player, square, height)
    hand_over(play, player, heir, Side(player.cash, squares, len(player.cards)), "estate")
