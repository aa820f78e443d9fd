import signal
import socket

import pytest


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="leave out the slow tests, unless paths are given")
    parser.addoption("--fail-on-skip", action="store_true", help="fail the run if any test was skipped")


def pytest_configure():
    """Under `nohup` or `&` these are ignored, which child processes would inherit. A handler they don't."""
    for number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def has_paths(config):
    return config.args_source == pytest.Config.ArgsSource.ARGS


def leaves_out_slow(config):
    return config.getoption("--fast") and not has_paths(config)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Paths may hold slow tests, which are not meant to run in parallel."""
    return 0 if config.getoption("--fast") and has_paths(config) else None


def pytest_report_header(config):
    return "slow tests are left out: `make test-slow` runs them" if leaves_out_slow(config) else []


@pytest.hookimpl(tryfirst=True)  # Before `-m` reads the marks.
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
    if leaves_out_slow(config):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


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
