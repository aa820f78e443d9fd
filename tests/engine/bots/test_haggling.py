"""The counters that bots make, and what they do with those they get."""

import random
from collections import Counter

import pytest

from moguls.engine import Accept, Decline, Offer, Resign, Side, Terms
from moguls.engine.bots import LEVELS, make_bot
from moguls.engine.bots.trade.trader import COUNTERS_PER_TURN
from moguls.engine.rules.allowed import refusal
from tests.engine.bots.table import DISTRICTS, STATIONS, choice, move, offer, owe, rest_of_turn, table
from tests.engine.bots.test_offers import CROSSED
from tests.engine.random_play import random_offer

pytestmark = pytest.mark.parametrize("level", LEVELS)


def random_table(rng):
    """Rich and poor players, with mortgages, homes and Green Lights. Seat 0 may be in debt."""
    seats, owned, homes = range(rng.randint(2, 4)), {}, {}
    for group in (*DISTRICTS, STATIONS):
        sole = rng.choice(seats) if rng.random() < 0.2 else None
        for square in group:
            owned.setdefault(rng.choice(seats) if sole is None else sole, []).append(square)
        if sole is not None and group in DISTRICTS:
            homes[group] = rng.randint(0, 3)
    loose = [at for group in (*DISTRICTS, STATIONS) if group not in homes for at in group]
    game = table(
        owned,
        players=len(seats),
        cash={seat: rng.choice([0, rng.randint(1, 200), rng.randint(200, 3000)]) for seat in seats},
        at={seat: rng.randrange(40) for seat in seats},
        homes=homes,
        mortgaged=rng.sample(loose, len(loose) // 5),
        round_limit=rng.choice([None, None, 12]),
    )
    position = game.position
    for deck in ("headline", "block_party"):
        rng.choice(position.players).cards += (deck,)
    if rng.random() < 0.4:
        owe(game, position.players[0].cash + max(1, position.can_raise(0) - rng.randint(0, 300)), None)
    return game


def test_a_bots_counter_is_allowed_and_is_accepted_when_it_comes_back(level):
    rng, seen = random.Random(3), Counter()
    for _ in range(3000):
        game = random_table(rng)
        position, first = game.position, random_offer(game.position, 0, rng)
        if rng.random() < 0.3:  # Asks for all that the bot has, so that any higher price is beyond it.
            first = Offer(first.to, Side(0, first.give.squares), Side(position.players[first.to].cash))
        if refusal(position, 0, first):
            continue
        game.apply(0, first)
        game.apply(first.to, reply := choice(game, make_bot(level, first.to, 0)))
        if terms := getattr(reply, "counter", None):
            assert terms != Terms(first.give, first.take)
            assert f"${terms.give.cash + terms.take.cash:,}." in reply.reason or "no cash" in reply.reason
            game.apply(0, Offer(first.to, terms.give, terms.take))
            assert choice(game, make_bot(level, first.to, 1)) == Accept(2)
            seen.update(
                all=1,
                cards=bool(terms.give.cards or terms.take.cards),
                debt=bool(position.debt),
                bot_pays=bool(terms.take.cash),
                poor_bot=position.players[first.to].cash < 100,
            )
    assert seen["all"] > 300 and min(seen.values()) > 20, seen


def test_no_price_is_named_that_would_leave_a_debt_uncovered(level):
    def reply(debt):
        game = table({0: [1, 3, 6, 8, 9], 1: [5]}, cash={0: 1000}, homes={(6, 8, 9): 5})
        owe(game, debt, None)
        return offer(game, level, take=[5], pay=20)

    assert reply(1001).counter.give.cash > 120
    refused = reply(
        1000 + 595 + 100 - 120
    )  # Its cash, all it can raise and the station's mortgage, less $120.
    assert refused.counter is None and "$" not in refused.reason


def test_a_plea_for_cash_gets_no_counter(level):
    assert offer(table({}), level, ask=100).counter is None


def countered(level, more):
    """A bot in seat 0 whose offer has just been countered with `more` cash from it."""
    game, bot = table(CROSSED, cash={0: 3000}), make_bot(level, 0, 0)
    move(game, 0, first := choice(game, bot), bot)
    return game, bot, counter(game, bot, first, more)


def counter(game, bot, asked, more):
    paid = asked.give.cash - asked.take.cash + more
    terms = Terms(Side(max(paid, 0), asked.give.squares), Side(max(-paid, 0), asked.take.squares))
    move(game, 1, Decline(game.position.offer.id, counter=terms), bot)
    return Offer(1, terms.give, terms.take)


def test_a_counter_is_sent_back_exactly_when_the_bot_would_accept_it_as_an_offer(level):
    outcomes = set()
    for more in range(1, 2000, 80):
        game, bot, terms = countered(level, more)
        sent = choice(game, bot) == terms
        twin = table(CROSSED, cash={0: 3000}, turn=1)
        twin.apply(1, Offer(0, terms.take, terms.give))
        assert sent == (choice(twin, make_bot(level, 0, 0)) == Accept(1))
        outcomes.add(sent)
    assert outcomes == {True, False}


def test_after_a_counter_that_does_not_suit_it_goes_on_as_after_any_decline(level):
    game, bot, _ = countered(level, 2500)
    twin, double = table(CROSSED, cash={0: 3000}), make_bot(level, 0, 0)
    move(twin, 0, choice(twin, double), double)
    move(twin, 1, Decline(1), double)
    assert rest_of_turn(game, bot) == rest_of_turn(twin, double)


def test_haggling_ends_even_if_every_counter_suits(level):
    game, bot, terms = countered(level, -1)
    for _ in range(COUNTERS_PER_TURN):
        assert choice(game, bot) == terms
        move(game, 0, terms, bot)
        terms = counter(game, bot, terms, -1)
    assert not any(isinstance(each, Offer) for each in rest_of_turn(game, bot))


def test_a_counter_is_forgotten_when_its_author_resigns(level):
    game, bot, terms = countered(level, -1)
    move(game, 1, Resign(), bot)
    assert terms not in rest_of_turn(game, bot)


def test_a_seat_that_refuses_gets_no_offer_even_from_a_bot_with_no_memory(level):
    game = table(CROSSED)
    assert choice(game, make_bot(level, 0, 0)).to == 1
    game.position.refusing = (1,)
    assert all(getattr(each, "to", None) != 1 for each in rest_of_turn(game, make_bot(level, 0, 0)))


def test_no_offer_is_made_when_the_moves_have_none(level):
    game, bot, _ = countered(level, -1)
    for each in (bot, make_bot(level, 0, 0)):
        assert not isinstance(each.choose(game.position, {"end_turn": True}), Offer)
