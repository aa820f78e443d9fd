import random

import msgspec
import pytest

from moguls.engine import Refused
from moguls.engine.explaining import Rent
from tests.engine.random_play import action_of, new_game, random_play
from tests.engine.support.scene import Scene, owned
from tests.engine.support.small_board import small_board


def blocked(game, seat):
    return msgspec.to_builtins(game.explain(seat).blocked)


def test_every_owned_square_has_its_rent_of_the_moment():
    streets = owned(0, 1, 3) | owned(1, 37, 39, buildings=2)
    game = Scene(squares=streets | owned(0, 5, 12) | owned(0, 15, 28, mortgaged=True)).game
    rents = [(1, 4), (3, 8), (5, 50), (12, 10, True), (15, 0), (28, 0), (37, 500), (39, 600)]
    assert game.explain(None) == ([Rent(*each) for each in rents], [])
    assert game.explain(1).rents == game.explain(None).rents


def test_a_blocked_move_says_why():
    game = Scene(me={"cash": 60}, squares=owned(0, 1, buildings=1) | owned(0, 3, 37, 39)).game
    codes = {(each["move"], each.get("square")): each["code"] for each in blocked(game, 0)}
    assert (codes["build", 1], codes["build", 39]) == ("build_evenly", "not_enough_cash")
    assert ("build", 3) not in codes


def test_a_square_that_cannot_be_traded_is_listed_for_everyone_at_any_moment():
    game = Scene(squares=owned(0, 1, buildings=1) | owned(0, 3, 5)).game
    for seat in (0, 1):
        listed = [each for each in blocked(game, seat) if each["move"] == "offer" and "square" in each]
        assert [(each["square"], each["code"]) for each in listed] == [
            (at, "district_built_up") for at in (1, 3)
        ]


def due(game, seat):
    """By `legal` and the state, what has to be listed, with an action that tries it."""
    state, moves = game.state(), game.legal().get(str(seat), {})
    for square in game.position.squares_of(seat):
        for kind in ("build", "sell", "mortgage", "redeem"):
            if square not in moves.get(kind, ()):
                yield {"move": kind, "square": square}, action_of(kind, square=square)
    for kind in ("buy", "pay_toll", "use_card", "pay"):
        if kind not in moves:
            yield {"move": kind}, action_of(kind)
    if "offer" not in moves:
        yield (
            {"move": "offer"},
            action_of("offer", to=[seat, *game.position.rivals(seat)][-1], take={"cash": 1}),
        )
    for rival in state.get("refusing", ()) if seat == game.turn else ():
        yield {"move": "offer", "to": rival}, action_of("offer", to=rival, take={"cash": 1})


def test_the_reasons_are_those_that_trying_gets_all_through_random_games():
    rng, seen = random.Random(0), set()
    for number in range(12):
        game = new_game(number, 2 + number % 3, board=small_board() if number % 2 else None)
        for _ in random_play(game, number, resign_chance=0.002):
            seat, expected = rng.choice([game.turn, rng.randrange(len(game.position.players))]), []
            for entry, action in due(game, seat):
                with pytest.raises(Refused) as caught:
                    game.apply(seat, action)
                expected.append(entry | {"code": caught.value.code, "message": caught.value.message})
            assert [
                each for each in blocked(game, seat) if each["move"] != "offer" or "square" not in each
            ] == expected
            seen |= {(each["code"], "to" in each) for each in expected}
    assert {
        ("offers_refused", True),
        ("offers_refused", False),
        ("game_over", False),
        ("player_out", False),
    } <= seen
