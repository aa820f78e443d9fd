"""Requests that wait out an outage, during which the player's place changes."""

import pytest
import trio

from moguls.engine import Resign
from moguls.protocol import Client, Refusal, Settings
from tests.protocol.client.test_requests import SEEDED
from tests.protocol.samples import SNAPSHOT, TABLE

ANOTHER = SEEDED | {"table": "t2"}
REQUESTS = {
    "leave": Client.leave,
    "start": Client.start,
    "remove": lambda client: client.remove("bot"),
    "configure": lambda client: client.configure(Settings()),
    "add_bot": Client.add_bot,
    "chat": lambda client: client.say("Hi"),
    "act": lambda client: client.act(Resign()),
    "rematch": Client.rematch,
}


@pytest.mark.parametrize(
    ("kind", "was_sent"),
    [(kind, False) for kind in REQUESTS] + [(kind, True) for kind in REQUESTS if kind != "rematch"],
)
def test_a_request_is_not_applied_to_another_table(puppet, kind, was_sent):
    async def server():
        call = await puppet.answer()
        await call.greet_at(SEEDED)
        if was_sent:
            await call.hear(kind)
        await trio.sleep(1)
        await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet_at(ANOTHER)
        assert await call.close_code() == 1000

    async def player(client):
        await client.wait_until(lambda: was_sent or not client.online)
        with pytest.raises(Refusal, match="stale"):
            await REQUESTS[kind](client)

    puppet.run(server, player)


def test_leaving_a_lobby_does_not_resign_a_game_that_began_meanwhile(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_at(SEEDED)
        await call.hear("leave")
        await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet_seated()
        assert await call.close_code() == 1000

    async def player(client):
        with pytest.raises(Refusal, match="stale"):
            await client.leave()

    puppet.run(server, player)


def test_a_request_behind_a_join_is_meant_for_that_table(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet()
        await call.hear("join")
        await trio.sleep(2)
        await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet_at(SEEDED)
        await call.hear("start")
        await call.confirm(TABLE, SNAPSHOT)

    async def player(client):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(client.join, "t1")
            await trio.sleep(1)
            await client.start()

    puppet.run(server, player)
