"""The simulation can fail."""

import pytest

from tests.simulation.bugs import BUGS
from tests.simulation.run import simulate

pytestmark = pytest.mark.slow

SEEDS = range(1000)  # Most bugs show in the first few. Any change to the server or the bots reshuffles them.


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_breaks_its_invariant_and_the_seed_repeats_that(bug, monkeypatch):
    plant, invariant = BUGS[bug]
    plant(monkeypatch)
    caught = next((each for each in map(simulate, SEEDS) if invariant in dict(each.violations)), None)
    assert caught is not None
    assert simulate(caught.seed).violations == caught.violations
    monkeypatch.undo()
    assert not simulate(caught.seed).violations
