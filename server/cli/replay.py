"""`moguls replay`: tell a recorded game."""

from pathlib import Path

import click
import msgspec

from moguls.engine.narration import narrate
from moguls.engine.records import Record, Step, parse_record, replay
from moguls.engine.unsafe_text import printable
from moguls.server.cli.files import blaming, board_option, load_board
from moguls.server.cli.records import read_record


@click.command("replay")
@click.argument("file")
@click.option(
    "--json", "as_json", is_flag=True, help="Print the events, state and legal moves as JSON lines."
)
@click.option("--keep-going", is_flag=True, help="Carry on past a refused move.")
@board_option
def command(file: str, as_json: bool, keep_going: bool, board: Path | None) -> None:
    """Print the moves of a recorded game, and check each one.

    FILE is a record, its URL, or - for standard input. A record that has a board of its own, or that a
    server wrote, ignores --board.
    """
    usual_board = load_board(board)
    with blaming(file):
        record = parse_record(read_record(file), usual_board)
        for step in replay(record):
            if as_json:
                click.echo(_json_line(step))
            elif step.fault is None or keep_going:
                click.echo(_story(record, step))
            if step.fault is not None and not keep_going:
                raise step.fault
    if not as_json:
        click.echo(_summary(record, step))


def _json_line(step: Step) -> bytes:
    line = {"n": step.n, "events": step.events, "state": step.game.state(), "legal": step.game.legal()}
    return msgspec.json.encode(line if step.refused is None else line | {"refused": step.refused})


def _story(record: Record, step: Step) -> str:
    names = record.file.players
    if step.n == 0:
        staged = f"Staged from the scenario {record.scenario}. " if record.scenario else ""
        return printable(f"{staged}Players: {', '.join(names)}. {names[step.game.turn]} rolls first.")
    sentences = (narrate(event, names, record.board) for event in step.events)
    return f"{step.n:>5}  {step.fault or ' '.join(filter(None, sentences))}"


def _summary(record: Record, last: Step) -> str:
    game, names = last.game, [printable(name) for name in record.file.players]
    seats = list(range(len(names)))
    if game.position.outcome is not None:
        seats.sort(key=game.position.outcome.places.__getitem__)
    waiting = "is over" if game.awaited is None else f"waits for {names[game.awaited]}"
    lines = [f"\nThe game {waiting}, in round {game.round}."]
    for seat in seats:
        holdings = f"worth ${game.worth(seat):,}, with ${game.position.players[seat].cash:,} in cash"
        lines.append(f"  {names[seat]}: {'out' if game.is_out(seat) else holdings}")
    return "\n".join(lines)
