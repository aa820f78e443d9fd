"""The kinds of value that `moguls serve` takes. A wrong one stops the start, with the cause."""

import math
import re
from collections.abc import Callable, Sequence
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from moguls.server.addresses import canonical_origin

_LEAST_TOKEN_CHARS = 16
_MAX_KEY_BYTES = 16_384


class _Kind(click.ParamType[Any]):
    """A type made from a function that raises ValueError. A variable lists values with commas or spaces."""

    def __init__(self, name: str, parse: Callable[[Any], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> object:
        try:
            return self._parse(value)
        except (ValueError, OSError) as error:
            self.fail(str(error), param, ctx)

    def split_envvar_value(self, rv: str) -> Sequence[str]:
        return re.findall(r"[^,\s]+", rv)


def _number(value: str | float) -> float:
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1e9:
        raise ValueError(f"{value!r} is not a number from 0 to a billion")
    return number


def _positive(value: str | float) -> float:
    if not (number := _number(value)):
        raise ValueError("it has to be more than 0")
    return number


def _ws_url(value: str) -> str:
    url = urlsplit(value)
    if url.scheme not in ("ws", "wss") or not url.hostname or url.port == 0:
        raise ValueError(f"{value!r} is not a URL such as wss://example.com/ws")
    return value if url.path.strip("/") else value.rstrip("/") + "/ws"


def _token(value: str) -> str:
    token = value.strip()
    if len(token) < _LEAST_TOKEN_CHARS or not re.fullmatch(r"[!-~]+", token):
        raise ValueError(f"a token has at least {_LEAST_TOKEN_CHARS} ASCII characters, and no spaces")
    return token


def _key_file(value: str) -> str:
    with Path(value).open("rb") as file:
        data = file.read(_MAX_KEY_BYTES + 1)
    if len(data) > _MAX_KEY_BYTES:
        raise ValueError(f"{value} is larger than any key")
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return data.decode(encoding).replace("\r\n", "\n").strip()


SECONDS = _Kind("seconds", _number)
SOME_SECONDS = _Kind("seconds", _positive)
NUMBER = _Kind("number", _number)
COUNT = click.IntRange(min=0)
LIMIT = click.IntRange(min=1)
WS_URL = _Kind("url", _ws_url)
ORIGIN = _Kind("origin", canonical_origin)
NETWORK = _Kind("address[/bits]", lambda value: ip_network(value, strict=False))
TOKEN = _Kind("token", _token)
KEY_FILE = _Kind("file", _key_file)
ALGORITHM = click.Choice(["HS256", "RS256", "ES256", "EdDSA"], case_sensitive=False)
LOG_LEVEL = click.Choice(["debug", "info", "warning", "error"], case_sensitive=False)
LOG_FORMAT = click.Choice(["auto", "json", "console"], case_sensitive=False)
