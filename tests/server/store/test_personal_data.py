"""Finding and rewriting one player's data in every store."""

import sqlite3
from contextlib import closing

import pytest
import trio

from moguls.server.store.interface import Guest, StoreError
from moguls.server.store.opening import open_store
from moguls.server.store.postgres import personal_data
from moguls.server.store.sqlite.personal_data import SqlitePersonalData
from tests.server.store.writes import claim_all, entries, finished, games_of, guest_count, moves, sweep, table


def test_heads_are_searched_whether_or_not_their_tables_are_live(store, monkeypatch):
    monkeypatch.setattr(personal_data, "SCANNED_AT_ONCE", 2)
    heads = {"A": b"\0\xffann\0", "B": b"bob", "C": b"bob", "D": b"bob", "E": b"\xffann"}
    store.commit([table(name, head=head, live=name < "C") for name, head in heads.items()])
    assert sorted(store.personal_data.tables_with(b"\xffann", False)) == ["A", "E"]
    assert store.personal_data.tables_with(b"\xffann", True) == ["A"]


@pytest.mark.parametrize("restart_first", [False, True])
def test_rewritten_moves_stay_so_while_the_game_goes_on_and_ends(store, restart_first):
    store.commit([table("A"), table("B"), *moves("B", 1, 9)])
    for first in range(1, 1500, 100):  # Enough for some to be filed.
        store.commit(moves("A", first, first + 99))
    store.personal_data.rewrite_moves("A", new := {3: b"early", 1500: b"late"})
    if restart_first:
        store.restart()
        assert claim_all(store)["A"].entries[-1] == (1500, b"late")
    store.commit([*moves("A", 1501, 1510), table("A", live=False)])
    assert store.read("A").entries == [(seq, new.get(seq, entry)) for seq, entry in entries("A", 1, 1510)]
    assert (store.read("A").checkpoint, store.read("B").entries) == (b"after 1472", entries("B", 1, 9))


def test_only_a_closed_tables_unchanged_head_is_rewritten(store):
    store.commit([table("live"), table("closed", live=False), table("changed", head=b"other", live=False)])
    for name in ("live", "closed", "changed"):
        store.personal_data.rewrite_head(name, b"head", b"new")
    assert [store.head(name).head for name in ("live", "closed", "changed")] == [b"head", b"new", b"other"]


def test_a_forgotten_player_is_no_guest_and_has_no_games(store):
    ann, bob = Guest(b"a", "ann", "Ann", 1), Guest(b"b", "bob", "Bob", 1)
    store.commit([ann, bob, finished("A", "ann", "bob")])
    assert store.personal_data.guest_of("ann") == ann
    for _ in range(2):
        store.personal_data.forget("ann")
    assert (store.guest(b"a"), games_of(store, "ann")) == (None, [])
    assert (store.guest(b"b"), games_of(store, "bob")) == (bob, [(100, "A")])
    sweep(store, 1e12)
    assert guest_count(store) == 1


def test_compacting_leaves_no_old_copy_in_any_file_but_needs_the_file_to_itself(tmp_path):
    def copies():
        return sum(file.read_bytes().count(b"Zebedee") for file in (path, tmp_path / "a.db-wal"))

    with closing(open_store(str(path := tmp_path / "a.db"))) as store:
        store.commit([table("A", head=b"Zebedee" * 3000, live=False)])
        store.personal_data.rewrite_head("A", b"Zebedee" * 3000, b"nobody")
        assert copies()
        with closing(sqlite3.connect(path, isolation_level=None)) as backup:
            backup.executescript("BEGIN; SELECT * FROM tables;")
            with pytest.raises(StoreError, match="Another program is reading"):
                store.personal_data.compact()
        store.personal_data.compact()
        assert not copies()
        store.commit([table("B")])
        assert [store.head(name).head for name in "AB"] == [b"nobody", b"head"]


@pytest.mark.parametrize("store", ["sqlite", "postgres"], indirect=True)
async def test_a_stop_does_not_wait_for_the_end_of_a_search_or_of_compacting(store):
    def cancelled_during(work, *arguments):
        trio.from_thread.run_sync(scope.cancel)
        work(*arguments)
        ended.append(work)

    for first in range(0, 6000, 200):  # On a busy machine, one commit of them all would time out.
        store.commit([table(f"t{n}", live=False) for n in range(first, first + 200)])
    calls, ended = [(store.personal_data.tables_with, b"head", False)], []
    if isinstance(store.personal_data, SqlitePersonalData):
        calls.append((store.personal_data.compact,))
    for call in calls:
        with trio.CancelScope() as scope:
            await trio.to_thread.run_sync(cancelled_during, *call)
    assert ended == []
    store.commit([table("A")])
    assert len(store.personal_data.tables_with(b"head", False)) == 6001
