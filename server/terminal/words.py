"""Phrases that several parts of the terminal client share."""

from unicodedata import bidirectional

from moguls.protocol import Refusal
from moguls.protocol.errors import ErrorCode

# Each follows a name.
OUT_BECAUSE = {
    "bankrupt": "went bankrupt",
    "resigned": "resigned",
    "left": "left the game",
    "disconnected": "did not come back in time",
    "idle": "ran out of time too often",
    "removed": "was removed by the operator",
}


def isolated(name: str) -> str:
    """A right-to-left name would draw the sum after it to its own left, unless a mark ends it."""
    return f"{name}\N{LEFT-TO-RIGHT MARK}" if {"R", "AL"} & set(map(bidirectional, name)) else name


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 6000 else f"{seconds / 3600:.0f} hours"


def explain(refusal: Refusal, if_invalid: str = "That is more than the game allows.") -> str:
    """The message of `bad_message` is for programmers."""
    return if_invalid if refusal.code == ErrorCode.BAD_MESSAGE else refusal.message
