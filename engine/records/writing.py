"""The record of a finished game, from what its journal kept."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from moguls.engine.actions import Action
from moguls.engine.board import Board
from moguls.engine.chance import Seed, seat_order
from moguls.engine.documents import DECKS, Result, State
from moguls.engine.events import Event
from moguls.engine.records.entries import (
    chance_in,
    check_of,
    checks_of,
    haggling_entry,
    heading,
    move_entry,
    settings_entry,
    unless_default,
)
from moguls.engine.records.schema import FORMAT
from moguls.engine.rules.position import Rules

Moves = Iterable[tuple[int, Action, Sequence[Event]]]


def played_record(
    *,
    table: str,
    board: Board,
    rules: Rules,
    joined: Sequence[str],
    seed: Seed,
    moves: Moves,
    result: Result,
) -> dict[str, Any]:
    """Plain JSON values. `joined` has the names in joining order, and a move is (seat, action, events).

    No rule is run, so the record says what players were shown, and `verify_record` is a real test of it.
    """
    fields = played_fields(table, board, rules, joined, seed, list(moves).copy, result)
    return {key: list(filter(None, each)) if isinstance(each, Iterator) else each for key, each in fields}


def played_fields(
    table: str,
    board: Board,
    rules: Rules,
    joined: Sequence[str],
    seed: Seed,
    read_moves: Callable[[], Moves],
    result: Result,
) -> Iterator[tuple[str, Any]]:
    """The same record field by field, so that a long game need not be held in memory.

    A list that grows with the game is an iterator, to be used up before the next field is asked for. It
    yields once for each move: None, if the move adds nothing.
    """
    players = [joined[index] for index in seat_order(seed, len(joined))]
    parts = heading(table, players, joined, rules, seed, unless_default(board))
    checks, haggled = checks_of(parts), False

    def entries() -> Iterator[tuple[dict[str, Any], dict[str, Any] | None]]:
        nonlocal haggled
        check = check_of(checks)
        for seat, action, events in read_moves():
            entry = move_entry(seat, action, events)
            entry["check"] = check = check_of(entry, check)
            haggle = haggling_entry(action, check)
            haggled |= haggle is not None
            yield entry, haggle

    yield from {"format": FORMAT, **parts, "checks": checks}.items()
    yield "actions", (entry for entry, _ in entries())
    yield "result", result
    if haggled:
        yield "haggling", (haggle for _, haggle in entries())


def scenario_record(
    *,
    table: str,
    scenario: str,
    board: Board,
    rules: Rules,
    players: Sequence[str],
    start: State,
    hidden: Mapping[str, Any],
    moves: Moves,
    result: Result,
) -> dict[str, Any]:
    """A scripted record of all that was played from `start`, whose `hidden` values have the decks' order."""
    actions = [
        {"seat": seat, **msgspec.to_builtins(action), **chance_in(events)} for seat, action, events in moves
    ]
    dice = [entry["dice"] for entry in actions if "dice" in entry]
    return {
        "format": FORMAT,
        "table": table,
        "scenario": scenario,
        "players": list(players),
        "settings": settings_entry(rules),
        **({"board": board.document} if unless_default(board) else {}),
        "script": {"dice": dice, **{deck: hidden[deck] for deck in DECKS}},
        "start": start,
        "actions": actions,
        "result": result,
    }
