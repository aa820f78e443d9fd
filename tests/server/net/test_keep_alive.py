"""Several HTTP requests on one connection."""

from ipaddress import ip_network

import pytest
import trio
import trio.testing

from moguls.server.net.http import MAX_BEARER_BYTES, MAX_REQUEST_BYTES
from moguls.server.net.keep_alive import IDLE_TIMEOUT_S
from tests.server.net.raw import Raw, all_sockets_closed
from tests.support.http import HttpConnection, ask
from tests.support.peer import Peer
from tests.support.waiting import until

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"


async def idle_connections(world, addresses):
    connections = []
    for address in addresses:
        connections.append(await HttpConnection.to(world, address))
        assert (await connections[-1].ask("/healthz")).status == 200
    await trio.testing.wait_all_tasks_blocked()
    return connections


async def test_a_connection_serves_requests_and_then_a_websocket(live):
    connection = await HttpConnection.to(live)
    asked = ("/", "HEAD"), ("/nothing", "GET"), ("/healthz", "POST"), ("/", "GET")
    assert [(await connection.ask(*each)).status for each in asked] == [200, 404, 405, 200]
    await (await Peer.open(connection.stream, "cbor")).ask("hello", "welcome", name="Ann")


async def test_requests_that_come_together_are_all_answered_and_idleness_ends_it(world):
    raw = await (await Raw.sending(world, HEALTH * 200)).read()
    assert raw.received.count(b"200 OK") == 200
    assert trio.current_time() == pytest.approx(IDLE_TIMEOUT_S)


@pytest.mark.parametrize("head", [HEALTH.replace(b"1.1", b"1.0"), HEALTH[:-2] + b"Connection: close\r\n\r\n"])
async def test_a_client_that_wants_one_answer_is_not_kept(world, head):
    assert b"connection: close" in (await (await Raw.sending(world, head)).read(within=1)).head


async def test_answers_do_not_pile_up_for_a_client_that_reads_none(live, monkeypatch):
    pages = []
    monkeypatch.setattr(live.node.metrics, "render", lambda _: pages.append(1) or bytes(2**23))
    monkeypatch.setattr("moguls.server.http.acceptor.SEND_TIMEOUT_S", 0.1)
    await Raw.sending(live, HEALTH.replace(b"healthz", b"metrics") * 20)
    await until(lambda: pages)
    await all_sockets_closed(live)
    assert len(pages) == 1


@pytest.mark.config(per_address=1)
async def test_an_addresss_oldest_idle_connection_gives_way_to_its_websocket(world):
    stranger, oldest, *others = await idle_connections(world, ["192.0.2.2", *["192.0.2.1"] * 7])
    await world.player()
    assert await oldest.stream.receive_some() == b""
    assert [(await each.ask("/healthz")).status for each in (stranger, *others)] == [200] * 7
    assert world.node.acceptor.sockets.total == 8


@pytest.mark.config(max_connections=1)
async def test_idle_connections_do_not_fill_the_server(world):
    await idle_connections(world, [f"10.0.{n // 200}.{n % 200}" for n in range(510)])
    await world.player()
    assert world.node.acceptor.sockets.total == 501


async def test_a_stop_closes_idle_connections_at_once_and_keeps_no_more(world):
    [idle] = await idle_connections(world, ["192.0.2.1"])
    await world.node.stop()
    assert await idle.stream.receive_some() == b""
    assert (await ask(world, "/healthz")).headers["connection"] == "close"
    assert trio.current_time() < IDLE_TIMEOUT_S


@pytest.mark.config(per_address=1, trusted_proxies=(ip_network("192.0.2.1"),))
async def test_behind_a_proxy_each_request_counts_for_its_own_address(world):
    proxy, clients = await HttpConnection.to(world), ("203.0.113.1", "203.0.113.1", "203.0.113.2")
    assert [(await proxy.ask("/records/a", X_Forwarded_For=each)).status for each in clients] == [
        404,
        429,
        404,
    ]


@pytest.mark.parametrize(
    ("token", "padding", "status"),
    [(MAX_BEARER_BYTES, MAX_REQUEST_BYTES - 100, 200), (1, MAX_REQUEST_BYTES + 5000, 431), (40_000, 1, 431)],
)
async def test_a_bearer_token_has_room_of_its_own(world, token, padding, status):
    headers = {"Padding": "x" * padding, "Authorization": "Bearer " + "x" * token}
    assert (await ask(world, "/healthz", **headers)).status == status
