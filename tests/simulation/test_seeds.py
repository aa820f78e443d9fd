import os
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from tests.simulation.actors.person import DROPS
from tests.simulation.actors.store import OUTAGES
from tests.simulation.run import simulate

SEEDS, FAST_SEEDS = range(200), range(40)

outcome_of = cache(simulate)


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=() if seed in FAST_SEEDS else pytest.mark.slow) for seed in SEEDS]
)
def test_every_invariant_holds(seed):
    assert not outcome_of(seed).violations, f"repeat it with: python -m tests.simulation --seed {seed}"


@pytest.mark.slow
def test_the_seeds_meet_every_kind_of_trouble():
    met = sum((outcome_of(seed).counts for seed in SEEDS), Counter())
    wanted = {
        "drop": DROPS,
        "outage": OUTAGES,
        "server": ("crash", "clean stop", "frozen"),
        "noticed": ("closed", "link_lost", "bad_frame", "no_heartbeat"),
        "refused": ("duplicate", "unavailable", "hello", "join", "watch", "create", "rematch", "start"),
        "resignations": ("resigned", "left", "disconnected"),
        "tables restored": ("lobby", "running"),
        "games finished": ("last_standing", "round_limit"),
    }
    assert {f"{kind}: {each}" for kind, words in wanted.items() for each in words} <= met.keys()


def test_a_seed_repeats_to_the_byte_and_another_differs():
    assert [simulate(seed) for seed in range(10)] == [outcome_of(seed) for seed in range(10)]
    assert len({outcome_of(seed).digest for seed in range(10)}) == 10


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_the_command_repeats_a_seed_in_another_process(hash_seed):
    story = subprocess.check_output(
        [sys.executable, "-m", "tests.simulation", "--seed", "7"],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "PYTHONHASHSEED": hash_seed},
        text=True,
    )
    assert story.endswith(f"digest {outcome_of(7).digest}\n")
