"""The course of a turn: the roll, the Traffic Jam, buying, paying, and handing over.

Whatever interrupts a turn (a square for sale, a debt) ends in `carry_on`, which picks it up again.
"""

from moguls.engine.actions import Buy, EndTurn, Pass, Pay, PayToll, Roll, UseCard
from moguls.engine.events import (
    Bought,
    DebtOpened,
    JamExit,
    LeftJam,
    Passed,
    Rolled,
    StayedInJam,
    TurnStarted,
)
from moguls.engine.rules.ending import end_game
from moguls.engine.rules.moving import advance, send_to_jam
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import Debt, Player

MAX_DOUBLES = 3
MAX_TRIES = 3


def roll(play: Play, player: Player, _: Roll) -> None:
    dice = play.position.dice = play.dice.roll()
    play.events.append(Rolled(player.seat, dice))
    double = dice[0] == dice[1]
    if player.jam:
        _try_to_leave_jam(play, player, double)
        return
    play.doubles = play.doubles + 1 if double else 0
    if play.doubles == MAX_DOUBLES:
        send_to_jam(play, player, "doubles")
        pass_turn(play)
    else:
        _move_by_dice(play, player)


def pay_toll(play: Play, player: Player, _: PayToll) -> None:
    play.settle(_toll(play, player))
    _leave_jam(play, player, "toll")


def use_card(play: Play, player: Player, _: UseCard) -> None:
    play.pass_green_light(player, to=None)
    _leave_jam(play, player, "card")


def buy(play: Play, player: Player, _: Buy) -> None:
    square = play.position.board.squares[player.at]
    play.events.append(Bought(player.seat, square.at, square.price))
    play.transfer(player.seat, "bank", square.price, "purchase", square.at)
    play.position.set_deed(square.at, player.seat)
    carry_on(play)


def pass_up(play: Play, player: Player, _: Pass) -> None:
    play.events.append(Passed(player.seat, player.at))
    carry_on(play)


def pay(play: Play, player: Player, _: Pay) -> None:
    debt, play.position.debt = play.position.debt, None
    assert debt is not None
    play.settle(debt)
    carry_on(play)


def end_turn(play: Play, player: Player, _: EndTurn) -> None:
    pass_turn(play)


def carry_on(play: Play) -> None:
    """Collect what is due, stopping at a charge that cannot be paid, and then go on with the turn."""
    position = play.position
    while play.due:
        charge, play.due = play.due[0], play.due[1:]
        if position.players[charge.seat].cash < charge.amount:
            position.debt = charge
            play.events.append(DebtOpened(charge.seat, charge.amount, charge.reason, charge.to))
            play.enter("debt")
            return
        play.settle(charge)
    if play.move_waits:
        play.move_waits = False
        player = position.players[position.turn]
        _leave_jam(play, player, "toll")
        _move_by_dice(play, player)
    else:
        play.enter("roll" if play.doubles else "end")


def pass_turn(play: Play) -> None:
    position = play.position
    play.doubles = 0
    play.move_waits = False
    position.refusing = ()
    following = position.rivals(position.turn)[0]
    if following < position.turn:
        if position.round == position.rules.round_limit:
            end_game(play, "round_limit")
            return
        position.round += 1
    position.turn = following
    play.events.append(TurnStarted(following, position.round))
    play.enter("roll")


def _move_by_dice(play: Play, player: Player) -> None:
    advance(play, player, play.position.dice_total)
    if play.position.is_for_sale(player.at):
        play.enter("buy")
    else:
        carry_on(play)


def _try_to_leave_jam(play: Play, player: Player, double: bool) -> None:
    if double:
        _leave_jam(play, player, "double")
        _move_by_dice(play, player)
        return
    player.tries += 1
    play.events.append(StayedInJam(player.seat, player.tries))
    if player.tries == MAX_TRIES:
        play.due = (_toll(play, player),)
        play.move_waits = True
    carry_on(play)


def _toll(play: Play, player: Player) -> Debt:
    return Debt(player.seat, play.position.board.toll, None, "toll")


def _leave_jam(play: Play, player: Player, by: JamExit) -> None:
    player.jam = False
    player.tries = 0
    play.events.append(LeftJam(player.seat, by))
