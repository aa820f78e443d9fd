import signal
import socket

import pytest


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="fail the run if any test was skipped")


def pytest_configure():
    """Under `nohup` or `&` these are ignored, which child processes would inherit. A handler they don't."""
    for number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and session.config.getoption("--fail-on-skip"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def silent_port():
    """A port that refuses connections, and that nothing else can take."""
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        yield str(ours.getsockname()[1])
