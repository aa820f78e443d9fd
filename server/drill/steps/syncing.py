"""The steps that check how a client keeps its copy of the state."""

from moguls.protocol.checksum import canonical_json
from moguls.protocol.checksum import checksum as checksum_of
from moguls.server.drill.checklist import Failure
from moguls.server.drill.connection import Connection, Message
from moguls.server.drill.harness import Harness, Mark
from moguls.server.drill.steps.shared import REACT_WITHIN_S, doubted_a_pong, holding, release

PING_WITHIN_S = 25


async def ping(harness: Harness) -> None:
    since = harness.mark()
    await harness.expect(lambda: harness.received(since, "pong"), "It sent no `ping`", PING_WITHIN_S)


async def patches(harness: Harness) -> None:
    """Nothing has been wrong so far, so a client that wanted the whole game again has lost track of it."""
    await harness.within(REACT_WITHIN_S)
    await harness.turn()
    if doubted_a_pong(harness, harness.synced_since):
        state = harness.rivals.state
        raise Failure(
            "It sent `sync` after a true `pong`, so its state or its checksum is wrong. At `seq` "
            f"{harness.rivals.seq} the checksum is {checksum_of(state)}, of {canonical_json(state).decode()}"
        )
    if (times := len(harness.sent(harness.synced_since, "sync", "hello"))) > 1:
        raise Failure(f"It fetched the whole game {times} times, though no update was missing.")


async def checksum(harness: Harness) -> None:
    lied: list[Mark] = []

    def lie(_: Connection, message: Message) -> Message:
        if message["type"] != "pong" or "checksum" not in message or lied:
            return message
        lied.append(harness.mark())
        return message | {"checksum": message["checksum"] ^ 1}

    harness.proxy.on_server = lie
    await harness.expect(lambda: lied, "It sent no further `ping`", PING_WITHIN_S)
    await harness.within(REACT_WITHIN_S, lambda: harness.sent(lied[0], "sync"))
    await harness.turn()
    if not harness.sent(lied[0], "sync"):
        raise Failure("It played on without a `sync`, after a `pong` whose checksum was not its own.")


async def gap(harness: Harness) -> None:
    seq, before = harness.rivals.seq, checksum_of(harness.rivals.state)

    def lose_an_update(_: Connection, message: Message) -> Message | None:
        if message["type"] == "pong":  # Only the gap itself is to give it away.
            return message | {"seq": seq, "checksum": before}
        return None if message["type"] == "update" and message["seq"] == seq + 1 else message

    held: list[tuple[Connection, Message]] = []
    harness.proxy.on_server, harness.proxy.on_client = lose_an_update, holding(held, "sync")
    since = harness.mark()
    await harness.rivals.hand_over()
    skipped = f"After `seq` went from {seq} to {seq + 2}, it"
    await harness.expect(lambda: harness.sent(since, "sync", "act", "hello"), f"{skipped} sent no `sync`")
    if harness.sent(since, "sync", "hello", "act")[0]["type"] == "hello":
        raise Failure(f"{skipped} reconnected instead of sending `sync`.")
    await harness.within(REACT_WITHIN_S / 2)
    if harness.sent(since, "act") and not harness.received(since, "snapshot"):
        raise Failure(f"{skipped} made a move without waiting for a snapshot.")
    release(harness, held)
    await harness.played("After the snapshot, it made no move")
