"""`moguls store backup` and `moguls store copy`."""

import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from moguls.server.cli import main
from moguls.server.store.interface import Guest, SaveBoard
from moguls.server.store.opening import open_store
from tests.server.store.postgres import new_database, shared_postgres
from tests.server.store.writes import claim_all, finished, games_of, moves, table

GUEST = Guest(b"\0g", "ann", "Änn\\", 5.0)


def moguls_store(*arguments):
    result = CliRunner().invoke(main, ["store", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.output


def contents(location):
    with closing(open_store(str(location))) as store:
        whole = [store.read(name) for name in ("long", "lobby", "over")]
        games = games_of(store, "bob"), store.unindexed(9)
        return claim_all(store), whole, store.guest(b"\0g"), store.seats_of("ann"), store.board("d"), games


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "source.db"
    with closing(open_store(str(path))) as store:
        store.commit(
            [
                table("long", "ann"),
                table("lobby", "ann", out=("ann",)),
                table("over"),
                GUEST,
                SaveBoard("d", b"board"),
            ]
        )
        store.commit([*moves("long", 1, 1500), *moves("over", 1, 70), finished("over", "bob", live=True)])
        store.commit([finished("over", "bob", at=200)])
        store.commit(moves("long", 1501, 1501))
        store.commit(moves("long", 1502, 1600))
    return path


def test_a_backup_is_one_private_file_with_everything_in_it(source, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    assert moguls_store("backup", source, folder / "b.db")[0] == 0
    assert [(made.name, made.stat().st_mode & 0o777) for made in folder.iterdir()] == [("b.db", 0o600)]
    assert contents(folder / "b.db") == contents(source)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["backup", "source.db", "source.db"], "exists already"),
        (["backup", "absent.db", "b.db"], "no store file at"),
        (["backup", "source.db", "absent/b.db"], "cannot be written: No such file"),
        (["backup", "source.db", "b" * 300], "cannot be written: File name too long"),
        (["backup", "postgresql://ann:hunter2@127.0.0.1/db", "b.db"], "use pg_dump"),
        (["copy", "postgresql://ann:hunter2@127.0.0.1/db", "source.db"], "Name the SQLite file first"),
    ],
)
def test_a_mistaken_command_names_the_cause(source, monkeypatch, arguments, cause):
    monkeypatch.chdir(source.parent)
    status, output = moguls_store(*arguments)
    assert status == 1
    assert cause in output
    assert "hunter2" not in output


def test_a_damaged_store_gives_no_backup(source, tmp_path):
    with source.open("r+b") as damaged:
        damaged.seek(4096)
        damaged.write(b"\xff" * 4096)
    status, output = moguls_store("backup", source, tmp_path / "b.db")
    assert (status, "is damaged" in output) == (1, True)
    assert not list(tmp_path.glob("*b.db*"))


def test_a_copy_has_everything_and_is_made_only_once(source):
    url = new_database()
    status, output = moguls_store("copy", source, url)
    assert (status, "2 live tables, 1 finished ones and 1,670 moves" in output) == (0, True)
    assert shared_postgres().password not in output
    assert contents(url) == contents(source)
    status, output = moguls_store("copy", source, url)
    assert (status, "already has some of these tables" in output) == (1, True)


def test_a_store_in_use_is_not_copied(source):
    with closing(open_store(str(source))):
        status, output = moguls_store("copy", source, new_database())
    assert (status, "in use by another Moguls server" in output) == (1, True)


def test_a_copy_names_the_tables_that_it_could_not_read(source):
    with closing(sqlite3.connect(source, isolation_level=None)) as db:
        db.execute("UPDATE chapters SET moves = x'00' WHERE table_id = 'over'")
    status, output = moguls_store("copy", source, new_database())
    assert (status, "2 live tables" in output, "table over are damaged" in output) == (1, True, True)
