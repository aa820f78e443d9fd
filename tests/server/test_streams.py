"""A command whose standard input or output is unusable says so, with no traceback."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest


def failure(line):
    command = f"{shlex.quote(sys.executable)} -m moguls.server {line}"
    done = subprocess.run(command, shell=True, stderr=subprocess.PIPE, text=True, timeout=60)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    return done.stderr


@pytest.mark.parametrize(("command", "cause"), [("logs", "no line of a Moguls log"), ("verify -", "empty")])
def test_a_closed_input_reads_like_an_empty_one(command, cause):
    assert cause in failure(f"{command} <&-")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_output_to_a_full_disk_is_named():
    assert "No space left on device" in failure("schema client >/dev/full")
