"""The admin view of a real cluster, always asked at the node that does not have the table."""

import pytest

from tests.server.admin.calls import TOKEN, call_process
from tests.server.cluster.nodes import cluster
from tests.server.observe.reading import moguls
from tests.support.games import begin
from tests.support.peer import Peer
from tests.support.process import ServerProcess
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def statuses(server):
    return {node["node"]: node for node in call_process(server, "status")[1]["nodes"]}


@pytest.fixture(scope="module")
def nodes():
    with cluster(2, "--admin-token", TOKEN) as nodes:
        eventually(lambda: all(len(statuses(node)) == 2 for node in nodes))
        yield nodes


async def test_a_table_is_found_inspected_and_acted_on_from_another_node(nodes):
    near, far = nodes
    peers = [await Peer.dial(far.port) for _ in range(3)]
    for number, peer in enumerate(peers):
        await peer.ask("hello", "welcome", name=f"Zoë {number}")
    first, second, third = await begin(peers, private=True)
    table = first.table["table"]

    assert statuses(near)[far.ws_url]["tables"]["running"] == 1
    for query in ("zo%C3%AB+2", third.player):
        [listed] = call_process(near, f"tables?q={query}")[1]["tables"]
        assert (listed["table"], listed["node"]) == (table, far.ws_url)
    assert call_process(near, f"tables/{table}")[1]["snapshot"]["state"] == first.state
    assert "This is the opening." in moguls("inspect", table, "--store", near.store).stdout

    assert call_process(near, "announce", {"text": "Hello, all."})[0] == 200
    await first.expect("notice", text="Hello, all.")
    assert call_process(near, f"tables/{table}/remove", {"player": "nobody"})[1]["error"] == "no_such_player"
    assert call_process(near, f"tables/{table}/remove", {"player": third.player})[0] == 200
    await third.expect("left", reason="removed")
    assert call_process(near, f"tables/{table}/close", {})[0] == 200
    await second.expect("left", reason="closed")
    assert call_process(near, f"tables/{table}")[1]["closed"]
    far.wait_for("admin.close", table=table)
    near.wait_for("admin.forwarded", path=f"/admin/api/tables/{table}/close", node=far.ws_url)
    assert [len(node.events("admin.announce")) for node in nodes] == [1, 1]
    for peer in peers:
        await peer.reset()


def test_another_node_is_drained_and_undrained(nodes):
    near, far = nodes
    for draining, readiness in ((True, [200, 503]), (False, [200, 200])):
        assert call_process(near, "drain", {"node": far.ws_url, "draining": draining})[0] == 200
        assert [node.get("/readyz")[0] for node in nodes] == readiness


@pytest.mark.parametrize("fault", ["another token", "another node's address"])
def test_a_node_that_cannot_be_asked_is_listed_with_the_cause(nodes, fault):
    near, far = nodes
    flags = (
        ["--admin-token", TOKEN + "x"] if fault == "another token" else ["--advertise", f"{far.ws_url}/ws"]
    )
    with ServerProcess("--store", near.store, *flags) as odd:
        url = odd.wait_for("cluster.joined")["url"]
        eventually(lambda: url in statuses(near))
        listed = statuses(near)
        assert (listed[url]["error"], listed[far.ws_url]["ready"]) == ("node_unreachable", True)
        assert "the same --admin-token" in listed[url]["message"]
        odd.stop()
