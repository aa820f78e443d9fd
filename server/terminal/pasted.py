"""What people paste: addresses, table links and text, with whatever came along."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl

from moguls.engine.unsafe_text import DIRECTION_OVERRIDES
from moguls.protocol.client.connection import check_url

_HIDDEN_MARKS = re.compile(f"[{DIRECTION_OVERRIDES}\u061c\u200b\u200e\u200f\ufeff]")
_TABLE_ID = re.compile(r"\W*([0-9A-Za-z]{1,64})\W*")


class Link(NamedTuple):
    url: str | None = None
    table: str | None = None
    watch: bool = False


def unmarked(text: str) -> str:
    """Without the invisible marks that chat programs put around text."""
    return _HIDDEN_MARKS.sub("", text).strip()


def read_address(text: str) -> Link:
    """A socket's address, the page's, or a table's link. Raises ValueError."""
    address, _, fragment = unmarked(text).lstrip("(<").partition("#")
    scheme, _, rest = address.partition("://") if "://" in address else ("ws", "", address)
    scheme = {"http": "ws", "https": "wss"}.get(scheme.lower(), scheme.lower())
    check_url(url := f"{scheme}://{rest}")
    fields = dict(parse_qsl(fragment))
    table = fields.get("table") or fields.get("watch")
    return Link(url, table and _table_id(table), bool(table) and "table" not in fields)


def read_table(text: str) -> Link:
    """A table's id or its link. Raises ValueError."""
    link = read_address(text) if "://" in text or "=" in text else Link(table=_table_id(text))
    if link.table is None:
        raise ValueError("that link names no table")
    return link


def token_in(link: str) -> str | None:
    """The sign-in token of a link such as a game's own site gives out."""
    token = dict(parse_qsl(unmarked(link).partition("#")[2])).get("token", "")
    return re.sub(r"[^\w-]+$", "", token) or None


def _table_id(text: str) -> str:
    """It may have ended a sentence, or stood in brackets."""
    if found := _TABLE_ID.fullmatch(text):
        return found[1]
    raise ValueError("a table's id has only letters and digits")
