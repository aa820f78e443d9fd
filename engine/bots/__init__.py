"""Players that see only the public position. docs/bots.md says how they think and how well they play."""

from moguls.engine.board import Board
from moguls.engine.bots.interface import Bot
from moguls.engine.bots.player import Strategist
from moguls.engine.bots.styles import STYLES
from moguls.engine.bots.value.survey import survey_of

__all__ = ["LEVELS", "Bot", "make_bot", "prepare"]

LEVELS = tuple(STYLES)


def make_bot(level: str, seat: int, seed: int) -> Bot:
    """A bot for one seat. Given the same seed and the same game, it makes the same moves."""
    if level not in LEVELS:
        raise ValueError(f"there is no level {level!r}; the levels are {', '.join(LEVELS)}")
    return Strategist(seat, seed, STYLES[level])


def prepare(board: Board) -> None:
    """Study a board now, so that no bot has to in the middle of a game."""
    survey_of(board)
