"""The steps in which the server refuses, pauses or restarts."""

from collections.abc import Callable

from moguls.protocol.errors import ErrorCode
from moguls.server.drill.checklist import Failure
from moguls.server.drill.connection import Connection, Message
from moguls.server.drill.harness import Harness
from moguls.server.drill.steps.shared import (
    REACT_WITHIN_S,
    drop,
    first_move,
    holding,
    only,
    release,
)

BACKED_OFF_S = 0.4  # Waits that double get this long in a few tries,
MOST_TRIES = 25  # and surely in so many, however much of them is left to chance.


async def rate_limited(harness: Harness) -> None:
    def refuse(connection: Connection, message: Message) -> Message | None:
        if message["type"] != "act":
            return message
        connection.tell(_refusal(message, ErrorCode.RATE_LIMITED))
        return None

    harness.proxy.on_client = refuse
    since = await first_move(harness)
    await _backs_off(harness, lambda: len(harness.sent(since, "act")), "sent its move")
    harness.proxy.pass_everything()
    await harness.played("It did not send its move again")


async def unavailable(harness: Harness) -> None:
    refused: list[Message] = []

    def refuse_once(connection: Connection, message: Message) -> Message | None:
        if message["type"] != "hello" or refused:
            return message
        refused.append(message)
        connection.tell(_refusal(message, ErrorCode.UNAVAILABLE))
        return None

    harness.proxy.on_client = refuse_once
    await drop(harness, "It did not say `hello` again")
    await harness.turn()


def _refusal(request: Message, code: ErrorCode) -> Message:
    return {"type": "error", "code": code.value, "message": code.sentence, **only(request, "id", "ref")}


async def paused(harness: Harness) -> None:
    held: list[tuple[Connection, Message]] = []
    harness.proxy.on_client = holding(held, "act")
    await first_move(harness)
    harness.proxy.on_client = holding(held, "act", "sync")  # A table takes its requests in order.
    connection = harness.connection
    connection.tell({"type": "paused", "message": "The server cannot store moves just now."})
    harness.proxy.on_server = lambda _, message: {"type": "pong"} if message["type"] == "pong" else message
    await harness.within(REACT_WITHIN_S)
    if len({message["id"] for by, message in held if by is connection and message["type"] == "act"}) > 1:
        raise Failure("It sent another move with a new `id` while its first was still waiting.")
    connection.tell({"type": "resumed"})
    release(harness, held)
    await harness.played("After `resumed`, it made no move")


async def restart(harness: Harness) -> None:
    proxy, since = harness.proxy, harness.mark()
    proxy.turned_away = 0
    async with harness.server.stopped():
        await harness.expect(lambda: proxy.turned_away, "After close 1012, it did not try to connect")
        await _backs_off(harness, lambda: proxy.turned_away, "tried to connect")
    await harness.back(since, "It tried while the server was down, but did not come back")
    await harness.turn()


async def _backs_off(harness: Harness, tries: Callable[[], int], did: str) -> None:
    """Returns once the client has left a proper wait between two tries."""
    seen = tries()
    while await harness.within(BACKED_OFF_S, lambda: tries() > seen):
        if (seen := tries()) > MOST_TRIES:
            raise Failure(f"It {did} over {MOST_TRIES} times, and never waited {BACKED_OFF_S} s in between.")
