"""Real nodes on a real PostgreSQL, and the load tester's traffic on them."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from deploy.cluster.traffic import load_test
from tests.server.store.postgres import new_database, shared_postgres, sql
from tests.support.peer import Peer
from tests.support.process import ServerProcess
from tests.support.waiting import eventually

TABLES = 8


@contextmanager
def cluster(size, *flags, url=None):
    """Starts the nodes together, on an empty database unless given one. Each has its URL as `store`."""
    url = url or new_database()
    nodes = [ServerProcess("--store", url, *flags) for _ in range(size)]
    with ExitStack() as running:
        with ThreadPoolExecutor(size) as threads:
            list(threads.map(running.enter_context, nodes))
        for node in nodes:
            node.store = url
            node.wait_for("cluster.joined")
        await_beats(url)
        yield nodes
    for node in nodes:
        require_clean_log(node)


def require_clean_log(node):
    assert shared_postgres().password not in json.dumps(node.logs)
    assert [line for line in node.logs if line.get("exception")] == node.events("library.message") == []


def await_beats(url):
    """Wait until every node has told how it stands now, and has heard the same of the others."""
    behind = "SELECT count(*) FROM moguls.nodes WHERE expires <= %s"
    for _ in range(3):  # A beat under way, one that tells, and one that hears.
        [(latest,)] = sql(url, "SELECT max(expires) FROM moguls.nodes")
        eventually(lambda latest=latest: sql(url, behind, latest) == [(0,)])


def tables_of(node):
    """The games that the database says this node runs."""
    epoch = node.events("cluster.joined")[-1]["epoch"]
    games = "SELECT id FROM moguls.tables WHERE live AND status = 'running' AND epoch = %s"
    return {table for (table,) in sql(node.store, games, epoch)}


def moves_by_game(url):
    games = "SELECT id, (SELECT count(*) FROM moguls.journal WHERE table_id = id) FROM moguls.tables"
    return dict(sql(url, f"{games} WHERE live AND status = 'running'"))


def await_play(url):
    """Wait until every running game has stored further moves, or has ended."""
    before = moves_by_game(url)
    eventually(lambda: all(moves > before.get(game, 0) + 2 for game, moves in moves_by_game(url).items()))


@contextmanager
def traffic(nodes):
    """Games go on at every node when the block begins. None of their players may notice more than a wait."""
    url, flags = nodes[0].store, [f"--tables={TABLES}", "--think=0.1", "--rounds=0", "--patience=90"]
    with load_test([node.ws_url for node in nodes], *flags, "--spectators=1", "--encoding=both") as results:
        eventually(lambda: len(moves_by_game(url)) == TABLES)
        await_play(url)
        assert all(map(tables_of, nodes))
        yield results
        await_play(url)
        # At its end the tester has its players resign.
        assert [line for node in nodes for line in node.events("player.resigned")] == []
    assert (results["problems"], results["errors"], results["desyncs"]) == ([], 0, 0)
    assert results["resignations_checked"] > 0


class Guests:
    """Bare clients, which are hung up when the `async with` ends."""

    def __init__(self):
        self._peers = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for peer in self._peers:
            peer.stream.socket.close()

    async def dial(self, node):
        self._peers.append(await Peer.dial(node.port))
        return self._peers[-1]

    async def greet(self, node, token=None):
        peer = await self.dial(node)
        await peer.ask("hello", "welcome", **({"token": token} if token else {"name": "Ann"}))
        return peer

    async def resume(self, node, earlier):
        """A new connection for `earlier`'s player, with the snapshot of their game."""
        peer = await self.greet(node, earlier.token)
        await peer.expect("snapshot")
        return peer
