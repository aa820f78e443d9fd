"""The steps of an ordinary game, from connecting to its end."""

from math import inf

from moguls.server.drill.checklist import Failure
from moguls.server.drill.game import ADA, CLIENT, TOUR
from moguls.server.drill.harness import ANSWER_WITHIN_S, BEGINNING, Harness
from moguls.server.drill.steps.shared import doubted_a_pong
from moguls.server.drill.trace import show
from moguls.server.drill.waiting import wait

CONNECT_WITHIN_S = 60
TOUR_WITHIN_S = 45  # A client may animate the events one by one.
EXIT_WITHIN_S = 5


async def start(harness: Harness) -> None:
    proxy, lobby = harness.proxy, harness.lobby
    connect_s, answer_s = (CONNECT_WITHIN_S, ANSWER_WITHIN_S) if harness.process else (inf, inf)
    try:
        await harness.expect(lambda: proxy.connections, "It did not connect", connect_s)
    except Failure as failure:
        raise Failure(f"{failure} {proxy.last_trouble}".strip()) from None
    await harness.expect(lambda: harness.received(BEGINNING, "welcome"), "It said no good `hello`", answer_s)
    await harness.expect(lambda: lobby.table, "It sent neither `quick_match` nor `create`", answer_s)
    await harness.expect(lambda: lobby.is_quick or lobby.starts, "It did not send `start`", answer_s)
    assert lobby.table
    await harness.rivals.join(lobby.table["table"])
    lobby.is_open = False
    for message in lobby.starts or [{"type": "start"}]:
        harness.connection.ask(message, "released" if lobby.starts else "injected")
    await harness.expect(lambda: harness.rivals.state, "It did not stay at its table for the game to begin")


async def turn(harness: Harness) -> None:
    await harness.played()
    harness.synced_since = harness.mark()


async def events(harness: Harness) -> None:
    since = harness.mark()
    for seat, move in TOUR:
        await harness.rivals.play(seat, move)
    await harness.expect(
        lambda: harness.sent(since, "act"), "After the other players' turns, it made no move", TOUR_WITHIN_S
    )
    await harness.played()
    if harness.sent(since, "hello"):
        raise Failure("It gave up its connection during the other players' turns.")
    # A client that syncs after a `pong`, or did so in its own turn too, is left to `patches`.
    now, ever = len(harness.sent(since, "sync")), len(harness.sent(BEGINNING, "sync"))
    if now and ever == now and not doubted_a_pong(harness, BEGINNING):
        raise Failure("It sent `sync` during the other players' turns, though no update was missing.")


async def debt(harness: Harness) -> None:
    await harness.turn("In a turn with a debt, it made no move")


async def offer(harness: Harness) -> None:
    await harness.rivals.play(ADA, {"type": "offer", "to": CLIENT, "give": {"cash": 5}})
    await harness.expect(lambda: "offer" not in harness.rivals.state, "It did not answer Ada's offer")
    await harness.turn()


async def game_over(harness: Harness) -> None:
    since = harness.mark()
    await harness.rivals.play(ADA, {"type": "resign"})
    await wait(EXIT_WITHIN_S, until=lambda: harness.exit_status is not None)
    if harness.exit_status:
        raise Failure(f"It exited with status {harness.exit_status} when the game ended.")
    if refusals := [error for error in harness.received(since, "error") if error["code"] == "game_over"]:
        raise Failure(f"It made a move after the end, which got {show(refusals[0])}.")
