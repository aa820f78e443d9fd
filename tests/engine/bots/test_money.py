"""Buying, building, waiting in the Jam and raising cash."""

import pytest

from moguls.engine import Bankrupt, Buy, Mortgage, Pass, Pay, PayToll, Redeem, Roll, Sell, UseCard
from moguls.engine.bots import LEVELS, make_bot
from tests.engine.bots.table import (
    DISTRICTS,
    FOUNDRIES,
    HARBOUR,
    LIMELIGHT,
    SPICE,
    STATIONS,
    choice,
    owe,
    rest_of_turn,
    table,
)

every_level = pytest.mark.parametrize("level", LEVELS)
sound_levels = pytest.mark.parametrize("level", ["normal", "hard"])


def heights(game, district):
    return [game.position.buildings[at] for at in district]


def in_phase(game, phase, jam=False):
    game.position.phase = phase
    game.position.players[game.turn].jam = jam
    return game


@every_level
def test_early_on_every_square_is_bought_even_with_the_last_dollar(level):
    for deed in table({}).position.board.squares:
        if deed.price:
            game = in_phase(table({}, cash={0: deed.price}, at={0: deed.at}), "buy")
            assert choice(game, make_bot(level, 0, 0)) == Buy()


@every_level
def test_a_lone_square_is_passed_up_when_the_cash_is_needed_for_rents_just_ahead(level):
    game = table({1: SPICE}, cash={0: 200}, at={0: 11}, homes={SPICE: 3})
    assert choice(in_phase(game, "buy"), make_bot(level, 0, 0)) == Pass()


@sound_levels
def test_one_district_gets_three_homes_before_the_next_gets_any(level):
    game = table({0: [*SPICE, *LIMELIGHT]}, cash={0: 1300})
    built = [move.square for move in rest_of_turn(game, make_bot(level, 0, 0))]
    assert sorted(built[:9]) == sorted(SPICE * 3)


@sound_levels
def test_more_cash_is_kept_when_high_rents_lie_just_ahead(level):
    def kept(at):
        places = {0: at, 1: 20, 2: 20, 3: 20}
        game = table({0: HARBOUR, 1: FOUNDRIES}, cash={0: 750}, at=places, homes={FOUNDRIES: 2})
        rest_of_turn(game, make_bot(level, 0, 0))
        return game.position.players[0].cash

    assert kept(at=16) > kept(at=26)


@sound_levels
def test_loose_squares_are_mortgaged_to_build(level):
    game = table({0: [*SPICE, 29, 34, 37]}, cash={0: 300}, at={1: 10, 2: 11, 3: 12})
    assert Mortgage(34) in rest_of_turn(game, make_bot(level, 0, 0))
    assert sum(heights(game, SPICE)) >= 5


def test_easy_builds_too_but_two_homes_a_turn():
    game = table({0: SPICE}, cash={0: 3000})
    rest_of_turn(game, make_bot("easy", 0, 0))
    assert sum(heights(game, SPICE)) == 2


@every_level
def test_a_mortgage_is_redeemed_unless_the_round_limit_is_too_near_to_earn_the_fee_back(level):
    def moves(round):
        game = table({0: STATIONS}, cash={0: 2000}, mortgaged=[5], round=round, round_limit=50, players=2)
        return rest_of_turn(game, make_bot(level, 0, 0))

    assert Redeem(5) in moves(round=10)
    assert Redeem(5) not in moves(round=50)


@sound_levels
def test_the_jam_is_left_early_in_the_game_and_waited_in_late(level):
    early = in_phase(table({}, at={0: 10}), "roll", jam=True)
    assert choice(early, make_bot(level, 0, 0)) == PayToll()
    early.position.players[0].cards = ("headline",)
    assert choice(early, make_bot(level, 0, 0)) == UseCard()

    owned = {1: [at for district in DISTRICTS for at in district]}
    late = in_phase(table(owned, at={0: 10}, homes={SPICE: 4, FOUNDRIES: 3}), "roll", jam=True)
    assert choice(late, make_bot(level, 0, 0)) == Roll()


@every_level
def test_a_debt_is_met_with_idle_squares_first_then_stations_and_homes_last(level):
    game = table({0: [*SPICE, 1, 5, 15]}, cash={0: 0}, homes={SPICE: 3})
    owe(game, 270, to=1)
    bot, made = make_bot(level, 0, 0), []
    while game.position.debt:
        made.append(choice(game, bot))
        game.apply(0, made[-1])
    assert made[0] == Mortgage(1)
    assert [type(action) for action in made] == [Mortgage, Mortgage, Mortgage, Sell, Pay]


@every_level
def test_a_hopeless_debtor_goes_bankrupt_without_selling_up_first(level):
    game = table({0: SPICE}, cash={0: 0}, homes={SPICE: 1})
    owe(game, 2000, to=1)
    assert choice(game, make_bot(level, 0, 0)) == Bankrupt()
