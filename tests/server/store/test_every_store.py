"""One suite for every implementation of `Store`."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from moguls.server.store.interface import RECENT_MOVES, DropTable, Guest, SaveBoard, StoredTable
from moguls.server.store.memory import FINISHED_TABLES_KEPT, MemoryStore
from tests.server.store.writes import claim_all, entries, finished, games_of, guest_count, moves, sweep, table


def test_a_new_store_has_nothing(store):
    assert store.commit([]) == set()
    assert store.claim() == []
    assert [store.read("A"), store.board("b"), store.guest(b"g")] == [None] * 3
    assert store.seats_of("ann") == []
    assert (store.sweep(1e12, 1e12), guest_count(store)) == (False, 0)


@pytest.mark.parametrize("name", ["a\0b", "\udc80", "'; DROP TABLE tables; --", "%", "{}", "ß" * 5000])
def test_an_odd_name_is_just_an_unknown_table(store, name):
    store.commit([table("A")])
    assert store.read(name) is None
    assert store.moves(name, 0) is None


def test_a_table_is_read_with_its_latest_head_and_checkpoint_and_all_its_moves(store):
    store.commit([table("A"), *moves("A", 1, 70)])
    store.commit([*moves("A", 71, 200), table("A", head=b"\xff\0")])
    assert store.read("A") == StoredTable("A", "running", b"\xff\0", b"after 192", entries("A", 1, 200))


def test_moves_are_read_from_any_point_of_a_live_or_ended_table(store):
    store.commit([table("A"), table("B"), table("lobby"), *moves("A", 1, 1500), *moves("B", 1, 70)])
    store.commit([*moves("A", 1501, 1501), table("B", live=False)])
    store.commit(moves("A", 1502, 1510))
    for _ in range(2):
        for after in (0, 64, 1500, 1505, 1510, 2**53):
            assert store.moves("A", after) == entries("A", after + 1, 1510)
        assert [store.moves(name, 60) for name in ("B", "lobby", "C")] == [entries("B", 61, 70), [], None]
        store.restart()


@pytest.mark.parametrize("live", [True, False])
def test_moves_are_read_a_few_at_a_time(store, live):
    store.commit([table("A")])
    for first in range(1, 2600, 100):
        store.commit(moves("A", first, first + 99))
    store.commit([table("A", live=live)])
    for after in (0, 63, 64, 1099, 1100, 2559, 2560, 2599, 2600, 2**53):
        for most in (0, 1, 64, 1500):
            assert store.moves("A", after, most) == entries("A", after + 1, min(after + most, 2600))


def test_a_restart_claims_the_live_tables_from_shortly_before_their_checkpoints(store):
    store.commit([table("long"), table("short"), table("lobby"), table("over")])
    store.commit(
        [*moves("long", 1, 130), *moves("short", 1, 3), *moves("over", 1, 5), table("over", live=False)]
    )
    assert store.claim() == []
    store.restart()
    assert claim_all(store) == {
        "long": StoredTable(
            "long", "running", b"head", b"after 128", entries("long", 129 - RECENT_MOVES, 130)
        ),
        "short": StoredTable("short", "running", b"head", None, entries("short", 1, 3)),
        "lobby": StoredTable("lobby", "running", b"head", None, []),
    }
    assert store.read("over").entries == entries("over", 1, 5)


def test_hundreds_of_tables_in_one_commit_all_come_back(store):
    names = [f"T{n}" for n in range(700)]
    store.commit([write for name in names for write in (table(name, f"p{name}"), *moves(name, 1, 2))])
    store.restart()
    assert {name: t.entries for name, t in claim_all(store).items()} == {n: entries(n, 1, 2) for n in names}
    assert store.seats_of("pT699") == [("T699", False)]


@pytest.mark.parametrize("live", [True, False])
def test_repeating_a_commit_doubles_nothing(store, live):
    store.commit([table("A"), table("B"), *moves("A", 1, 60)])
    batch = [
        *moves("A", 61, 66),
        table("A", "ann", live=live),
        DropTable("B"),
        Guest(b"g", "ann", "Ann", 1.0),
    ]
    assert store.commit(batch) == store.commit(batch) == set()
    store.restart()
    assert store.read("A").entries == entries("A", 1, 66)
    assert store.read("A").checkpoint == b"after 64"


def test_moves_that_follow_the_last_head_are_kept(store):
    store.commit([table("A"), *moves("A", 1, 2), table("A", live=False)])
    store.commit(moves("A", 3, 4))
    assert store.read("A").entries == entries("A", 1, 4)


def test_a_table_changes_no_seat_but_its_own(store):
    store.commit([table("A", "ann", "bob", "cy")])
    store.commit([table("B", "ann", status="lobby"), table("A", "ann", "bob")])
    store.commit([table("B", status="lobby"), DropTable("B")])
    assert list(map(store.seats_of, ("ann", "bob", "cy"))) == [[("A", False)], [("A", False)], []]
    store.commit([table("A", "bob", live=False)])
    assert list(map(store.seats_of, ("ann", "bob"))) == [[], []]


def test_seats_come_with_running_games_first_and_last_those_where_the_player_is_out(store):
    store.commit(
        [table("out", "ann", "bob", out=("ann",), at=4), table("lobby", "ann", status="lobby", at=3)]
    )
    store.commit([table("older", "ann", at=1), table("recent", "ann", at=2)])
    assert store.seats_of("ann") == [("recent", False), ("older", False), ("lobby", False), ("out", True)]


@pytest.mark.parametrize("end", [DropTable("A"), table("A", live=False)], ids=["dropped", "swept"])
def test_a_forgotten_table_leaves_nothing_to_the_next_of_its_name(store, end):
    store.commit([table("pins the oldest moves"), *moves("pins the oldest moves", 1, 1)])
    store.commit([table("A", "ann"), *moves("A", 1, 70)])
    store.commit([end])
    store.sweep(101, 0)
    assert store.read("A") is None
    store.commit([table("A", head=b"new")])
    store.restart()
    assert claim_all(store)["A"] == StoredTable("A", "running", b"new", None, [])


def test_guests_and_boards_outlast_a_restart(store):
    renamed = Guest(b"\0hash", "ann", 'Änn "🎲" \\u0000', 1_800_000_000.25)
    store.commit([Guest(b"\0hash", "ann", "Ann", 1.0), SaveBoard("digest", b"\0board")])
    store.commit([renamed, SaveBoard("digest", b"\0board")])
    store.restart()
    assert (store.guest(b"\0hash"), store.board("digest")) == (renamed, b"\0board")


def test_a_finished_game_is_listed_at_its_first_time_for_as_long_as_it_is_kept(store):
    store.commit([table("A", "ann", "bob", at=1), table("running", "ann")])
    last_move = [*moves("A", 1, 1), finished("A", "ann", "bob", at=5.000001, live=True)]
    store.commit(last_move)
    store.commit(last_move)
    store.commit([finished("B", "ann", at=6), finished("A", "ann", "bob", at=7)])
    store.restart()
    assert games_of(store, "ann") == [(6, "B"), (5.000001, "A")]
    assert (games_of(store, "bob"), games_of(store, "cy"), store.unindexed(9)) == ([(5.000001, "A")], [], {})
    store.sweep(6.5, 0)
    assert games_of(store, "ann") == [(5.000001, "A")]
    store.sweep(7.5, 0)
    assert games_of(store, "ann") == games_of(store, "bob") == []


def test_pages_of_games_that_share_a_time_neither_skip_nor_repeat(store):
    places = sorted(((1_800_000_000.1 + n % 3, f"t{n}") for n in range(30)), reverse=True)
    store.commit([finished(name, "ann", at=at) for at, name in places])
    listed = games_of(store, "ann", most=4)
    store.commit([finished("newer", "ann", at=1_900_000_000)])
    while page := games_of(store, "ann", listed[-1], 4):
        listed += page
    assert listed == places


def test_memory_lists_only_the_games_that_it_keeps():
    store = MemoryStore()
    store.commit([finished(f"t{n}", "ann", f"p{n}", at=n) for n in range(FINISHED_TABLES_KEPT + 1)])
    assert (len(games_of(store, "ann", most=1000)), games_of(store, "p0")) == (FINISHED_TABLES_KEPT, [])


def test_a_sweep_forgets_only_old_finished_tables_and_old_guests_with_no_seat(store):
    store.commit(
        [table("live", "seated", at=1), table("old", live=False, at=9), table("new", live=False, at=10)]
    )
    store.commit([Guest(b"%d" % n, f"old{n}", "Old", 19) for n in range(1200)])
    store.commit([Guest(b"seated", "seated", "Sid", 1), Guest(b"new", "new", "Nell", 20)])
    sweep(store, tables_before=10, guests_before=20)
    assert guest_count(store) == 2
    assert [name for name in ("live", "old", "new") if store.read(name)] == ["live", "new"]
    assert [token for token in (b"0", b"seated", b"new") if store.guest(token)] == [b"seated", b"new"]


@pytest.mark.parametrize("store", ["sqlite", "postgres"], indirect=True)
def test_a_reader_beside_the_writer_never_sees_a_gap(store):
    store.commit([table("A")])
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(lambda: [store.commit(moves("A", n + 1, n + 40)) for n in range(0, 4000, 40)])
        while not writing.done():
            seen = store.read("A").entries
            assert len(seen) % 40 == 0
            assert seen == entries("A", 1, len(seen))
            later = store.moves("A", 0)
            assert later == entries("A", 1, max(len(seen) - 40, len(later)))  # One may be under way.
    assert writing.result() == [set()] * 100


@pytest.mark.parametrize("seed", range(3))
def test_random_writes_with_restarts_read_back_as_if_applied_one_by_one(store, seed):
    chance, model = random.Random(seed), MemoryStore()
    players, seqs, names = [f"p{n}" for n in range(12)], {}, []

    def some_writes():
        if len(seqs) < 3 or chance.random() < 0.03:
            names.append(f"T{len(names)}")
            seqs[names[-1]] = 0
            return [table(names[-1], *chance.sample(players, 2))]
        name, roll = chance.choice(list(seqs)), chance.random()
        if roll < 0.02:
            del seqs[name]
            return [DropTable(name) if roll < 0.01 else table(name, live=False)]
        if roll < 0.2:
            return [table(name, *chance.sample(players, 2), head=chance.randbytes(4), out=tuple(players[:4]))]
        first, seqs[name] = seqs[name] + 1, seqs[name] + chance.randint(1, 12)
        return moves(name, first, seqs[name])

    for number in range(1, 161):
        batch = [write for _ in range(chance.randint(0, 20)) for write in some_writes()]
        assert store.commit(batch) == model.commit(batch)
        assert list(map(store.seats_of, players)) == list(map(model.seats_of, players))
        if number % 40 == 0:
            store.restart()
            model.reopen()
            assert claim_all(store) == claim_all(model)
            assert list(map(store.read, names)) == list(map(model.read, names))
