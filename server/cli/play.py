"""`moguls play`: a game in the terminal."""

import getpass
import io
import sys
import typing
from collections.abc import Callable

import click
import trio

from moguls.engine.reading import printable
from moguls.protocol.values import MAX_NAME_CHARS, MAX_PLAYERS, MAX_ROUNDS, Level, require_plain_text
from moguls.server.terminal import app
from moguls.server.terminal.game import Plan
from moguls.server.terminal.pasted import Link, read_address, read_table, unmarked

_LEVELS: tuple[Level, ...] = typing.get_args(Level)
_DEFAULT_BOTS: tuple[Level, ...] = ("normal",) * 3


def _link(read: Callable[[str], Link]) -> Callable[[click.Context, click.Parameter, str | None], Link]:
    def callback(_context: click.Context, _option: click.Parameter, text: str | None) -> Link:
        try:
            return Link() if text is None else read(text)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    return callback


def _bots(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[Level, ...] | None:
    if text is None:
        return None
    words = text.lower().replace(",", " ").split()
    if len(words) == 1 and words[0] in map(str, range(MAX_PLAYERS)):
        return _DEFAULT_BOTS[:1] * int(words[0])
    if 0 < len(words) < MAX_PLAYERS and all(word in _LEVELS for word in words):
        return typing.cast(tuple[Level, ...], tuple(words))
    raise click.BadParameter(f"give a number up to {MAX_PLAYERS - 1}, or as many of {', '.join(_LEVELS)}")


def _name(_context: click.Context, _option: click.Parameter, name: str | None) -> str:
    if name is None:
        try:
            return printable(getpass.getuser()).capitalize()[:MAX_NAME_CHARS]
        except (OSError, KeyError):
            return "Player"
    try:
        require_plain_text("name", name := unmarked(name))
    except ValueError:
        raise click.BadParameter("a name is one line of visible characters") from None
    if len(name) > MAX_NAME_CHARS:
        raise click.BadParameter(f"a name has at most {MAX_NAME_CHARS} characters")
    return name


@click.command("play")
@click.option(
    "--url",
    "address",
    callback=_link(read_address),
    help="The server to play on, such as https://example.org/.",
)
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    default=8000,
    help="Without --url: where to look on this machine.",
)
@click.option(
    "--table",
    "invitation",
    callback=_link(read_table),
    metavar="ID|LINK",
    help="Join this table, or watch it if it has started.",
)
@click.option(
    "--bots",
    callback=_bots,
    metavar="N|LEVELS",
    help="Your opponents: a number (3 by default), or levels such as hard,easy. 0 opens a table for friends.",
)
@click.option("--rounds", type=click.IntRange(1, MAX_ROUNDS), help="The richest wins after so many rounds.")
@click.option("--name", callback=_name, help="Your name at the table. By default, your login name.")
def command(
    address: Link,
    port: int,
    invitation: Link,
    bots: tuple[Level, ...] | None,
    rounds: int | None,
    name: str,
) -> None:
    """Play in the terminal, against bots or friends.

    Without --url it uses the server on this machine, or else starts a private one for this game.
    """
    sets_up = bots is not None or rounds is not None
    if invitation.table and sets_up:
        raise click.UsageError("--bots and --rounds set up a new table, so they do not go with --table.")
    _, table, watch = invitation if invitation.table or sets_up else address
    if bots is None:
        bots = _DEFAULT_BOTS if table is None else ()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Names come in every script; terminals do not.
    if failure := trio.run(
        app.run, Plan(name, table, bots, rounds, watch), address.url or invitation.url, port
    ):
        raise click.ClickException(printable(failure))
