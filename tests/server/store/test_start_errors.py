"""A server that cannot use its store says why in one line, and leaves the file as it was."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from moguls.server.store.opening import open_store
from tests.server.store.writes import moves, table
from tests.support.process import ServerProcess

pytestmark = pytest.mark.slow


def refusal(store):
    command = [sys.executable, "-m", "moguls.server", "serve", "--port", "0", "--store", store]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    [line] = done.stderr.splitlines()
    assert (done.returncode, str(store) in line) == (1, True)
    return line


@pytest.fixture
def path(tmp_path):
    with closing(open_store(str(tmp_path / "a.db"))) as store:
        store.commit([table("A", live=False), *moves("A", 1, 100)])
    return tmp_path / "a.db"


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


SPOILERS = {
    "is damaged, or is not a Moguls store": lambda path: path.write_text("Dear diary,\n" * 100),
    "is damaged: restore it": lambda path: path.write_bytes(path.read_bytes()[:10_000]),
    "another program's database": lambda path: (path.unlink(), run_sql(path, "CREATE TABLE notes (text)")),
    "from a newer Moguls": lambda path: run_sql(path, "PRAGMA user_version = 999"),
}


@pytest.mark.parametrize("cause", SPOILERS)
def test_a_file_that_is_no_good_is_explained_and_left_alone(path, cause):
    SPOILERS[cause](path)
    before = path.read_bytes()
    assert cause in refusal(path)
    assert path.read_bytes() == before


def test_a_folder_or_a_missing_folder_is_explained(tmp_path):
    assert "is a folder" in refusal(tmp_path)
    assert f"the folder {tmp_path / 'absent'} does not exist" in refusal(tmp_path / "absent/a.db")


def test_a_path_that_leads_nowhere_is_explained(tmp_path):
    (tmp_path / "loop.db").symlink_to(tmp_path / "loop.db")
    assert "symbolic links" in refusal(tmp_path / "loop.db")
    assert "too long" in refusal(tmp_path / ("n" * 300))
    assert "does not exist" in refusal("~no-such-user/a.db")


def test_a_locked_file_is_explained(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "locked by another program" in refusal(path)


def test_a_second_server_is_refused_and_the_first_goes_on(path):
    with ServerProcess("--store", path) as first:
        assert "in use by another Moguls server" in refusal(path)
        assert first.get("/readyz")[0] == 200
