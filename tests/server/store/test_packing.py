"""A closed table's journal becomes one row for every 5,000 moves, and reads as it did."""

import sqlite3
from contextlib import closing
from math import inf

import pytest

from moguls.server.store.interface import DamagedTable, StoreError
from moguls.server.store.opening import open_store
from moguls.server.store.packing import pack_moves
from moguls.server.store.postgres import PostgresStore
from moguls.server.store.postgres import upkeep as postgres_upkeep
from moguls.server.store.sqlite import store as sqlite_store
from moguls.server.store.sqlite import upkeep as sqlite_upkeep
from moguls.server.store.sqlite.journal import read_moves
from tests.server.store.make_fixture import unpack_fixture
from tests.server.store.postgres import new_database, sql
from tests.server.store.scenes import check_scenes, peers_of
from tests.server.store.test_commands import moguls_store
from tests.server.store.writes import entries, moves, pack_all, sweep, table
from tests.support.process import ServerProcess
from tests.support.waiting import eventually


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    return new_database() if request.param == "postgres" else str(tmp_path / "a.db")


@pytest.fixture
def store(location):
    with closing(open_store(location)) as opened:
        yield opened


def run(location, statement):
    if "://" in location:
        return sql(f"{location}?options=-csearch_path%3Dmoguls", statement)
    with closing(sqlite3.connect(location)) as db, db:
        return db.execute(statement).fetchall()


def rows_of(location, name):
    """The last `seq` of each row that has moves of the table."""
    ends = "SELECT table_id, last_seq FROM chapters"
    if "://" in location:
        ends = "SELECT table_id, last_seq FROM packed UNION ALL SELECT table_id, seq FROM journal"
    return sorted(seq for of, seq in run(location, ends) if of == name)


def play(store, name, length, close=True):
    store.commit([table(name)])
    for first in range(1, length + 1, 700):
        store.commit(moves(name, first, min(first + 699, length)))
    store.commit([table(name, live=not close)])


def while_compressing(monkeypatch, interruption):
    """The interruption comes once, after the moves have been read and before they are replaced."""

    def pack(moves):
        monkeypatch.undo()
        interruption()
        return pack_moves(moves)

    for module in (sqlite_upkeep, postgres_upkeep):
        monkeypatch.setattr(module, "pack_moves", pack)


@pytest.mark.parametrize(
    ("length", "rows"), [(0, []), (3000, [3000]), (5000, [5000]), (10_001, [5000, 10_000, 10_001])]
)
def test_a_closed_game_takes_a_row_for_every_5000_moves_and_reads_the_same_after_each_step(
    store, location, length, rows
):
    play(store, "A", length)
    play(store, "running", 9, close=False)
    before, steps = store.read("A"), 0
    while name := store.upkeep.next_to_pack():
        store.upkeep.pack(name)
        steps += 1
        assert (name, store.read("A")) == ("A", before)
        for after in (0, 4999, 5000, 10_000):
            assert store.moves("A", after, 5000) == entries("A", after + 1, min(after + 5000, length))
    assert (rows_of(location, "A"), steps) == (rows, len(rows) or 1)
    sweep(store, inf)
    assert rows_of(location, "A") == []


def test_a_restart_goes_on_with_a_half_packed_game(location):
    with closing(open_store(location)) as store:
        play(store, "A", 6000)
        store.upkeep.pack(store.upkeep.next_to_pack())
    with closing(open_store(location)) as store:
        pack_all(store)
    with closing(open_store(location, read_only=True)) as store:
        assert (rows_of(location, "A"), store.moves("A", 0)) == ([5000, 6000], entries("A", 1, 6000))


def test_a_step_that_fails_after_deleting_the_old_rows_loses_nothing(store, location):
    play(store, "A", 3000)
    before = rows_of(location, "A")
    if "://" in location:
        run(location, "ALTER TABLE packed ADD CHECK (false)")
    else:
        run(location, "CREATE TRIGGER picky BEFORE INSERT ON chapters BEGIN SELECT raise(ABORT, 'no'); END")
    with pytest.raises(StoreError):
        pack_all(store)
    assert (rows_of(location, "A"), store.moves("A", 0)) == (before, entries("A", 1, 3000))


def test_the_last_commit_may_be_repeated_after_the_game_is_packed(store, location):
    store.commit([table("A"), *moves("A", 1, 9)])
    for _ in range(2):
        store.commit([*moves("A", 10, 11), table("A", live=False)])
        pack_all(store)
        assert (rows_of(location, "A"), store.moves("A", 0)) == ([11], entries("A", 1, 11))


def test_an_erasure_holds_whether_it_comes_during_or_after_packing(store, location, monkeypatch):
    play(store, "A", 6000)
    during, after = {3: b"during", 5001: b"during"}, {1: b"after", 5000: b"after", 6000: b"after"}
    while_compressing(monkeypatch, lambda: store.personal_data.rewrite_moves("A", during))
    pack_all(store)
    store.personal_data.rewrite_moves("A", after)
    assert store.moves("A", 0) == sorted((dict(entries("A", 1, 6000)) | during | after).items())
    assert rows_of(location, "A") == [5000, 6000]


def test_a_game_that_is_swept_while_it_is_packed_leaves_nothing(store, location, monkeypatch):
    play(store, "A", 9)
    while_compressing(monkeypatch, lambda: sweep(store, inf))
    pack_all(store)
    assert rows_of(location, "A") == []


def test_a_game_that_is_swept_while_it_is_read_is_gone_and_not_shorter(tmp_path, monkeypatch):
    with closing(open_store(path := str(tmp_path / "a.db"))) as store:
        play(store, "A", 9)

        def read_after_a_sweep(*args):
            for part in ("tables", "chapters"):
                run(path, f"DELETE FROM {part}")
            return read_moves(*args)

        monkeypatch.setattr(sqlite_store, "read_moves", read_after_a_sweep)
        assert store.moves("A", 5, 5000) is None


def test_a_damaged_game_keeps_no_other_from_being_packed(tmp_path):
    with closing(open_store(path := str(tmp_path / "a.db"))) as store:
        play(store, "A", 9)
        play(store, "B", 3000)
        run(path, "UPDATE chapters SET moves = x'00' WHERE table_id = 'A'")
        with pytest.raises(DamagedTable, match="table A"):
            pack_all(store)
        pack_all(store)
    assert (rows_of(path, "A"), rows_of(path, "B")) == ([9], [3000])


def test_nothing_is_packed_while_a_node_of_an_earlier_release_has_a_lease():
    url = new_database()
    with closing(PostgresStore(url)) as one, closing(PostgresStore(url)) as other:
        [(old,)] = sql(url, "INSERT INTO moguls.nodes (expires) VALUES ('infinity') RETURNING epoch")
        play(one, "A", 9)
        play(one, "B", 9)
        assert [node.upkeep.next_to_pack() for node in (one, other, one)] == [None] * 3
        sql(url, "SELECT moguls.revoke(%s)", old)
        assert [node.upkeep.next_to_pack() for node in (one, other, one)] == ["A", "B", None]


def test_a_copy_into_postgres_arrives_packed(tmp_path):
    with closing(open_store(path := str(tmp_path / "a.db"))) as store:
        play(store, "A", 6000)
    url = new_database()
    assert "6,000 moves" in moguls_store("copy", path, url)[1]
    with closing(open_store(url)) as store:
        assert (rows_of(url, "A"), store.moves("A", 0)) == ([5000, 6000], entries("A", 1, 6000))


@pytest.mark.parametrize("name", ["format-1", "postgres-1"])
async def test_a_server_packs_the_games_of_an_earlier_release(name, tmp_path):
    location, scenes = unpack_fixture(name, tmp_path)
    with ServerProcess("--store", location, "--keep-days", 100_000) as server:
        eventually(lambda: not run(location, "SELECT * FROM unpacked"))
        assert len(rows_of(location, scenes["closed"]["table"])) == 1
        async with peers_of(server) as hello:
            await check_scenes(server, hello, scenes)
