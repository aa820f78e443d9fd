import json

import pytest
from click.testing import CliRunner

from moguls.server.cli import main
from tests.engine.support.manual import example
from tests.engine.support.scene import as_file, scripted
from tests.engine.support.small_board import small_board_file

STUMBLE = scripted((1, 2), actions=[{"seat": 1, "type": "roll"}, {"seat": 0, "type": "roll"}])


def run(record, *flags, **options):
    return CliRunner().invoke(main, ["replay", "-", *flags], input=as_file(record), **options)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_example_in_the_docs_is_told_as_shown():
    result = run(json.loads(example("records.md", "json")))
    assert (result.exit_code, result.stdout) == (0, example("records.md", "text"))


def test_a_refused_move_ends_the_run_with_its_code_and_the_unchanged_state():
    result = run(STUMBLE, "--json")
    opening, refused = lines(result)
    assert (opening["n"], opening["events"], opening["legal"]) == (
        0,
        [],
        {"0": {"roll": True, "offer": True}},
    )
    assert (result.exit_code, refused) == (1, opening | {"n": 1, "refused": "not_your_turn"})
    assert "actions[0]: move 1, `roll` by seat 1, is refused: It is not your turn." in result.stderr


def test_keep_going_plays_past_a_refusal():
    result = run(STUMBLE, "--json", "--keep-going")
    assert (result.exit_code, lines(result)[2]["events"][0]) == (
        0,
        {"type": "rolled", "seat": 0, "dice": [1, 2]},
    )
    assert "(not_your_turn)\n    2  Ada rolls 1 and 2." in run(STUMBLE, "--keep-going").stdout


def test_names_cannot_steer_the_terminal_or_forge_a_line():
    record = scripted(actions=[{"seat": 0, "type": "resign"}]) | {"players": ["A\x1b[2J", "B\nforged"]}
    told = run(record, color=True).stdout
    assert "B\ufffdforged wins" in told and "\x1b" not in told and "\nforged" not in told


def test_a_board_comes_from_the_flag_or_the_variable(tmp_path):
    board = tmp_path / "board.json"
    board.write_bytes(as_file(small_board_file()))
    assert "moves to Street 3." in run(STUMBLE, "--keep-going", "--board", str(board)).stdout
    assert "moves to Street 3." in run(STUMBLE, "--keep-going", env={"MOGULS_BOARD": str(board)}).stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read: No such file or directory"),
        ('{"squares": 4}', "squares: expected `array`, got `int`"),
    ],
)
def test_a_faulty_board_is_named_with_the_place_and_the_cause(tmp_path, content, cause):
    board = tmp_path / "board.json"
    if content:
        board.write_text(content)
    result = run(STUMBLE, "--board", str(board))
    assert (result.exit_code, result.stderr) == (1, f"Error: {board}: {cause}\n")
