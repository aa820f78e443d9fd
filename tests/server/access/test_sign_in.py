from functools import partial

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from moguls.server.config import SignIn
from tests.support.games import begin
from tests.support.peer import Peer
from tests.support.process import ServerProcess
from tests.support.tokens import KEY, signed

pytestmark = pytest.mark.config(sign_in=SignIn(KEY, "HS256", audience="moguls"))
token = partial(signed, aud="moguls")


async def test_the_token_gives_the_identity_and_a_new_one_returns_to_the_seat(world):
    ann = await world.connect()
    welcome = await ann.ask("hello", "welcome", name="Impostor", token=token(name="Ann"))
    assert (welcome["player"], welcome["name"]) == ("user-7", "Ann")
    await begin([ann], bots=1)
    snapshot = await (await world.connect()).ask("hello", "snapshot", token=token(jti="another"))
    assert snapshot["seat"] == ann.seat
    assert ann.token not in str(world.logs)


@pytest.mark.parametrize("name", [None, " ", "A\tB", "\u202aAnn", "\x1b[2J"])
async def test_a_name_that_cannot_be_shown_keeps_nobody_out(world, name):
    welcome = await (await world.connect()).ask("hello", "welcome", token=token(name=name))
    assert welcome["name"] == "Player"


BAD_TOKENS = {
    "none at all": None,
    "no JWT": "guest-token",
    "another key": token(key="x" * 64),
    "another algorithm": token(algorithm="HS512"),
    "unsigned": token(key=None, algorithm="none"),
    "expired": token(lasts_s=-60),
    "no expiry": token(exp=None),
    "no subject": token(sub=None),
    "a number as subject": token(sub=7),
    "a long subject": token(sub="u" * 129),
    "another audience": token(aud="shop"),
    "an escape in the subject": token(sub="\x1b[2J"),
}


@pytest.mark.parametrize("flaw", BAD_TOKENS)
async def test_anything_else_is_refused(world, flaw):
    peer = await world.connect()
    assert await peer.refusal("hello", name="Ann", token=BAD_TOKENS[flaw]) == "sign_in_required"
    assert await peer.refusal("create") == "hello_first"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_public_key_is_read_from_a_file_however_it_was_saved(tmp_path, encoding):
    key = ec.generate_private_key(ec.SECP256R1())
    pem = key.public_key().public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    (tmp_path / "key.pem").write_text(pem.decode(), encoding, newline="\r\n")
    with ServerProcess("--jwt-key-file", tmp_path / "key.pem", "--jwt-algorithm", "es256") as server:
        peer = await Peer.dial(server.port)
        await peer.ask("hello", "welcome", token=token(key=key, algorithm="ES256", aud=None))
        await peer.reset()


async def status_of_moves(world, authorization):
    [ann] = await begin([await signed_in(world)], bots=1)
    head = f"GET /tables/{ann.table['table']}/moves HTTP/1.1\r\nHost: x\r\n{authorization}\r\n"
    return (await world.http(head.encode("latin-1")))[0]


async def signed_in(world):
    peer = await world.connect()
    await peer.ask("hello", "welcome", token=token())
    return peer


async def test_anyone_who_is_signed_in_may_read_a_running_games_moves(world):
    assert await status_of_moves(world, f"Authorization: Bearer {token(sub='another')}\r\n") == 200


@pytest.mark.parametrize("bad", [*BAD_TOKENS.values(), "\xff.\xfe.\xfd"], ids=[*BAD_TOKENS, "no text"])
async def test_nobody_else_may_read_them(world, bad):
    assert await status_of_moves(world, f"Authorization: Bearer {bad}\r\n" if bad else "") == 401
