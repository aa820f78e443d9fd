"""`make cluster`, as someone who tries it out."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import trio

from deploy.cluster.postgres import find_programs, free_port
from moguls.protocol import connect
from tests.protocol.client.test_live import begin_against_a_bot, play
from tests.support.process import TIMEOUT_S
from tests.support.waiting import eventually

RUN = Path(__file__).parents[3] / "deploy/cluster/run.py"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (find_programs() and shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")),
        reason="PostgreSQL or nginx is not installed",
    ),
]


class Trial:
    """The script with a terminal's process group, and with `scratch` for its temporary files."""

    def __init__(self, scratch, output):
        self.port, self.scratch, self._output = free_port(), scratch, output
        with output.open("w") as file:
            self.process = subprocess.Popen(
                [sys.executable, RUN, f"--port={self.port}"],
                env=os.environ | {"TMPDIR": str(scratch), "MOGULS_BOT_DELAY": "0"},
                cwd=scratch,
                stdout=file,
                stderr=file,
                process_group=0,
            )

    def said(self, pattern):
        return re.findall(pattern, self._output.read_text())

    def status(self, path):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=TIMEOUT_S)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status

    def press_ctrl_c_twice(self):
        for _ in range(2):
            os.killpg(self.process.pid, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                return self.process.wait(0.1)
        return self.process.wait(TIMEOUT_S)

    def leftovers(self):
        """Its files, and its processes, which all work in `scratch` or below."""
        processes = psutil.process_iter(["cwd", "name"])
        ours = [each for each in processes if (each.info["cwd"] or "").startswith(str(self.scratch))]
        return [*ours, *self.scratch.iterdir()]


@contextmanager
def make_cluster(tmp_path):
    with tempfile.TemporaryDirectory() as scratch:  # Not `tmp_path`, which PostgreSQL's user cannot reach.
        Path(scratch).chmod(0o711)
        trial = Trial(Path(scratch).resolve(), tmp_path / "output")
        try:
            yield trial
        finally:
            trial.process.terminate()
            trial.process.wait(TIMEOUT_S)


async def test_a_game_outlives_its_node_and_ctrl_c_leaves_nothing_behind(tmp_path):
    with make_cluster(tmp_path) as trial, trio.fail_after(180):
        eventually(lambda: trial.said("Play at|Error"))
        assert trial.said("Error.*|.*emerg.*") == []
        assert [trial.status(path) for path in ("/", "/metrics", "/node/1/metrics")] == [200, 404, 404]
        pids = [int(pid) for pid in trial.said(r"is process (\d+)")]
        async with connect(f"ws://127.0.0.1:{trial.port}/node/1/ws", name="Ada") as first_visit:
            table = await begin_against_a_bot(first_visit, rounds=5)
            async with connect(f"ws://127.0.0.1:{trial.port}/ws", token=first_visit.token) as ada:
                await play(ada, lambda count: count == 2 and os.kill(pids[0], signal.SIGKILL))
                assert ada.game.state["result"]["reason"] == "round_limit"
        assert trial.said(f'"table.restored".*{table}')

        eventually(lambda: len(trial.said("Node 1 is process")) == 2)
        os.kill(pids[1], signal.SIGSTOP)
        assert [trial.status(f"/records/{table}") for _ in range(2)] == [200, 200]

        assert trial.leftovers()
        assert trial.press_ctrl_c_twice() == 0
        assert (trial.leftovers(), trial.said("Traceback")) == ([], [])


@pytest.mark.parametrize("sign", ["*/postgres/data", "*/postgres/log"])
def test_ctrl_c_while_the_database_starts_leaves_nothing_behind(tmp_path, sign):
    with make_cluster(tmp_path) as trial:
        eventually(lambda: list(trial.scratch.glob(sign)))
        assert trial.press_ctrl_c_twice() == 0
        assert (trial.leftovers(), trial.said("Traceback")) == ([], [])
