"""From the names on the command line to bots."""

import difflib
import importlib
import sys
import traceback
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from pathlib import Path

from moguls.engine.actions import MAX_PLAYERS, MIN_PLAYERS
from moguls.engine.bots import LEVELS, Bot, make_bot
from moguls.engine.unsafe_text import printable
from moguls.loadtest.simulate.baselines import BASELINES

Maker = Callable[[int, int], Bot]
"""From a seat and a seed to a bot."""

BUILT_IN = (*LEVELS, *BASELINES)


class BadBot(Exception):
    """A bot cannot be found, or does not keep to the interface. The message says which, and how."""


def parse_lineup(text: str) -> tuple[str, ...]:
    """The names in a list such as `hard,normal,mine:Bot`, each checked."""
    names = [name.strip() for name in text.split(",")]
    if not MIN_PLAYERS <= len(names) <= MAX_PLAYERS:
        raise BadBot(f"a game has {MIN_PLAYERS} to {MAX_PLAYERS} players, not {len(names)}")
    lineup = tuple(name if ":" in name else name.lower() for name in names)
    for name in lineup:
        find_maker(name)
    return lineup


def find_maker(name: str) -> Maker:
    if name in LEVELS:
        return partial(make_bot, name)
    if name in BASELINES:
        return BASELINES[name]
    if ":" in name:
        return _imported(name)
    close = difflib.get_close_matches(name, BUILT_IN, n=1)
    hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(BUILT_IN)} or module:name"
    raise BadBot(f"there is no bot {name!r}; {hint}")


def _imported(name: str) -> Maker:
    module_name, _, attribute = name.rpartition(":")
    parts = [*module_name.split("."), *attribute.split(".")]
    if module_name.endswith(".py") or not all(part.isidentifier() for part in parts):
        raise BadBot(f"{name!r} is not module:name; for the class Mine in ./mine.py, write mine:Mine")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise BadBot(f"{name}: importing {module_name} raised {describe(error)}") from None
    try:
        maker: Maker = attrgetter(attribute)(module)
    except AttributeError:
        raise BadBot(f"{name}: the module {module_name} has no {attribute}") from None
    if not callable(maker):
        raise BadBot(f"{name}: expected a class or function that takes (seat, seed)")
    return maker


def describe(error: BaseException) -> str:
    """An exception in a user's code on one line, with the place where it was raised."""
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    frames = traceback.extract_tb(error.__traceback__)[1:]  # The first is where it was caught.
    if frames and not frames[-1].filename.startswith("<"):
        text += f" ({frames[-1].filename}, line {frames[-1].lineno})"
    return printable(text)
