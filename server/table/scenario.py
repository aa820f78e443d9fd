"""From the `scenario` in a `create` to a game that is ready to start. docs/scenarios.md has the rules."""

import json
from typing import Any, NamedTuple, cast

from msgspec import UNSET, structs

from moguls.engine import Action, BadFile, Board, Rules
from moguls.engine.records import Record, parse_record, replay
from moguls.engine.records.scenarios import shipped_scenarios
from moguls.engine.unsafe_text import printable
from moguls.protocol.errors import ErrorCode
from moguls.protocol.normalising import is_null, normalise
from moguls.protocol.scripted_record import ScriptedRecord
from moguls.protocol.values import MAX_ROUNDS, Settings
from moguls.server.refusal import Refusal
from moguls.server.table.match import Match
from moguls.server.table.saved.formats import Checkpoint, Head, Scenario, pack, rules_of

CUSTOM = "custom"
MAX_ACTIONS = 1000


class Staged(NamedTuple):
    """All that a scenario's table is opened with."""

    scenario: Scenario
    settings: Settings
    board: Board


def stage(wanted: str | dict[str, Any], settings: Settings, board: Board) -> Staged:
    """Plays the record through once. `board` is for an author's record that has none. Raises Refusal."""
    try:
        if isinstance(wanted, str):
            name = _shipped_name(wanted)
            return _stage(name, shipped_scenarios()[name], settings, None)
        return _stage(CUSTOM, _as_file(wanted), settings, board)
    except BadFile as fault:
        raise Refusal(ErrorCode.BAD_SCENARIO, f"The scenario cannot be played: {fault}") from None


def reconfigured(head: Head, asked: Settings) -> Settings:
    return _fixed_settings(asked, head.rules, head.settings.max_players) if head.scenario else asked


def begin(head: Head, match: Match) -> list[tuple[int, Action]]:
    """Note who is out from the start. Returns the moves to make before anyone is shown the game."""
    if head.scenario is None:
        return []
    for seat, member in enumerate(match.members):
        if match.game.is_out(seat):
            member.out_because = "bankrupt"
    return head.scenario.moves


def _fixed_settings(asked: Settings, rules: Rules, seats: int) -> Settings:
    """Of what was `asked` for, only the clock and the grace are left."""
    return structs.replace(
        asked,
        start_cash=rules.start_cash,
        round_limit=rules.round_limit or UNSET,
        jackpot=rules.jackpot,
        max_players=seats,
        private=True,
    )


def _shipped_name(wanted: str) -> str:
    if (name := wanted.strip().lower()) not in shipped_scenarios():
        names = ", ".join(shipped_scenarios())
        raise Refusal(
            ErrorCode.BAD_SCENARIO, f"There is no scenario `{printable(wanted)}`. Try one of: {names}."
        )
    return name


def _as_file(document: dict[str, Any]) -> bytes:
    """So that a record reads the same in a message as on a disk."""
    record = normalise(document, ScriptedRecord)
    if "actions" in record:
        record["actions"] = normalise([] if is_null(record["actions"]) else record["actions"], list[Action])
    try:
        return json.dumps(record, allow_nan=False).encode()
    except (TypeError, ValueError, RecursionError):
        raise BadFile("", "a record holds only what JSON can") from None


def _stage(name: str, data: bytes, settings: Settings, board: Board | None) -> Staged:
    record = parse_record(data, board, rules_of(settings))
    if len(record.moves) > MAX_ACTIONS:
        raise BadFile("actions", f"there are {len(record.moves):,}, and the limit is {MAX_ACTIONS:,}")
    if (record.rules.round_limit or 0) > MAX_ROUNDS:
        raise BadFile("settings.round_limit", f"a table plays at most {MAX_ROUNDS:,} rounds")
    scenario = Scenario(
        name,
        _checked_opening(record),
        moves=[(move.notes.seat, cast("Action", move.action)) for move in record.moves],
        dice=record.file.script.dice if record.file.script else (),
        seed=record.seed,
    )
    return Staged(scenario, _fixed_settings(settings, record.rules, len(record.file.players)), record.board)


def _checked_opening(record: Record) -> bytes:
    steps = replay(record)
    game = next(steps).game
    opening = pack(Checkpoint(0, game.state(), game.hidden(), [0] * len(record.file.players)))
    for step in steps:
        if step.fault is not None:
            raise step.fault
    return opening
