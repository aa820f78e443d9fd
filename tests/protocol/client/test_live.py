"""The client against a real server."""

import json
import random
import re
import subprocess
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import msgspec
import pytest
import trio

from moguls.engine import Action, Decline, EndTurn, Offer, Resign, Side, Terms
from moguls.engine.records.scenarios import shipped_scenarios
from moguls.protocol import Client, Disconnected, Refusal, Settings, connect
from moguls.protocol.checksum import checksum
from moguls.protocol.client import reconnector
from moguls.protocol.client.connection import ClientConnection
from moguls.protocol.server_messages import Chat, Error, Ok, Pong, Snapshot, Update
from tests.protocol.client.proxy import Proxy
from tests.support.games import plain_move
from tests.support.process import ServerProcess

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]


async def play(client, after_move=lambda count: None):
    """Returns the moves made."""
    made = []
    async for game in client.turns():
        made.append(plain_move(game))
        await client.act(msgspec.convert(made[-1], Action))
        after_move(len(made))
    return made


async def begin_against_a_bot(client, rounds):
    table = await client.create(Settings(round_limit=rounds))
    await client.add_bot("easy")
    await client.start()
    return table


def recorded_moves(server, table, seat):
    actions = json.loads(server.get(f"/records/{table}")[1])["actions"]
    keys = ("type", "square", "offer")
    return [{key: each[key] for key in keys if key in each} for each in actions if each["seat"] == seat]


@pytest.mark.parametrize(("encoding", "seed"), [("cbor", 1), ("json", 2)])
@pytest.mark.usefixtures("either_server")
async def test_no_move_is_lost_or_doubled_on_a_connection_that_keeps_dropping(
    server, nursery, monkeypatch, encoding, seed
):
    monkeypatch.setattr(reconnector, "backoff_s", lambda failures: 0.001)
    chance, risk = random.Random(seed), 0
    proxy = Proxy(server.port, lambda direction: chance.random() < risk)
    await proxy.start(nursery)
    async with connect(proxy.url, name="Ada", encoding=encoding) as client:
        risk = 0.1  # Not before, since the first connection is tried only once.
        table = await begin_against_a_bot(client, rounds=20)
        made = await play(client)
        game, seats = client.game, client.table.seats
        heard = []
        async with connect(server.ws_url, name="Judge", on_message=heard.append) as judge:
            await judge.watch(table)
    assert proxy.cut_count >= 5
    assert len(seats) == 2
    assert made == recorded_moves(server, table, game.seat)
    assert not server.events("player.resigned", table=table)
    assert [each.checksum for each in heard if isinstance(each, Snapshot)] == [checksum(game.state)]


@pytest.mark.parametrize("lost", ["up", "down"])
async def test_a_create_or_its_answer_may_be_lost_and_there_is_one_table(server, nursery, lost):
    armed = []
    proxy = Proxy(server.port, lambda direction: direction in armed and armed.pop())
    await proxy.start(nursery)
    async with connect(proxy.url, name="Ada") as client:
        armed.append(lost)
        table = await client.create()
        assert client.table.seats[0].entropy
    server.wait_for("player.left", table=table)
    assert proxy.cut_count == 1
    assert [line["table"] for line in server.events("player.joined", player=client.player)] == [table]


async def test_a_game_goes_on_across_a_crash_of_the_server(tmp_path):
    with ServerProcess("--store", tmp_path / "games.db") as server:

        def crash_once(count):
            if count == 5:
                server.kill()
                server.start()

        async with connect(server.ws_url, name="Ada") as client:
            table = await begin_against_a_bot(client, rounds=8)
            made = await play(client, crash_once)
            assert made == recorded_moves(server, table, client.game.seat)
        assert server.events("table.restored", table=table)


@pytest.mark.usefixtures("either_server")
async def test_a_quick_bot_gets_through_the_rate_limit():
    heard = []
    with ServerProcess("--rate", 4) as server:
        async with connect(server.ws_url, name="Ada", on_message=heard.append) as client:
            table = await client.create()
            for players in [*range(3, 13), *range(2, 10)]:
                await client.configure(Settings(max_players=players))
            await client.add_bot()
            assert (client.table.table, client.table.settings.max_players, len(client.table.seats)) == (
                table,
                9,
                2,
            )
    assert {each.code for each in heard if isinstance(each, Error)} == {"rate_limited"}


@pytest.mark.usefixtures("either_server")
async def test_two_players_meet_chat_play_and_play_again(server, nursery):
    heard = []
    async with (
        connect(server.ws_url, name="Ada") as ada,
        connect(server.ws_url, name="Bo", encoding="json", on_message=heard.append) as bo,
    ):
        table = await ada.create(Settings(round_limit=3))
        assert table in [listing.table for listing in (await bo.list_tables(status="lobby")).tables]
        await bo.join(f" {table.upper()}")
        await bo.add_bot()
        with pytest.raises(Refusal, match="not_host"):
            await bo.start()
        await ada.remove(bo.table.seats[-1].player)
        await ada.say("Ready?")
        await ada.start()
        with pytest.raises(Refusal, match=r"must_roll|not_your_turn"):
            await ada.act(EndTurn())
        async with trio.open_nursery() as both:
            both.start_soon(play, ada)
            both.start_soon(play, bo)
        assert ada.game.state == bo.game.state
        assert len({seat.entropy for seat in ada.table.seats} - {None}) == 2
        assert [each.lines[0].text for each in heard if isinstance(each, Chat)] == ["Ready?"]
        assert await ada.rematch() == await bo.rematch() != table
        assert ada.game is None
        await bo.leave()
        assert await bo.quick_match() == bo.table.table


@pytest.mark.usefixtures("either_server")
async def test_of_three_players_who_add_a_bot_for_two_seats_one_is_refused(server):
    refused = []

    async def add_bot(client):
        try:
            await client.add_bot()
        except Refusal as refusal:
            refused.append(refusal.code)
        await client.say("Ready")

    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(connect(server.ws_url, name=name)) for name in "ABC"]
        table = await clients[0].create(Settings(max_players=5))
        for client in clients[1:]:
            await client.join(table)
        async with trio.open_nursery() as nursery:
            for client in clients:
                nursery.start_soon(add_bot, client)
        assert refused == ["table_full"]
        assert [len(client.table.seats) for client in clients] == [5, 5, 5]


@pytest.mark.usefixtures("either_server")
async def test_a_crashed_bot_keeps_its_seat_and_one_that_ends_resigns(server):
    with pytest.raises(ZeroDivisionError):
        async with connect(server.ws_url, name="Ada") as first:
            table = await begin_against_a_bot(first, rounds=99)
            await first.act(msgspec.convert(plain_move(await anext(first.turns())), Action))
            raise ZeroDivisionError
    async with connect(server.ws_url, token=first.token) as second:
        await second.act(msgspec.convert(plain_move(await anext(second.turns())), Action))
        assert (second.table.table, second.game.seq > first.game.seq) == (table, True)
    assert server.wait_for("player.resigned", table=table)["cause"] == "left"


async def test_the_server_confirms_hello_before_it_answers_the_ping_behind_it(server, monkeypatch):
    receive, answers = ClientConnection.receive, []

    async def record(self):
        if isinstance(message := await receive(self), Ok | Pong):
            answers.append(type(message))
        return message

    async with connect(server.ws_url, name="Ada") as first:
        await begin_against_a_bot(first, rounds=99)
        monkeypatch.setattr(ClientConnection, "receive", record)
        for who in ({"name": "Bo"}, {"token": first.token}):
            answers.clear()
            async with connect(server.ws_url, **who) as client:
                await (client.say("Back") if client.table else client.list_tables())
            assert answers == [Ok, Pong, Ok]


async def test_a_second_connection_stops_the_first(server):
    async with connect(server.ws_url, name="Ada") as first:
        await begin_against_a_bot(first, rounds=99)
        async with connect(server.ws_url, token=first.token) as second:
            with pytest.raises(Disconnected, match="Another connection"):
                await first.act(Resign())
            assert not second.game.state["players"][str(second.game.seat)]["out"]


async def test_an_address_that_is_no_websocket_says_so(server):
    with pytest.raises(Disconnected, match="answered HTTP"):
        async with connect(server.ws_url + "/nothing", name="Ada"):
            pass


def test_the_example_bot_finishes_a_game(server):
    run = subprocess.run([sys.executable, ROOT / "examples" / "bot.py", server.ws_url], capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    assert run.stdout.strip() in (b"Won", b"Lost")


def test_the_manual_shows_the_example_and_every_public_name():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert (ROOT / "examples" / "bot.py").read_text() in page
    for name in dir(Client):
        assert name.startswith("_") or re.search(rf"`{name}[`(]", page), name


@pytest.mark.parametrize("encoding", ["cbor", "json"])
async def test_two_clients_haggle_and_are_told_why_it_is_over(server, encoding):
    heard = []
    async with (
        connect(server.ws_url, name="Ada", encoding=encoding, on_message=heard.append) as ada,
        connect(server.ws_url, name="Bo", encoding=encoding) as bo,
    ):
        await bo.join(await ada.create())
        await ada.start()
        await bo.wait_until(lambda: bo.game)
        maker, taker = sorted((ada, bo), key=lambda client: client.game.seat)
        terms = Terms(give=Side(cash=70))
        await maker.act(Offer(1, Side(cash=5)))
        await taker.act(Decline(maker.game.state["offer"]["id"], counter=terms))
        await maker.wait_until(lambda: "offer" in maker.game.moves)
        [declined] = [message for message in heard if isinstance(message, Update)][-1].events
        assert declined.counter == terms
        await maker.act(Offer(1, declined.counter.give, declined.counter.take))
        await taker.act(Decline(maker.game.state["offer"]["id"], no_more=True))
        blocked = (await maker.explain()).blocked
        assert maker.game.state["refusing"] == [each.to for each in blocked if each.to] == [1]


async def test_a_player_who_joins_again_adds_entropy_again(server):
    async with connect(server.ws_url, name="Ada") as ada, connect(server.ws_url, name="Bo") as bo:
        table = await ada.create()
        await bo.join(table)
        first = bo.table.seats[1].entropy
        await bo.leave()
        await bo.join(table)
        assert bo.table.seats[1].entropy not in (None, first)


@pytest.mark.usefixtures("either_server")
async def test_history_gives_the_finished_games(server):
    async with connect(server.ws_url, name="Ada") as client:
        table = await begin_against_a_bot(client, rounds=2)
        await client.leave()
        page = await client.history()
        assert ([game.table for game in page.games], page.next) == ([table], None)
        with pytest.raises(Refusal, match="`before`"):
            await client.history("yesterday")


async def test_create_takes_a_scenario_by_name_or_as_a_record():
    with ServerProcess("--dev") as server:
        async with connect(server.ws_url, name="Ann") as client:
            with pytest.raises(Refusal, match="last_round") as refusal:
                await client.create(scenario="dept")
            assert refusal.value.code == "bad_scenario"
            for scenario, name in ("debt", "debt"), (json.loads(shipped_scenarios()["debt"]), "custom"):
                await client.create(Settings(turn_seconds=0), scenario=scenario)
                await client.start()
                assert (client.table.scenario, client.game.state["phase"]) == (name, "debt")
                await client.leave()
