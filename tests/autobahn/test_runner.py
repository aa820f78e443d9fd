"""The runner's own parts. The suite itself runs with `make autobahn`."""

import click
import pytest

from tests.autobahn.__main__ import judge
from tests.autobahn.install import install_suite


def test_with_no_installer_the_message_names_what_is_needed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(click.ClickException, match="micromamba, mamba or conda"):
        install_suite(tmp_path / "autobahn")


def test_a_case_fails_by_its_behaviour_or_by_its_close():
    verdicts = {
        "1.1": {"behavior": "OK", "behaviorClose": "OK"},
        "1.2": {"behavior": "FAILED", "behaviorClose": "OK"},
        "1.3": {"behavior": "OK", "behaviorClose": "WRONG CODE"},
        "1.4": {"behavior": "INFORMATIONAL", "behaviorClose": "INFORMATIONAL"},
    }
    assert judge("epoll", verdicts) == 2
