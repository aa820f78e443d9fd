import json
from pathlib import Path

import pytest

from tests.engine.support.manual import example

HEAD = """
from moguls.engine import *
from moguls.loadtest.simulate.baselines import Trivial

class Mine(Trivial):
    def choose(self, position, moves):
"""
ENDLESS_OFFERS = "Offer(1 - self.seat, Side(), Side(1)) if 'offer' in moves else Decline(position.offer.id)"


def test_the_bot_in_the_manual_plays_and_wins_some_games(run):
    Path("mine.py").write_text(example("bots.md", "python"))
    found = json.loads(run("--bots mine:Thrifty,trivial --games 40 --round-cap 150 --jobs 2 --json").stdout)
    assert found["wins"]["mine:Thrifty"] > found["wins"]["trivial"]


def test_what_a_bot_prints_stays_out_of_the_results(run):
    body = "        print('thinking')\n        return super().choose(position, moves)\nprint('loaded')"
    Path("mine.py").write_text(HEAD + body)
    result = run("--bots mine:Mine,easy --games 1 --round-limit 2 --json")
    assert json.loads(result.stdout)["finished"] == 1
    assert "loaded" in result.stderr
    assert "thinking" in result.stderr


@pytest.mark.parametrize(
    ("choice", "words"),
    [
        ("1 / 0", "failed in choose: ZeroDivisionError"),
        ("None", "chose None, which is not an action"),
        ("Build('3')", "which is not an action: Expected `int`"),
        ("EndTurn()", "which was refused"),
        (ENDLESS_OFFERS, "has not ended its turn"),
    ],
)
def test_a_mistake_is_told_with_the_bot_the_game_and_the_cause(run, choice, words):
    Path("mine.py").write_text(f"{HEAD}        return {choice}")
    result = run("--bots mine:Mine,trivial --games 1")
    assert result.exit_code == 1
    assert words in result.stderr
    assert "mine:Mine" in result.stderr
    assert "[game 1, round 1, seat 0]" in result.stderr
