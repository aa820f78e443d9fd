"""`moguls play`: a game in the terminal."""

import getpass
import io
import re
import sys
import typing
from collections.abc import Callable

import click
import trio
from click.core import ParameterSource

from moguls.engine.unsafe_text import printable
from moguls.protocol.values import (
    MAX_NAME_CHARS,
    MAX_PLAYERS,
    MAX_ROUNDS,
    MAX_TOKEN_CHARS,
    Level,
    require_plain_text,
)
from moguls.server.terminal import app
from moguls.server.terminal.game import Plan
from moguls.server.terminal.pasted import Link, read_address, read_table, token_in, unmarked

_LEVELS: tuple[Level, ...] = typing.get_args(Level)
_DEFAULT_BOTS: tuple[Level, ...] = ("normal",) * 3
_LINK_TOKEN = "moguls.play.link_token"


def _link(read: Callable[[str], Link]) -> Callable[[click.Context, click.Parameter, str | None], Link]:
    def callback(context: click.Context, _option: click.Parameter, text: str | None) -> Link:
        if text and (token := token_in(text)):
            context.meta[_LINK_TOKEN] = token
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


def _login_name() -> str:
    try:
        return printable(getpass.getuser()).capitalize()[:MAX_NAME_CHARS]
    except (OSError, KeyError, ImportError):
        return "Player"


def _sign_in_link(given: str | None) -> Link:
    """Where a whole link leads, if one was given in place of its token."""
    if not given or not re.search("://|#", given):
        return Link()
    try:
        if not token_in(given):
            raise ValueError("that link has no token; give it to --url instead")
        return read_address(given)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--token") from None


def _token(given: str | None) -> str | None:
    """A link's token comes before the variable, which may be left over from an earlier sign-in."""
    context = click.get_current_context()
    if context.get_parameter_source("token") is not ParameterSource.COMMANDLINE:
        given = context.meta.get(_LINK_TOKEN, given)
    if given is None:
        return None
    token = token_in(given) or unmarked(given).removeprefix("Bearer ")
    if not re.fullmatch(r"[!-~]+", token):
        raise click.BadParameter("a token is one word of ASCII characters", param_hint="--token")
    if len(token) > MAX_TOKEN_CHARS:
        raise click.BadParameter(f"a token has at most {MAX_TOKEN_CHARS:,} characters", param_hint="--token")
    return token


def _name(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    if name is None:
        return None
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
@click.option(
    "--name", callback=_name, help="Your name at the table. By default your token's, or your login name."
)
@click.option(
    "--token",
    envvar="MOGULS_TOKEN",
    show_envvar=True,
    help="A sign-in token or link. Prefer the variable: other users of this machine can see flags.",
)
def command(
    address: Link,
    port: int,
    invitation: Link,
    bots: tuple[Level, ...] | None,
    rounds: int | None,
    name: str | None,
    token: str | None,
) -> None:
    """Play in the terminal, against bots or friends.

    Without --url it uses the server on this machine, or else starts a private one for this game.
    """
    link = _sign_in_link(token)
    if not (address.url or invitation.url):
        address = link
    sets_up = bots is not None or rounds is not None
    if invitation.table and sets_up:
        raise click.UsageError("--bots and --rounds set up a new table, so they do not go with --table.")
    _, table, watch = invitation if invitation.table or sets_up else address
    if bots is None:
        bots = _DEFAULT_BOTS if table is None else ()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Names come in every script; terminals do not.
    token = _token(token)
    plan = Plan(name or (None if token else _login_name()), table, bots, rounds, watch, token)
    if failure := trio.run(app.run, plan, address.url or invitation.url, port):
        raise click.ClickException(printable(failure))
