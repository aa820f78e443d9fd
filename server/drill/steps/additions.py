"""The steps that send what a later release may add to the protocol."""

from copy import deepcopy
from typing import Any

from moguls.engine.patch import merge
from moguls.protocol.checksum import checksum as checksum_of
from moguls.server.drill.checklist import Failure
from moguls.server.drill.connection import Connection, Message, Rule
from moguls.server.drill.game import ADA
from moguls.server.drill.harness import Harness
from moguls.server.drill.steps.shared import REACT_WITHIN_S, doubted_a_pong
from moguls.server.drill.steps.syncing import ping

_NEWS = {"forecast": {"sky": "clear ☀", "winds": [3, 4], "warm": True}}
_NEW_STATE: Message = {"season": {"name": "spring", "days": [1, 2]}, "players": {"0": {"luck": 7}}}
_OLD_STATE: Message = {"season": None, "players": {"0": {"luck": None}}}


def _is_adas_move(message: Message) -> bool:
    return (message["type"], message.get("seat")) == ("update", ADA)


async def unknown_state(harness: Harness) -> None:
    seq, state = harness.rivals.seq, deepcopy(harness.rivals.state)
    change, shown = _NEW_STATE, dict[str, Any]()  # What Ada's next move will add, and what has been added.

    def extend(_: Connection, message: Message) -> Message:
        nonlocal state, shown
        if message["type"] == "update" and message["seq"] > seq:
            if _is_adas_move(message) and shown is not change:
                message, shown = message | {"patch": _overlay(message["patch"], change)}, change
            merge(state, message["patch"])
        elif message["type"] == "snapshot":
            state = deepcopy(message["state"])
            merge(state, shown)
            return message | {"state": deepcopy(state), "checksum": checksum_of(state)}
        elif message["type"] == "pong" and shown and "checksum" in message:
            return message | {"checksum": checksum_of(state)}
        return message

    harness.proxy.on_server = extend
    since = harness.mark()
    await harness.turn("After a patch with new fields, it made no move")
    await ping(harness)
    await harness.within(REACT_WITHIN_S)
    change = _OLD_STATE
    await harness.turn()
    if doubted_a_pong(harness, since):
        raise Failure("It sent `sync` after a true `pong`, once the state had `season` and `luck`.")


def _overlay(patch: Message, more: Message) -> Message:
    """One patch that does what both do. `merge` would lose the nulls."""
    both = {key: _overlay(patch[key], more[key]) for key in more.keys() & patch.keys()}
    return patch | more | both


async def unknown_message(harness: Harness) -> None:
    def add(connection: Connection, message: Message) -> Message:
        if _is_adas_move(message):
            connection.tell({"type": "weather", **_NEWS})
        return message

    await _ignores(harness, add, "a message of the type `weather`")


async def unknown_event(harness: Harness) -> None:
    def add(_: Connection, message: Message) -> Message:
        if not _is_adas_move(message):
            return message
        return message | {"events": [{"type": "weather_changed", **_NEWS}, *message["events"]]}

    await _ignores(harness, add, "an event of the type `weather_changed`")


async def unknown_field(harness: Harness) -> None:
    def add(_: Connection, message: Message) -> Message:
        inside = {"events": [_NEWS | event for event in message["events"]]} if "events" in message else {}
        return _NEWS | message | inside

    await _ignores(harness, add, "messages and events with a field `forecast`")


async def _ignores(harness: Harness, rule: Rule, what: str) -> None:
    harness.proxy.on_server = rule
    for _ in range(2):  # Once could be chance.
        since = harness.mark()
        await harness.turn(f"After {what}, it made no move")
        if not harness.sent(since, "sync", "hello") or "patches" in harness.faults:
            return
    raise Failure(f"It fetched the whole game afresh after {what}.")
