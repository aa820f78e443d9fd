import copy
import json
import sqlite3
from contextlib import closing

import pytest
import trio

from moguls.server.store.opening import open_store
from moguls.server.table.saved.history import History
from tests.server.observe.reading import moguls
from tests.support.games import act_plainly, begin, catch_up, gather, plain_move
from tests.support.peer import Peer
from tests.support.process import ServerProcess

MOVES = 80  # Past a checkpoint.


async def play(server):
    peers = [await Peer.dial(server.port) for _ in range(4)]
    for peer, name in zip(peers, ("Ann", "Bob", "Cy", "Dee"), strict=True):
        await peer.ask("hello", "welcome", name=name)
    server.lobby = await gather(peers[3:], bots=1)
    players = await begin(peers[:3], start_cash=2000)
    first, server.table, server.shown = players[0], peers[0].table["table"], []
    while first.seq < MOVES:
        server.shown.append(copy.deepcopy((first.state, first.legal)))
        await act_plainly(next(peer for peer in players if plain_move(peer)))
        await catch_up(players)
    await first.ask("leave", "left")
    for peer in peers:
        await peer.reset()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It is still running, and so is its game. `shown` has what the players saw at each seq."""
    store = tmp_path_factory.mktemp("inspect") / "games.db"
    with ServerProcess("--store", store, "--grace", 600) as server:
        server.store = store
        trio.run(play, server)
        yield server


def inspect(server, *arguments):
    return moguls("inspect", *arguments, "--store", server.store)


def test_every_seq_is_the_position_that_the_players_saw(server):
    for seq, shown in enumerate(server.shown):
        found = json.loads(inspect(server, server.table, seq, "--json").stdout)
        assert (found["state"], found["legal"]) == shown
        assert (found["seq"], found["last_seq"], "move" in found) == (seq, MOVES + 1, seq > 0)


def test_a_log_line_leads_to_its_move(server):
    line = server.wait_for("player.resigned")
    text = inspect(server, line["table"].upper(), line["seq"]).stdout
    assert text == inspect(server, server.table).stdout
    assert "resign (because they left)." in text
    assert f"(player {line['player']})\n  Out of the game." in text
    assert "May now: " in text


def test_nothing_hidden_is_shown(server):
    with closing(open_store(str(server.store), read_only=True)) as store:
        history = History(store.read(server.table))
    found = json.loads(inspect(server, server.table, "--json").stdout)
    public = {
        "table",
        "status",
        "settings",
        "commitment",
        "seats",
        "seq",
        "last_seq",
        "move",
        "state",
        "legal",
    }
    assert found.keys() == public
    assert found["move"].keys() == {"seat", "action", "cause", "events"}
    assert history.head.secret.hex() not in json.dumps(found) + inspect(server, server.table).stdout


def test_a_lobby_shows_who_is_in_it(server):
    assert inspect(server, server.lobby, 0).stdout.splitlines()[2] == "  Abacus (normal bot)"


def test_what_is_not_there_is_refused_with_the_cause(server, tmp_path):
    (tmp_path / "notes.txt").write_text("This is no database. " * 20)
    for arguments, cause in [
        ([server.table, 999, "--store", server.store], f"no move 999: its last seq is {MOVES + 1}"),
        (["nope", "--store", server.store], "There is no table nope"),
        (["\x1b[2J\udc80", "--store", server.store], "There is no table \ufffd[2j"),
        (["t", "--store", tmp_path / "missing.db"], "missing.db"),
        (["t", "--store", tmp_path / "notes.txt"], "notes.txt"),
        (["t", "--store", "memory"], "inside its server"),
    ]:
        result = moguls("inspect", *arguments)
        assert (result.exit_code, result.stdout) == (1, "")
        assert cause in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_damaged_table_is_refused_with_the_cause(server, tmp_path):
    assert moguls("store", "backup", server.store, tmp_path / "copy.db").exit_code == 0
    with closing(sqlite3.connect(tmp_path / "copy.db")) as database, database:
        database.execute("UPDATE tables SET head = x'0102030405'")
    assert "fails its checksum" in moguls("inspect", server.table, "--store", tmp_path / "copy.db").stderr
