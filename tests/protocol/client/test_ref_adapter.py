"""The client against a server that ignores `ref`."""

import pytest
import trio

from moguls.protocol import Refusal
from moguls.protocol.client.connection import ClientConnection
from moguls.protocol.client_messages import AddBot
from tests.protocol.client.puppet import PONG
from tests.protocol.client.test_connection import OTHER, do_nothing
from tests.protocol.client.test_requests import SEEDED, lobby_with
from tests.protocol.samples import SNAPSHOT, TABLE, WELCOME

SEATED = WELCOME | {"table": "t1"}


def error(code, **fields):
    return {"type": "error", "code": code, "message": "No."} | fields


async def greet(puppet, *messages):
    call = await puppet.answer()
    await call.hear("hello")
    await call.say(*messages, PONG)
    return call


async def marker(call):
    move = await call.hear("act")
    assert move["action"] == {"type": "offer", "to": 0}
    return move["id"]


async def hear_marked(call, kind):
    await call.hear(kind)
    return await marker(call)


async def add_bot(client):
    await client.add_bot()


def test_a_request_is_done_once_its_marker_is_refused_and_listeners_hear_of_neither(puppet):
    heard = []

    async def server():
        call = await greet(puppet, SEATED, SEEDED)
        move = await hear_marked(call, "add_bot")
        await call.say({"type": "paused", "message": "Wait."}, lobby_with("normal"))
        await trio.sleep(30)
        await call.refuse("not_started", id=move)

    async def player(client):
        await client.add_bot()
        assert trio.current_time() == 30

    puppet.run(server, player, on_message=lambda message: heard.append(type(message).__name__))
    assert heard == ["Welcome", "TableInfo", "Paused", "TableInfo"]


def test_neither_a_rivals_bot_nor_an_earlier_marker_is_taken_for_success(puppet):
    async def server():
        call = await greet(puppet, SEATED, SEEDED)
        late = []
        for _ in range(2):
            move = await hear_marked(call, "add_bot")
            await call.say(*late, lobby_with("normal"), error("table_full"))
            late = [error("not_started", id=move)]

    async def player(client):
        for _ in range(2):
            with pytest.raises(Refusal, match="table_full"):
                await client.add_bot()

    puppet.run(server, player)


def test_an_earlier_marker_does_not_answer_a_request_that_is_still_being_written(puppet, monkeypatch):
    send = ClientConnection.send

    async def send_slowly(self, message):
        await send(self, message)
        await trio.sleep(1 if isinstance(message, AddBot) else 0)

    async def server():
        call = await greet(puppet, SEATED, SEEDED)
        earlier = await hear_marked(call, "start")
        await call.say(error("not_host"))
        await call.hear("add_bot")
        await call.say(error("not_started", id=earlier), error("table_full"))

    async def player(client):
        with pytest.raises(Refusal, match="not_host"):
            await client.start()
        with pytest.raises(Refusal, match="table_full"):
            await client.add_bot()

    monkeypatch.setattr(ClientConnection, "send", send_slowly)
    puppet.run(server, player)


@pytest.mark.parametrize("dropped", ["request", "marker"])
def test_only_what_the_rate_limit_dropped_is_sent_again(puppet, dropped):
    async def server():
        call = await greet(puppet, SEATED, SEEDED)
        move = await hear_marked(call, "add_bot")
        if dropped == "request":
            await call.say(error("rate_limited"), error("not_started", id=move))
            await call.hear("add_bot")
        else:
            await call.refuse("rate_limited", id=move)
        await call.refuse("not_started", id=await marker(call))
        assert trio.current_time() > 0
        assert await call.close_code() == 1000

    puppet.run(server, add_bot)


@pytest.mark.parametrize("dropped", ["request", "ping"])
def test_a_keep_alives_rate_limited_is_told_from_the_requests(puppet, dropped):
    async def server():
        call = await greet(puppet, SEATED, TABLE, SNAPSHOT)
        await call.hear("ping")
        move = await hear_marked(call, "chat")
        await call.say(error("rate_limited"))
        if dropped == "request":
            await call.say(PONG, error("empty_offer", id=move))
            move = await hear_marked(call, "chat")
        await call.refuse("empty_offer", id=move)
        assert await call.close_code() == 1000

    async def player(client):
        await trio.sleep(11)
        await client.say("Hello")

    puppet.run(server, player)


@pytest.mark.parametrize("dropped", ["hello", "ping"])
def test_the_greeting_gets_through_the_rate_limit(puppet, dropped):
    async def server():
        call = await puppet.answer()
        await call.hear("hello")
        if dropped == "hello":
            await call.say(error("rate_limited"), PONG)
            move = await hear_marked(call, "hello")
            await call.say(WELCOME, error("not_at_a_table", id=move))
        else:
            await call.say(WELCOME, error("rate_limited"))
        assert await call.close_code() == 1000

    puppet.run(server, do_nothing)


def test_a_refused_hello_is_raised(puppet):
    with pytest.raises(Refusal, match="bad_token"):
        puppet.run(lambda: greet(puppet, error("bad_token")), do_nothing, token="old")


def test_each_connection_is_judged_afresh(puppet):
    async def server():
        call = await greet(puppet, WELCOME)
        await hear_marked(call, "create")
        await call.say({"type": "moved", "url": OTHER})
        call = await puppet.answer()
        await call.greet()
        assert "anywhere" not in await call.hear("create")
        await call.confirm(SEEDED)
        await call.hear("add_bot")
        await call.socket.aclose(1012)
        call = await greet(puppet, SEATED, SEEDED)
        await call.refuse("not_started", id=await hear_marked(call, "add_bot"))
        assert await call.close_code() == 1000

    async def player(client):
        await client.create()
        await client.add_bot()

    puppet.run(server, player)
