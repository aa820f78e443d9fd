import random

import pytest

from moguls.engine import Accept, default_board
from moguls.engine.bots import LEVELS
from tests.engine.bots.table import (
    DISTRICTS,
    FOUNDRIES,
    HARBOUR,
    HEIGHTS,
    SPICE,
    STATIONS,
    YARDS,
    accepts,
    offer,
    owe,
    table,
)

pytestmark = pytest.mark.parametrize("level", LEVELS)

DEEDS = [square for square in default_board().squares if square.price]
PRICE = {deed.at: deed.price for deed in DEEDS}


@pytest.mark.parametrize("players", [2, 4, 12])
@pytest.mark.parametrize("bots_cash", [0, 1000, 5000])
def test_a_square_that_completes_a_district_is_not_sold_for_twice_its_price(level, players, bots_cash):
    for *held, last in DISTRICTS:
        game = table({0: held, 1: [last]}, players=players, cash={0: 1500, 1: bots_cash})
        for pay in (1, PRICE[last], 2 * PRICE[last]):
            assert not accepts(game, level, take=[last], pay=pay), (last, pay)


def test_a_buyer_who_would_be_left_too_poor_to_build_still_gets_no_district_at_list_price(level):
    for *held, last in DISTRICTS:
        game = table({0: held, 1: [last]}, cash={0: PRICE[last]})
        assert not accepts(game, level, take=[last], pay=PRICE[last]), last


def test_the_same_square_is_sold_for_enough(level):
    game = table({0: SPICE[:2], 1: SPICE[2:]}, cash={0: 1500})
    assert accepts(game, level, take=[19], pay=1400)


@pytest.mark.parametrize("players", [2, 4, 12])
def test_no_mortgaged_square_that_completes_nothing_is_bought_at_face_value(level, players):
    for deed in DEEDS:
        group = [at for at in default_board().groups[deed.at] if at != deed.at]
        for held in ([], group[:-1]):
            game = table({0: [deed.at], 1: held}, players=players, mortgaged=[deed.at])
            assert not accepts(game, level, give=[deed.at], ask=deed.price), (deed.at, held)


def test_a_mortgaged_square_does_not_buy_a_clear_one_of_the_same_price(level):
    game = table({0: [5], 1: [15]}, mortgaged=[5])
    reply = offer(game, level, give=[5], take=[15])
    assert "mortgaged" in reply.reason


def test_a_mortgaged_square_is_bought_at_a_price_that_allows_for_the_mortgage(level):
    assert accepts(table({0: [19]}, mortgaged=[19]), level, give=[19], ask=80)


def test_a_poor_district_does_not_buy_a_rich_one_even_with_the_difference_in_list_prices(level):
    game = table({0: [*SPICE[:2], 1], 1: [19, 3]}, cash={0: 1500})
    assert not accepts(game, level, give=[1], take=[19], pay=PRICE[19] - PRICE[1])


@pytest.mark.parametrize("players", [2, 4])
def test_a_district_cannot_be_gathered_by_swaps_that_are_each_generous_at_list_prices(level, players):
    game = table({0: [16, 12, 28, 31, 37], 1: [18, 19]}, players=players, cash={0: 2000})
    for wanted in (18, 19):
        for bait in set(game.position.squares_of(0)) - set(SPICE):
            pay = max(0, PRICE[wanted] - PRICE[bait]) + 50
            if accepts(game, level, give=[bait], take=[wanted], pay=pay):
                break
    assert not game.position.owns_group(0, 16)


@pytest.mark.parametrize("seed", range(6))
def test_no_chain_of_trades_leads_back_to_the_same_squares_with_the_bot_poorer(level, seed):
    """The robber always haggles down to the last $10 that the bot will take."""
    rng = random.Random(seed)
    squares = rng.sample([*SPICE, *YARDS, *HARBOUR, *STATIONS[:2]], 4)
    game = table({0: squares[:2], 1: squares[2:]}, players=rng.choice([2, 4]), cash={0: 3000, 1: 1500})
    robber, bot = game.position.players[:2]
    cash_with, returns = {}, 0
    for _ in range(40):
        held = tuple(game.position.squares_of(1))
        returns += held in cash_with
        assert bot.cash >= cash_with.get(held, 0)
        cash_with[held] = bot.cash
        moved = rng.sample(squares, rng.randint(1, 2))
        give, take = [at for at in moved if at not in held], [at for at in moved if at in held]
        for paid in range(-min(bot.cash, 600), min(robber.cash, 600), 10):
            if accepts(game, level, give=give, take=take, pay=max(paid, 0), ask=max(-paid, 0)):
                break
    assert returns


def test_a_debtor_is_not_paid_for_what_the_bot_is_about_to_inherit(level):
    def scene():
        return table({0: [19, *FOUNDRIES], 1: SPICE[:2]}, cash={0: 0, 1: 2000})

    assert accepts(scene(), level, give=[19], ask=500)
    game = scene()
    owe(game, 600, to=1)
    assert "bankruptcy" in offer(game, level, give=[19], ask=500).reason


def test_a_square_is_not_sold_to_someone_who_is_about_to_lose_it_to_a_rival_who_needs_it(level):
    def reply(at, pay):
        owned = {1: [39], 2: [*SPICE, *HEIGHTS[:1]]}
        game = table(owned, cash={0: pay, 2: 1500}, at={0: at}, homes={SPICE: 4})
        return offer(game, level, take=[39], pay=pay)

    enough = next(pay for pay in range(400, 2000, 10) if isinstance(reply(25, pay), Accept))
    assert "bankruptcy" in reply(11, enough).reason


def test_in_the_last_round_only_net_worth_counts(level):
    def scene():
        return table({0: [19, 1], 1: [*SPICE[:2], 24]}, round=30, round_limit=30, turn=0, players=2)

    assert not accepts(scene(), level, give=[19], ask=PRICE[19] + 100)
    assert not accepts(scene(), level, take=[24], pay=PRICE[24] - 1)
    assert accepts(scene(), level, take=[24], pay=PRICE[24] + 100)


def test_cash_is_not_changed_for_less_cash_and_green_lights_are_not_sold_for_a_song(level):
    game = table({})
    game.position.players[1].cards = ("headline",)
    assert not accepts(game, level, pay=100, ask=101)
    assert not accepts(game, level, take_cards=1, pay=10)
    assert accepts(game, level, take_cards=1, pay=60)
    assert not accepts(game, level, give_cards=1, ask=60)


def test_gifts_are_accepted(level):
    game = table({0: [1]}, mortgaged=[1])
    assert offer(game, level, pay=1) == Accept(1)
    assert offer(game, level, give=[1]) == Accept(2)
