"""`moguls drill` as a command, and its page in the docs."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
import trio
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from moguls.server.drill.checklist import INVARIANTS, STEPS
from moguls.server.drill.waiting import wait
from tests.drill.running import DRILL, ROOT, SAMPLE, TIMEOUT_S, drill

pytestmark = pytest.mark.slow

LINES = STEPS + INVARIANTS

# It ignores SIGTERM, and so does its child. Both say who they are.
STUBBORN = """
import os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
print(os.getpid(), child.pid, flush=True)
time.sleep(600)
"""


@contextmanager
def started(*words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*DRILL, *words], text=True, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def refusal(*words):
    done = subprocess.run([*DRILL, *words], capture_output=True, text=True, timeout=TIMEOUT_S)
    assert (done.returncode, done.stdout) == (2, "") and "Traceback" not in done.stderr
    return done.stderr


def test_a_client_started_by_hand_is_kept_going_after_a_failure_and_gets_a_checklist():
    with started() as process:
        url = process.stderr.readline().removeprefix("Waiting for a client at ").strip()
        subprocess.run([*SAMPLE[:2], url, "ignores_gaps"], check=True, timeout=TIMEOUT_S)
        text, _ = process.communicate(timeout=TIMEOUT_S)
    assert process.returncode == 1
    assert re.findall(r"^pass  (\w+)", text, re.M) == [line.name for line in LINES if line.name != "gap"]
    assert re.search(
        r"^FAIL  gap +Notices a gap in `seq`\n"
        r" +Did: +After `seq` went from \d+ to \d+, it made a move without waiting for a snapshot.\n"
        r" +Should: +Leave such an `update` unapplied.*\n"
        r" +See: +docs/protocol.md#patches$",
        text,
        re.M,
    )
    assert f"The client fails: {len(LINES) - 1} passed, 1 failed, in " in text


def test_wrong_handshakes_and_frames_get_the_real_servers_answers():
    with started("--trace") as process:
        url = process.stderr.readline().split()[-1]
        assert httpx.get(f"http://{urlsplit(url).netloc}/healthz", trust_env=False).text.strip() == "ok"
        with pytest.raises(InvalidStatus, match="400"):
            connect(url, subprotocols=["chess"], proxy=None)
        for junk in (b"\x16\x03\x01", b"GET /ws HTTP/1.1\r\nUpgrade: \xff\r\n\r\n"):
            with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as raw:
                raw.sendall(junk)
                assert raw.recv(100) == b""
        for frame, code in ((b"\xa0", 1003), ("[" * 2000 + "]" * 2000, None), (" " * 30_000, 1009)):
            with connect(url, subprotocols=["moguls.v1.json"], proxy=None) as websocket:
                websocket.send(frame)
                if code is None:
                    assert "bad_message" in websocket.recv()
                    continue
                with pytest.raises(ConnectionClosed, match=str(code)):
                    websocket.recv()
        process.terminate()
        _, trace = process.communicate(timeout=TIMEOUT_S)
    assert "with subprotocols ['chess'] got 400" in trace and "does not speak plain HTTP" in trace
    assert "Traceback" not in trace


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_leaves_no_process_and_no_file(how, tmp_path):
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with started("--json", "--", sys.executable, "-c", STUBBORN, "{url}", env=env) as process:
        pids = [int(word) for word in process.stderr.readline().split()]
        assert [is_alive(pid) for pid in pids] == [True, True] and list(tmp_path.iterdir())
        process.send_signal(how)
        assert process.communicate(timeout=TIMEOUT_S) == ("", "Interrupted.\n")
    assert process.returncode == 130
    assert not any(map(is_alive, pids)) and not list(tmp_path.iterdir())


def test_a_client_that_exits_at_once_is_told_so():
    outcome = drill(sys.executable, "-c", "raise SystemExit(7)", "{url}")
    assert "exited with status 7" in outcome.checks("failed")["start"]["did"]
    assert len(outcome.checks("not_reached")) == len(LINES) - 1 and outcome.status == 1


def test_a_command_that_cannot_work_is_refused_with_the_cause():
    assert "Cannot start 'no-such-client'" in refusal("--json", "--", "no-such-client", "{url}")
    assert "Put {url} in the command" in refusal("--", sys.executable, "bot.py")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on {port}" in refusal("--port", str(port))


async def test_time_in_which_the_drill_did_not_run_is_not_held_against_the_client(autojump_clock):
    async def freeze():
        await trio.sleep(1)
        autojump_clock.jump(100)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(freeze)
        assert await wait(15, until=lambda: trio.current_time() > 114)
    assert not await wait(15, until=lambda: trio.current_time() > 130)


def test_each_line_points_at_a_heading_of_the_protocol():
    headings = re.findall(r"^#+ (.*)", (ROOT / "docs/protocol.md").read_text(encoding="utf-8"), re.M)
    assert {line.anchor for line in LINES} <= {heading.lower().replace(" ", "-") for heading in headings}


def test_the_page_lists_the_checklist():
    page = (ROOT / "docs/drill.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| \[(.*?)\]\(protocol.md#(.*?)\) \|", page, re.M)
    assert rows == [(line.name, line.title, line.anchor) for line in LINES]
