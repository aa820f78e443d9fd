"""An SQLite store that holds one long finished game. It takes a while to play, so it is kept for a day."""

import shutil
import time
from pathlib import Path
from typing import NamedTuple

import click

from moguls.loadtest.bench.contenders import SCRATCH
from moguls.loadtest.bench.playing import memory_folder, play_at_full_speed
from moguls.loadtest.greedy.behaviours import LONG_GAME_MOVES
from moguls.loadtest.greedy.context import Greed
from moguls.loadtest.greedy.tables import play_long_game
from moguls.loadtest.plan import Plan
from moguls.loadtest.running.server_process import serve_command, started

STORE = "moguls.db"

_KEPT = SCRATCH / "long-game"
_KEPT_S = 86_400
_STORE_CODE = SCRATCH.parent / "server" / "store"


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
        with memory_folder() as folder:
            with started(serve_command(Plan(), str(folder / STORE)), folder / "log") as server:
                table = play_at_full_speed(server, _play)
            shutil.copytree(folder, _KEPT)
        name.write_text(table)
    return LongGame(_KEPT, name.read_text())


async def _play(greed: Greed) -> str:
    await play_long_game(greed, LONG_GAME_MOVES)
    assert greed.long_game is not None
    return greed.long_game
