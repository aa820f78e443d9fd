"""The games of an earlier release in `history`: from its stores, and from its nodes during an upgrade."""

import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import msgspec
import pytest

from moguls.server.store.opening import open_store
from moguls.server.store.postgres import PostgresStore
from moguls.server.table.saved.formats import Head, pack, unpack
from tests.server.store.make_fixture import unpack_fixture
from tests.server.store.postgres import new_database, sql
from tests.server.store.scenes import peers_of
from tests.server.store.test_commands import moguls_store
from tests.server.store.writes import finished, games_of, table
from tests.support.games import begin, catch_up, play_until
from tests.support.process import ServerProcess
from tests.support.world import ShakyStore, open_world

pytestmark = pytest.mark.slow

COPIES = 450  # More than are indexed at once.


@pytest.fixture
def released(tmp_path):
    """The released fixture's file, and what the player of its closed game knows."""
    path, scenes = unpack_fixture("format-1", tmp_path)
    return Path(path), scenes["closed"]


def in_postgres(path):
    url = new_database()
    assert moguls_store("copy", path, url)[0] == 0
    return url


def copy_game(db, source, name):
    [(head,)] = db.execute("SELECT head FROM tables WHERE id = ?", [source])
    head = pack(msgspec.structs.replace(unpack(head, Head), table=name))
    copy = "INSERT INTO tables SELECT ?, status, live, saved_at, ?, listing FROM tables WHERE id = ?"
    db.execute(copy, [name, head, source])
    db.execute(
        "INSERT INTO chapters SELECT ?, last_seq, moves FROM chapters WHERE table_id = ?", [name, source]
    )


async def all_games(location, token):
    with ServerProcess("--store", location, "--keep-days", 100_000) as server:
        async with peers_of(server) as hello:
            peer = await hello(token=token)
            pages = [await peer.ask("history", "games")]
            while "next" in pages[-1]:
                pages.append(await peer.ask("history", "games", before=pages[-1]["next"]))
        server.stop()
    unreadable = {line["table"] for line in server.events("table.unreadable")}
    return [game for page in pages for game in page["games"]], unreadable


@pytest.mark.parametrize("kind", ["sqlite", "copied to postgres", "migrated and then copied"])
async def test_every_readable_game_of_a_released_store_is_listed_at_its_last_save(released, kind):
    location, closed = released
    copies = [f"copy{number}" for number in range(COPIES)]
    with closing(sqlite3.connect(location)) as db, db:
        for name in (*copies, "badhead", "nomoves"):
            copy_game(db, closed["table"], name)
        db.execute("UPDATE tables SET head = x'00ff' WHERE id = 'badhead'")
        db.execute("DELETE FROM chapters WHERE table_id = 'nomoves'")
        [(saved_at,)] = db.execute("SELECT saved_at FROM tables WHERE id = 'copy0'")
    if kind == "migrated and then copied":
        open_store(str(location)).close()
    if kind != "sqlite":
        location = in_postgres(location)
    games, unreadable = await all_games(location, closed["token"])
    assert [game["table"] for game in games] == sorted([*copies, closed["table"]], reverse=True)
    assert unreadable == {"badhead", "nomoves"}
    [finished_at] = {game["finished_at"] for game in games}
    assert abs(datetime.fromisoformat(finished_at).timestamp() - saved_at) < 0.002


async def test_damaged_rows_and_pages_of_a_released_file_cost_only_their_own_games(released):
    path, closed = released
    with closing(sqlite3.connect(path)) as db, db:
        for name in ("text", "badmoves", "badpage"):
            copy_game(db, closed["table"], name)
        db.execute("UPDATE tables SET head = 'text' WHERE id = 'text'")
        db.execute("UPDATE chapters SET moves = x'00' WHERE table_id = 'badmoves'")
        db.execute("UPDATE tables SET head = ? WHERE id = 'badpage'", [b"Q" * 40_000])
    with closing(sqlite3.connect(path)) as db:
        [(size,)] = db.execute("PRAGMA page_size")
    data = bytearray(path.read_bytes())
    # An overflow page begins with the number of the next.
    page = next(at for at in range(0, len(data), size) if data[at + 4 : at + size] == b"Q" * (size - 4))
    data[page : page + 4] = b"\xff" * 4
    path.write_bytes(data)
    games, unreadable = await all_games(path, closed["token"])
    assert ([game["table"] for game in games], unreadable) == (
        [closed["table"]],
        {"text", "badmoves", "badpage"},
    )


def test_a_released_game_that_is_saved_again_before_it_is_indexed_keeps_its_time(released):
    path, closed = released
    with closing(sqlite3.connect(path)) as db:
        [(saved_at,)] = db.execute("SELECT saved_at FROM tables WHERE id = ?", [name := closed["table"]])
    url = in_postgres(path)
    sql(url, "UPDATE moguls.tables SET live = true WHERE id = %s", name)
    for location in (str(path), url):
        with closing(open_store(location)) as store:
            store.claim()
            store.commit([finished(name, "ann", at=saved_at + 600)])
            assert (games_of(store, "ann"), name in store.unindexed(9)) == ([(saved_at, name)], False)


def save_as_released(url, epoch, name, status, at, head):
    """The call that a node of format 1 makes."""
    saved = {"table": name, "status": status, "live": True, "head": head, "members": [], "saved_at": at}
    batch = msgspec.json.encode({"dropped": [], "saved": [saved], "guests": [], "boards": {}}).decode()
    call = "moguls.append(epoch, last_attempt + 1, %s::jsonb, '{}', '{}', '{}', '{}')"
    sql(url, f"SELECT {call} FROM moguls.nodes WHERE epoch = %s", batch, epoch)


def test_a_game_that_a_released_node_finishes_waits_to_be_indexed_with_its_true_time():
    url = new_database()
    with closing(PostgresStore(url)) as old, closing(PostgresStore(url)) as new:
        old.commit([table("A")])
        for status, at in (("running", 1), ("finished", 2), ("finished", 3)):
            save_as_released(url, old.lease().epoch, "A", status, at, b"A")
        assert new.unindexed(9) == {"A": b"A"}
        for _ in range(2):
            new.index({"A": ("ann",), "swept": ("ann",)})
            save_as_released(url, old.lease().epoch, "A", "finished", 4, b"A")
            assert (games_of(new, "ann"), new.unindexed(9)) == ([(2, "A")], {})


async def test_a_running_node_lists_a_game_that_a_released_node_has_just_finished(released):
    path, closed = released
    url = in_postgres(path)
    name = closed["table"]
    [(head,)] = sql(url, "SELECT head FROM moguls.tables WHERE id = %s", name)
    with closing(PostgresStore(url, lease_s=600)) as old:
        epoch = old.lease().epoch
        sql(
            url,
            "UPDATE moguls.tables SET status = 'running', live = true, epoch = %s WHERE id = %s",
            epoch,
            name,
        )
        with ServerProcess("--store", url, "--keep-days", 100_000) as server:
            async with peers_of(server) as hello:
                peer = await hello(token=closed["token"])
                assert (await peer.ask("history", "games"))["games"] == []
                save_as_released(url, epoch, name, "finished", 1_800_000_000, head)
                [game] = (await peer.ask("history", "games"))["games"]
    assert (game["table"], game["finished_at"]) == (name, "2027-01-15T08:00:00.000Z")


async def test_why_a_player_went_out_before_an_upgrade_is_found_in_the_journal():
    store = ShakyStore()
    async with open_world(store) as world:
        early, *others = await begin(await world.players(3))
        await early.ask("leave", "left")
        await catch_up(others)
        await play_until(others, lambda state: others[0].seq > 130)
    name = early.table["table"]
    head = unpack(store.read(name).head, Head)
    head.in_seat_order()[0].out_because = None
    store.commit([table(name, *(peer.player for peer in others), head=pack(head))])
    async with open_world(store, seed=2) as world:
        late = await world.come_back(others[0])
        await late.act("resign")
        [game] = (await late.ask("history", "games"))["games"]
    assert [each.get("out_because") for each in game["players"]] == ["left", "resigned", None]
