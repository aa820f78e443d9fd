"""What the public state lacks, as plain values, and back. Stores hold this shape: only add to it."""

from collections.abc import Mapping, Sequence
from typing import Any

from moguls.engine.chance import ScriptedStream, Seed, Stream
from moguls.engine.documents import DECKS
from moguls.engine.patch import Patch
from moguls.engine.rules.pile import Pile
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import Debt, Position

_KEYS = (
    "used",
    "doubles",
    "move_waits",
    "next_offer",
    "departed",
    "due",
    "headline",
    "headline_top",
    "block_party",
    "block_party_top",
)


def hidden_values(play: Play) -> tuple[Any, ...]:
    """In the order of `_KEYS`. All are immutable, so this is a snapshot that is quick to take and compare."""
    return (
        play.dice.used,
        play.doubles,
        play.move_waits,
        play.next_offer,
        play.departed,
        play.due,
        *play.piles["headline"],
        *play.piles["block_party"],
    )


def hidden_of(play: Play) -> dict[str, Any]:
    return {key: _plain(value) for key, value in zip(_KEYS, hidden_values(play), strict=True)}


def hidden_patch(before: tuple[Any, ...], after: tuple[Any, ...]) -> Patch:
    """For two snapshots that differ."""
    if before[1:] == after[1:]:  # Most rolls only use up some of the stream.
        return {_KEYS[0]: after[0]}
    return {key: _plain(new) for key, old, new in zip(_KEYS, before, after, strict=True) if old != new}


def play_from(
    position: Position, seed: Seed, hidden: Mapping[str, Any], rolls: Sequence[tuple[int, int]] = ()
) -> Play:
    """The inverse of `hidden_of`."""
    piles = {deck: Pile(tuple(hidden[deck]), hidden[f"{deck}_top"]) for deck in DECKS}
    dice = ScriptedStream(seed, hidden["used"], rolls) if rolls else Stream(seed, hidden["used"])
    play = Play(position, dice, piles)
    play.doubles = hidden["doubles"]
    play.move_waits = hidden["move_waits"]
    play.next_offer = hidden["next_offer"]
    play.departed = tuple(hidden["departed"])
    play.due = tuple(Debt(*charge) for charge in hidden["due"])
    return play


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Debt):
        return [value.seat, value.amount, value.to, value.reason]
    return value
