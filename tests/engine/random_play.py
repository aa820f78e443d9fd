"""Whole games of random legal moves, from a number. Any test may use these."""

import hashlib
import random

import msgspec

from moguls.engine import Action, Decline, Game, Offer, Resign, Rules, Seed, Side, Terms, default_board
from moguls.engine.rules.allowed import refusal

# Tilted towards buying and building, so that games reach towers, debts and bankruptcies.
WEIGHTS = {
    "roll": 20,
    "end_turn": 20,
    "buy": 30,
    "build": 30,
    "pay": 10,
    "redeem": 6,
    "accept": 3,
    "offer": 4,
}


def seed_of(number):
    return Seed(hashlib.sha256(str(number).encode()).digest(), (f"entropy {number}",))


def new_game(number, players=4, rules=None, board=None):
    return Game.start(board or default_board(), rules or Rules(round_limit=40), players, seed_of(number))


def action_of(kind, **fields):
    return msgspec.convert({"type": kind, **fields}, Action)


def random_offer(position, seat, rng, partner=None):
    """An offer of things that the two sides hold. The rules may still refuse it."""

    def side(holder):
        player, squares = position.players[holder], position.squares_of(holder)
        return Side(
            cash=rng.choice([0, rng.randint(0, min(player.cash, 400))]),
            squares=tuple(rng.sample(squares, min(len(squares), rng.randint(0, 2)))),
            cards=rng.randint(0, len(player.cards)),
        )

    partner = rng.choice(position.rivals(seat)) if partner is None else partner
    return Offer(partner, side(seat), side(partner))


def random_decline(position, rng):
    """A plain one, a counter or a refusal of more. The rules may still refuse it."""
    offer = position.offer
    other = random_offer(position, offer.seat, rng, offer.to)
    return Decline(
        offer.id, **rng.choice([{}, {"no_more": True}, {"counter": Terms(other.give, other.take)}])
    )


def random_move(game, rng, resign_chance=0.0):
    """A `(seat, action)` that the game will accept."""
    position = game.position
    if rng.random() < resign_chance:
        return rng.choice([player.seat for player in position.players if not player.out]), Resign()
    options = [(int(seat), *move) for seat, moves in game.legal().items() for move in moves.items()]
    while True:
        [(seat, kind, squares)] = rng.choices(options, [WEIGHTS.get(kind, 1) for _, kind, _ in options])
        if isinstance(squares, list):
            return seat, action_of(kind, square=rng.choice(squares))
        if kind in ("accept", "withdraw"):
            return seat, action_of(kind, offer=position.offer.id)
        if kind not in ("offer", "decline"):
            return seat, action_of(kind)
        action = random_offer(position, seat, rng) if kind == "offer" else random_decline(position, rng)
        if not refusal(position, seat, action):
            return seat, action


def random_play(game, number, resign_chance=0.0):
    """Play `game` until it is over, yielding `(seat, action, events)` after each move."""
    rng = random.Random(number)
    while not game.over:
        seat, action = random_move(game, rng, resign_chance)
        yield seat, action, game.apply(seat, action)
