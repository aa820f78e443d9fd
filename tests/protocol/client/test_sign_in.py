"""Token functions, resume tokens, bans, erasure and announcements, against a puppet."""

import pytest
import trio

from moguls.protocol import Disconnected, Refusal
from moguls.protocol.server_messages import Error, Welcome
from tests.protocol.client.puppet import PONG, stay
from tests.protocol.client.test_requests import SEEDED
from tests.protocol.samples import SNAPSHOT, TABLE, WELCOME

NO_GAMES = {"type": "games", "games": []}


def tokens(*answers):
    """A token function that gives these in turn, and then the last again. None hangs."""
    left = list(answers)

    async def fresh():
        answer = left.pop(0) if len(left) > 1 else left[0]
        if answer is None:
            await trio.sleep_forever()
        if isinstance(answer, Exception):
            raise answer
        return answer

    return fresh


async def admit(call, token, *messages):
    assert (await call.hear("hello"))["token"] == token
    await call.confirm(WELCOME | {"token": token} | ({"table": "t1"} if messages else {}), *messages)
    await call.say(PONG)


async def refuse_hello(call, token, code="sign_in_required"):
    assert (await call.hear("hello"))["token"] == token
    await call.refuse(code)


async def seat_and_drop(puppet):
    call = await puppet.answer()
    await admit(call, "jwt", TABLE, SNAPSHOT | {"resume": "r1"})
    await trio.sleep(1)
    await call.socket.aclose(1012)
    return await puppet.answer()


async def resume(puppet, code="sign_in_required"):
    call = await seat_and_drop(puppet)
    await refuse_hello(call, "jwt", code)
    await admit(call, "r1", TABLE, SNAPSHOT | {"resume": "r1"})
    return call


async def come_back(client):
    await client.wait_until(lambda: not client.online)
    await client.wait_until(lambda: client.online)


@pytest.mark.parametrize("code", ["sign_in_required", "unavailable"])
def test_a_refused_token_is_followed_by_resume_which_never_takes_its_place(puppet, code):
    heard = []

    async def server():
        call = await resume(puppet, code)
        await trio.sleep(1)
        await call.socket.aclose(1012)
        await admit(await puppet.answer(), "jwt", TABLE, SNAPSHOT)

    async def player(client):
        await come_back(client)
        assert (client.token, client.game.seat) == ("jwt", 0)
        await come_back(client)

    puppet.run(server, player, token="jwt", on_message=heard.append)
    assert [each.token for each in heard if isinstance(each, Welcome)] == ["jwt"] * 3
    assert not [each for each in heard if isinstance(each, Error)]


@pytest.mark.parametrize("fault", [OSError("down"), None, "", 7, "x" * 16_385], ids=lambda x: repr(x)[:9])
def test_a_function_that_fails_does_not_cost_the_seat(puppet, fault):
    puppet.run(lambda: resume(puppet), come_back, token=tokens("jwt", fault))


def test_a_failing_function_is_asked_again_while_a_lobby_keeps_the_seat(puppet):
    async def server():
        call = await puppet.answer()
        await admit(call, "jwt", SEEDED)
        await trio.sleep(1)
        await call.socket.aclose(1012)
        await refuse_hello(await puppet.answer(), "jwt")
        await admit(await puppet.answer(), "new", SEEDED)

    puppet.run(server, come_back, token=tokens("jwt", OSError(), "new"))


def test_a_function_that_fails_at_first_is_named_as_the_cause(puppet):
    with pytest.raises(Refusal, match=r"OSError\('down'\).*sign_in_required"):
        puppet.run(puppet.answer, stay, token=tokens(OSError("down")))


def test_unreachable_keys_are_waited_out_even_if_the_seat_is_gone(puppet):
    async def server():
        call = await seat_and_drop(puppet)
        await refuse_hello(call, "jwt", "unavailable")
        await refuse_hello(call, "r1")
        await admit(await puppet.answer(), "jwt", TABLE, SNAPSHOT)

    puppet.run(server, come_back, token="jwt")


def test_with_both_tokens_refused_the_client_stops(puppet):
    async def server():
        call = await seat_and_drop(puppet)
        await refuse_hello(call, "jwt")
        await refuse_hello(call, "r1")

    with pytest.raises(Disconnected, match="sign in again") as stopped:
        puppet.run(server, stay, token="jwt")
    assert (stopped.value.code, len(puppet.attempts)) == ("sign_in_required", 2)


def test_a_token_that_was_never_judged_is_tried_for_a_request_that_needs_it(puppet):
    async def server():
        call = await resume(puppet, "unavailable")
        await call.hear("history")
        await call.refuse("sign_in_required")
        assert await call.close_code() == 1001
        call = await puppet.answer()
        await admit(call, "jwt", TABLE, SNAPSHOT)
        await call.hear("history")
        await call.confirm(NO_GAMES)

    async def player(client):
        await come_back(client)
        assert (await client.history()).games == []

    puppet.run(server, player, token="jwt")


def test_a_request_costs_at_most_one_reconnect(puppet):
    async def server():
        call = await resume(puppet)
        await call.hear("history")
        await call.refuse("sign_in_required")
        call = await puppet.answer()
        await refuse_hello(call, "bad2")
        await admit(call, "r1", TABLE, SNAPSHOT)
        await call.hear("history")
        await call.refuse("sign_in_required")

    async def player(client):
        await come_back(client)
        with pytest.raises(Refusal, match="sign_in_required"):
            await client.history()
        assert client.online

    puppet.run(server, player, token=tokens("jwt", "jwt", "bad1", "bad2", "bad3"))


@pytest.mark.parametrize(
    ("farewell", "close_code", "code", "words", "token"),
    [
        (
            [{"type": "error", "code": "banned", "message": "For spam."}],
            4403,
            "banned",
            "For spam.",
            "secret",
        ),
        ([], 4403, "banned", "banned", "secret"),
        ([], 4410, "erased", "erased", ""),
    ],
)
def test_a_ban_or_an_erasure_stops_the_client(puppet, farewell, close_code, code, words, token):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        await trio.sleep(1)
        await call.say({"type": "left", "reason": "removed", "by": "operator"}, *farewell)
        await call.socket.aclose(close_code)

    async def player(client):
        with pytest.raises(Disconnected, match=words) as stopped:
            await stay(client)
        await trio.sleep(60)
        assert (stopped.value.code, client.token, client.table) == (code, token, None)

    puppet.run(server, player)
    assert len(puppet.attempts) == 1


def test_a_ban_that_came_during_an_outage_stops_the_client(puppet):
    async def server():
        await refuse_hello(await seat_and_drop(puppet), "jwt", "banned")

    with pytest.raises(Disconnected) as stopped:
        puppet.run(server, stay, token="jwt")
    assert (stopped.value.code, len(puppet.attempts)) == ("banned", 2)


def test_an_announcement_holds_until_it_is_withdrawn_or_a_welcome_comes(puppet):
    lasting = {"type": "notice", "text": "Noon.", "lasting": True}

    async def server():
        call = await puppet.answer()
        await call.greet()
        for message in (lasting, {"type": "notice", "text": "Hi."}, {"type": "notice_withdrawn"}, lasting):
            await trio.sleep(1)
            await call.say(message)
        await trio.sleep(1)
        await call.socket.aclose(1012)
        await (await puppet.answer()).greet()

    async def player(client):
        await trio.sleep(0.5)
        for expected in ("Noon.", "Noon.", None, "Noon.", None):
            await trio.sleep(1)
            assert client.announcement == expected

    puppet.run(server, player)
