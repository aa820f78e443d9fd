"""The results feed and the webhook."""

import json

import pytest
import trio

from moguls.server.backend import webhook
from moguls.server.config import Webhook
from moguls.server.store.interface import AppendMove, QueueWebhook, SaveTable
from tests.server.admin.calls import TOKEN, call
from tests.server.backend.scenes import check_backend_scenes
from tests.server.backend.studio import ok, studio
from tests.server.observe.scraping import scrape
from tests.server.store.make_fixture import unpack_fixture
from tests.server.store.postgres import sql
from tests.server.store.scenes import peers_of
from tests.server.store.writes import finished
from tests.support.games import begin, catch_up
from tests.support.process import ServerProcess
from tests.support.receiver import SECRET, Receiver
from tests.support.waiting import until
from tests.support.world import ShakyStore, open_world

pytestmark = pytest.mark.config(admin_token=TOKEN)


async def finish_a_game(peers):
    """Seat 0 resigns. Returns the table."""
    await catch_up(peers)
    loser, _ = await begin(peers)
    await loser.act("resign")
    await catch_up(peers)
    return loser.table["table"]


async def test_a_reader_follows_the_feed_page_by_page_and_by_player(world):
    ann, bob, cy = await world.players(3)
    start = (await call(world, "results"))[1]
    assert start["results"] == []
    assert (await call(world, "results?after=%0A&here=1"))[1] == start
    tables = [await finish_a_game(pair) for pair in ([ann, bob], [ann, cy], [bob, cy])]
    seen, cursor = [], start["next"]
    for size in (2, 1, 0, 0):
        page = (await call(world, f"results?after={cursor}&player=&limit=2"))[1]
        assert len(page["results"]) == size
        seen, cursor = seen + page["results"], page["next"]
    assert [result["table"] for result in seen] == tables
    assert (await call(world, f"results?player={bob.player}"))[1]["results"] == [seen[0], seen[2]]
    assert (await bob.ask("history", "games"))["games"] == [seen[2], seen[0]]


async def test_only_the_backend_sees_the_reference(world, autojump_clock):
    ann = await world.player()
    match = {"players": [ann.player], "bots": ["easy"], "reference": "order-17"}
    await ann.ask("join", "snapshot", table=(await call(world, "tables", match))[1]["table"])
    await ann.act("resign")
    [result] = (await call(world, "results"))[1]["results"]
    assert result.pop("reference") == "order-17"
    assert (await ann.ask("history", "games"))["games"] == [result]
    assert "order-17" not in json.dumps(ann.seen)


async def test_a_damaged_game_does_not_shorten_a_page(world):
    world.node.store.sync.commit([finished("damaged", "someone")])
    table = await finish_a_game(await world.players(2))
    assert [each["table"] for each in (await call(world, "results?limit=1"))[1]["results"]] == [table]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("after=x", "$.after"),
        ("after=-1", "$.after"),
        ("cursor=7", "`cursor`"),
        ("after=7", "past the end"),
        ("limit=0", "$.limit"),
        ("limit=1001", "$.limit"),
        ("player=%00", "$.player"),
    ],
)
async def test_a_wrong_query_names_its_cause(world, query, cause):
    status, answer = await call(world, f"results?{query}")
    assert status == 400
    assert cause in answer["message"]


@pytest.mark.parametrize("name", ["format-1", "postgres-1"])
def test_the_games_of_a_released_store_are_in_the_feed_and_send_no_webhook(tmp_path, name):
    store, scenes = unpack_fixture(name, tmp_path)
    flags = "--store", store, "--admin-token", TOKEN, "--keep-days", 100_000
    with Receiver(status=500) as receiver, ServerProcess(*flags, *receiver.flags) as server:
        results, closed = ok(server, "GET", "results")["results"], scenes["closed"]
        assert [each["table"] for each in results] == [
            scenes["tables"]["finished"][0]["table"],
            closed["table"],
        ]
        assert ok(server, "GET", f"results?player={closed['player']}")["results"] == results[1:]
        assert ok(server, "GET", "status?here=1")["webhook"] == {"waiting": 0}


@pytest.mark.parametrize("name", ["format-4", "postgres-4"])
@pytest.mark.slow
async def test_stored_bans_reservations_cursors_and_webhooks_still_hold(tmp_path, name):
    store, scenes = unpack_fixture(name, tmp_path)
    flags = "--store", store, "--admin-token", TOKEN, "--keep-days", 100_000
    with Receiver() as receiver, ServerProcess(*flags, *receiver.flags) as server:
        async with peers_of(server) as hello:
            await check_backend_scenes(server, hello, receiver, scenes["backend"])


async def test_the_webhook_is_stored_in_the_commit_of_the_last_move():
    commits = []

    class Watched(ShakyStore):
        def commit(self, writes):
            commits.append({type(write) for write in writes})
            return super().commit(writes)

    with Receiver() as receiver:
        async with open_world(Watched(), webhook=Webhook(receiver.url, SECRET)) as world:
            await finish_a_game(await world.players(2))
    assert [kinds for kinds in commits if QueueWebhook in kinds] == [{AppendMove, QueueWebhook, SaveTable}]


async def test_without_a_webhook_nothing_is_queued(world):
    await finish_a_game(await world.players(2))
    assert world.node.store.sync.outbox.backlog().games == 0
    assert "webhook" not in (await call(world, "status?here=1"))[1]


@pytest.mark.parametrize("status", [500, 410, 307, None])
@pytest.mark.slow
async def test_a_result_is_sent_again_under_one_id_until_it_is_taken(monkeypatch, status):
    if status is None:
        monkeypatch.setattr(webhook, "TIMEOUT_S", 1.0)
    with Receiver(status) as receiver:
        async with open_world(admin_token=TOKEN, webhook=Webhook(receiver.url, SECRET)) as world:
            table = await finish_a_game(await world.players(2))
            await until(
                lambda: world.events("webhook.failed", attempts=2) and world.node.levels().webhook.waiting
            )
            metrics = await scrape(world)
            assert (metrics["webhook_backlog"], metrics["webhook_oldest_seconds"] > 0) == (1, True)
            monkeypatch.undo()
            receiver.status = 204
            await until(lambda: not world.node.levels().webhook.waiting)
            [result] = (await call(world, "results"))[1]["results"]
    body = {"type": "game.finished", "timestamp": result["finished_at"], "data": result}
    assert receiver.taken == [(f"msg_{table}", body)]
    assert receiver.attempts == receiver.taken * len(receiver.attempts)
    assert str(status or "longer than 1 s") in world.events("webhook.failed")[0]["cause"]


def test_the_wait_between_attempts_doubles_up_to_five_minutes():
    assert list(map(webhook.retry_delay_s, (1, 2, 3, 9, 10, 100_000))) == [1, 2, 4, 256, 300, 300]


async def test_games_finish_while_the_receiver_hangs(monkeypatch):
    monkeypatch.setattr(webhook, "TIMEOUT_S", 600)
    with Receiver(status=None) as receiver:
        async with open_world(webhook=Webhook(receiver.url, SECRET)) as world:
            peers = await world.players(2)
            await finish_a_game(peers)
            await until(lambda: receiver.attempts)
            for _ in range(2 * webhook.SENT_AT_ONCE):
                await finish_a_game(peers)
            assert world.node.store.sync.outbox.backlog().games == 2 * webhook.SENT_AT_ONCE + 1


async def test_games_finish_while_name_lookups_hold_all_the_shared_threads():
    async with open_world(offload=None) as world:
        pool = trio.to_thread.current_default_thread_limiter()
        for lookup in range(pool.total_tokens):
            await pool.acquire_on_behalf_of(lookup)
        await finish_a_game(await world.players(2))
        assert world.events("table.finished")


@pytest.mark.slow
async def test_nodes_share_the_sending_and_send_each_result_once(tmp_path):
    with Receiver() as receiver:
        async with studio("cluster", tmp_path, *receiver.flags) as (*nodes, hello):
            pairs = [[await hello(node, name=name) for name in "AB"] for node in nodes]
            tables = [await finish_a_game(pair) for _ in range(10) for pair in pairs]
            await until(lambda: sql(nodes[0].store, "SELECT count(*) FROM moguls.outbox") == [(0,)])
            assert [each["table"] for each in ok(nodes[1], "GET", "results")["results"]] == tables
    assert sorted(body["data"]["table"] for _, body in receiver.attempts) == sorted(tables)
