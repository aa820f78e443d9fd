"""The flags for signing in, checked together. A key that would let anyone sign tokens stops the start."""

import base64
import os
import re
from collections.abc import Sequence
from contextlib import suppress

import click
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_der_public_key

from moguls.engine.unsafe_text import SURROGATES
from moguls.server.cli.values import KeyFile
from moguls.server.config import SignIn
from moguls.server.gateway.keys import keys_in
from moguls.server.option_checks import LEAST_HS256_BYTES

_URL = re.compile(r"(?i)://|(https?|file):/|^[\w.-]+(\.[a-z]{2,}|\.\d+|:\d+)/|^[\w.-]+\.(com|net|org|io)$")
_FILE_NAME = re.compile(r"(?i)(~\w*|\.\.?|[a-z]:|[$%][{}\w%]+)[/\\].*|.*\.(pem|key|pub|txt|json|crt|cer|der)")
_PATH = re.compile(r"[\w.@-]*([/\\][\w.@-]*)+")
_KEY_MARKS = re.compile(rb"--- ?BEGIN |kty\W*:|<RSAKeyValue|ssh-(rsa|dss|ed25519)|ecdsa-sha2-")


def sign_in(
    key: str | None,
    algorithm: str | None,
    audience: str | None,
    issuer: str | None,
    files: Sequence[KeyFile] = (),
    jwks_url: str | None = None,
) -> SignIn | None:
    if key is not None and files:
        raise click.UsageError("Give --jwt-key or --jwt-key-file, not both.")
    keys = (
        {f"The JWT key in {file.path}": file.text for file in files} if key is None else {"That JWT key": key}
    )
    if jwks_url is not None:
        if keys:
            raise click.UsageError("Give --jwks-url, or else --jwt-key or --jwt-key-file, not both.")
        if not (audience and issuer):  # A provider may sign the tokens of all its customers with one key.
            raise click.UsageError("--jwks-url needs --jwt-issuer and --jwt-audience.")
        if algorithm == "HS256":
            raise click.UsageError("--jwks-url gives public keys, so --jwt-algorithm cannot be HS256.")
        return SignIn(None, algorithm, audience, issuer, jwks_url=jwks_url)
    if not keys:
        if algorithm or audience or issuer:
            raise click.UsageError("The other --jwt flags need --jwt-key, --jwt-key-file or --jwks-url.")
        return None
    algorithm = algorithm or "HS256"
    for which, text in keys.items():
        _check(which, text, algorithm)
    first, *more = keys.values()
    return SignIn(first, algorithm, audience, issuer, tuple(more))


def _check(which: str, text: str, algorithm: str) -> None:
    if cause := _objection(text.strip().strip("'\""), shared=algorithm == "HS256"):
        raise click.UsageError(f"{which} {cause}.")
    if algorithm == "HS256" and len(text.encode()) < LEAST_HS256_BYTES:
        raise click.UsageError(
            f"{which} is too short. For HS256 it needs at least {LEAST_HS256_BYTES} bytes."
        )
    keys = keys_in(text, algorithm)
    if not any(keys):
        raise click.UsageError(f"{which} is not one for {algorithm} (see --jwt-algorithm).")
    for number, key in enumerate(keys, 1):
        if key is None:  # Its good keys are enough to start, so a file that works keeps working.
            cause = f"number {number} of {len(keys)} is left out, as it is damaged or not for {algorithm}"
            click.echo(f"Warning: {which} has several parts, and {cause} (see --jwt-algorithm).", err=True)


def _objection(key: str, shared: bool) -> str | None:
    if not key:
        return "is empty"
    if re.search(f"[{SURROGATES}]", key):
        return "is not UTF-8 text"
    if "PRIVATE KEY-----" in key:
        return "is a private one. The server needs only the public key"
    if _is_public_key(key):
        return "is a public one, not a secret. Give it as PEM, with its --jwt-algorithm" if shared else None
    if _URL.search(key):
        return "is a URL. Give the secret or the PEM public key itself, or the URL as --jwks-url"
    return "is the name of a file, which goes in --jwt-key-file" if _is_path(key) else None


def _is_public_key(key: str) -> bool:
    """PEM, JWK, SSH, XML or DER, for a key or a certificate, as it is or in base64 or hex."""
    forms = [key.encode()]
    digits = re.sub(r"\\n|[\s:]", "", key)
    with suppress(ValueError):
        forms.append(base64.b64decode(digits.replace("-", "+").replace("_", "/") + "=="))
    with suppress(ValueError):
        forms.append(bytes.fromhex(digits))
    for form in forms:
        for load in (load_der_public_key, x509.load_der_x509_certificate):
            with suppress(ValueError, UnsupportedAlgorithm):
                return bool(load(form))
    return any(map(_KEY_MARKS.search, forms))


def _is_path(key: str) -> bool:
    # Random base64 has slashes too. But it has no other marks, and mixes small letters with the rest.
    small = len(re.findall("[a-z/]", key)) / max(len(key), 1)
    wordy = _PATH.fullmatch(key) and (re.search(r"[_.@\\-]", key) or small > 0.75 or key.isupper())
    place = re.match(r"/?[^/]+/|.*", key, re.DOTALL)
    return bool(wordy or _FILE_NAME.fullmatch(key) or (place and os.path.exists(place[0])))  # noqa: PTH110
