"""The values that messages in both directions are made of."""

import re
import unicodedata
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from moguls.engine.unsafe_text import UNSAFE

MAX_MESSAGE_BYTES = 4096
MAX_TOKEN_CHARS = 16_384
MAX_HELLO_BYTES = MAX_TOKEN_CHARS + MAX_MESSAGE_BYTES  # Only where players sign in.
MAX_SCENARIO_BYTES = 65_536  # For a `create` with a scenario, and only in development mode.
MAX_PLAYERS = 12
MAX_NAME_CHARS = 40
MAX_ROUNDS = 10_000
LEAST_RESTART_GRACE_S = 5.0  # Longer than our clients ever wait between two tries to reconnect.

Level = Literal["easy", "normal", "hard"]
Status = Literal["lobby", "running", "finished"]
Cause = Literal["bot", "clock", "left", "disconnected", "idle", "removed"]
StartCash = Literal[1000, 1500, 2000]
OutBecause = Literal["bankrupt", "resigned", "left", "disconnected", "idle", "removed"]

# JavaScript counts exactly only this far.
MoveId = Annotated[int, Meta(ge=0, le=2**53 - 1)]
Ref = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | Annotated[str, Meta(max_length=64)]
Id = Annotated[str, Meta(min_length=1, max_length=128)]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_CHARS)]
TurnSeconds = Annotated[int, Meta(ge=0, le=86_400)] | Annotated[float, Meta(ge=0, le=86_400)]
GraceSeconds = Annotated[int, Meta(ge=0, le=2**53 - 1)] | Annotated[float, Meta(ge=0, le=2**53 - 1)]

# Letters, symbols and unassigned code points that are drawn as nothing.
_BLANK = re.compile("[\u115f\u1160\u2065\u2800\u3164\uffa0\ufff0-\ufff8\U0001d159\U000e0000-\U000e0fff]")
_INKLESS_CATEGORIES = ("Zs", "Cf", "Mn", "Me")


def _is_visible(character: str) -> bool:
    return unicodedata.category(character) not in _INKLESS_CATEGORIES and not _BLANK.match(character)


def require_plain_text(field: str, text: str) -> None:
    """Raise ValueError unless `text` is one visible line."""
    if found := UNSAFE.search(text):
        raise ValueError(f"`{field}` contains the control character U+{ord(found[0]):04X}")
    if not any(map(_is_visible, text)):
        raise ValueError(f"`{field}` is blank")


class Settings(Struct, frozen=True, kw_only=True):
    """How a table plays. `round_limit` is absent for none, and `turn_seconds` is 0 for no clock.

    The server keeps `grace_seconds` within its own bounds, and shows the value in force.
    """

    start_cash: StartCash = 1500
    round_limit: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)] | UnsetType = UNSET
    jackpot: bool = False
    max_players: Annotated[int, Meta(ge=2, le=MAX_PLAYERS)] = MAX_PLAYERS
    turn_seconds: TurnSeconds = 90
    private: bool = False
    grace_seconds: GraceSeconds | UnsetType = UNSET
