"""`moguls play`: a game in the terminal."""

import getpass
import io
import sys
import typing

import click
import trio

from moguls.engine.reading import printable
from moguls.protocol.client.connection import check_url
from moguls.protocol.values import MAX_NAME_CHARS, MAX_PLAYERS, MAX_ROUNDS, Level, require_plain_text
from moguls.server.terminal import app
from moguls.server.terminal.game import Plan

_LEVELS: tuple[Level, ...] = typing.get_args(Level)
_DEFAULT_BOTS: tuple[Level, ...] = ("normal",) * 3


def _url(_context: click.Context, _option: click.Parameter, url: str | None) -> str | None:
    if url is None:
        return None
    # The address of the server's web page will do too.
    scheme, separator, rest = url.strip().rpartition("://")
    scheme = {"": "ws", "http": "ws", "https": "wss"}.get(scheme.lower(), scheme.lower())
    try:
        check_url(url := f"{scheme}{separator or '://'}{rest}")
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    return url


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
        require_plain_text("name", name)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    if len(name) > MAX_NAME_CHARS:
        raise click.BadParameter(f"a name has at most {MAX_NAME_CHARS} characters")
    return name


@click.command("play")
@click.option("--url", callback=_url, help="The server to play on, such as wss://example.org/ws.")
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    default=8000,
    help="Without --url: where to look on this machine.",
)
@click.option("--table", metavar="ID", help="Join this table, or watch it if it has started.")
@click.option(
    "--bots",
    callback=_bots,
    metavar="N|LEVELS",
    help="Your opponents: a number (3 by default), or levels such as hard,easy. 0 opens a table for friends.",
)
@click.option("--rounds", type=click.IntRange(1, MAX_ROUNDS), help="The richest wins after so many rounds.")
@click.option("--name", callback=_name, help="Your name at the table. By default, your login name.")
def command(
    url: str | None,
    port: int,
    table: str | None,
    bots: tuple[Level, ...] | None,
    rounds: int | None,
    name: str,
) -> None:
    """Play in the terminal, against bots or friends.

    Without --url it uses the server on this machine, or else starts a private one for this game.
    """
    if table is not None and (bots is not None or rounds is not None):
        raise click.UsageError("--bots and --rounds set up a new table, so they do not go with --table.")
    if bots is None:
        bots = _DEFAULT_BOTS if table is None else ()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Names come in every script; terminals do not.
    if failure := trio.run(app.run, Plan(name, table, bots, rounds), url, port):
        raise click.ClickException(printable(failure))
