"""How soon a server with 5,000 live tables is ready: python -m tests.server.store.bench_restore

The tables are copies of real four-player games, 100 to 420 moves in. It is timed again with old games added.
"""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import msgspec
import trio

from moguls.engine import default_board
from moguls.server.store.interface import AppendMove, SaveBoard, SaveTable
from moguls.server.store.memory import MemoryStore
from moguls.server.store.opening import open_store
from moguls.server.table.saved.formats import Checkpoint, Head, pack, unpack
from tests.support.games import begin, play_until
from tests.support.process import ServerProcess
from tests.support.world import open_world

LIVE, OLD = 5000, 20_000
LENGTHS = range(100, 421, 10)


async def play_games():
    store, games = MemoryStore(), []
    async with open_world(store) as world:
        for moves in LENGTHS:
            peers = await begin(await world.players(4))
            await play_until(peers, lambda _, peer=peers[0], moves=moves: peer.seq >= moves)
            games.append(store.read(peers[0].table["table"]))
    return games


def store_copies(store, games, names, live):
    """The moves of all tables are interleaved, as they are under play."""
    copies = {name: games[number % len(games)] for number, name in enumerate(names)}
    store.commit([saving(name, game, live=True) for name, game in copies.items()])
    checkpoints = {game.table: {unpack(game.checkpoint, Checkpoint).seq: game.checkpoint} for game in games}
    for seq in range(1, LENGTHS[-1] + 1):
        store.commit(
            [
                AppendMove(name, *game.entries[seq - 1], checkpoints[game.table].get(seq))
                for name, game in copies.items()
                if seq <= len(game.entries)
            ]
        )
    if not live:
        store.commit([saving(name, game, live=False) for name, game in copies.items()])


def saving(name, game, live):
    head = unpack(game.head, Head)
    head.table = name
    for member in head.members:
        member.player += name
    members = tuple(member.player for member in head.members)
    return SaveTable(name, head.status, live, pack(head), members, None, time.time())


def time_a_start(path, what):
    began_at = time.perf_counter()
    with ServerProcess("--store", path) as server:
        assert server.get("/readyz")[0] == 200
        seconds = time.perf_counter() - began_at
        assert server.wait_for("server.restored")["tables"] == LIVE
    print(f"{what}: ready in {seconds:.1f} s, from a file of {path.stat().st_size / 1e6:,.0f} MB")


def main(path):
    games, board = trio.run(play_games), default_board()
    with closing(open_store(str(path))) as store:
        store.commit([SaveBoard(board.digest, msgspec.json.encode(board.document))])
        store_copies(store, games, [f"live{number}" for number in range(LIVE)], live=True)
    time_a_start(path, f"{LIVE:,} live tables")
    with closing(open_store(str(path))) as store:
        for first in range(0, OLD, 1000):
            store_copies(store, games, [f"old{first + number}" for number in range(1000)], live=False)
    time_a_start(path, f"With {OLD:,} old games too")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "bench.db"))
