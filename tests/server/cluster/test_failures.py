"""What may befall a cluster, each time under the load tester's traffic."""

import signal

import pytest

from tests.server.cluster.nodes import await_play, cluster, require_clean_log, tables_of, traffic
from tests.server.cluster.relay import relay
from tests.server.store.postgres import outage
from tests.support.process import ServerProcess
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def await_takeover(tables, heirs):
    eventually(lambda: all(any(n.events("table.restored", table=t) for n in heirs) for t in tables))


def test_the_tables_of_a_killed_node_go_on_at_the_others():
    with cluster(3) as nodes, traffic(nodes) as results:
        victim, *heirs = nodes
        tables = tables_of(victim)
        victim.kill()
        await_takeover(tables, heirs)
    assert results["connections_lost"] > 0
    assert sum(len(heir.events("cluster.node_lost")) for heir in heirs) == 1


def test_a_node_frozen_past_its_lease_wakes_to_no_tables_and_serves_again():
    with cluster(2) as nodes, traffic(nodes):
        sleeper, heir = nodes
        tables = tables_of(sleeper)
        sleeper.process.send_signal(signal.SIGSTOP)
        await_takeover(tables, [heir])
        await_play(heir.store)
        sleeper.process.send_signal(signal.SIGCONT)
        eventually(lambda: len(sleeper.events("cluster.joined")) == 2)
        assert sleeper.events("cluster.lease_lost")
        assert tables_of(sleeper) & tables == set()
        assert heir.stop() == 0
        await_takeover(tables, [sleeper])


def test_the_players_of_a_node_that_alone_has_lost_the_database_are_sent_to_their_tables():
    with cluster(1) as [heir], relay() as line, ServerProcess("--store", line.url(heir.store)) as lonely:
        lonely.store = heir.store
        with traffic([lonely, heir]):
            tables = tables_of(lonely)
            line.cut()
            await_takeover(tables, [heir])
            await_play(heir.store)
            assert lonely.wait_for("cluster.cut_off")["tables"] >= len(tables)
            assert lonely.get("/readyz")[0] == 503
            line.mend()
            eventually(lambda: len(lonely.events("cluster.joined")) == 2)
            assert heir.stop() == 0
            await_takeover(tables, [lonely])
    require_clean_log(lonely)


def test_play_waits_for_a_restart_and_for_a_crash_of_the_database():
    with cluster(2) as nodes, traffic(nodes) as results:
        for mode in ("fast", "immediate"):
            with outage(mode):
                eventually(lambda: [node.get("/readyz")[0] for node in nodes] == [503, 503])
            eventually(lambda: [node.get("/readyz")[0] for node in nodes] == [200, 200])
            await_play(nodes[0].store)
    assert results["pauses"] > 0


def test_an_upgrade_is_rolled_without_waiting_for_a_lease():
    with cluster(2) as nodes, traffic(nodes):
        for node, other in (nodes, reversed(nodes)):
            tables = tables_of(node)
            assert node.stop() == 0
            assert node.events("cluster.handed_over")
            assert tables_of(node) == set()
            await_takeover(tables, [other])
            node.start()
            await_play(node.store)
    assert [node.events("cluster.node_lost") for node in nodes] == [[], []]
