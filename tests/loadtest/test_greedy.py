"""The greedy client does what it says, and the other players stay clear of its limits."""

from collections import Counter
from dataclasses import replace

import pytest
import trio

from moguls.loadtest.bench.greedy.measuring import Cost
from moguls.loadtest.bench.greedy.rows import Row
from moguls.loadtest.greedy.behaviours import behave, shares
from moguls.loadtest.greedy.context import Greed
from moguls.loadtest.greedy.messages import Share, nested_message
from moguls.loadtest.greedy.pace import Pace
from moguls.loadtest.greedy.tables import play_long_game
from moguls.loadtest.net.address import resolve
from moguls.loadtest.plan import Behaviour, Fault, Plan
from moguls.loadtest.results import Results
from moguls.loadtest.running.run import Run
from moguls.loadtest.running.server_process import serve_command, started
from moguls.loadtest.tally import GreedyTally, Problem
from moguls.protocol.client_messages import Ping
from moguls.protocol.codec import CBOR
from moguls.protocol.values import MAX_MESSAGE_BYTES
from moguls.server.cli.loadtest import _complete_plan
from moguls.server.limits import Bucket
from tests.loadtest.running import loadtest, serving

pytestmark = pytest.mark.slow

# For each behaviour, a count that it reaches only once it is past its preparations.
UNDER_WAY = {
    "play": ("moves", 50),
    "crowd": ("moves", 50),
    "entropy": ("messages", 300),
    "configure": ("messages", 300),
    "sync": ("messages", 600),
    "explain": ("messages", 600),
    "list": ("messages", 600),
    "history": ("messages", 400),
    "unread-sync": ("messages", 400),
    "chat": ("messages", 400),
    "tables": ("messages", 250),
    "bots": ("messages", 300),
    "guests": ("messages", 150),
    "handshakes": ("handshakes", 100),
    "reconnect": ("handshakes", 90),
    "files": ("requests", 250),
    "chunks": ("requests", 20),
    "records": ("requests", 70),
    "gzip-records": ("requests", 70),
    "unread-records": ("requests", 70),
    "nested": ("messages", 100),
    "frames": ("frames", 3000),
}


async def behave_until(greed, behaviours, enough):
    async with trio.open_nursery() as nursery:
        nursery.start_soon(behave, greed, behaviours)
        while not enough():  # noqa: ASYNC110
            await trio.sleep(0.01)
        nursery.cancel_scope.cancel()


@pytest.fixture(scope="module")
def long_game(server):
    greed = Greed(resolve(server.url), speed=1000)
    trio.run(play_long_game, greed, 300)
    assert not greed.refusals
    return greed.long_game


def test_the_long_game_is_finished_and_as_long_as_asked(server, long_game):
    assert resolve(server.url).response(f"/records/{long_game}/steps").json()["steps"][300]


@pytest.mark.timeout(120)
@pytest.mark.parametrize("behaviour", Behaviour)
async def test_a_server_without_limits_finds_no_fault_with_a_behaviour(server, long_game, behaviour):
    greed, (what, least) = Greed(resolve(server.url), long_game=long_game), UNDER_WAY[behaviour]
    await behave_until(greed, [behaviour], lambda: greed.done[what] >= least)
    assert set(greed.refusals) <= {"chat_too_fast", "connection lost"}


@pytest.mark.timeout(120)
async def test_it_carries_on_through_refusals_and_closes(tmp_path, monkeypatch):
    # A busy machine reads nested messages too slowly for them ever to count as a flood.
    monkeypatch.setattr("moguls.loadtest.greedy.messages.nested_message", lambda: CBOR.encode(Ping()))

    def was_closed_often():
        closes = greed.refusals["close 1008"] + greed.refusals["connection lost"]
        return closes > 3 and greed.refusals["rate_limited"]

    with serving(tmp_path, "--max-connections 2 --rate 5") as server:
        greed = Greed(resolve(server.url), speed=10)
        await behave_until(greed, [Behaviour.NESTED], was_closed_often)
    assert set(greed.refusals) <= {"HTTP 503", "rate_limited", "close 1008", "connection lost"}
    assert greed.refusals["HTTP 503"]


def test_other_players_are_neither_caught_by_its_limits_nor_counted_with_it(tmp_path, monkeypatch):
    monkeypatch.setenv("MOGULS_PER_ADDRESS", "6")
    plan = Plan(tables=3, think_s=0.05, duration_s=300, faults=(Fault.GREEDY,), greedy=(Behaviour.PLAY,))
    with started(serve_command(plan, "memory"), tmp_path / "server.log") as server:
        run = Run(replace(plan, urls=(server.url,)), server)
        results = run.play(lambda run: "connection.refused" in server.log.read_text() and run.stop())
    assert (results.problems, results.retries, results.peak_connections) == ([], {}, 12)
    assert results.greedy.done["handshakes"] > 6


def test_the_command_reports_what_all_behaviours_did_together(tmp_path):
    outcome = loadtest(tmp_path, "--tables 1 --think 0.1 --duration 2 --store memory --fault greedy")
    assert outcome.status == 0, outcome.output
    assert outcome.summary["plan"]["greedy"] == list(Behaviour)
    assert {"cpu_us_per_command", "kb_per_connection"}.isdisjoint(outcome.summary["server"])
    assert "Greedy: handshakes" in outcome.output


@pytest.mark.parametrize("urls", [(), ("ws://127.0.0.1/ws",)])
def test_all_faults_do_not_include_it(urls):
    assert Fault.GREEDY not in _complete_plan({"urls": urls}, ("all",), None, None).faults
    assert Fault.GREEDY in _complete_plan({"urls": urls}, ("all", "greedy"), None, None).faults


def test_behaviours_share_one_addresses_websockets():
    assert shares([Behaviour.PLAY, Behaviour.FILES], 100) == {Behaviour.PLAY: Share(100, 0)}
    assert shares([Behaviour.CROWD], 100) == {Behaviour.CROWD: Share(50, 50)}
    together = shares(list(Behaviour), 98).values()
    assert (sum(map(sum, together)), sum(share.watchers for share in together)) == (98, 50)
    assert min(share.players for share in together) == 2


def test_the_nested_message_is_valid_and_about_as_large_as_may_be():
    assert MAX_MESSAGE_BYTES - 16 < len(nested_message()) <= MAX_MESSAGE_BYTES
    assert CBOR.decode_from_client(nested_message()) == Ping()


async def test_its_pace_uses_the_servers_allowance_and_never_more(autojump_clock):
    pace, bucket = Pace(50, burst=200), Bucket(50, burst=200)
    for _ in range(690):
        await pace.wait()
        assert bucket.take(trio.current_time())
    assert trio.current_time() == pytest.approx(10)


def row(cores=0.2, memory_mb=99, p99_s=0.019, moves=1000, client_cpu_s=0.1, problems=()):
    others = Results(Plan(), [])
    others.latency.add([p99_s])
    others.problems += problems
    others.greedy = GreedyTally(1, client_cpu_s, Counter(), Counter())
    client = GreedyTally(1, 0.1, Counter(), Counter(), steady_moves_per_s=moves)
    return Row("sync", Cost(cores, memory_mb, client), Cost(0.2, 5, client), others)


@pytest.mark.parametrize(
    ("change", "misses"),
    [
        ({}, []),
        ({"cores": 0.21}, ["CPU"]),
        ({"memory_mb": 100}, ["memory"]),
        ({"p99_s": 0.021}, ["p99"]),
        ({"moves": 800}, ["the yardstick's rate"]),
        ({"client_cpu_s": 0.01}, ["a quiet machine"]),
        ({"problems": [Problem("error", "the table stood still")]}, ["errors at other tables"]),
    ],
)
def test_the_benchmark_names_each_missed_target(change, misses):
    assert row(**change).misses(quiet_p99_ms=10) == misses
