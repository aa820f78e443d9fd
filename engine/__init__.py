"""The game: board, rules, chance, records and bots. No I/O, clock or global chance."""

from moguls.engine.actions import (
    Accept,
    Action,
    Bankrupt,
    Build,
    Buy,
    Decline,
    EndTurn,
    Mortgage,
    Offer,
    Pass,
    Pay,
    PayToll,
    Redeem,
    Resign,
    Roll,
    Sell,
    Side,
    Terms,
    UseCard,
    Withdraw,
)
from moguls.engine.board import Board, default_board, parse_board
from moguls.engine.chance import Seed, commitment, seat_colour, seat_order
from moguls.engine.documents import Legal, Moves, Result, State
from moguls.engine.events import Event, Rolled
from moguls.engine.game import Game
from moguls.engine.reading import BadFile
from moguls.engine.refusals import Reason, Refused
from moguls.engine.rules.position import Position, Rules

__all__ = [
    "Accept",
    "Action",
    "BadFile",
    "Bankrupt",
    "Board",
    "Build",
    "Buy",
    "Decline",
    "EndTurn",
    "Event",
    "Game",
    "Legal",
    "Mortgage",
    "Moves",
    "Offer",
    "Pass",
    "Pay",
    "PayToll",
    "Position",
    "Reason",
    "Redeem",
    "Refused",
    "Resign",
    "Result",
    "Roll",
    "Rolled",
    "Rules",
    "Seed",
    "Sell",
    "Side",
    "State",
    "Terms",
    "UseCard",
    "Withdraw",
    "commitment",
    "default_board",
    "parse_board",
    "seat_colour",
    "seat_order",
]
