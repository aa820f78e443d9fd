"""Starting and stopping a server as a child process."""

import os
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from moguls.protocol import launcher
from moguls.protocol.launcher import DidNotStart, ServerProcess
from moguls.protocol.stop_signals import stop_signals

LISTEN = """
import json, sys, time
print("Some other line.")
print(json.dumps({"event": "server.listening", "port": int(sys.argv[-1]) + 7}), flush=True)
time.sleep(600)
"""
STUBBORN = """
import signal, subprocess, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
"""
PARENT = """
import os, sys, time
from moguls.protocol.launcher import spawn
spawn([sys.executable, "-c", "import time; time.sleep(600)"], os.environ)
print("started", flush=True)
time.sleep(600)
"""


@pytest.fixture
def running(tmp_path):
    return lambda code: ServerProcess([sys.executable, "-c", code], tmp_path / "log", os.environ)


def test_any_program_that_logs_its_port_is_started_and_stopped(running):
    with running(LISTEN) as server:
        server.wait_until_listening()
        assert (server.url, server.has_ended) == ("ws://127.0.0.1:7/ws", False)
        assert os.getpgid(server.pid) != os.getpgid(0)
    assert server.has_ended


def test_a_restart_asks_for_the_same_port(running):
    with running(LISTEN) as server:
        server.wait_until_listening()
        first = server.pid
        server.kill_and_restart()
        assert not psutil.pid_exists(first)
        assert launcher.becomes_ready(server._process, lambda: b'"port": 14' in server.log.read_bytes())


def test_a_server_that_ends_early_is_explained_by_its_last_line(running):
    code = "print('Starting.', flush=True); exit('The store is locked.')"
    with running(code) as server, pytest.raises(DidNotStart, match=r"^The store is locked\.$"):
        server.wait_until_listening()


def test_a_server_that_never_listens_is_given_up(running, monkeypatch):
    monkeypatch.setattr(launcher, "_START_WAIT_S", 0)
    with running("import time; time.sleep(600)") as server, pytest.raises(DidNotStart, match="not listening"):
        server.wait_until_listening()


def test_a_suspended_server_is_woken_to_stop(running):
    with running("import signal; signal.signal(signal.SIGTERM, lambda *_: exit('Bye.'))" + LISTEN) as server:
        server.wait_until_listening()
        os.kill(server.pid, signal.SIGSTOP)
        os.waitpid(server.pid, os.WUNTRACED)
    assert server.last_words() == "Bye."


def test_a_server_that_will_not_stop_is_killed_with_its_children(monkeypatch):
    monkeypatch.setattr(launcher, "_STOP_WAIT_S", 0.1)
    process = launcher.spawn([sys.executable, "-c", STUBBORN + LISTEN, "0"], os.environ, subprocess.PIPE)
    process.stdout.readline()
    launcher.stop(process)
    process.communicate(timeout=60)  # The child holds the pipe open for as long as it lives.
    assert process.returncode == -signal.SIGKILL


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a child that its parent has gone")
def test_a_parent_that_is_killed_leaves_no_child_behind():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"started\n"
        parent.kill()
        parent.communicate(timeout=60)  # The child holds the pipe open for as long as it lives.


def test_a_server_outlives_the_thread_that_started_it(running):
    server = running(LISTEN)
    thread = threading.Thread(target=server.__enter__)
    thread.start()
    thread.join()
    try:
        server.wait_until_listening()
        assert not server.has_ended
    finally:
        server.stop()


@pytest.mark.parametrize(("handler", "stops"), [(signal.SIG_DFL, True), (signal.SIG_IGN, False)])
def test_a_hangup_stops_a_command_unless_it_runs_under_nohup(handler, stops):
    before = signal.signal(signal.SIGHUP, handler)
    try:
        assert (signal.SIGHUP in stop_signals()) == stops
        assert {signal.SIGINT, signal.SIGTERM} <= set(stop_signals())
    finally:
        signal.signal(signal.SIGHUP, before)
