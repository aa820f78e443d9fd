"""Building, selling, mortgaging and redeeming."""

from moguls.engine.actions import Build, Mortgage, Redeem, Sell
from moguls.engine.events import Built, Mortgaged, Redeemed, Sold
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import Player


def build(play: Play, player: Player, action: Build) -> None:
    position, square = play.position, action.square
    cost = position.board.squares[square].building
    position.set_deed(square, player.seat, position.buildings[square] + 1)
    play.events.append(Built(player.seat, square, position.buildings[square], cost))
    play.transfer(player.seat, "bank", cost, "building", square)


def sell(play: Play, player: Player, action: Sell) -> None:
    sell_buildings(play, player, action.square, 1)


def sell_buildings(play: Play, player: Player, square: int, count: int) -> None:
    position = play.position
    proceeds = count * position.board.squares[square].sale
    position.set_deed(square, player.seat, position.buildings[square] - count)
    play.events.append(Sold(player.seat, square, position.buildings[square], proceeds))
    play.transfer("bank", player.seat, proceeds, "sale", square)


def mortgage(play: Play, player: Player, action: Mortgage) -> None:
    deed = play.position.board.squares[action.square]
    play.position.set_deed(deed.at, player.seat, mortgaged=True)
    play.events.append(Mortgaged(player.seat, deed.at, deed.mortgage))
    play.transfer("bank", player.seat, deed.mortgage, "mortgage", deed.at)


def redeem(play: Play, player: Player, action: Redeem) -> None:
    deed = play.position.board.squares[action.square]
    play.position.set_deed(deed.at, player.seat, mortgaged=False)
    play.events.append(Redeemed(player.seat, deed.at, deed.redeem))
    play.transfer(player.seat, "bank", deed.redeem, "redemption", deed.at)
