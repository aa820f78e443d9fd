"""A primary and a real streaming standby, both named in the store's URL."""

import socket
from contextlib import ExitStack, closing, suppress

import pytest

from deploy.cluster.postgres import find_programs, temporary_postgres
from moguls.server.store.interface import StoreError
from moguls.server.store.postgres import PostgresStore
from tests.server.store.postgres import new_database, sql
from tests.server.store.writes import claim_all, entries, moves, table
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

EITHER_ORDER = pytest.mark.parametrize("order", [1, -1], ids=["primary first", "standby first"])


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def pair(opened):
    programs = find_programs() or pytest.skip("PostgreSQL is not installed")
    settings = "fsync=off", "wal_retrieve_retry_interval=50ms"
    primary = opened(temporary_postgres(programs, *settings))
    return primary, opened(temporary_postgres(programs, *settings, primary=primary))


@pytest.fixture
def node(pair, opened):
    return lambda url, **options: opened(closing(PostgresStore(url, **options)))


def url_of(servers, options=""):
    hosts = ",".join(f"127.0.0.1:{server.port}" for server in servers)
    return f"postgresql://moguls:{servers[0].password}@{hosts}/postgres{options}"


def await_replay(primary, standby):
    [(written,)] = sql(primary.url(), "SELECT pg_current_wal_lsn()")
    eventually(lambda: sql(standby.url(), "SELECT pg_last_wal_replay_lsn() >= %s", written) == [(True,)])


def retried(call, *arguments):
    """As a node does while its store is away."""
    results = []

    def attempt():
        with suppress(StoreError):
            results.append(call(*arguments))
        return results

    eventually(attempt)
    return results[0]


def test_nodes_wait_for_a_primary_that_restarts_while_a_reader_uses_the_standby(pair, node):
    primary, standby = pair
    urls = [url_of(pair), url_of(pair[::-1])]
    urls += [
        url_of(pair[::-1], f"?target_session_attrs={target}")
        for target in ("any", "prefer-standby", "primary", "read-write")
    ]
    stores = {f"T{number}": node(url) for number, url in enumerate(urls)}
    for name, store in stores.items():
        store.commit([table(name), *moves(name, 1, 1)])
    await_replay(primary, standby)

    primary.stop()
    with pytest.raises(StoreError):
        stores["T0"].commit(moves("T0", 2, 2))
    with pytest.raises(StoreError):
        stores["T0"].read("T0")
    for url in (url_of(pair), standby.url(), url_of(pair, "?target_session_attrs=standby")):
        assert node(url, read_only=True).read("T0").entries == entries("T0", 1, 1)

    primary.start()
    for name, store in stores.items():
        assert retried(store.commit, moves(name, 2, 2)) == set()
        assert retried(store.read, name).entries == entries(name, 1, 2)


@EITHER_ORDER
def test_a_node_keeps_its_tables_through_a_promotion_that_loses_nothing(pair, node, order):
    primary, standby = pair
    store = node(url_of(pair[::order]))
    store.commit([table("A"), *moves("A", 1, 3)])
    await_replay(primary, standby)
    primary.stop("immediate")
    standby.promote()
    assert retried(store.commit, moves("A", 4, 4)) == set()
    assert retried(store.read, "A").entries == entries("A", 1, 4)


def test_reads_and_writes_leave_a_primary_that_turns_read_only(pair, node):
    primary, standby = pair
    store = node(url_of(pair))
    store.commit([table("A"), *moves("A", 1, 1)])
    assert store.read("A").entries == entries("A", 1, 1)
    sql(primary.url(), "ALTER SYSTEM SET default_transaction_read_only = on")
    sql(primary.url(), "SELECT pg_reload_conf()")
    eventually(lambda: sql(primary.url(), "SHOW transaction_read_only") == [("on",)])
    await_replay(primary, standby)
    standby.promote()
    assert retried(store.commit, moves("A", 2, 2)) == set()
    assert retried(store.read, "A").entries == entries("A", 1, 2)


def test_a_node_that_is_ahead_of_the_promoted_standby_goes_back_and_leaves_no_gap(pair, node):
    primary, standby = pair
    store = node(url_of(pair))
    store.commit([table("A"), *moves("A", 1, 3)])
    await_replay(primary, standby)
    standby.stop()
    store.commit([*moves("A", 4, 6), table("lost"), *moves("lost", 1, 1)])
    primary.stop("immediate")
    standby.start()
    standby.promote()

    assert retried(store.commit, [*moves("A", 7, 7), *moves("lost", 2, 2)]) == {"A", "lost"}
    assert {name: stored.entries for name, stored in claim_all(store).items()} == {"A": entries("A", 1, 3)}
    assert store.commit(moves("A", 4, 4)) == set()
    assert store.read("A").entries == entries("A", 1, 4)


def test_a_node_cannot_write_under_a_lease_that_has_been_given_its_lost_epoch(opened):
    url = new_database()
    old, new = (opened(closing(PostgresStore(url))) for _ in range(2))
    old.commit([table("A"), *moves("A", 1, 3)])
    sql(url, "TRUNCATE moguls.nodes, moguls.journal RESTART IDENTITY; UPDATE moguls.tables SET epoch = NULL")
    assert (set(claim_all(new)), new.lease().epoch) == ({"A"}, old.lease().epoch)
    new.commit(moves("A", 1, 1))
    assert old.commit(moves("A", 4, 4)) == {"A"}
    assert old.read("A").entries == entries("A", 1, 1)


def test_a_node_starts_although_the_first_host_is_silent(opened):
    silent = opened(socket.create_server(("127.0.0.1", 0)))
    url = new_database().replace("@", f"@127.0.0.1:{silent.getsockname()[1]},") + "?connect_timeout=2"
    store = opened(closing(PostgresStore(url)))
    assert store.commit([table("A")]) == set()
    assert store.read("A").head == b"head"


@pytest.mark.parametrize("target", ["standby", "read-only", "primry"])
def test_a_url_that_rules_out_the_primary_is_refused_for_writing(target):
    with pytest.raises(StoreError, match=f"target_session_attrs={target}, but this command has to write"):
        PostgresStore(f"postgresql://127.0.0.1:1/moguls?target_session_attrs={target}")
