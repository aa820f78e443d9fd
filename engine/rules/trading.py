"""Offers and their answers. Nothing else can happen while one is open, so it needs no second check."""

from moguls.engine.actions import Accept, Decline, Offer, Side, Withdraw
from moguls.engine.events import Accepted, Declined, DeedMoved, Offered, Purpose, Withdrawn
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import OpenOffer, Player


def offer(play: Play, player: Player, action: Offer) -> None:
    play.position.offer = OpenOffer(play.next_offer, player.seat, action.to, action.give, action.take)
    play.events.append(Offered(play.next_offer, player.seat, action.to, action.give, action.take))
    play.next_offer += 1


def accept(play: Play, player: Player, action: Accept) -> None:
    deal, play.position.offer = play.position.offer, None
    assert deal is not None
    play.events.append(Accepted(deal.id, player.seat))
    hand_over(play, play.position.players[deal.seat], deal.to, deal.give, "trade")
    hand_over(play, player, deal.seat, deal.take, "trade")


def decline(play: Play, player: Player, action: Decline) -> None:
    position = play.position
    position.offer = None
    if action.no_more:
        position.refusing = tuple(sorted((*position.refusing, player.seat)))
    play.events.append(Declined(action.offer, player.seat, action.reason, action.counter, action.no_more))


def withdraw(play: Play, player: Player, action: Withdraw) -> None:
    play.position.offer = None
    play.events.append(Withdrawn(action.offer, player.seat))


def hand_over(play: Play, giver: Player, to: int | None, goods: Side, reason: Purpose) -> None:
    """Give `goods` to the seat `to`, which takes over their mortgages, or else to the bank."""
    position = play.position
    play.transfer(giver.seat, "bank" if to is None else to, goods.cash, reason)
    for square in goods.squares:
        position.set_deed(square, to, mortgaged=to is not None and position.mortgaged[square])
        play.events.append(DeedMoved(square, giver.seat, to))
    for _ in range(goods.cards):
        play.pass_green_light(giver, to)
