from itertools import pairwise

import pytest
import trio
import trio.lowlevel

from moguls.protocol import Disconnected, Refusal, connect
from tests.protocol.client.puppet import HOME, stay
from tests.protocol.client.test_requests import SEEDED
from tests.protocol.samples import SNAPSHOT, TABLE

OTHER = "ws://other.test/ws"


async def do_nothing(*_):
    pass


async def outlast_a_drop(client):
    await client.wait_until(lambda: not client.online)
    await client.wait_until(lambda: client.online)


def seating_then_expecting(puppet, close_code):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        assert await call.close_code() == close_code

    return server


@pytest.mark.parametrize("cancel_after", [1, 60])
def test_closing_takes_no_longer_than_the_servers_echo(puppet, cancel_after):
    async def player(client):
        await trio.sleep(1.5)

    server = seating_then_expecting(puppet, 1001 if cancel_after == 1 else 1000)
    puppet.run(server, player, cancel_after=cancel_after)
    assert puppet.ended_at == min(cancel_after, 1.5)


def test_reaching_the_end_of_the_block_closes_with_1000(puppet):
    puppet.run(seating_then_expecting(puppet, 1000), do_nothing)


def test_an_exception_comes_out_plain_and_does_not_resign(puppet):
    async def player(client):
        raise KeyError("a bug in the bot")

    with pytest.raises(KeyError) as caught:
        puppet.run(seating_then_expecting(puppet, 1001), player)
    assert caught.value.__context__ is None


def test_a_cancellation_does_not_resign(puppet):
    puppet.run(seating_then_expecting(puppet, 1001), stay, cancel_after=1)


def test_a_listeners_exception_is_not_taken_for_a_lost_connection(puppet):
    async def server():
        await (await puppet.answer()).greet()

    def listener(message):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        puppet.run(server, stay, on_message=listener)


def test_a_silent_connection_is_given_up_within_twenty_seconds(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        call.go_deaf()
        await (await puppet.answer()).greet_seated()
        assert 20 <= trio.current_time() < 21

    puppet.run(server, outlast_a_drop)


def test_reconnecting_backs_off_with_jitter_and_gives_up_in_the_end(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        puppet.dead.add(HOME)
        await call.socket.aclose(1012)

    with pytest.raises(Disconnected, match="after 60 s: nothing is listening"):
        puppet.run(server, stay, patience_s=60)
    waits = [later - earlier for (_, earlier), (_, later) in pairwise(puppet.attempts)]
    assert waits[0] <= 0.1
    assert all(1 <= wait <= 2 for wait in waits[5:])
    assert len({round(wait, 3) for wait in waits[5:]}) > 10
    assert 60 <= sum(waits) <= 62


@pytest.mark.parametrize(("code", "cause"), [(4000, "Another connection"), (1009, "code 1009")])
def test_some_close_codes_are_final(puppet, code, cause):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        await call.socket.aclose(code)

    with pytest.raises(Disconnected, match=cause):
        puppet.run(server, stay)
    assert len(puppet.attempts) == 1


def test_the_first_connection_fails_at_once(puppet):
    puppet.dead.add(HOME)
    with pytest.raises(Disconnected, match="nothing is listening"):
        puppet.run(do_nothing, stay)
    assert len(puppet.attempts) == 1


def test_a_hang_up_during_the_handshake_is_noticed_without_a_timeout(puppet):
    puppet.hangs_up = True
    with pytest.raises(Disconnected, match="hung up"):
        puppet.run(do_nothing, stay, cancel_after=1)


def test_a_refused_hello_is_raised_by_connect(puppet):
    async def server():
        call = await puppet.answer()
        await call.hear("hello")
        await call.refuse("bad_token")

    with pytest.raises(Refusal, match="bad_token"):
        puppet.run(server, stay, token="old")


def test_a_return_outlasts_a_busy_server_but_not_one_that_has_forgotten_us(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        await call.socket.aclose(1012)
        for code in ("overloaded", "bad_token"):
            call = await puppet.answer()
            await call.hear("hello")
            await call.refuse(code)

    with pytest.raises(Disconnected, match="no longer knows"):
        puppet.run(server, stay)


def test_moved_is_followed_and_the_request_said_again(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet()
        await call.hear("create")
        await call.redirect(OTHER)
        assert await call.close_code() == 1001
        call = await puppet.answer()
        assert (call.url, (await call.greet())["token"]) == (OTHER, "secret")
        assert "anywhere" not in await call.hear("create")
        await call.confirm(SEEDED)

    puppet.run(server, lambda client: client.create())


def test_a_dead_node_sends_the_client_back_to_its_first_address(puppet):
    async def server():
        puppet.dead.add(OTHER)
        call = await puppet.answer()
        await call.hear("hello")
        await call.redirect(OTHER)
        await (await puppet.answer()).greet_seated()

    puppet.run(server, lambda client: anext(client.turns()), token="secret")
    assert [url for url, _ in puppet.attempts] == [HOME, OTHER, HOME]


@pytest.mark.parametrize(
    ("target", "cause"), [(OTHER, "unencrypted"), ("ftp://x", "not a WebSocket address")]
)
def test_the_token_does_not_follow_moved_just_anywhere(puppet, target, cause):
    async def server():
        call = await puppet.answer()
        await call.hear("hello")
        await call.redirect(target)

    with pytest.raises(Disconnected, match=cause):
        puppet.run(server, stay, url="wss://home.test/ws")


@pytest.mark.parametrize("still_there", [True, False])
def test_a_spectator_watches_again_after_a_drop(puppet, still_there):
    watching = {key: value for key, value in SNAPSHOT.items() if key not in ("seat", "last_id")}

    async def server():
        call = await puppet.answer()
        await call.greet()
        await call.hear("watch")
        await call.confirm(TABLE, watching)
        await trio.sleep(1)
        await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet()
        assert (await call.hear("watch"))["table"] == "t1"
        await (call.confirm(TABLE, watching | {"seq": 8}) if still_there else call.refuse("no_such_table"))

    async def player(client):
        await client.watch("t1")
        await outlast_a_drop(client)
        assert (client.game and client.game.seq) == (8 if still_there else None)

    puppet.run(server, player)


@pytest.mark.parametrize("url", ["", "example.org", "http://x/ws", "ws://", "ws://x:port", "ws://x/a b"])
async def test_an_unusable_address_is_a_value_error(url):
    with pytest.raises(ValueError, match="not a WebSocket address"):
        async with connect(url, name="Ada"):
            pass
