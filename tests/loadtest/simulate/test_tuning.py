import re

import pytest
from click.testing import CliRunner

from moguls.engine.bots.styles import NORMAL
from moguls.loadtest.simulate.match import Setup
from moguls.loadtest.simulate.tuning.__main__ import main
from moguls.loadtest.simulate.tuning.comparing import effects


def tune(flags):
    return CliRunner().invoke(main, flags.split(), catch_exceptions=False)


def test_a_comparison_finds_that_a_bot_which_hoards_its_cash_wins_less():
    setup = Setup(("normal", "normal"), round_cap=100)
    _, found = effects(setup, NORMAL, {"spending.reserve": (50, 0.1)}, range(30))
    gain, error = found["spending.reserve"]
    assert gain > 2 * error > 0


def test_equal_values_make_no_difference():
    text = tune("compare --bots normal,easy --games 3 --try trading.share 0.3 0.3").stdout
    assert "trading.share from 0.3 to 0.3: +0.0% (standard error 0.0%)" in text


def test_fitting_lowers_the_loss():
    text = tune("fit --bots normal,normal,normal --games 20 --steps 1").stdout
    before, after = map(float, re.findall(r"log loss ([\d.]+)", text))
    assert after < before


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("compare --try trading.greed 1 2", "there is no field 'trading.greed'"),
        ("compare --try trading.share 1 much", "'much' will not do for trading.share"),
        ("fit --bots buyer,hard", "the first bot is the one to tune"),
        ("fit --seed 70001", "not in the range"),
    ],
)
def test_a_slip_is_named(flags, words):
    assert words in tune(flags).stderr
