"""Play a record's moves through the rules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moguls.engine.events import Event
from moguls.engine.game import Game
from moguls.engine.reading import BadFile, OutOfRange
from moguls.engine.records.entries import chance_in
from moguls.engine.records.loading import Move, Record
from moguls.engine.records.opening import opening
from moguls.engine.refusals import Reason, Refused


class Step(NamedTuple):
    """The game after move `n`, where 0 is the opening. Every step has the same `game`, which moves on."""

    n: int
    game: Game
    events: Sequence[Event] = ()
    refused: str | None = None  # The code.
    fault: BadFile | None = None  # The same refusal, with its place in the file.


def replay(record: Record) -> Iterator[Step]:
    """Goes on past a refused move. Raises `BadFile` where the record cannot be followed any further."""
    game = opening(record)
    yield Step(0, game)
    for n, move in enumerate(record.moves, 1):
        yield _take(game, n, move)


def _take(game: Game, n: int, move: Move) -> Step:
    notes, action, _ = move
    place = f"actions[{n - 1}]"
    if isinstance(action, OutOfRange):
        fault = BadFile(action.place, f"move {n} is refused: {action.cause} ({Reason.OUT_OF_RANGE})")
        return Step(n, game, refused=Reason.OUT_OF_RANGE.value, fault=fault)
    try:
        events = game.apply(notes.seat, action)
    except Refused as refusal:
        attempt = f"move {n}, `{action.__struct_config__.tag}` by seat {notes.seat}"
        fault = BadFile(place, f"{attempt}, is refused: {refusal.message} ({refusal.code})")
        return Step(n, game, refused=refusal.code, fault=fault)
    due = chance_in(events)
    for key, noted in (("dice", notes.dice), ("drew", notes.drew)):
        if noted is not None and list(noted) != due.get(key, []):
            raise BadFile(
                f"{place}.{key}", f"move {n} has {list(noted)}, but should have {due.get(key, 'none')}"
            )
    return Step(n, game, events)
