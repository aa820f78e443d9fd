"""Checks that a setting gets both as a flag and as an option of `open_server`. Each raises ValueError."""

import math
import re
from urllib.parse import urlsplit

_LEAST_TOKEN_CHARS = 16
LEAST_HS256_BYTES = 32  # RFC 7518 asks for a secret as long as the hash.


def number(value: str | float) -> float:
    try:
        parsed = float(value)
    except ValueError:
        parsed = math.nan
    if not 0 <= parsed <= 1e9:
        raise ValueError(f"{value!r} is not a number from 0 to a billion")
    return parsed


def positive(value: str | float) -> float:
    if not (parsed := number(value)):
        raise ValueError("it has to be more than 0")
    return parsed


def ws_url(value: str) -> str:
    url = urlsplit(value)
    if url.scheme not in ("ws", "wss") or not url.hostname or url.port == 0:
        raise ValueError(f"{value!r} is not a URL such as wss://example.com/ws")
    return value if url.path.strip("/") else value.rstrip("/") + "/ws"


def bearer_token(value: str) -> str:
    token = value.strip()
    if len(token) < _LEAST_TOKEN_CHARS or not re.fullmatch(r"[!-~]+", token):
        raise ValueError(f"a token has at least {_LEAST_TOKEN_CHARS} ASCII characters, and no spaces")
    return token
