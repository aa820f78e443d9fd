import json
import re
from pathlib import Path

import pytest

from tests.engine.support.manual import example


def results(run, flags):
    result = run(f"--json {flags}")
    assert result.exit_code == 0, result.stderr
    document = json.loads(result.stdout)
    assert document.pop("seconds") >= 0
    return document


def test_json_counts_games_wins_and_rounds(run):
    found = results(run, "--bots hard,normal,normal,easy --games 8 --seed 3")
    assert (found["games"], found["finished"], found["seed"]) == (8, 8, 3)
    assert list(found["wins"]) == ["hard", "normal", "easy"]
    assert sum(found["wins"].values()) == 8
    assert found["rounds"] > 8 * 10
    for name, (low, high) in found["intervals"].items():
        assert low <= found["wins"][name] / 8 <= high


def test_the_seed_decides_the_results_and_the_number_of_processes_does_not(run):
    flags = "--bots normal,easy --games 40 --round-cap 40"
    alone = results(run, f"{flags} --jobs 1 --seed 1")
    assert results(run, f"{flags} --jobs 2 --seed 1") == alone
    assert results(run, f"{flags} --jobs 1 --seed 2")["rounds"] != alone["rounds"]


def test_a_game_that_hits_the_cap_is_unfinished_and_nobody_wins_it(run):
    flags = "--bots trivial,trivial --games 5 --round-cap 7"
    found = results(run, flags)
    assert (found["finished"], found["wins"], found["rounds"]) == (0, {"trivial": 0}, 35)
    assert "stopped after 7 rounds" in run(flags).stdout


def test_a_round_limit_finishes_games_even_beyond_the_usual_cap(run):
    squares = [{"kind": kind} for kind in ("payday", "jam", "park", "park")]
    Path("calm.json").write_text(json.dumps({"squares": squares}))
    found = results(run, "--bots trivial,trivial --games 2 --round-limit 600 --board calm.json")
    assert (found["finished"], found["rounds"]) == (2, 1200)


@pytest.mark.parametrize("setting", ["--start-cash 1000", "--jackpot"])
def test_table_settings_change_the_games(run, setting):
    flags = "--bots normal,normal --games 4"
    assert results(run, f"{flags} {setting}")["rounds"] != results(run, flags)["rounds"]


def test_the_table_has_a_row_for_each_bot_with_its_interval_and_par(run):
    text = run("--bots Normal,buyer,buyer --games 3 --round-limit 5").stdout
    assert re.search(r"normal +1 +\d +[\d.]+% +[\d.]+% to [\d.]+% +33\.3%", text)
    assert re.search(r"buyer +2 .* 66\.7%", text)
    assert "3 of 3 games finished" in text


def test_the_report_is_one_file_about_the_board_in_use(run):
    Path("wharf.json").write_text(example("boards.md", "json").replace("Tar Lane", "<b>Tar Lane"))
    results(run, "--bots normal,easy --games 10 --board wharf.json --html report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    for words in ("Game lengths", "Landing odds", "Return by district", "The Wharf", "&lt;b&gt;Tar Lane"):
        assert words in page
    assert page.count("<svg") == 3
    assert not re.search("<b>Tar|<script|src=|href=.http", page)


def test_a_report_is_written_even_if_no_game_finishes(run):
    results(run, "--bots trivial,trivial --games 1 --round-cap 1 --html report.html")
    assert "none finished" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--bots hard", "2 to 12 players, not 1"),
        ("--bots hard,nromal", "did you mean normal?"),
        ("--bots hard,mine.py:Mine", "write mine:Mine"),
        ("--bots hard,absent:Mine", "No module named 'absent'"),
        ("--bots hard,json:Mine", "the module json has no Mine"),
        ("--games 0", "--games"),
        ("--board absent.json", "absent.json: cannot be read"),
        ("--html absent/report.html", "there is no folder absent"),
    ],
)
def test_a_slip_is_named_before_any_game_is_played(run, flags, words):
    result = run(flags)
    assert result.exit_code != 0
    assert words in result.stderr
    assert not result.stdout
