"""Every key that the flags name lets its tokens in, and no other key does."""

import os
import ssl
from contextlib import nullcontext

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from moguls.server.cli import serve
from tests.server.access.hellos import answer
from tests.support.provider import certificate_pem, new_key, public_pem
from tests.support.tokens import signed
from tests.support.world import open_world

KEYS = ONE, TWO, THREE = [new_key("RS256") for _ in range(3)]
RS256 = "--jwt-algorithm", "RS256"


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Runs `moguls serve` on files with those contents as far as its settings, which it puts in `sign_in`."""

    def start(*contents, flags=RS256, **env):
        configs = []
        monkeypatch.setattr(serve, "serve", configs.append)
        monkeypatch.setattr(serve, "logging_to_stdout", lambda *_: nullcontext())  # It changes all loggers.
        for number, content in enumerate(contents):
            path = tmp_path / f"key{number}"
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            flags = (*flags, "--jwt-key-file", path)
        result = CliRunner().invoke(serve.command, flags, env=env, catch_exceptions=False)
        result.sign_in = configs[0].sign_in if configs else None
        return result

    return start


async def let_in(result, keys=KEYS, algorithm="RS256"):
    assert result.sign_in, result.output
    tokens = [signed(key=key, algorithm=algorithm) for key in keys]
    async with open_world(sign_in=result.sign_in) as world:
        return [
            key for key, token in zip(keys, tokens, strict=True) if await answer(world, token) == "welcome"
        ]


def public(key, encoding, form):
    return key.public_key().public_bytes(encoding, form) + b"\n"


TWO_KEYS = {
    "two files": [public_pem(ONE), public_pem(TWO)],
    "one file": [public_pem(ONE) + public_pem(TWO)],
    "certificates": [certificate_pem(ONE) + certificate_pem(TWO)],
    "mixed, with notes": [f"# Old\n{certificate_pem(ONE)}\nNew:\n{public_pem(TWO)}The end"],
    "joined on Windows": ["".join(f"\ufeff{public_pem(key)}" for key in (ONE, TWO)).replace("\n", "\r\n")],
    "joined with no line break": [public_pem(ONE).strip() + certificate_pem(TWO)],
    "PKCS #1": [b"".join(public(key, Encoding.PEM, PublicFormat.PKCS1) for key in (ONE, TWO))],
    "SSH": [b"".join(public(key, Encoding.OpenSSH, PublicFormat.OpenSSH) for key in (ONE, TWO))],
    "DER": [ssl.PEM_cert_to_DER_cert(certificate_pem(key)) for key in (ONE, TWO)],
    "a chain, less its authority": [
        certificate_pem(ONE, authority=(THREE, "ca")) + certificate_pem(THREE, "ca") + public_pem(TWO)
    ],
}


@pytest.mark.parametrize("form", TWO_KEYS)
async def test_each_key_counts(start, autojump_clock, form):
    result = start(*TWO_KEYS[form])
    assert await let_in(result) == [ONE, TWO]
    assert result.output == ""


async def test_each_file_is_one_secret_however_many_lines_it_has(start, autojump_clock):
    secrets = ["a" * 32, "b" * 32 + "\n" + "c" * 32]
    result = start(*(secret + "\n" for secret in secrets), flags=())
    assert await let_in(result, [*secrets, "b" * 32], "HS256") == secrets


@pytest.mark.parametrize("other", [public_pem(new_key("ES256")), public_pem(TWO)[:200]], ids=["EC", "cut"])
async def test_a_key_that_is_left_out_is_named(start, autojump_clock, other):
    result = start(public_pem(ONE) + other + public_pem(THREE))
    assert await let_in(result) == [ONE, THREE]
    assert "key0 has several parts, and number 2 of 3 is left out" in result.stderr


PRIVATE = TWO.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


@pytest.mark.parametrize(
    ("contents", "flags", "cause"),
    [
        ([public_pem(ONE), public_pem(new_key("ES256"))], RS256, "key1 is not one for RS256"),
        ([public_pem(ONE), ""], RS256, "key1 is empty"),
        ([public_pem(ONE), certificate_pem(TWO) + PRIVATE], RS256, "key1 is a private one"),
        ([b"\x30\x82\xff"], RS256, "key0 is neither UTF-8 text nor a certificate"),
        (["s" * 32, "Short!"], (), "key1 is too short"),
        (["s" * 32, public_pem(ONE)], (), "key1 is a public one"),
        (TWO_KEYS["DER"], (), "key0 is a public one"),
        (["s" * 32], ("--jwt-key", "s" * 32), "not both"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_file_stops_the_start(start, contents, flags, cause):
    result = start(*contents, flags=flags)
    assert (result.exit_code, result.sign_in) == (2, None)
    assert cause in result.output


async def test_the_variable_is_one_path_or_else_a_list(start, autojump_clock, tmp_path):
    paths = [tmp_path / name for name in (f"old, new{os.pathsep} both.pem", "a, b.pem", "c d.pem")]
    for path, key in zip(paths, KEYS, strict=True):
        path.write_text(public_pem(key))
    assert await let_in(start(MOGULS_JWT_KEY_FILE=str(paths[0]))) == [ONE]
    assert await let_in(start(MOGULS_JWT_KEY_FILE=os.pathsep.join(map(str, paths[1:])))) == [TWO, THREE]
