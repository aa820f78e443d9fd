"""Several PostgreSQL stores on one database: who may write, and when tables change hands."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest

from moguls.server.store.interface import DropTable, Guest, StoreError
from moguls.server.store.postgres import PostgresStore, schema
from tests.server.store.postgres import new_database, outage, shared_postgres, sql
from tests.server.store.writes import claim_all, entries, moves, pack_all, table

pytestmark = pytest.mark.slow


@pytest.fixture
def url():
    return new_database()


@pytest.fixture
def node(url):
    with ExitStack() as opened:
        yield lambda **options: opened.enter_context(closing(PostgresStore(url, **options)))


def revoke(url, store):
    sql(url, "SELECT moguls.revoke(%s)", store.lease().epoch)


def lose_next_answer(database):
    """The statement takes effect, but its caller gets an error."""

    def run(*arguments):
        del database.run
        database.run(*arguments)
        raise StoreError("lost")

    database.run = run


def test_nodes_that_start_together_build_and_migrate_the_schema_once(url):
    def start_together():
        with ThreadPoolExecutor(6) as threads:
            list(threads.map(lambda _: PostgresStore(url).close(), range(6)))
        return sql(url, "SELECT version FROM moguls.format")

    version = len(schema.MIGRATIONS)
    assert start_together() == [(version,)]
    schema.MIGRATIONS.append("CREATE TABLE moguls.later (x int)")
    try:
        assert start_together() == [(version + 1,)]
    finally:
        schema.MIGRATIONS.pop()
    with pytest.raises(StoreError, match="from a newer Moguls"):
        PostgresStore(url)


def test_a_reader_creates_no_schema_and_takes_no_lease(url, node):
    with pytest.raises(StoreError, match="has no store"):
        node(read_only=True)
    node().commit([table("A")])
    reader = node(read_only=True)
    assert reader.read("A").head == b"head"
    with pytest.raises(StoreError, match="only for reading"):
        reader.claim()


def test_a_node_cannot_touch_a_table_of_another(node):
    owner, other = node(), node()
    owner.commit([table("A", "ann")])
    assert other.claim() == []
    for write in (*moves("A", 64, 64), table("A", "bob", head=b"other"), DropTable("A")):
        assert other.commit([write, table("B")]) == {"A"}
    stored = owner.read("A")
    assert (stored.head, stored.entries, stored.checkpoint) == (b"head", [], None)
    assert [owner.seats_of("ann"), owner.seats_of("bob"), owner.read("B").table] == [[("A", False)], [], "B"]


def test_a_node_lets_go_only_of_its_own_tables_and_then_cannot_write_to_them(node):
    old, new = node(), node()
    old.commit([table("A"), table("B"), *moves("A", 1, 1)])
    new.release(["B"])
    old.release(["A"])
    assert set(claim_all(new)) == {"A"}
    assert old.commit([*moves("A", 2, 2), *moves("B", 1, 1)]) == {"A"}
    assert [new.read(name).entries for name in "AB"] == [entries("A", 1, 1), entries("B", 1, 1)]


def test_a_revoked_node_learns_of_all_its_tables_and_writes_to_none(url, node):
    old, new = node(), node()
    old.commit([table("A"), table("idle"), *moves("A", 1, 1)])
    revoke(url, old)
    assert set(claim_all(new)) == {"A", "idle"}
    guest = Guest(b"g", "ann", "Ann", 1.0)
    assert old.commit([*moves("A", 2, 2), guest]) == {"A", "idle"}
    assert (new.read("A").entries, new.guest(b"g")) == (entries("A", 1, 1), guest)
    assert old.commit([table("C"), *moves("C", 1, 1)]) == set()


def test_a_revoked_node_takes_its_tables_again_only_after_hearing_that_it_lost_them(url, node):
    store = node()
    store.commit([table("A")])
    revoke(url, store)
    store.lease().renew()
    assert store.claim() == []
    assert store.commit(moves("A", 1, 1)) == {"A"}
    assert claim_all(store)["A"].entries == []


def test_a_node_frozen_between_its_commit_and_the_answer_tells_nobody(url, node):
    store = node(lease_s=0.2)
    store.commit([table("A")])

    def frozen(*arguments):
        del store._writes.run
        answer = store._writes.run(*arguments)
        time.sleep(0.25)
        sql(url, "SELECT moguls.revoke(NULL)")
        return answer

    store._writes.run = frozen
    assert store.commit(moves("A", 1, 1)) == {"A"}


def test_every_acknowledged_move_reaches_the_claimants_who_race_a_writing_owner(url, node):
    owner, names, acknowledged = node(), [f"T{n}" for n in range(200)], [0]
    owner.commit([table(name) for name in names])

    def write_until_fenced():
        while not owner.commit([m for name in names[:8] for m in moves(name, *[acknowledged[0] + 1] * 2)]):
            acknowledged[0] += 1

    with ThreadPoolExecutor(3) as threads:
        writing = threads.submit(write_until_fenced)
        while acknowledged[0] < 20 and not writing.done():
            time.sleep(0.01)
        revoke(url, owner)
        first, second = threads.map(claim_all, [node(), node()])
    writing.result()
    assert sorted([*first, *second]) == sorted(names)
    assert {(first | second)[name].entries[-1][0] for name in names[:8]} == set(acknowledged)


def test_a_commit_or_claim_with_an_unknown_outcome_is_settled_by_repeating_it(node):
    first, second, batch = node(), node(), [table("A"), *moves("A", 1, 3)]
    lose_next_answer(first._writes)
    with pytest.raises(StoreError):
        first.commit(batch)
    assert first.commit(batch) == set()
    first.close()
    lose_next_answer(second._writes)
    with pytest.raises(StoreError):
        second.claim()
    assert claim_all(second)["A"].entries == entries("A", 1, 3)


def test_an_abandoned_attempt_that_arrives_late_does_not_undo_a_later_commit(node):
    store, delayed = node(), []

    def delay(*arguments):
        del store._writes.run
        delayed.extend(arguments)
        raise StoreError("no answer")

    store._writes.run = delay
    with pytest.raises(StoreError):
        store.commit([table("A", head=b"old")])
    store.commit([table("A", head=b"old")])
    store.commit([table("A", head=b"new")])
    store._writes.run(*delayed)
    assert store.read("A").head == b"new"


def test_after_an_outage_a_node_gives_the_others_a_whole_lease_to_come_back(node):
    judge, silent = node(lease_s=1).lease(), node(lease_s=1).lease()
    with outage(), pytest.raises(StoreError):
        judge.renew()
    back_at, revoked = time.monotonic(), []
    while not revoked:
        with suppress(StoreError):
            judge.renew()
            revoked = judge.revoke_expired()
        time.sleep(0.05)
    assert revoked == [silent.epoch]
    assert time.monotonic() - back_at >= 1


@pytest.mark.parametrize(
    "grant",
    [
        "CREATE SCHEMA moguls AUTHORIZATION {0}",
        "CREATE SCHEMA moguls; GRANT USAGE, CREATE ON SCHEMA moguls TO {0}",
    ],
    ids=["owner", "grants"],
)
def test_a_schema_that_an_administrator_made_for_the_role_is_enough(url, grant):
    name = url.rpartition("/")[2]
    sql(url, f"CREATE ROLE {name} LOGIN PASSWORD '{shared_postgres().password}'")
    sql(url, f"REVOKE ALL ON DATABASE {name} FROM PUBLIC")
    sql(url, f"GRANT CONNECT ON DATABASE {name} TO {name}")
    own_url = url.replace("//moguls:", f"//{name}:")
    with pytest.raises(StoreError, match="permission denied for database"):
        PostgresStore(own_url)
    sql(url, grant.format(name))
    with closing(PostgresStore(own_url)) as store:
        store.commit([table("A", live=False), *moves("A", 1, 3)])
        pack_all(store)
        assert store.moves("A", 0) == entries("A", 1, 3)
        assert store.upkeep.space().used > 0
