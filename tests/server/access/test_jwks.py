"""Keys from `--jwks-url`: when they are fetched, which are taken, and what a provider's outage costs."""

import base64
import json

import jwt
import pytest
import trio
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from moguls.server.gateway.jwks import HELLO_WAITS_S, MAX_KEY_SET_BYTES, REFRESH_S, RETRY_S
from moguls.server.gateway.keys import published_keys
from tests.server.access.hellos import answer, cause_of_refusal, signed_in
from tests.support.games import begin
from tests.support.peer import Peer
from tests.support.process import ServerProcess
from tests.support.provider import Provider, certificate_pem, public_pem
from tests.support.world import ShakyStore, open_world


def trusting(provider, store=None):
    return open_world(store, sign_in=provider.sign_in, ping_interval_s=1e6)


async def test_known_keys_cost_one_fetch(provider, autojump_clock):
    async with trusting(provider) as world:
        for number in range(20):
            assert await answer(world, provider.token(f"user-{number}")) == "welcome"
            await trio.sleep(5)
    assert provider.fetches == 1


async def test_a_new_key_works_at_once_and_hellos_share_its_fetch(provider, autojump_clock):
    async with trusting(provider) as world:
        await signed_in(world, old := provider.token())
        provider.rotate()
        async with trio.open_nursery() as nursery:
            for number in range(20):
                nursery.start_soon(signed_in, world, provider.token(f"new-{number}"))
        assert await answer(world, old) == "welcome"
    assert provider.fetches == 2
    assert [line["kids"] for line in world.events("keys.fetched")] == [["key-1"], ["key-1", "key-2"]]


async def test_unknown_keys_neither_hammer_the_provider_nor_keep_a_new_key_out(provider, autojump_clock):
    async def flood(seconds):
        for _ in range(seconds * 5):
            token = provider.token(header={"kid": str(trio.current_time())})
            assert await answer(world, token) == "sign_in_required"
            await trio.sleep(0.2)

    async with trusting(provider) as world:
        await flood(35)
        assert provider.fetches == 1 + 4
        provider.rotate()
        await flood(int(RETRY_S))
        assert await answer(world, provider.token()) == "welcome"


async def test_a_withdrawn_key_stops_working(provider, autojump_clock):
    async with trusting(provider) as world:
        await signed_in(world, old := provider.token())
        provider.rotate(keep_old=False)
        await trio.sleep(REFRESH_S + 1)
        assert "its `kid` is 'key-1', and --jwks-url has no such key" in await cause_of_refusal(world, old)


RUBBISH = {
    "an error": (None, "status 503"),
    "a page": (b"<html>Sign in to the hotel's network</html>", "no JSON object"),
    "nothing": (b"", "no JSON object"),
    "no text": (b'{"keys": "\xff"}', "no JSON object"),
    "a list": ([], "no JSON object"),
    "deep": (b'{"keys":' + b"[" * 100_000, "no JSON object"),
    "no keys": ({"keys": []}, "no public key"),
    "odd keys": ({"keys": [None, 1, {}, {"kty": "RSA"}]}, "no public key"),
    "another object": ({"error": "busy", "keys": 7}, "no public key"),
    "discovery": ({"jwks_uri": "https://example.com/keys"}, "`jwks_uri` is the URL to give"),
}


@pytest.mark.parametrize("kind", RUBBISH)
@pytest.mark.slow
async def test_keys_are_kept_while_the_provider_fails(provider, autojump_clock, kind):
    async with trusting(provider) as world:
        await signed_in(world, provider.token())
        provider.body, cause = RUBBISH[kind]
        provider.down = provider.body is None
        await trio.sleep(2 * REFRESH_S)
        assert await answer(world, provider.token()) == "welcome"
        assert await answer(world, provider.token(header={"kid": "perhaps new"})) == "unavailable"
    [line] = world.events("keys.failed")
    assert cause in line["cause"]


async def test_a_game_is_restored_and_resumed_while_the_provider_is_down(provider, autojump_clock):
    async with trusting(provider, store := ShakyStore()) as world:
        [ann] = await begin([await signed_in(world, provider.token())], bots=1, turn_seconds=0)
        resume = (await ann.ask("sync", "snapshot"))["resume"]
    provider.down = True
    async with trusting(provider, store) as world:
        again = await world.connect()
        assert await again.refusal("hello", token=provider.token()) == "unavailable"
        assert "--jwks-url" in world.events("hello.refused")[0]["cause"]
        assert (await again.ask("hello", "snapshot", token=resume))["seat"] == ann.seat
        provider.down = False
        await trio.sleep(RETRY_S + 1)
        assert world.events("keys.fetched")
        assert await answer(world, provider.token()) == "welcome"


async def test_hellos_do_not_hammer_a_provider_that_is_down(provider, autojump_clock):
    provider.down = True
    async with trusting(provider) as world:
        for _ in range(100):
            assert await answer(world, provider.token()) == "unavailable"
            await trio.sleep(0.2)
        assert provider.fetches <= 2 * (1 + trio.current_time() / RETRY_S)


async def test_a_slow_provider_holds_up_neither_the_start_nor_known_keys(provider, autojump_clock):
    provider.delay_s = 8
    async with trusting(provider) as world:
        assert await answer(world, provider.token()) == "unavailable"
        assert trio.current_time() == pytest.approx(HELLO_WAITS_S, abs=0.01)
        await trio.sleep(REFRESH_S + 6)
        before = trio.current_time()
        assert provider.fetches == 2  # The second is under way.
        await signed_in(world, provider.token())
        assert trio.current_time() == pytest.approx(before, abs=0.01)


@pytest.mark.parametrize("algorithm", ["RS256", "RS512", "PS256", "ES256", "EdDSA"])
async def test_a_key_brings_its_algorithm(provider, autojump_clock, algorithm):
    provider.algorithm = algorithm
    provider.rotate(keep_old=False)
    async with trusting(provider) as world:
        assert await answer(world, provider.token()) == "welcome"


async def test_a_token_cannot_choose_another_algorithm(provider, autojump_clock):
    secret, claims = "s" * 32, jwt.decode(provider.token(), options={"verify_signature": False})
    shared = {"kty": "oct", "kid": "shared", "k": base64.urlsafe_b64encode(secret.encode()).decode()}
    provider.body = {"keys": [provider.jwk(), shared, provider.jwk(alg="none") | {"kid": "none"}]}
    async with trusting(provider) as world:
        for key, algorithm, kid, cause in [
            (provider.keys["key-1"], "PS256", "key-1", "its key at --jwks-url is for RS256"),
            (secret, "HS256", "shared", "A secret goes in --jwt-key"),
            (secret, "HS256", "key-1", "A secret goes in --jwt-key"),
            (None, "none", "none", "its `alg` is 'none'"),
        ]:
            assert cause in await cause_of_refusal(world, jwt.encode(claims, key, algorithm, {"kid": kid}))


def test_only_public_signing_keys_are_taken(provider):
    weak = RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 1024).public_key(), as_dict=True)
    unfit = [
        provider.jwk(use="enc", alg="RSA-OAEP"),
        provider.jwk(use="enc", alg=None),
        provider.jwk(use=None, key_ops=["encrypt"]),
        provider.jwk(use=None, alg="RSA-OAEP"),
        provider.jwk(alg="none"),
        provider.jwk(alg="HS256"),
        provider.jwk(alg="ES256"),
        RSAAlgorithm.to_jwk(provider.keys["key-1"], as_dict=True) | {"key_ops": ["verify"]},
        Provider("ES256").jwk(alg="ES384"),
        {"kty": "oct", "k": "c" * 64},
        {"kty": "AKP", "alg": "ML-DSA-44", "pub": "AAAA"},
        weak,
    ]
    good = provider.jwk(use=None, alg=None) | {"kid": "good"}
    keys = published_keys(json.dumps({"keys": [*unfit, good]}).encode())
    assert [(key.kid, key.algorithm) for key in keys] == [("good", "RS256")]


@pytest.mark.parametrize("algorithm", ["RS256", "ES256", "EdDSA"])
def test_a_damaged_key_does_not_spoil_the_set(algorithm):
    good = Provider(algorithm).jwk(key_ops=["verify"])
    odd = [None, 7, "", "AA", "€", [], [[]], {}, {"a": 1}, True]
    damaged = [good | {"kid": "damaged", field: value} for field in good for value in odd]
    assert published_keys(json.dumps({"keys": [*damaged, good]}).encode())[-1].kid == good["kid"]


async def test_firebases_certificates_work_as_a_key_set(provider, autojump_clock):
    provider.rotate()
    provider.body = {kid: certificate_pem(key) for kid, key in provider.keys.items()}
    provider.body["other"] = public_pem(provider.keys["key-1"])[:100]
    async with trusting(provider) as world:
        assert await answer(world, provider.token()) == "welcome"
        assert "signature" in await cause_of_refusal(world, provider.token(header={"kid": "key-1"}))


async def test_a_token_needs_a_kid_only_among_several_keys(provider, autojump_clock):
    async with trusting(provider) as world:
        assert await answer(world, token := provider.token(header={"kid": None})) == "welcome"
        provider.rotate()
        await signed_in(world, provider.token())
        assert "its `kid` is missing" in await cause_of_refusal(world, token)


async def test_a_real_server_follows_a_rotation_and_starts_without_its_provider():
    async def answer_of(server, token):
        peer = await Peer.dial(server.port)
        await peer.send("hello", token=token)
        message = await peer.receive()
        await peer.reset()
        return message.get("code", message["type"])

    with Provider() as provider, ServerProcess(*provider.flags) as server:
        server.wait_for("keys.fetched")
        assert await answer_of(server, provider.token()) == "welcome"
        provider.rotate()
        assert await answer_of(server, provider.token()) == "welcome"
        assert provider.fetches == 2
        server.kill()
        provider.body = b" " * (MAX_KEY_SET_BYTES + 1)
        server.start()
        assert "longer than" in server.wait_for("keys.failed")["cause"]
        assert await answer_of(server, provider.token()) == "unavailable"
