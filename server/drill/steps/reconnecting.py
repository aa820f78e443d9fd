"""The steps in which the client loses its connection, or is sent to another node."""

from moguls.server.drill.checklist import Failure
from moguls.server.drill.connection import Connection, Message
from moguls.server.drill.game import CLIENT
from moguls.server.drill.harness import Harness, Mark
from moguls.server.drill.steps.shared import drop, first_move, holding, only
from moguls.server.drill.trace import show

GIVE_UP_WITHIN_S = 40


async def reconnect(harness: Harness) -> None:
    await drop(harness)
    await harness.turn("It came back, but made no move")


async def drop_before(harness: Harness) -> None:
    harness.proxy.on_client = holding([], "act")
    await first_move(harness)
    harness.proxy.pass_everything()
    await drop(harness)
    await harness.played("It came back, but did not send its lost move or any other")


async def drop_after(harness: Harness) -> None:
    rolls: list[tuple[int, int, Mark]] = []

    def lose_the_answer(connection: Connection, message: Message) -> Message | None:
        if message["type"] != "update" or message["seat"] != CLIENT:
            return message
        if not any(event["type"] == "rolled" for event in message["events"]):
            return message
        rolls.append((message["id"], message["seq"], harness.mark()))
        connection.cut()
        return None

    harness.proxy.on_server = lose_the_answer
    await harness.rivals.hand_over()
    while harness.rivals.state["phase"] == "roll" and not rolls:
        await harness.move()
    await harness.expect(lambda: rolls, "It did not stay for the answer to its `roll`")
    [(move_id, seq, since)] = rolls
    await harness.back(since)

    def doubles() -> list[Message]:
        acts = harness.sent(since, "act")
        return [act for act in acts if act["action"]["type"] == "roll" and act["id"] > move_id]

    await harness.expect(
        lambda: doubles() or harness.rivals.seq > seq, "It came back, but made no further move"
    )
    if doubles():
        raise Failure(f"Its `roll` with `id` {move_id} was applied, but it sent {show(doubles()[0])} too.")
    await harness.played()


async def moved(harness: Harness) -> None:
    def redirect(connection: Connection, message: Message) -> Message | None:
        if message["type"] != "hello" or connection.url == harness.other_url:
            return message
        connection.tell({"type": "moved", "url": harness.other_url, **only(message, "ref")})
        return None

    harness.proxy.on_client = redirect
    await drop(harness, f"Its `hello` got `moved`, but it did not come to {harness.other_url}")
    await harness.turn()


async def home(harness: Harness) -> None:
    harness.proxy.dead_url = harness.other_url
    await drop(harness, f"When the node that it had moved to died, it did not return to {harness.home_url}")
    await harness.turn()


async def silence(harness: Harness) -> None:
    harness.connection.fall_silent()
    await harness.back(harness.mark(), "It got no more answers, but did not reconnect", GIVE_UP_WITHIN_S)
    await harness.turn()
