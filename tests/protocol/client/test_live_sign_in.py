"""Tokens that expire, against a real server."""

import threading

import pytest
import trio

from moguls.engine import Resign
from moguls.protocol import Refusal, Settings, connect
from moguls.protocol.client import credentials
from tests.support.process import ServerProcess
from tests.support.tokens import KEY, player_token

pytestmark = pytest.mark.slow


@pytest.fixture
def server(tmp_path):
    with ServerProcess("--jwt-key", KEY, "--store", tmp_path / "moguls.db") as server:
        yield server


async def begin(client):
    await client.create(Settings(turn_seconds=0))
    await client.add_bot()
    await client.start()


async def restart(server, client):
    await trio.to_thread.run_sync(server.kill)
    await client.wait_until(lambda: not client.online)
    await trio.to_thread.run_sync(server.start)
    await client.wait_until(lambda: client.online)


async def resign(client):
    await client.act(Resign())
    await client.wait_until(lambda: client.table.status == "finished")


async def test_a_resumed_game_leads_on_to_a_rematch_once_the_function_has_a_good_token(server):
    token = player_token()
    async with connect(server.ws_url, token=lambda: token) as client:
        await begin(client)
        first, token = client.table.table, player_token(lasts_s=-60)
        await restart(server, client)
        assert (client.token, client.table.table, client.table.status) == (token, first, "running")
        await resign(client)
        with pytest.raises(Refusal, match="sign_in_required"):
            await client.rematch()
        token = player_token()
        assert await client.rematch() != first
        assert [game.table for game in (await client.history()).games] == [first]


async def test_a_new_token_that_is_no_better_fails_the_request_clearly(server):
    lasts_s = 3600

    async def fresh():
        return player_token(lasts_s=lasts_s)

    async with connect(server.ws_url, token=lambda: fresh()) as client:
        await begin(client)
        lasts_s = -60
        await restart(server, client)
        await resign(client)
        with pytest.raises(Refusal, match="sign_in_required"):
            await client.create()


async def test_a_plain_function_that_blocks_does_not_cost_the_seat(server, monkeypatch):
    may_answer = threading.Event()
    may_answer.set()
    async with connect(server.ws_url, token=lambda: may_answer.wait() and player_token()) as client:
        await begin(client)
        monkeypatch.setattr(credentials, "TOKEN_WITHIN_S", 0.1)
        may_answer.clear()
        try:
            await restart(server, client)
        finally:
            may_answer.set()
        assert client.game.seat is not None


async def test_a_token_of_16_kb_gets_in(server):
    token = player_token(groups="x" * 12_000)
    assert 16_000 < len(token) <= 16_384
    async with connect(server.ws_url, token=token) as client:
        assert client.player == "ada"
