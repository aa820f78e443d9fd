"""The files that commands read, and errors that name the file, the place and the cause."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from moguls.engine import BadFile, Board, default_board, parse_board
from moguls.engine.board.loading import MAX_BOARD_BYTES
from moguls.engine.unsafe_text import printable

board_option = click.option(
    "--board",
    type=click.Path(path_type=Path),
    envvar="MOGULS_BOARD",
    show_envvar=True,
    metavar="FILE",
    help="A board file to play on, in place of the built-in board.",
)
"""Gives the command `board: Path | None`, for `load_board`."""


def report_option(flag: str, name: str, about: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """A file to write. Its folder is checked first, so that a typo does not waste a run."""

    def check(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path and not path.exists() and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            folder = printable(str(path.parent))
            raise click.BadParameter(f"cannot write: there is no folder {folder} that allows it")
        return path

    kind = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)
    return click.option(flag, name, type=kind, callback=check, help=about)


def load_board(path: Path | None) -> Board:
    """The board in a file, or the built-in one for None."""
    if path is None:
        return default_board()
    with blaming(path):
        return parse_board(read_file(path, MAX_BOARD_BYTES))


def read_file(path: Path | str, max_bytes: int) -> bytes:
    """At most one byte past the limit, which is enough for the parser to refuse it. `-` is standard input."""
    try:
        with click.open_file(path, "rb") as file:
            data: bytes = file.read(max_bytes + 1)
    except OSError as error:
        raise BadFile("", f"cannot be read: {error.strerror}") from None
    return data


@contextmanager
def blaming(source: Path | str) -> Iterator[None]:
    """Turn a `BadFile` into the command's error."""
    try:
        yield
    except BadFile as error:
        raise click.ClickException(f"{printable(str(source))}: {error}") from None
