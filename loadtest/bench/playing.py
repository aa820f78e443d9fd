"""Plays games into a store as fast as the server allows, for the benchmarks that need finished ones."""

import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import trio

from moguls.loadtest.greedy.context import Greed
from moguls.loadtest.greedy.link import Interrupted
from moguls.loadtest.net.address import resolve
from moguls.loadtest.plan import CannotRun
from moguls.protocol.launcher import ServerProcess

T = TypeVar("T")

_IN_MEMORY = Path("/dev/shm")
_UNLIMITED_SPEED = 1000
_LONGEST_WAIT_S = 600


@contextmanager
def memory_folder() -> Iterator[Path]:
    """For a store whose moves do not wait for a disk, if the system has such a place."""
    with tempfile.TemporaryDirectory(dir=_IN_MEMORY if _IN_MEMORY.is_dir() else None) as name:
        yield Path(name)


def play_at_full_speed(server: ServerProcess, play: Callable[[Greed], Awaitable[T]]) -> T:
    async def main() -> T:
        greed = Greed(resolve(server.url), speed=_UNLIMITED_SPEED)
        with trio.move_on_after(_LONGEST_WAIT_S):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(greed.read_in_background)
                result = await play(greed)
                nursery.cancel_scope.cancel()
                return result
        raise CannotRun(f"The game did not finish in {_LONGEST_WAIT_S} s: {dict(greed.refusals)}.")

    try:
        return trio.run(main)
    except* (CannotRun, Interrupted) as group:
        raise CannotRun(f"A game could not be played: {group.exceptions[0]}") from group
