import signal
import socket
from contextlib import contextmanager

import pytest

from tests.support.process import ServerProcess

pytestmark = pytest.mark.slow


@contextmanager
def inherited_hangup(handler):
    before = signal.signal(signal.SIGHUP, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGHUP, before)


@pytest.mark.parametrize("first", [signal.SIGHUP, signal.SIGTERM])
def test_a_hangup_stops_the_server_in_order_and_does_not_cut_a_stop_short(first):
    with inherited_hangup(signal.SIG_DFL), ServerProcess() as server:
        with socket.create_connection(("127.0.0.1", server.port)):  # The stop waits for it to close.
            assert server.get("/readyz")[0] == 200
            server.process.send_signal(first)
            assert server.wait_for("server.stopping")["signal"] == first.name
            assert server.stop(signal.SIGHUP) == 0
        assert server.logs[-1]["event"] == "server.stopped"


def test_under_nohup_a_hangup_is_ignored():
    with inherited_hangup(signal.SIG_IGN), ServerProcess() as server:
        server.process.send_signal(signal.SIGHUP)
        assert server.get("/readyz")[0] == 200
        assert server.stop() == 0
        assert server.wait_for("server.stopping")["signal"] == "SIGTERM"
