"""Simple players to measure the bots against."""

from moguls.engine import (
    Accept,
    Action,
    Bankrupt,
    Build,
    Buy,
    Decline,
    EndTurn,
    Mortgage,
    Moves,
    Pass,
    Pay,
    PayToll,
    Position,
    Redeem,
    Roll,
    Sell,
    UseCard,
)
from moguls.engine.bots import Bot
from moguls.engine.rules.position import OpenOffer

_ROLL, _END_TURN = Roll(), EndTurn()


class Trivial(Bot):
    """Rolls, buys what it can and pays its debts. It never builds or trades, and does no thinking."""

    def choose(self, position: Position, moves: Moves) -> Action:
        if "roll" in moves:
            return _ROLL
        if "end_turn" in moves:
            return _END_TURN
        if "pass" in moves:
            return Buy() if "buy" in moves else Pass()
        if offer := position.offer:
            return Accept(offer.id) if self.likes(position, offer) else Decline(offer.id)
        if "pay" in moves:
            return Pay()
        if "bankrupt" in moves:
            return Bankrupt()
        return Mortgage(moves["mortgage"][0]) if "mortgage" in moves else Sell(moves["sell"][0])

    def likes(self, position: Position, offer: OpenOffer) -> bool:
        return False


class Buyer(Trivial):
    """Buys, builds and redeems all it can, and never trades. It leaves the Jam while squares are unsold."""

    def choose(self, position: Position, moves: Moves) -> Action:
        if "end_turn" in moves:
            if "build" in moves:
                return Build(moves["build"][-1])
            if "redeem" in moves:
                return Redeem(max(moves["redeem"], key=lambda at: position.owns_group(self.seat, at)))
        elif ("use_card" in moves or "pay_toll" in moves) and _any_for_sale(position):
            return UseCard() if "use_card" in moves else PayToll()
        return super().choose(position, moves)


class Swapper(Buyer):
    """A `Buyer` that accepts any trade that is even at list prices and completes a district for it."""

    def likes(self, position: Position, offer: OpenOffer) -> bool:
        board = position.board
        gets, gives = (
            side.cash + sum(board.squares[at].price for at in side.squares)
            for side in (offer.give, offer.take)
        )
        after = {*position.squares_of(self.seat), *offer.give.squares} - {*offer.take.squares}
        return gets >= gives and any(
            board.squares[at].district and after.issuperset(board.groups[at]) for at in offer.give.squares
        )


def _any_for_sale(position: Position) -> bool:
    return any(square.price and position.owners[square.at] is None for square in position.board.squares)


BASELINES: dict[str, type[Bot]] = {"trivial": Trivial, "buyer": Buyer, "swapper": Swapper}
