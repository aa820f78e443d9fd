"""Nothing new begins while the store is short of space, and freed space goes back to the disk."""

import random
import shutil
import sqlite3
from contextlib import closing
from math import inf

import pytest
import trio

from moguls.server.store.interface import AppendMove, Disk, Space
from moguls.server.store.opening import open_store
from moguls.server.store.space import CHECK_EVERY_S, MB
from tests.server.observe.scraping import scrape
from tests.server.store.make_fixture import unpack_fixture
from tests.server.store.postgres import new_database, sql
from tests.server.store.test_commands import moguls_store
from tests.server.store.writes import pack_all, sweep, table
from tests.support.games import begin
from tests.support.process import ServerProcess
from tests.support.waiting import eventually

config = pytest.mark.config


async def report(world, used_mb=1, free_mb=None, total_mb=100_000):
    disk = None if free_mb is None else Disk(free_mb * MB, total_mb * MB)
    world.node.store.sync.upkeep.space = lambda: Space(used_mb * MB, disk)
    await trio.sleep(CHECK_EVERY_S + 0.1)
    return not world.node.report("").accepting


def fill(store, games=40):
    """With 100 kB a game, which no compression makes smaller."""
    for name in map(str, range(games)):
        entries = random.Random(name)
        moves = [AppendMove(name, seq, entries.randbytes(1000)) for seq in range(1, 101)]
        store.commit([table(name, live=False), *moves])
    pack_all(store)


def shrink(store):
    steps = 0
    while store.upkeep.shrink():
        steps += 1
    return steps


async def test_a_nearly_full_disk_refuses_new_tables_and_guests_and_running_games_go_on(world):
    (mover, _), idle = await begin(await world.players(2)), await world.player()
    assert await report(world, free_mb=249)
    for request in ("create", "quick_match"):
        error = await idle.ask(request, "error")
        assert error["code"] == "too_many_tables" and "storage is nearly full" in error["message"]
    assert await (await world.connect()).refusal("hello", name="New") == "too_many_guests"
    await mover.act("roll")
    idle = await world.come_back(idle)
    figures = await scrape(world)
    assert [figures[name] for name in ("store_full", "store_room_bytes", "ready")] == [1, 0, 1]

    assert await report(world, free_mb=251)
    assert not await report(world, free_mb=260)
    await idle.ask("create", "table")
    [full], [_] = world.events("store.full"), world.events("store.has_room")
    assert "--min-free-mb, 250" in full["cause"]
    assert (await scrape(world))["store_room_bytes"] == 10 * MB


async def test_a_small_disk_keeps_only_a_tenth_free(world):
    assert [await report(world, free_mb=free, total_mb=64) for free in (7, 6)] == [False, True]


@config(min_free_mb=0, max_store_mb=500)
async def test_the_largest_size_needs_no_disk_and_the_reserve_can_be_turned_off(world):
    assert not await report(world, used_mb=499, free_mb=0)
    assert await report(world, used_mb=500)
    assert "--max-store-mb, 500" in world.events("store.full")[0]["cause"]


async def test_without_a_limit_the_room_is_endless(world):
    assert not await report(world, used_mb=7)
    figures = await scrape(world)
    assert (figures["store_bytes"], figures["store_room_bytes"]) == (7 * MB, inf)


@pytest.mark.parametrize(
    "flag", [("--min-free-mb", 1e9), ("--max-store-mb", 0.001)], ids=lambda flag: flag[0]
)
def test_a_real_store_that_is_full_refuses_from_the_start(flag, tmp_path):
    location = new_database() if flag[0] == "--max-store-mb" else tmp_path / "a.db"
    with ServerProcess("--store", location, *flag) as server:
        assert flag[0] in server.wait_for("store.full")["cause"]


def test_sqlite_gives_freed_space_back_in_steps(tmp_path):
    with closing(open_store(str(path := tmp_path / "a.db"))) as store:
        fill(store)
        assert 4 * MB < store.upkeep.space().used < 5 * MB
        assert sweep(store, inf) > 1
        assert store.upkeep.space().used < MB / 5
        assert shrink(store) > 1
        assert path.stat().st_size < MB


def test_the_unused_room_in_the_file_counts_only_while_the_disk_can_hold_the_log(tmp_path, monkeypatch):
    with closing(open_store(path := str(tmp_path / "a.db"))) as store:
        fill(store)
        sweep(store, inf)
    disk = shutil.disk_usage(tmp_path)
    with closing(open_store(path)) as store:
        monkeypatch.setattr(shutil, "disk_usage", lambda _: disk._replace(free=10 * MB))
        assert store.upkeep.space().disk.free > 14 * MB
        monkeypatch.setattr(shutil, "disk_usage", lambda _: disk._replace(free=MB))
        assert store.upkeep.space().disk.free == MB


def test_a_file_of_an_earlier_release_gives_space_back_once_it_has_been_compacted(tmp_path):
    path, _ = unpack_fixture("format-4", tmp_path)
    for compacted in (False, True):
        with closing(open_store(path)) as store:
            fill(store)
            sweep(store, 101)
            assert bool(shrink(store)) == compacted
            status, output = moguls_store("compact", path)
            assert status == 1 and "in use by another Moguls server" in output
        assert moguls_store("compact", path)[0] == 0
        assert (tmp_path / "moguls.db").stat().st_size < MB
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("location", ["missing.db", "postgresql://ann:secret@127.0.0.1:1/x"])
def test_only_an_sqlite_file_that_exists_is_compacted(location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, output = moguls_store("compact", location)
    assert (status, "secret" in output, list(tmp_path.iterdir())) == (1, False, [])


def test_postgres_counts_the_room_of_swept_games_as_free_although_its_files_keep_it():
    def used_after(change):
        with closing(open_store(url)) as store:
            change(store)
        # A connection reports what it has changed as it ends.
        eventually(lambda: sql(url, f"SELECT count(*) FROM pg_stat_activity WHERE {here}") == [(1,)])
        sql(url, "VACUUM (ANALYZE, TRUNCATE false)")
        with closing(open_store(url)) as store:
            return store.upkeep.space().used

    url, here = new_database(), "datname = current_database()"
    assert 4 * MB < used_after(fill) < 5 * MB
    assert used_after(lambda store: sweep(store, inf)) < MB
    assert sql(url, "SELECT pg_table_size('moguls.packed')")[0][0] > 4 * MB
