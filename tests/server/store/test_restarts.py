"""A real server comes back with everything: after a crash, a stop, a restore, a move and an upgrade."""

import gzip
import json
import resource
import signal

import pytest
from click.testing import CliRunner

from moguls.server.cli import main
from tests.server.store.make_fixture import FIXTURES, unpack_fixture
from tests.server.store.postgres import new_database
from tests.server.store.scenes import check_scenes, peers_of, set_scenes
from tests.server.store.test_commands import moguls_store
from tests.support.games import act_plainly, begin, plain_move, play_until
from tests.support.process import ServerProcess

pytestmark = pytest.mark.slow


def inspect(location, table):
    return CliRunner().invoke(main, ["inspect", table, "--store", str(location)]).output


async def check_store(location, scenes):
    with ServerProcess("--store", location, "--keep-days", 100_000) as server:
        async with peers_of(server) as hello:
            await check_scenes(server, hello, scenes)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
async def test_a_restart_restores_every_kind_of_table(tmp_path, how):
    with ServerProcess("--store", tmp_path / "a.db") as server:
        async with peers_of(server) as hello:
            scenes = await set_scenes(hello)
            server.stop(how)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert scenes["closed"]["player"].encode() in stored
    assert scenes["closed"]["token"].encode() not in stored
    await check_store(tmp_path / "a.db", scenes)


async def test_a_backup_taken_while_bots_play_restores_every_kind_of_table(tmp_path):
    with ServerProcess("--store", tmp_path / "a.db") as server:
        async with peers_of(server) as hello:
            scenes = await set_scenes(hello)
            [host] = await begin([await hello(name="Host")], bots=5)
            await host.act("resign")
            assert moguls_store("backup", tmp_path / "a.db", tmp_path / "backup.db")[0] == 0
    await check_store(tmp_path / "backup.db", scenes)


@pytest.mark.parametrize("kind", ["sqlite", "copied to postgres"])
@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("format-*.json")))
async def test_the_store_of_an_earlier_release_opens_and_plays_on(tmp_path, name, kind):
    location, scenes = unpack_fixture(name, tmp_path)
    if kind != "sqlite":
        path, location = location, new_database()
        assert moguls_store("copy", path, location)[0] == 0
    await check_store(location, scenes)


@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("postgres-*.json")))
async def test_the_database_of_an_earlier_release_opens_and_plays_on(tmp_path, name):
    url, scenes = unpack_fixture(name, tmp_path)
    assert "Seat 0" in inspect(url, scenes["closed"]["table"])
    await check_store(url, scenes)


@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("format-*.json")))
def test_the_commands_that_only_read_take_an_older_file_as_it_is(tmp_path, name):
    path, scenes = tmp_path / "old.db", json.loads((FIXTURES / f"{name}.json").read_text())
    path.write_bytes(stored := gzip.decompress((FIXTURES / f"{name}.db.gz").read_bytes()))
    assert moguls_store("backup", path, tmp_path / "backup.db")[0] == 0
    assert "Seat 0" in inspect(tmp_path / "backup.db", scenes["closed"]["table"])
    assert path.read_bytes() == stored


async def test_a_full_disk_pauses_the_game_and_loses_nothing(tmp_path):
    def allow_files_of(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    async def move_on_a_full_disk(peers):
        allow_files_of(0)
        mover = next(peer for peer in peers if plain_move(peer))
        await mover.send("act", id=mover.last_id + 1, action=plain_move(mover))
        for peer in peers:
            await peer.expect("paused")
        return mover

    with ServerProcess("--store", tmp_path / "a.db") as server:
        async with peers_of(server) as hello:
            peers = await begin([await hello(name="Ann"), await hello(name="Bob")])
            await play_until(peers, lambda state: state["round"] > 1)
            shown = peers[0].seq

            mover = await move_on_a_full_disk(peers)
            assert "the disk is full" in server.wait_for("store.away")["cause"]
            assert (server.get("/readyz")[0], mover.seq) == (503, shown)
            allow_files_of(resource.RLIM_INFINITY)
            for peer in peers:
                await peer.expect("update", seq=shown + 1)
            mover.last_id += 1
            assert server.get("/readyz")[0] == 200

            mover = await move_on_a_full_disk(peers)
            server.kill()
            server.start()
            back = await hello(token=mover.token)
            await back.expect("snapshot", seq=shown + 1, state=mover.state)
            assert (await act_plainly(back))["seq"] == shown + 2
