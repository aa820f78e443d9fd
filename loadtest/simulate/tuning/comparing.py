"""Measures what each of a style's numbers does for its win share, all of them in the same games.

Every game is played twice on the same dice: once with each number pushed up or down at random, and once with
each pushed the other way.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from math import sqrt
from random import Random
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import fields, replace

from moguls.engine.bots.player import Strategist
from moguls.engine.bots.styles import Style
from moguls.loadtest.simulate.lineup import find_maker
from moguls.loadtest.simulate.match import BotGame, Setup

Trials = Mapping[str, tuple[Any, Any]]
"""Two values for each of some fields, by paths such as `trading.share`."""


_TYPES = {f"{part.name}.{each.name}": each.type for part in fields(Style) for each in fields(part.type)}


class Effect(NamedTuple):
    gain: float  # In win share, from the first value to the second.
    error: float  # Its standard error.


def parse_value(path: str, text: str) -> Any:
    if path not in _TYPES:
        raise ValueError(f"there is no field {path!r}; the fields are {', '.join(_TYPES)}")
    try:
        return msgspec.json.decode(text, type=_TYPES[path])
    except msgspec.DecodeError as error:
        raise ValueError(f"{text!r} will not do for {path}: {error}") from None


def with_values(style: Style, values: Mapping[str, Any]) -> Style:
    for path, value in values.items():
        part, name = path.split(".")
        style = replace(style, **{part: replace(getattr(style, part), **{name: value})})
    return style


def effects(
    setup: Setup, style: Style, trials: Trials, numbers: Sequence[int]
) -> tuple[float, dict[str, Effect]]:
    """The mean win share of `style` in place of the setup's first bot, and the effect of each trial."""
    others = [find_maker(name) for name in setup.bots[1:]]
    gains = dict.fromkeys(trials, 0)
    wins = unequal = 0
    for number in numbers:
        chance = Random(f"{setup.seed}/{number}")
        picks = {path: chance.randrange(2) for path in trials}
        won = []
        for flip in (0, 1):
            tried = with_values(style, {path: trials[path][pick ^ flip] for path, pick in picks.items()})
            match = BotGame(setup, number, [partial(Strategist, style=tried), *others])
            match.play()
            won.append(match.entrants.index(0) in match.winners)
        wins += sum(won)
        unequal += won[0] != won[1]
        for path, pick in picks.items():
            gains[path] += (won[0] - won[1]) * (2 * pick - 1)
    error = sqrt(unequal) / len(numbers)
    return wins / len(numbers) / 2, {path: Effect(gain / len(numbers), error) for path, gain in gains.items()}
