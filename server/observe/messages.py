"""The debug lines that show each message, without its secrets."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from moguls.protocol.client_messages import ClientMessage, Create
from moguls.protocol.server_messages import ServerMessage
from moguls.server.log import get_logger

MAX_BODY_BYTES = 2000
RECEIVERS_NAMED = 12
HIDDEN = "(hidden)"
# At any depth. An error's `message` may quote whatever the client sent.
SECRET_FIELDS = frozenset({"token", "resume", "secret", "entropy", "scenario", "text", "message"})
_WITH_A_REMARK = ("decline", "declined")  # Their `reason` is a player's own words, like chat.
# A client may put its token in one of these by mistake. The ids that the server makes are shorter.
_FREE_FIELDS = ("ref", "table", "player", "before")
_LONGEST_ID_CHARS = 24

_log = get_logger()


class MessageLog:
    """One connection's messages. `who` gives its `conn`, `player` and `table` as they are just then."""

    def __init__(self, who: Callable[[], dict[str, object]]) -> None:
        self.who = who

    def received(self, message: ClientMessage | None, size: int) -> None:
        """Of a malformed message, None, only the size is shown: a secret could be anywhere in it."""
        content = {"type": "malformed"} if message is None else _content(message)
        _log.debug("message.received", **self.who(), bytes=size, **content)


def log_sent(message: ServerMessage, receivers: Sequence[MessageLog]) -> None:
    """One line, however many receive it."""
    addressees, content = _addressees([receiver.who() for receiver in receivers]), _content(message)
    _log.debug("message.sent", **addressees, **content)


def _addressees(everyone: list[dict[str, object]]) -> dict[str, object]:
    if len(everyone) == 1:
        return everyone[0]
    table, named = everyone[0].get("table"), everyone[:RECEIVERS_NAMED]
    return {
        **({"table": table} if table and all(each.get("table") == table for each in everyone) else {}),
        "receivers": len(everyone),
        "conns": [each["conn"] for each in named],
        "players": [each.get("player") for each in named],
    }


def _content(message: ClientMessage | ServerMessage) -> dict[str, object]:
    if isinstance(message, Create) and message.scenario:  # Nothing has checked it yet, so it may be no JSON.
        message = msgspec.structs.replace(message, scenario=HIDDEN)
    body = _without_secrets(msgspec.to_builtins(message))
    kind = body.pop("type")
    for name in _FREE_FIELDS:
        if isinstance(value := body.get(name), str) and len(value) > _LONGEST_ID_CHARS:
            body[name] = HIDDEN
    sizes = {name: len(msgspec.json.encode(value)) for name, value in body.items()}
    while sum(sizes.values()) > MAX_BODY_BYTES:
        largest = max(sizes, key=sizes.__getitem__)
        body[largest] = f"({sizes.pop(largest)} bytes)"
    return {"type": kind, "body": body}


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        hidden = SECRET_FIELDS | {"reason"} if value.get("type") in _WITH_A_REMARK else SECRET_FIELDS
        return {name: HIDDEN if name in hidden else _without_secrets(part) for name, part in value.items()}
    return [_without_secrets(part) for part in value] if isinstance(value, list | tuple) else value
