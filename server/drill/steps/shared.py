"""What several groups of steps do, or look for."""

from itertools import pairwise

from moguls.server.drill.connection import Connection, Message, Rule
from moguls.server.drill.harness import Harness, Mark

REACT_WITHIN_S = 2  # How long a client gets to show a wrong reaction.


def only(message: Message, *keys: str) -> Message:
    return {key: message[key] for key in keys if key in message}


def doubted_a_pong(harness: Harness, since: Mark) -> bool:
    return ("ping", "sync") in pairwise(message["type"] for message in harness.sent(since, "ping", "sync"))


async def first_move(harness: Harness) -> Mark:
    since = harness.mark()
    await harness.rivals.hand_over()
    await harness.expect(lambda: harness.sent(since, "act"), "It made no move")
    return since


def holding(held: list[tuple[Connection, Message]], *kinds: str) -> Rule:
    def hold(connection: Connection, message: Message) -> Message | None:
        if message["type"] not in kinds:
            return message
        held.append((connection, message))
        return None

    return hold


def release(harness: Harness, held: list[tuple[Connection, Message]]) -> None:
    harness.proxy.pass_everything()
    for connection, message in held:
        connection.ask(message, "released")


async def drop(harness: Harness, did: str = "It did not come back") -> None:
    harness.proxy.cut()
    await harness.back(harness.mark(), did)
