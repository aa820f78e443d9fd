"""Fits an `Outlook` so that its chances foretell who wins self-play games."""

from collections.abc import Iterator, Sequence
from math import exp, log
from random import Random
from typing import NamedTuple

from msgspec.structs import asdict

from moguls.engine import Accept, Event, Game, Offer, Position, Side
from moguls.engine.bots.trade.swaps import loose_lots
from moguls.engine.bots.value.appraisal import Appraisal, Outlook
from moguls.engine.bots.value.ledger import Ledger
from moguls.engine.bots.value.survey import members, survey_of
from moguls.engine.events import TurnStarted
from moguls.loadtest.simulate.match import BotGame, Setup

_SAMPLED = 0.08
_JOLTED = 0.02
_ROUNDS = range(3, 45)
_NUDGE = 0.02
_DAMPING = 20.0


class Sample(NamedTuple):
    ledger: Ledger
    winner: int


def samples_from(setup: Setup, number: int) -> list[Sample]:
    """Positions from one game. Random trades jolt it, so that bad bargains are seen as well as good ones."""
    match, chance = BotGame(setup, number), Random(f"{setup.seed}/{number}")
    survey = survey_of(setup.board)
    ledgers = []

    def watch(position: Position, events: Sequence[Event]) -> None:
        if events and isinstance(events[-1], TurnStarted) and position.round in _ROUNDS:
            if chance.random() < _JOLTED:
                _jolt(match.game, Ledger(survey, position), chance)
            if chance.random() < _SAMPLED:
                ledgers.append(Ledger(survey, position))

    match.play(watch)
    return [Sample(ledger, winner) for winner in match.winners for ledger in ledgers]


def _jolt(game: Game, ledger: Ledger, chance: Random) -> None:
    seat = game.turn
    partner = chance.choice(game.position.rivals(seat))
    give, take = (members(chance.choice([0, *loose_lots(ledger, each)])) for each in (seat, partner))
    paid = round(chance.triangular(-ledger.cash[partner], ledger.cash[seat], 0))
    if give or take or paid:
        game.apply(seat, Offer(partner, Side(max(paid, 0), give), Side(max(-paid, 0), take)))
        assert game.position.offer
        game.apply(partner, Accept(game.position.offer.id))


def fit(outlook: Outlook, samples: Sequence[Sample]) -> Iterator[tuple[Outlook, float]]:
    """Better and better outlooks, each with its log loss. Damped Gauss-Newton steps on the weights' logs."""
    weights = _flat(outlook)
    while True:
        fits = _fits(weights, samples)
        yield _outlook([round(weight, 2) for weight in weights]), -sum(fits) / len(fits)
        slopes = []
        for index in range(len(weights)):
            nudged = [weight * exp(_NUDGE * (at == index)) for at, weight in enumerate(weights)]
            slopes.append(
                [(new - old) / _NUDGE for new, old in zip(_fits(nudged, samples), fits, strict=True)]
            )
        curvature = [
            [sum(map(float.__mul__, one, other)) + _DAMPING * (one is other) for other in slopes]
            for one in slopes
        ]
        steps = _solve(curvature, [sum(slope) for slope in slopes])
        weights = [
            weight * exp(max(-0.5, min(0.5, step))) for weight, step in zip(weights, steps, strict=True)
        ]


def _fits(weights: Sequence[float], samples: Sequence[Sample]) -> list[float]:
    outlook = _outlook(weights)
    return [log(Appraisal(ledger, outlook).chances[winner]) for ledger, winner in samples]


def _flat(outlook: Outlook) -> list[float]:
    fields = asdict(outlook)
    hopes = fields.pop("hopes")
    return [*fields.values(), *hopes]


def _outlook(weights: Sequence[float]) -> Outlook:
    names = [name for name in Outlook.__struct_fields__ if name != "hopes"]
    return Outlook(hopes=tuple(weights[len(names) :]), **dict(zip(names, weights, strict=False)))


def _solve(matrix: list[list[float]], right: list[float]) -> list[float]:
    """Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting."""
    rows = [[*row, value] for row, value in zip(matrix, right, strict=True)]
    for at in range(len(rows)):
        pivot = [value / rows[at][at] for value in rows[at]]
        rows = [[value - row[at] * by for value, by in zip(row, pivot, strict=True)] for row in rows]
        rows[at] = pivot
    return [row[-1] for row in rows]
