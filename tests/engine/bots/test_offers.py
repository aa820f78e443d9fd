"""The offers that bots make, and what they say to those they get."""

import random
import re
from itertools import combinations, pairwise

import pytest

from moguls.engine import Accept, Decline, Offer, Side
from moguls.engine.bots import LEVELS, make_bot
from moguls.engine.rules.allowed import refusal
from tests.engine.bots.table import FOUNDRIES, SCHOLARS, SPICE, choice, offer, rest_of_turn, table
from tests.engine.random_play import random_offer

every_level = pytest.mark.parametrize("level", LEVELS)

CROSSED = {0: [*SPICE[:2], FOUNDRIES[2]], 1: [*FOUNDRIES[:2], SPICE[2]]}
TANGLED = {0: [*CROSSED[0], 1, 6, 5, 12, SCHOLARS[0]], 1: [*CROSSED[1], 3, 8, 15, 28, *SCHOLARS[1:]]}


def offers_to_a_refuser(game, bot, rounds):
    made = []
    for game.position.round in range(10, 10 + rounds):
        made += [(game.round, move) for move in rest_of_turn(game, bot) if isinstance(move, Offer)]
    return made


@every_level
def test_an_offer_is_made_that_completes_a_district(level):
    game = table(CROSSED)
    proposal = choice(game, make_bot(level, 0, 0))
    game.apply(0, proposal)
    game.apply(1, Accept(1))
    assert game.position.owns_group(0, SPICE[0]) or game.position.owns_group(0, FOUNDRIES[0])


@every_level
def test_a_declined_offer_or_a_meaner_one_comes_back_only_later_and_with_clearly_more_cash(level):
    made = offers_to_a_refuser(table(TANGLED, cash={0: 2500}), make_bot(level, 0, 0), 200)
    repeats = 0
    for (round, first), (later, again) in combinations(made, 2):
        asks_as_much = set(again.take.squares) >= set(first.take.squares)
        if asks_as_much and set(again.give.squares) <= set(first.give.squares):
            repeats += 1
            assert later >= round + 5
            assert again.give.cash - again.take.cash >= first.give.cash - first.take.cash + 15
    assert repeats


@every_level
def test_someone_who_always_declines_is_asked_less_and_less(level):
    made = offers_to_a_refuser(table(TANGLED, cash={0: 2500}), make_bot(level, 0, 0), 100)
    rounds = [round for round, proposal in made if proposal.to == 1]
    assert all(later >= round + 2 for round, later in pairwise(rounds))
    assert 0 < len(rounds) <= 16
    assert sum(round >= 78 for round in rounds) <= 4


def test_hard_does_not_sell_the_square_that_it_could_swap_for_a_district():
    for cash in range(0, 3000, 250):
        for move in rest_of_turn(table(CROSSED, cash={1: cash}), make_bot("hard", 0, 0)):
            assert not isinstance(move, Offer) or FOUNDRIES[2] not in move.give.squares or move.take.squares


def test_hard_stops_trying_to_sell_to_someone_who_has_declined():
    game = table({0: [*SPICE, 24, 5], 1: [*FOUNDRIES[:2], 15, 25]}, cash={0: 0, 1: 1200})
    made = [proposal for _, proposal in offers_to_a_refuser(game, make_bot("hard", 0, 0), 60)]
    assert len([proposal for proposal in made if proposal.to == 1 and not proposal.take.squares]) == 1


@every_level
def test_a_reason_names_what_is_wrong(level):
    def reason(owned, **terms):
        return offer(table(owned), level, **terms).reason

    assert "completes a district for you" in reason({0: SPICE[:2], 1: SPICE[2:]}, take=[19], pay=200)
    assert "whole district" in reason({1: SPICE}, take=[19], pay=200)
    assert "worth more to me" in reason({1: [5]}, take=[5], pay=20)
    assert "Close." in reason({1: [5]}, take=[5], pay=asking_price({1: [5]}, level) - 10)


def asking_price(owned, level):
    asked = (offer(table(owned), level, take=owned[1], pay=pay) for pay in range(0, 1000, 10))
    return 10 * next(tries for tries, reply in enumerate(asked) if isinstance(reply, Accept))


@every_level
def test_any_offer_is_answered_in_one_move_and_every_refusal_has_a_short_reason(level):
    rng, answers = random.Random(1), set()
    for _ in range(200):
        game = table({**CROSSED, 2: [1, 3, 5], 3: [12, 37]}, mortgaged=[5, 19])
        proposal = random_offer(game.position, 0, rng)
        if refusal(game.position, 0, proposal) is None:
            game.apply(0, proposal)
            reply = choice(game, make_bot(level, proposal.to, 0))
            game.apply(proposal.to, reply)
            assert isinstance(reply, Accept) or 10 < len(reply.reason) < 80
            answers.add(type(reply))
    assert answers == {Accept, Decline}


@every_level
def test_a_bot_keeps_to_the_price_that_its_refusal_names(level):
    rng, prices = random.Random(2), []
    for _ in range(400):
        game = table({**CROSSED, 2: [1, 3, 5], 3: [12, 37]}, mortgaged=[5, 19])
        first = random_offer(game.position, 0, rng)
        if refusal(game.position, 0, first) is not None:
            continue
        bot = make_bot(level, first.to, 0)
        game.apply(0, first)
        game.apply(first.to, reply := choice(game, bot))
        if named := re.search(r"(Make it|pay) \$([\d,]+)|no cash", getattr(reply, "reason", "")):
            price = int((named[2] or "0").replace(",", "")) * (-1 if named[1] == "pay" else 1)
            prices.append(price)
            assert price > first.give.cash - first.take.cash
            sides = Side(max(price, 0), first.give.squares), Side(max(-price, 0), first.take.squares)
            game.apply(0, Offer(first.to, *sides))
            assert choice(game, bot) == Accept(2)
    assert min(prices) < 0 < max(prices)


@every_level
def test_no_price_is_named_that_the_other_side_could_not_pay(level):
    reply = offer(table({1: [5]}, cash={0: 30}), level, take=[5], pay=20)
    assert reply.reason == "That is worth more to me than you offer."
