"""Whatever an address asks for is charged to one budget, and past that the address waits."""

import gc
from functools import partial
from ipaddress import ip_network

import cbor2
import pytest
import trio
from wsproto import events

from moguls.server import costs
from moguls.server.budget import PEAK, SAVED_UP_S, Budget, Budgets
from moguls.server.config import Config
from moguls.server.gateway.rate_limit import address_budgets
from tests.support.games import begin
from tests.support.http import HttpConnection, ask
from tests.support.peer import Rejected
from tests.support.waiting import until
from tests.support.world import open_world

HERE, ELSEWHERE = "192.0.2.1", "198.51.100.7"
ADMIN = "an-admin-token-of-some-length"
PER_S = 1000
LIMITS = {"rate": Config().rate, "per_address": Config().per_address}
PROXIES = (ip_network("192.0.2.0/24"),)
default_limits = pytest.mark.config(**LIMITS)


async def work_done(budget, seconds, cost=1):
    done = 0
    with trio.move_on_after(seconds):
        while True:
            await budget.wait(cost)
            done += cost
    return done


async def test_savings_are_spent_at_the_peak_rate_and_then_the_usual_one_holds(autojump_clock):
    budget = Budget(100)
    assert await work_done(budget, 2) == pytest.approx(2 * 100 * PEAK, abs=5)
    assert await work_done(budget, 18) == pytest.approx(100 * (SAVED_UP_S + 20 - 2 * PEAK), abs=5)
    assert await work_done(budget, 10) == pytest.approx(1000, abs=2)


async def test_one_costly_task_does_not_starve_another_of_its_address(autojump_clock):
    budget = Budget(100)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(work_done, budget, 30, 50)
        await trio.sleep(20)
        with trio.fail_after(1.1):  # The debt of one turn, and the turn that was already waiting.
            await budget.wait(1)


async def test_no_debt_lasts_long(autojump_clock):
    budget = Budget(100)
    budget.charge(1e9)
    assert not budget.take(1)
    await trio.sleep(2.01)
    assert budget.take(1)


async def test_a_debt_outlives_its_connection_and_quiet_addresses_are_forgotten(autojump_clock):
    budgets = Budgets(100)
    held = budgets.of("held")
    budgets.of(HERE).charge(1e9)
    gc.collect()
    assert budgets.of(HERE).in_debt
    for number in range(5000):
        budgets.of(str(number)).charge(1)
        await trio.sleep(1)
    assert len(budgets._held) < 1100
    assert budgets.of("held") is held


@pytest.mark.parametrize(
    ("options", "per_s"),
    [({}, 1000), ({"rate": 1}, 1000), ({"rate": 100}, 2000), ({"per_address": 300}, 3000)],
)
async def test_the_budget_grows_with_either_limit(options, per_s, autojump_clock):
    budget = address_budgets(Config(**options)).of(HERE)
    assert await work_done(budget, 1, cost=5) == pytest.approx(per_s * PEAK, rel=0.02)


@pytest.mark.parametrize("lifted", ["rate", "per_address"])
async def test_lifting_either_limit_lifts_the_budget(lifted):
    budget = address_budgets(Config(**{lifted: 0})).of(HERE)
    budget.charge(1e9)
    assert budget.take(1)


NESTED = cbor2.dumps({b"type": b"ping", b"x": [[[]]] * 1900})


async def large_messages(world, peer):
    await peer.emit(events.BytesMessage(NESTED))
    await peer.expect("pong")
    return len(NESTED) * costs.FRAME_BYTE


async def snapshots(world, peer):
    return len(cbor2.dumps(await peer.ask("sync", "snapshot"))) * costs.BYTE_ENCODED


async def pings(world, peer):
    await peer.emit(events.Ping())
    await peer._next_event()
    return costs.OTHER_FRAME


async def files(world, peer):
    await world.http("/static/styles/base.css")
    return costs.SOCKET + costs.HTTP_ANSWER


async def chunks(world, peer):
    stream = await world.stream()
    head = b"GET /healthz HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
    await stream.send_all(head + b"1\r\na\r\n" * 200 + b"0\r\n\r\n")
    assert (await stream.receive_some()).startswith(b"HTTP/1.1 200")
    await stream.aclose()
    return costs.SOCKET + costs.HTTP_ANSWER + 200 * (2 * costs.HTTP_ITEM_READ + costs.HTTP_CHUNK_READ)


async def too_many_chunks(world, peer):
    stream = await world.stream()
    head = b"GET /healthz HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
    await stream.send_all(head + b"1\r\na\r\n" * 201)
    assert (await stream.receive_some()).startswith(b"HTTP/1.1 413")
    await stream.aclose()
    return costs.SOCKET + costs.HTTP_ANSWER + 201 * (2 * costs.HTTP_ITEM_READ + costs.HTTP_CHUNK_READ)


async def sockets(world, peer):
    stream = await world.stream()
    await stream.send_all(b"nonsense\r\n\r\n")
    await stream.receive_some()
    await stream.aclose()
    return costs.SOCKET + costs.HTTP_ANSWER


@default_limits
@pytest.mark.parametrize(
    "request_one", [large_messages, snapshots, pings, files, chunks, too_many_chunks, sockets]
)
async def test_each_kind_of_request_waits_for_the_budget_and_no_other_address_does(world, request_one):
    peer, _ = await begin(await world.players(2), turn_seconds=0)
    mover, _ = await begin(await world.players(2, address=ELSEWHERE), turn_seconds=0)
    await peer.catch_up()
    budget = world.node.connections.players[peer.player].connection.budget
    for _ in range(10):
        budget.charge(2 * PER_S)
        await trio.sleep(0.01)
    await budget.wait()
    began_at, least_cost = trio.current_time(), 0
    for _ in range(50):
        least_cost += await request_one(world, peer)
    assert trio.current_time() - began_at > 0.95 * least_cost / PER_S
    assert [line["address"] for line in world.events("address.throttled")] == [HERE]
    budget.charge(2 * PER_S)
    with trio.fail_after(0.001):
        await mover.act("roll")


@default_limits
async def test_moves_that_wait_for_the_budget_are_all_made_in_order_and_are_not_called_slow(world):
    mover, _ = await begin(await world.players(2), turn_seconds=0)
    world.node.connections.players[mover.player].connection.budget.charge(1e9)
    for number in range(10):
        await mover.send("ping", ref=number)
    await mover.act("roll")
    assert [each["ref"] for each in mover.seen if each["type"] == "ok"] == list(range(10))
    assert not world.events("table.slow")


@pytest.mark.config(**LIMITS, trusted_proxies=PROXIES)
@pytest.mark.parametrize("proxied", [False, True])
async def test_twelve_friends_load_the_page_and_sit_down_within_their_savings(world, proxied):
    root = trio.Path(__file__).parents[3]
    names = [
        path for folder in ("server/web", "protocol/js/src") for path in await (root / folder).rglob("*")
    ]
    paths = [
        f"/static/{each.relative_to(root)}" for each in names if each.suffix in (".js", ".css", ".woff2")
    ]
    like_a_browsers = {f"X_{number}": "x" * 15 + "," + "x" * 15 for number in range(14)}
    headers = {"Accept_Encoding": "gzip", "X_Forwarded_For": ELSEWHERE, **like_a_browsers}

    async def load(share):
        # nginx makes a connection for each request.
        fetch = partial(ask, world) if proxied else (await HttpConnection.to(world, ELSEWHERE)).ask
        assert {(await fetch(path, **headers)).status for path in share} == {200}

    async with trio.open_nursery() as nursery:
        for _ in range(12):
            for first in range(6):
                nursery.start_soon(load, paths[first::6])
    await begin(await world.players(12, address=ELSEWHERE))
    assert not world.events("address.throttled")


@pytest.mark.config(**LIMITS, admin_token=ADMIN)
@pytest.mark.parametrize(("token", "charged"), [(ADMIN, False), ("", True)])
async def test_the_admin_api_is_free_only_with_the_token(world, token, charged):
    connection, began_at = await HttpConnection.to(world), trio.current_time()
    for _ in range(100):
        await connection.ask("/admin/api/status", **({"Authorization": f"Bearer {token}"} if token else {}))
    assert (trio.current_time() - began_at > 90 * costs.HTTP_ANSWER / (PER_S * PEAK)) == charged


@pytest.mark.config(**LIMITS, trusted_proxies=PROXIES)
async def test_behind_a_proxy_each_request_is_charged_to_its_own_client(world):
    greedy = await world.player(headers=[(b"x-forwarded-for", b"203.0.113.1")])
    world.node.connections.players[greedy.player].connection.budget.charge(1e9)
    proxy, began_at = await HttpConnection.to(world), trio.current_time()
    await proxy.ask("/healthz", X_Forwarded_For="203.0.113.2")
    assert trio.current_time() - began_at < 0.01
    await proxy.ask("/healthz", X_Forwarded_For="203.0.113.1")
    assert trio.current_time() - began_at > 1.9


@pytest.mark.config(rate=50, per_address=1, trusted_proxies=PROXIES)
@pytest.mark.parametrize("path", ["/healthz", "/ws"])
async def test_requests_that_a_client_leaves_with_a_proxy_do_not_pile_up(world, path):
    greedy = await world.player(headers=[(b"x-forwarded-for", b"203.0.113.1")])
    world.node.connections.players[greedy.player].connection.budget.charge(1e9)
    for _ in range(50):
        async with await world.stream() as stream:
            await stream.send_all(f"GET {path} HTTP/1.1\r\nHost: x\r\n".encode())
            await stream.send_all(b"X-Forwarded-For: 203.0.113.1\r\n\r\n")
            await trio.sleep(0.001)
    assert world.node.acceptor.sockets.total == 1 + 12
    assert (await ask(world, "/healthz", X_Forwarded_For="203.0.113.1")).status == 429
    assert (await ask(world, "/healthz", X_Forwarded_For="203.0.113.2")).status == 200
    await trio.sleep(3)
    assert (await ask(world, "/healthz", X_Forwarded_For="203.0.113.1")).status == 200


@pytest.mark.config(per_address=10)
async def test_handshakes_have_a_rate(world):
    for _ in range(50):
        await (await world.connect()).close(1000)
        await trio.sleep(0.001)
    with pytest.raises(Rejected, match="429"):
        await world.connect()
    assert world.events("connection.refused", code="handshake_rate")
    await world.connect(address=ELSEWHERE)
    await trio.sleep(0.5)
    await world.connect()


async def test_a_full_address_that_is_in_debt_is_hung_up_on_without_an_answer():
    async with open_world(rate=50, per_address=1) as world:
        world.listen()
        peer = await world.player()
        for _ in range(6):
            await world.stream()
        budget = world.node.connections.players[peer.player].connection.budget
        await until(lambda: world.node.acceptor.sockets.total == 7 and not budget.in_debt)
        assert (await world.http("/healthz"))[0] == 429
        budget.charge(1e9)
        assert await (await world.stream()).receive_some() == b""
        assert world.node.metrics.refusals["address_full"] == 2
