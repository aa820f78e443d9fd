"""Where rolls end on a board: a Markov chain in which the toll is paid at once and Green Lights are kept."""

from collections import Counter
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from moguls.engine.board import Board

JAMMED = -1
"""Stands for a square in a `Spread`: sent to the Traffic Jam, as against passing through."""

Spread = dict[int, float]
"""The chance of ending on each square."""

_THROWS = Counter((a + b, a == b) for a, b in product(range(1, 7), repeat=2))
_STEPS_MAX = 400
_SETTLED = 1e-6


class Odds(NamedTuple):
    per_roll: tuple[float, ...]  # By square, in the long run. With `jammed` they add up to one.
    jammed: float
    rolls_per_turn: float
    next_turn: tuple[tuple[float, ...], ...]  # [start][square]: landings to expect in one turn.


@lru_cache(maxsize=8)
def landing_odds(board: Board) -> Odds:
    size = len(board.squares)
    arrivals = _arrivals(board)
    plain = [_roll(arrivals, at, double=False) for at in range(size)]
    doubles = [_roll(arrivals, at, double=True) for at in range(size)]
    turns = [_turn(at, plain, doubles) for at in range(size)]
    starts = _long_run([_from_jam(ends, board.jam) for _, ends in turns])
    landings: Spread = {}
    for chance, (visits, _) in zip(starts, turns, strict=True):
        _add(landings, visits, chance)
    rolls = sum(landings.values())
    return Odds(
        per_roll=tuple(landings.get(at, 0) / rolls for at in range(size)),
        jammed=landings.get(JAMMED, 0) / rolls,
        rolls_per_turn=rolls,
        next_turn=tuple(tuple(visits.get(at, 0) for at in range(size)) for visits, _ in turns),
    )


def _add(total: Spread, part: Spread, weight: float) -> None:
    for at, chance in part.items():
        total[at] = total.get(at, 0) + chance * weight


def _arrivals(board: Board) -> list[Spread]:
    """For each square, where a token that lands there comes to rest.

    Cards may lead to each other in loops. So rather than follow them, this takes each card square in turn
    out of the others' paths (Gauss-Jordan elimination), at a cost that does not depend on a chain's length.
    """
    resting: list[Spread] = [{} for _ in board.squares]
    moving: list[Spread] = [{} for _ in board.squares]  # Where a card sends it on to.
    for square in board.squares:
        at = square.at
        if square.kind == "headline" or square.kind == "block_party":
            cards = board.decks[square.kind].values()
            for card in cards:
                to = JAMMED if card.effect == "jam" else board.destination(card, at)
                spread = resting[at] if to in (None, JAMMED) else moving[at]
                _add(spread, {at if to is None else to: 1}, 1 / len(cards))
        else:
            resting[at][JAMMED if square.kind == "road_works" else at] = 1.0
    for at, (stays, goes) in enumerate(zip(resting, moving, strict=True)):
        leaves = 1 - goes.pop(at, 0)  # Never 0, since every deck has a card that ends the drawing.
        for spread in (stays, goes):
            spread.update({end: chance / leaves for end, chance in spread.items()})
        for other_stays, other_goes in zip(resting, moving, strict=True):
            if chance := other_goes.pop(at, 0):
                _add(other_stays, stays, chance)
                _add(other_goes, goes, chance)
    return resting


def _roll(arrivals: list[Spread], start: int, double: bool) -> Spread:
    """Where the doubles lead, or the other throws. The two together add up to one."""
    ends: Spread = {}
    for (steps, is_double), ways in _THROWS.items():
        if is_double == double:
            _add(ends, arrivals[(start + steps) % len(arrivals)], ways / 36)
    return ends


def _turn(start: int, plain: list[Spread], doubles: list[Spread]) -> tuple[Spread, Spread]:
    """Every landing of a turn, and where the turn ends."""
    visits: Spread = {}
    ends: Spread = {}
    rolling = {start: 1.0}
    for throw in (1, 2, 3):
        again: Spread = {}
        for at, chance in rolling.items():
            _add(ends, plain[at], chance)
            _add(again, doubles[at] if throw < 3 else {JAMMED: 1 / 6}, chance)
        _add(ends, {JAMMED: again.pop(JAMMED, 0)}, 1)
        _add(visits, again, 1)
        rolling = again
    _add(visits, ends, 1)
    return visits, ends


def _from_jam(ends: Spread, jam: int) -> Spread:
    starts = {at: chance for at, chance in ends.items() if at != JAMMED}
    _add(starts, {jam: ends[JAMMED]}, 1)
    return starts


def _long_run(steps: list[Spread]) -> list[float]:
    """The share of turns that start on each square."""
    shares = [1 / len(steps)] * len(steps)
    for _ in range(_STEPS_MAX):
        before, shares = shares, [0.0] * len(steps)
        for share, step in zip(before, steps, strict=True):
            for at, chance in step.items():
                shares[at] += share * chance
        if max(abs(a - b) for a, b in zip(before, shares, strict=True)) < _SETTLED:
            break
    return shares
