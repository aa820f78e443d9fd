"""The commands, end to end, with all that Windows lacks hidden from our code."""

import fcntl
import json
import ntpath
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest
import starlette.staticfiles

from moguls.protocol import connect
from moguls.server.cli import COMMANDS
from moguls.server.http import static
from moguls.server.store.interface import StoreError
from moguls.server.store.location import describe, postgres_url
from moguls.server.store.sqlite import SqliteStore, file
from tests.support.process import ServerProcess

pytestmark = pytest.mark.slow

LIKE_WINDOWS = {
    "PYTHONPATH": str(Path(__file__).with_name("like_windows")),
    "PYTHONIOENCODING": "cp1252",
    "PYTHONWARNDEFAULTENCODING": "1",
}


@pytest.fixture
def python(tmp_path):
    def run(*arguments, typed="", status=0):
        env = os.environ | LIKE_WINDOWS | {"TMPDIR": str(tmp_path)}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, input=typed.encode(), capture_output=True, env=env, cwd=tmp_path)
        output = (done.stdout + done.stderr).decode("cp1252", "replace")
        assert done.returncode == status, output
        return output

    return run


@pytest.fixture
def moguls(python):
    return lambda *arguments, **more: python("-m", "moguls.server", *arguments, **more)


@pytest.mark.parametrize("code", ["import fcntl", "import os; os.geteuid", "from signal import SIGHUP"])
def test_the_disguise_hides_things_from_our_modules_alone(python, code):
    python("-c", code)
    assert "Traceback" in python("-c", f"__name__ = 'moguls.any'; {code}", status=1)


def test_help_lists_every_command(moguls):
    listed = moguls("--help").partition("Commands:")[2]
    assert [line.split()[0] for line in listed.strip().splitlines()] == list(COMMANDS)


async def test_a_game_on_sqlite_outlasts_a_restart_and_a_backup(moguls, tmp_path):
    store = tmp_path / "my games.db"
    with ServerProcess("--store", store, env=LIKE_WINDOWS) as server:
        async with connect(server.ws_url, name="李") as client:
            table = await client.create()
            await client.add_bot()
            await client.start()
            assert "in use by another" in moguls("serve", "--port", 0, "--store", store, status=1)
            assert "Backed up" in moguls("store", "backup", store, "李.db")
            assert server.stop() == 0
            server.start()
            assert server.events("server.restored")[-1]["tables"] == 1
        assert [server.get(path)[0] for path in ("/", "/readyz", "/metrics")] == [200] * 3
    assert not [line for line in server.logs if line["level"] == "error"]
    assert table in moguls("inspect", table, "--store", "李.db")


def test_play_finishes_a_game_on_a_private_server(moguls, silent_port):
    output = moguls("play", "--port", silent_port, "--rounds", 3, typed="\r\n" * 500)
    assert "Starting a private server" in output
    assert "Place" in output


QUITTER = """
import os, sys, trio
from moguls.protocol import connect

async def main():
    async with connect(sys.argv[1], name="Ada") as client:
        await client.create()
        await client.add_bot()
        await client.start()
        await client.wait_until(lambda: client.game and client.game.moves)
        os._exit(7)

trio.run(main)
"""


def test_the_drill_takes_a_client_to_its_first_turn_and_sees_it_quit(moguls):
    output = moguls("drill", "--json", "--", sys.executable, "-c", QUITTER, "{url}", status=1)
    assert not json.loads(output)["passed"]
    assert "exited with status 7" in output


def test_a_load_test_passes_on_a_server_of_its_own(moguls, tmp_path):
    flags = ["--tables", 2, "--duration", 1, "--think", 0]
    moguls("loadtest", *flags, "--json", "out.json", "--html", "out.html")
    assert json.loads((tmp_path / "out.json").read_bytes())["passed"]


def test_a_load_test_spreads_more_sockets_than_select_takes(moguls, tmp_path):
    flags = ["--tables", 45, "--players", 12, "--duration", 1, "--store", "memory", "--think", 0.2]
    moguls("loadtest", *flags, "--json", "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes())["peak_connections"] > 512


@pytest.mark.parametrize("flags", [["--tables", 10_000], ["--spectators", 600], ["--processes", 61]])
def test_a_load_past_all_that_select_can_do_is_refused(moguls, flags):
    assert "Use fewer --tables" in moguls("loadtest", "--tables", 100, *flags, status=1)


def test_a_load_test_names_a_server_that_is_not_there(moguls, silent_port):
    assert "Cannot connect to" in moguls("loadtest", "--url", f"127.0.0.1:{silent_port}", status=1)


def test_the_lock_and_the_flock_of_earlier_releases_exclude_each_other(tmp_path):
    path = tmp_path / "moguls.db"
    with (tmp_path / "moguls.db.lock").open("wb") as theirs:
        with closing(SqliteStore(path)), pytest.raises(BlockingIOError):
            fcntl.flock(theirs, fcntl.LOCK_EX | fcntl.LOCK_NB)
        fcntl.flock(theirs, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with pytest.raises(StoreError, match="in use by another"):
            SqliteStore(path)


@pytest.mark.parametrize(
    ("location", "uri"),
    [
        (r"C:\My games\#1.db", "file:///C:/My%20games/%231.db"),
        ("C:/games/moguls.db", "file:///C:/games/moguls.db"),
        (r"\\desk\games\moguls.db", "file:////desk/games/moguls.db"),
    ],
)
@pytest.mark.filterwarnings("ignore:pathlib.PurePath.as_uri")
def test_a_windows_path_is_a_store(location, uri):
    assert (postgres_url(location), describe(location)) == (None, location)
    assert file.uri_of(PureWindowsPath(location)) == uri


def test_a_page_file_in_a_folder_is_found_where_paths_have_backslashes(monkeypatch):
    files = static._Files("moguls.server", "web")
    for module in (static, starlette.staticfiles):
        monkeypatch.setattr(module, "os", SimpleNamespace(path=ntpath, sep="\\"))
    assert files.get_path({"root_path": "/static", "path": "/static/vendor/lit.js"}) == "vendor/lit.js"
    for path in (r"/static/vendor\lit.js", r"/static/..\a.js", "/static/C:/a.js", "/static/a?.js"):
        with pytest.raises(static.HTTPException):
            files.get_path({"root_path": "/static", "path": path})
