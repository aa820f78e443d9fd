"""The options in `conftest.py`, as the Makefile uses them, on a small suite of their own."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SUITE = """
import pytest

@pytest.fixture
def browser(): ...

def test_plain(): ...

@pytest.mark.slow
def test_marked(): ...

def test_in_a_browser(browser): ...

@pytest.mark.skip
def test_skipped(): ...
"""


@pytest.fixture
def make(tmp_path):
    """Runs a target's pytest command. Returns its exit status, and the tests that passed."""
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_small.py").write_text(SUITE)
    shutil.copy(ROOT / "tests/conftest.py", tmp_path / "tests")
    (tmp_path / "pytest.ini").write_text("[pytest]\ntestpaths = tests\nmarkers = slow\n")
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_XDIST_AUTO_NUM_WORKERS": "2"}

    def make(target, *args):
        flags = re.search(
            rf"^{target}:.*\n\t\S+/pytest (.*) \$\(ARGS\)", (ROOT / "Makefile").read_text(), re.M
        )
        command = [sys.executable, "-m", "pytest", "-p", "xdist", "-rp", *shlex.split(flags[1]), *args]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        return done.returncode, set(re.findall(r"^PASSED \S+::test_(\w+)", done.stdout, re.M))

    return make


def test_the_two_targets_divide_the_tests_between_them(make):
    assert make("test") == (0, {"plain"})
    assert make("test-slow") == (0, {"marked", "in_a_browser"})


def test_a_path_is_run_whole(make):
    assert make("test", "tests/test_small.py") == (0, {"plain", "marked", "in_a_browser"})


def test_a_skip_in_a_worker_can_fail_the_run(make):
    assert make("test", "--fail-on-skip") == (1, {"plain"})
