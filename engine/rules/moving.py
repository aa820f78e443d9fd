"""Tokens move, and squares and cards take effect. Charges are only noted here; `turns` collects them."""

from moguls.engine.board import Card
from moguls.engine.documents import Deck
from moguls.engine.events import CardDrawn, GreenLightMoved, JamCause, Jammed, Moved
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import Debt, Player


def advance(play: Play, player: Player, steps: int) -> None:
    """Move forwards, collect Payday on the way, and deal with the square."""
    board = play.position.board
    start = player.at
    laps, player.at = divmod(start + steps, len(board.squares))
    play.events.append(Moved(player.seat, start, player.at, steps, "forward"))
    if laps:
        play.transfer("bank", player.seat, laps * board.payday, "payday")
    _land(play, player)


def send_to_jam(play: Play, player: Player, cause: JamCause) -> None:
    jam = play.position.board.jam
    play.events.append(Jammed(player.seat, player.at, jam, cause))
    player.at = jam
    player.jam = True
    play.doubles = 0


def _land(play: Play, player: Player) -> None:
    position = play.position
    square = position.board.squares[player.at]
    owner = position.owners[square.at]
    if owner is not None:
        if owner != player.seat and (rent := position.rent_due(square.at, position.dice_total)):
            play.due = (Debt(player.seat, rent, owner, "rent"),)
    elif square.kind == "headline" or square.kind == "block_party":
        _obey(play, player, _draw(play, player, square.kind))
    elif square.kind == "tax":
        play.due = (Debt(player.seat, square.amount, None, "tax"),)
    elif square.kind == "road_works":
        send_to_jam(play, player, "road_works")
    elif square.kind == "park":
        play.transfer("jackpot", player.seat, position.jackpot, "jackpot")


def _draw(play: Play, player: Player, deck: Deck) -> Card:
    pile = play.piles[deck]
    card = play.position.board.decks[deck][pile.ring[pile.top]]
    play.events.append(CardDrawn(player.seat, deck, card.id))
    if card.effect == "green_light":
        play.piles[deck] = pile.top_taken()
        player.cards += (deck,)
        play.events.append(GreenLightMoved(deck, None, player.seat))
    else:
        play.piles[deck] = pile.top_put_under()
    return card


def _obey(play: Play, player: Player, card: Card) -> None:
    position, seat, start = play.position, player.seat, player.at
    size = len(position.board.squares)
    end = position.board.destination(card, start)
    match card.effect:
        case "advance" | "advance_to_next" if end is not None:
            advance(play, player, (end - start) % size or size)
        case "back" if end is not None:
            player.at = end
            play.events.append(Moved(seat, start, end, card.steps, "back"))
            _land(play, player)
        case "jam":
            send_to_jam(play, player, "card")
        case "collect":
            play.transfer("bank", seat, card.amount, "card")
        case "pay":
            play.due = (Debt(seat, card.amount, None, "card"),)
        case "repairs":
            play.due = (Debt(seat, position.repair_bill(seat, card.home, card.tower), None, "card"),)
        case "pay_each":
            play.due = tuple(Debt(seat, card.amount, rival, "card") for rival in position.rivals(seat))
        case "collect_from_each":
            play.due = tuple(Debt(rival, card.amount, seat, "card") for rival in position.rivals(seat))
