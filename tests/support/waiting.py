"""Waiting for something that another task, thread or process does, and that has no event to wait on."""

import time

import trio

from tests.support.peer import PATIENCE_S


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.1)


async def until(condition):
    with trio.fail_after(PATIENCE_S):
        while not condition():  # noqa: ASYNC110 (there is no event)
            await trio.sleep(0.005)
