"""An SQLite store that holds one long finished game. It takes a while to play, so it is kept for a day."""

import shutil
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click
import trio

from moguls.loadtest.bench.contenders import SCRATCH
from moguls.loadtest.greedy.behaviours import LONG_GAME_MOVES
from moguls.loadtest.greedy.context import Greed
from moguls.loadtest.greedy.tables import play_long_game
from moguls.loadtest.net.address import resolve
from moguls.loadtest.plan import CannotRun, Plan
from moguls.loadtest.running.server_process import serve_command, started

STORE = "moguls.db"

_KEPT = SCRATCH / "long-game"
_KEPT_S = 86_400
_STORE_CODE = SCRATCH.parent / "server" / "store"
_IN_MEMORY = "/dev/shm"  # There the moves do not wait for a disk.
_UNLIMITED_SPEED = 1000
_LONGEST_WAIT_S = 600


class LongGame(NamedTuple):
    folder: Path
    table: str


def prepare() -> LongGame:
    """Plays it again if the store's code has changed, which may now keep a game in another way."""
    name = _KEPT / "table.txt"
    stale_at = max(time.time() - _KEPT_S, *(file.stat().st_mtime for file in _STORE_CODE.rglob("*.py")))
    if not name.exists() or name.stat().st_mtime < stale_at:
        click.echo(f"Playing a game of {LONG_GAME_MOVES:,} moves, to keep in {_KEPT}.", err=True)
        shutil.rmtree(_KEPT, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=_IN_MEMORY) as folder:
            with started(serve_command(Plan(), str(Path(folder, STORE))), Path(folder, "log")) as server:
                table = trio.run(_play, Greed(resolve(server.url), speed=_UNLIMITED_SPEED))
            shutil.copytree(folder, _KEPT)
        name.write_text(table)
    return LongGame(_KEPT, name.read_text())


async def _play(greed: Greed) -> str:
    with trio.move_on_after(_LONGEST_WAIT_S):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(greed.read_in_background)
            await play_long_game(greed, LONG_GAME_MOVES)
            nursery.cancel_scope.cancel()
    if greed.long_game is None:
        raise CannotRun(f"The long game did not finish in {_LONGEST_WAIT_S} s: {dict(greed.refusals)}.")
    return greed.long_game
