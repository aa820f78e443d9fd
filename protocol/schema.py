"""JSON Schema for the messages of each side, generated from their classes."""

import json
from typing import Any, Literal

import msgspec

from moguls.protocol.client_messages import ClientMessage
from moguls.protocol.server_messages import ServerMessage

Sender = Literal["client", "server"]

_NULL = {"type": "null"}
# Two classes are called `Moved`, and msgspec tells them apart by their modules.
_RENAMES = {"moguls.engine.events.Moved": "TokenMoved", "moguls.protocol.server_messages.Moved": "Moved"}


def schema_text(sender: Sender) -> str:
    """The schema of one message from `sender`, as the text of a file."""
    schema = _without_nulls(msgspec.json.schema(ClientMessage if sender == "client" else ServerMessage))
    if sender == "client":
        schema["$defs"]["Settings"]["additionalProperties"] = False
    heading = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"A message from a Moguls {sender}, wire version 1",
    }
    text = json.dumps(heading | schema, indent=2) + "\n"
    for generated, name in _RENAMES.items():
        text = text.replace(generated, name)
    return text


def _without_nulls(node: Any) -> Any:
    """The classes say None for what is absent on the wire."""
    if isinstance(node, list):
        return [_without_nulls(item) for item in node if item != _NULL]
    if not isinstance(node, dict):
        return node
    kept = {key: _without_nulls(value) for key, value in node.items() if value is not None}
    if len(kept.get("anyOf", ())) == 1:
        only = kept.pop("anyOf")[0]
        return only | kept
    return kept
