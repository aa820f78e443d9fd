import sys

import pytest
from click.testing import CliRunner

from moguls.server.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs `moguls simulate` in an empty folder, and afterwards forgets a user's module `mine`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MOGULS_BOARD", raising=False)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield lambda flags: CliRunner().invoke(main, ["simulate", *flags.split()], catch_exceptions=False)
    sys.modules.pop("mine", None)
