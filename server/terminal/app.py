"""Puts the terminal client together, and ends it cleanly whatever ends it."""

from contextlib import AsyncExitStack, suppress

import trio
from rich.console import Console

from moguls.protocol import Client, Disconnected, Refusal, connect
from moguls.protocol.errors import ErrorCode
from moguls.protocol.stop_signals import stop_signals
from moguls.server.terminal.dialogue import Dialogue
from moguls.server.terminal.game import GRACE_ALONE_S, Plan, held_seat, play_game
from moguls.server.terminal.keyboard import Keyboard, Quit
from moguls.server.terminal.local_server import is_served, local_url, private_server
from moguls.server.terminal.narrator import Narrator
from moguls.server.terminal.screen import Screen
from moguls.server.terminal.words import explain

_READING_PACE_S = 0.4
_LEAVE_WITHIN_S = 2
_FAREWELL_WITHIN_S = 2
_PIPED_PATIENCE_S = 300


async def run(plan: Plan, url: str | None, port: int) -> str | None:
    """Play at `url`, or else on this machine. Returns what went wrong, if anything did."""
    screen = Screen(Console(markup=False, highlight=False, emoji=False))
    keyboard = Keyboard()
    failure = None
    try:
        with trio.open_signal_receiver(*stop_signals()) as signals:
            async with trio.open_nursery() as nursery:

                async def stop_on_signal() -> None:
                    await anext(signals)
                    nursery.cancel_scope.cancel()

                nursery.start_soon(stop_on_signal)
                nursery.start_soon(keyboard.read_all)
                async with AsyncExitStack() as stack:
                    if url is None:
                        url = local_url(port)
                        # A private server would be of no use to friends, nor hold their table.
                        if plan.bots and not await is_served(url):
                            if plan.token:
                                raise Disconnected(
                                    f"No Moguls server answers on port {port}, so the token cannot sign you "
                                    "in. Name its server with --url, or leave out --token and MOGULS_TOKEN "
                                    "for a private game."
                                )
                            screen.tell("Starting a private server for this game.", "dim")
                            pace_s = _READING_PACE_S if keyboard.is_live else 0
                            url = await stack.enter_async_context(private_server(pace_s))
                    await _connect_and_play(url, plan, screen, keyboard)
                nursery.cancel_scope.cancel()
    except* (Disconnected, Refusal) as group:
        failure = _first_cause(group)
    except* SystemExit:
        failure = "The output was closed."  # That is how rich reports a broken pipe.
    return failure


async def _connect_and_play(url: str, plan: Plan, screen: Screen, keyboard: Keyboard) -> None:
    narrator = Narrator(screen)
    # A person can give up by themselves, and their seat may be kept for that long.
    patience_s = GRACE_ALONE_S if keyboard.is_live else _PIPED_PATIENCE_S
    async with connect(
        url, name=plan.name, token=plan.token, on_message=narrator.hear, patience_s=patience_s
    ) as client:
        if (held := held_seat(client)) and plan.table and plan.table.lower() != held:
            # Raised before the `try`, so that a wrong link resigns nothing.
            message = f"You still have a seat at the table {held}. Go back to it with --table {held}."
            raise Refusal(ErrorCode.AT_A_TABLE, message)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_report_connection, client, screen)
                with suppress(Quit):
                    await play_game(Dialogue(client, screen, keyboard, narrator), plan, url)
                if narrator.removed_by_operator:  # Word of a ban or an erasure may follow.
                    await _raise_if_stopped(client, _FAREWELL_WITHIN_S)
                nursery.cancel_scope.cancel()
        finally:
            await _leave(client, screen)


async def _leave(client: Client, screen: Screen) -> None:
    """Even after Ctrl-C: a guest's token dies with this process, so nobody should wait for our return."""
    if client.online and client.table and not (client.game and "result" in client.game.state):
        screen.mute()
        with trio.move_on_after(_LEAVE_WITHIN_S, shield=True), suppress(Refusal, Disconnected):
            await client.leave()
        screen.mute(False)
        if not client.table:
            screen.tell("You have left the table.")


async def _report_connection(client: Client, screen: Screen) -> None:
    while True:
        await client.wait_until(lambda: not client.online)
        await _raise_if_stopped(client, 0.05)
        screen.tell("The connection is down. Trying again; Ctrl-C gives up.", "yellow")
        await client.wait_until(lambda: client.online)
        screen.tell("Connected again.", "yellow")


async def _raise_if_stopped(client: Client, within_s: float) -> None:
    with trio.move_on_after(within_s):
        await client.wait_until(lambda: False)


def _first_cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Refusal) and error.code == ErrorCode.BAD_TOKEN:
        return "This server does not know that token. Play without --token and MOGULS_TOKEN."
    cause = explain(error) if isinstance(error, Refusal) else str(error)
    if isinstance(error, Refusal | Disconnected) and error.code == ErrorCode.SIGN_IN_REQUIRED:
        return f"{cause.rstrip('.')}. Give a fresh token in MOGULS_TOKEN or with --token."
    return cause
