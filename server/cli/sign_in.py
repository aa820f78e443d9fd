"""The `--jwt-…` flags, checked together. A key that would let anyone sign tokens stops the start."""

import base64
import os
import re
from contextlib import suppress

import click
import jwt
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_der_public_key

from moguls.server.config import SignIn

_LEAST_SECRET_BYTES = 32
_URL = re.compile(r"(?i)://|(https?|file):/|^[\w.-]+(\.[a-z]{2,}|\.\d+|:\d+)/|^[\w.-]+\.(com|net|org|io)$")
_FILE_NAME = re.compile(r"(?i)(~\w*|\.\.?|[a-z]:|[$%][{}\w%]+)[/\\].*|.*\.(pem|key|pub|txt|json|crt|cer|der)")
_PATH = re.compile(r"[\w.@-]*([/\\][\w.@-]*)+")
_KEY_MARKS = re.compile(rb"--- ?BEGIN |kty\W*:|<RSAKeyValue|ssh-(rsa|dss|ed25519)|ecdsa-sha2-")


def sign_in(
    key: str | None, algorithm: str | None, audience: str | None, issuer: str | None
) -> SignIn | None:
    if key is None:
        if algorithm or audience or issuer:
            raise click.UsageError("The other --jwt flags need --jwt-key or --jwt-key-file.")
        return None
    algorithm = algorithm or "HS256"
    if cause := _objection(key.strip().strip("'\""), shared=algorithm == "HS256"):
        raise click.UsageError(f"That JWT key {cause}.")
    if algorithm == "HS256" and len(key.encode()) < _LEAST_SECRET_BYTES:
        raise click.UsageError(f"A JWT secret for HS256 needs at least {_LEAST_SECRET_BYTES} bytes.")
    try:
        jwt.get_algorithm_by_name(algorithm).prepare_key(key)
    except (jwt.InvalidKeyError, ValueError, TypeError) as error:
        raise click.UsageError(f"That JWT key is not one for {algorithm} (see --jwt-algorithm).") from error
    return SignIn(key, algorithm, audience, issuer)


def _objection(key: str, shared: bool) -> str | None:
    if re.search("[\ud800-\udfff]", key):
        return "is not UTF-8 text"
    if "PRIVATE KEY-----" in key:
        return "is a private one. The server needs only the public key"
    if _is_public_key(key):
        return "is a public one, not a secret. Give it as PEM, with its --jwt-algorithm" if shared else None
    if _URL.search(key):
        return "is a URL, and the server fetches no keys. Give the secret or the PEM public key itself"
    return "is the name of a file, which goes in --jwt-key-file" if _is_path(key) else None


def _is_public_key(key: str) -> bool:
    """PEM, JWK, SSH, XML or DER, for a key or a certificate, as it is or in base64 or hex."""
    forms = [key.encode()]
    digits = re.sub(r"\\n|[\s:]", "", key)
    with suppress(ValueError):
        forms.append(base64.urlsafe_b64decode(digits + "=="))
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
