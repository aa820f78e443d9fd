"""The providers' tokens get in, with a name that is fit to show. Any other is told what is wrong."""

import base64
import json
import time
from functools import partial

import jwt
import pytest

from moguls.protocol.values import MAX_HELLO_BYTES, MAX_MESSAGE_BYTES, MAX_TOKEN_CHARS
from moguls.server.cli.sign_in import sign_in
from moguls.server.config import SignIn
from tests.server.access.hellos import answer, cause_of_refusal, signed_in
from tests.support import frames
from tests.support.games import begin
from tests.support.tokens import KEY, signed
from tests.support.world import open_world

ISSUER = "https://accounts.example.com/"
UUID = "5b0c2f0e-8a1d-4c56-9f3e-7d21a4b6c890"
pytestmark = pytest.mark.config(sign_in=SignIn(KEY, "HS256", "moguls", ISSUER))

AUTH0 = {"iss": "https://studio.eu.auth0.com/", "sub": "auth0|65a1f0c2", "azp": "client"}
KEYCLOAK = {
    "iss": "https://id.example.com/realms/game",
    "sub": UUID,
    "azp": "moguls",
    "jti": f"onrtac:{UUID}",
}
SUPABASE = {
    "iss": "https://studio.supabase.co/auth/v1",
    "sub": UUID,
    "aud": "authenticated",
    "role": "authenticated",
    "email": "ann@example.com",
    "phone": "",
    "amr": [{"method": "oauth", "timestamp": 1}],
    "app_metadata": {"provider": "github"},
    "user_metadata": {"sub": "4711", "full_name": "Ann Lee", "user_name": "annlee"},
}
FIREBASE = {
    "iss": "https://securetoken.google.com/studio",
    "sub": "x1Qb7TzK0eWm3RfYc9LdH2sVuA84",
    "aud": "studio",
    "auth_time": 1,
    "firebase": {"identities": {}, "sign_in_provider": "google.com"},
}
# The algorithm, --jwt-audience, the claims, and the name that they give.
SHAPES = {
    "Auth0, ID": ("RS256", "client", AUTH0 | {"aud": "client", "name": "a@b.com", "nickname": "ann"}, "ann"),
    "Auth0, access": ("RS256", "api", AUTH0 | {"aud": ["api", AUTH0["iss"] + "userinfo"]}, "Player"),
    "Firebase": ("RS256", "studio", FIREBASE | {"name": "Ann Lee"}, "Ann Lee"),
    "Keycloak, ID": ("RS256", "moguls", KEYCLOAK | {"aud": "moguls", "name": "Ann Lee"}, "Ann Lee"),
    "Keycloak, access": (
        "RS256",
        "moguls",
        KEYCLOAK | {"aud": ["moguls", "account"], "typ": "Bearer", "preferred_username": "ann"},
        "ann",
    ),
    "Supabase": ("ES256", "authenticated", SUPABASE, "Ann Lee"),
}


token = partial(signed, aud="moguls", iss=ISSUER)


@pytest.mark.parametrize("shape", SHAPES)
async def test_a_providers_token_gets_in(provider, autojump_clock, shape):
    provider.algorithm, provider.audience, claims, name = SHAPES[shape]
    provider.issuer = claims["iss"]
    provider.rotate(keep_old=False)
    async with open_world(sign_in=provider.sign_in) as world:
        [welcome] = (await signed_in(world, provider.token(**claims, iat=int(time.time()) + 45))).seen
    assert (welcome["player"], welcome["name"]) == (claims["sub"], name)


async def test_supabases_secret_lets_its_users_in_but_not_its_public_anon_key(autojump_clock):
    secret = base64.b64encode(bytes(range(100, 164))).decode()
    async with open_world(sign_in=sign_in(secret, None, "authenticated", SUPABASE["iss"])) as world:
        assert await answer(world, token(key=secret, header={"kid": "any"}, **SUPABASE)) == "welcome"
        anon = token(key=secret, iss="supabase", role="anon", sub=None, aud=None)
        assert "no `sub`" in await cause_of_refusal(world, anon)


@pytest.mark.parametrize(
    ("claims", "name"),
    [
        ({"name": "Ann Lee", "nickname": "ann"}, "Ann Lee"),
        ({"name": "user-7", "preferred_username": " user-7", "given_name": "Ann"}, "Ann"),
        ({"name": "a" * 50 + "@example.com", "nickname": "ann"}, "ann"),
        ({"name": "Ann <ann@example.com>"}, "Asked"),
        ({"preferred_username": "ann@corp", "email": "ann@corp"}, "Asked"),
        ({"name": "+15550100123"}, "Asked"),
        ({"sub": "u" * 60, "name": "u" * 60}, "Asked"),
        ({"sub": "Asked"}, "Player"),
        ({"name": "@nn"}, "@nn"),
        ({"name": "A" * 50}, "A" * 40),
        ({"name": 1984}, "1984"),
        ({"name": {"first": "Ann"}, "nickname": True, "user_metadata": "Ann"}, "Asked"),
        ({"name": "\ud800", "user_metadata": {"name": "ann@example.com", "user_name": "ann"}}, "ann"),
    ],
)
async def test_the_name_is_the_first_that_is_fit_to_show(world, claims, name):
    welcome = await (await world.connect()).ask("hello", "welcome", name="Asked", token=token(**claims))
    assert welcome["name"] == name


def with_header(header):
    return base64.urlsafe_b64encode(json.dumps(header).encode()).decode().rstrip("=") + ".e30.AAAA"


FAULTS = {
    "its `aud` is ['account'], but --jwt-audience is something else": token(aud=["account"], azp="moguls"),
    "no `aud`, but --jwt-audience is set": token(aud=None),
    "its `iss` is 'https://accounts.example.com', but --jwt-issuer": token(iss=ISSUER.rstrip("/")),
    "its `iss` is missing, but --jwt-issuer": jwt.PyJWS().encode(
        b'{"sub": "u", "exp": 9e9, "iss": null}', KEY
    ),
    "no `iss`, but --jwt-issuer is set": token(iss=None),
    "its `alg` is 'HS512', but --jwt-algorithm is HS256": token(algorithm="HS512"),
    "its `alg` is missing": with_header({}),
    "its `alg` is [{}]": with_header({"alg": [{}]}),
    "signature fits no key from --jwt-key or --jwt-key-file": token(key="x" * 64),
    "no signed JWT, which --jwt-key": "an-opaque-access-token",
    "no signed JWT": with_header({"alg": "HS256", "kid": 7}),
    "malformed": token() + "!",
    "ahead of the server's clock": token(iat=time.time() + 86_400),
    "it has expired": token(lasts_s=-20),
    "its `exp` is 'soon'": token(exp="soon"),
    "its `exp` is inf": token(exp=float("inf")),
    "no `exp`": token(exp=None),
    "its `sub` is blank": token(sub=" "),
}


@pytest.mark.parametrize("cause", FAULTS)
async def test_a_refusal_names_its_cause(world, cause):
    assert cause in await cause_of_refusal(world, FAULTS[cause])


@pytest.mark.config(sign_in=SignIn(KEY, "HS256"))
async def test_an_audience_that_nobody_asked_for_names_the_flag(world):
    assert "its `aud` is 'moguls', but --jwt-audience is not set" in await cause_of_refusal(world, token())


@pytest.mark.parametrize(
    "value", ["\x1b[2J\n\u202e\ud800" * 200, [["x" * 200] * 6] * 6], ids=["text", "lists"]
)
async def test_a_refusal_quotes_little_and_only_text(world, value):
    for bad in (token(aud=value), token(iss=value), with_header({"alg": value})):
        cause = await cause_of_refusal(world, bad)
        assert len(cause) < 300
        assert cause.isprintable()


async def test_an_expired_token_for_another_audience_names_no_player(world):
    await cause_of_refusal(world, token(aud="shop", exp=1))
    assert not world.events("hello.expired")


def longest_token():
    room = (MAX_TOKEN_CHARS - len(token(groups=""))) * 3 // 4
    tokens = (
        token(groups="g" * (room + more), header={"kid": "k" * kid})
        for more in range(-20, 0)
        for kid in (1, 2)
    )
    return next(each for each in tokens if len(each) == MAX_TOKEN_CHARS)


@pytest.mark.parametrize("encoding", ["cbor", "json"])
async def test_the_longest_token_gets_in_and_a_longer_one_is_told_why_not(world, encoding):
    peer, longest = await world.connect(encoding), longest_token()
    error = await peer.ask("hello", "error", token=longest + "A")
    assert (error["code"], "16384" in error["message"]) == ("bad_message", True)
    assert (await peer.ask("hello", "welcome", token=longest, name="🎲" * 40))["token"] == longest


async def test_the_longest_token_reads_a_games_moves(world):
    [ann] = await begin([await signed_in(world, longest := longest_token())], bots=1)
    head = f"GET /tables/{ann.table['table']}/moves HTTP/1.1\r\nHost: x\r\nConnection: close\r\n"
    assert (await world.http(f"{head}Authorization: Bearer {longest}\r\n\r\n".encode()))[0] == 200


def header_alone(size):
    return frames.frame(frames.BINARY, bytes(size))[:4]


async def test_after_hello_a_long_message_is_refused_at_its_header(world):
    peer = await world.connect()
    await peer.stream.send_all(peer.frame("hello", token=token()) + header_alone(MAX_MESSAGE_BYTES + 1))
    await peer.expect("welcome")
    assert await peer.close_code() == 1009


@pytest.mark.parametrize("kind", ["ping", "nonsense", None])
async def test_before_hello_no_other_message_may_be_long(world, kind):
    peer = await world.connect()
    await peer.send(kind, padding=" " * MAX_MESSAGE_BYTES)
    assert await peer.close_code() == 1009


async def test_a_hello_past_its_own_limit_is_refused_at_its_header(world):
    peer = await world.connect()
    await peer.stream.send_all(header_alone(MAX_HELLO_BYTES + 1))
    assert await peer.close_code() == 1009


@pytest.mark.config()
async def test_a_guest_has_no_room_for_a_long_hello(world):
    peer = await world.connect()
    await peer.stream.send_all(header_alone(MAX_MESSAGE_BYTES + 1))
    assert await peer.close_code() == 1009
