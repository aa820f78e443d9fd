"""`moguls drill`"""

import json
import logging
import sys
import time
from functools import partial

import click
import trio

from moguls.protocol.stop_signals import stop_signals
from moguls.server.drill import report
from moguls.server.drill.checklist import Verdict
from moguls.server.drill.course import Course
from moguls.server.drill.program import CannotRun
from moguls.server.drill.proxy import HOST, url_of
from moguls.server.drill.trace import Trace

_INTERRUPTED = 130

_aside = partial(click.echo, err=True)


@click.command("drill", context_settings={"allow_interspersed_args": False})
@click.option("--json", "as_json", is_flag=True, help="Print the checklist as one JSON object.")
@click.option("--trace", is_flag=True, help="Show the traffic, decoded, on standard error.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Where to listen; 0 picks a free port."
)
@click.argument("words", metavar="[-- COMMAND...]", nargs=-1)
def command(as_json: bool, trace: bool, port: int, words: tuple[str, ...]) -> None:
    """Test a client against the protocol, and print a checklist.

    COMMAND starts the client, with {url} for the address to connect to. Without one, the drill waits for a
    client that you start by hand. The status is 0 only if the client passes.

    \b
        moguls drill -- python bot.py {url}
    """
    if words and not port and not any("{url}" in word for word in words):
        raise click.UsageError(
            "The client would not know where to connect. Put {url} in the command (in PowerShell '{url}'), "
            "or give --port."
        )
    logging.getLogger("moguls").setLevel(logging.ERROR)
    began = time.monotonic()
    try:
        verdicts = trio.run(_drill, words, port, as_json, trace)
    except BaseExceptionGroup as group:
        cause: BaseException = group
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        if isinstance(cause, CannotRun):
            raise click.UsageError(str(cause)) from None
        if isinstance(cause, BrokenPipeError):
            raise cause from None
        raise
    if not verdicts:
        _aside("Interrupted.")
        sys.exit(_INTERRUPTED)
    seconds = time.monotonic() - began
    click.echo(
        json.dumps(report.as_document(verdicts, seconds)) if as_json else report.summary(verdicts, seconds)
    )
    sys.exit(0 if report.has_passed(verdicts) else 1)


async def _drill(words: tuple[str, ...], port: int, as_json: bool, trace: bool) -> list[Verdict]:
    """Empty if a signal has ended it."""
    try:
        [home] = await trio.open_tcp_listeners(port, host=HOST)
    except OSError as error:
        raise click.BadParameter(f"cannot listen on {port}: {error.strerror}", param_hint="--port") from error

    def tell(verdict: Verdict) -> None:
        if not as_json:
            click.echo(report.as_text(verdict))

    async def run() -> None:
        verdicts.extend(await course.run())
        nursery.cancel_scope.cancel()

    verdicts: list[Verdict] = []
    course = Course(home, words, Trace(_aside if trace else None), tell)
    with home.socket, trio.open_signal_receiver(*stop_signals()) as signals:
        if not words:
            _aside(f"Waiting for a client at {url_of(home)}")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(run)
            await anext(signals)
            nursery.cancel_scope.cancel()
    return verdicts
