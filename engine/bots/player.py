"""A bot that buys and builds."""

from moguls.engine import actions
from moguls.engine.bots.interface import Bot
from moguls.engine.documents import Moves
from moguls.engine.rules.position import Position


class Strategist(Bot):
    def choose(self, position: Position, moves: Moves) -> actions.Action:
        if offer := position.offer:
            if "decline" in moves:
                return actions.Decline(offer.id, "I would rather keep what I have.")
            return actions.Withdraw(offer.id)
        if position.phase == "debt":
            if "pay" in moves:
                return actions.Pay()
            if "bankrupt" in moves:
                return actions.Bankrupt()
            if "mortgage" in moves:
                return actions.Mortgage(moves["mortgage"][0])
            return actions.Sell(moves["sell"][0])
        if position.phase == "buy":
            return actions.Buy() if "buy" in moves else actions.Pass()
        if "roll" in moves:
            return actions.Roll()
        return actions.Build(moves["build"][0]) if "build" in moves else actions.EndTurn()
