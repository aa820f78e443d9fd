"""Counters, and refusing further offers."""

import random

import pytest

from moguls.engine import Decline, Offer, Terms, default_board
from moguls.engine.narration import narrate
from moguls.engine.rules.allowed import refusal
from tests.engine.random_play import action_of, new_game, random_offer, random_play
from tests.engine.rules.test_trading import market
from tests.engine.support.scene import NAMES, Scene, owned
from tests.engine.support.small_board import small_board


def asked(scene, to=1):
    return scene.do("offer", to=to, take={"cash": 1})


def refused_by(scene, *seats):
    for seat in seats:
        asked(scene, seat).do("decline", offer=scene["offer"]["id"], no_more=True)
    return scene


def test_a_counter_is_told_in_full_and_binds_nobody():
    scene = market()
    before = scene.game.state(), scene.game.legal()
    asked(scene).do("decline", offer=1, counter={"give": {"squares": [5]}})
    nothing = {"cash": 0, "squares": [], "cards": 0}
    terms = {"give": nothing | {"squares": [5]}, "take": nothing}
    assert scene.events == [{"type": "declined", "offer": 1, "seat": 1, "counter": terms}]
    assert (scene.game.state(), scene.game.legal()) == before
    assert scene.do("offer", to=1, **terms).do("decline", offer=2).deed(5)["owner"] == 0


@pytest.mark.parametrize(
    ("counter", "code"),
    [
        ({}, "empty_offer"),
        ({"give": {"squares": [5, 5]}}, "square_repeated"),
        ({"take": {"squares": [40]}}, "no_such_square"),
        ({"take": {"cash": 1501}}, "not_enough_cash"),
        ({"take": {"cards": 2}}, "no_green_light"),
        ({"take": {"squares": [5]}}, "not_your_square"),
        ({"give": {"cash": 1501}}, "partner_lacks"),
        ({"give": {"cards": 1}}, "partner_lacks"),
        ({"give": {"squares": [12]}}, "partner_lacks"),
        ({"give": {"squares": [1]}}, "district_built_up"),
    ],
)
def test_a_counter_that_could_not_be_offered_is_refused_in_the_decliners_terms(counter, code):
    assert asked(market()).refusal("decline", offer=1, counter=counter) == code


def test_a_counter_to_a_debtor_must_leave_the_debt_covered():
    scene = asked(Scene((1, 3), me={"cash": 100}, squares=owned(0, 5)).do("roll"))  # Owes $200.
    too_little = {"give": {"squares": [5]}, "take": {"cash": 99}}
    assert scene.refusal("decline", offer=1, counter=too_little) == "partner_debt_uncovered"
    scene.do("decline", offer=1, counter=too_little | {"take": {"cash": 100}})


def test_a_counter_passes_exactly_when_the_maker_could_offer_it():
    rng, codes = random.Random(0), set()
    for number in range(40):
        game = new_game(number, 3, board=small_board() if number % 2 else None)
        position = game.position
        for _ in random_play(game, number):
            if offer := position.offer:
                wish = random_offer(position, offer.seat, rng, rng.choice(position.rivals(offer.seat)))
                code = refusal(position, offer.to, Decline(offer.id, counter=Terms(wish.give, wish.take)))
                position.offer = None
                as_offer = refusal(position, offer.seat, Offer(offer.to, wish.give, wish.take))
                position.offer = offer
                assert (code is None) == (as_offer is None)
                codes.add(code)
    assert {None, "partner_debt_uncovered", "district_built_up", "not_your_square"} <= codes


def test_a_counter_cannot_go_with_a_refusal_of_more():
    answer = {"counter": {"give": {"cash": 1}}, "no_more": True}
    assert asked(market()).refusal("decline", offer=1, **answer) == "counter_with_no_more"


def test_a_seat_that_refuses_more_gets_no_offer_and_once_all_do_there_is_no_offering():
    scene = refused_by(market(), 2)
    assert scene.events == [{"type": "declined", "offer": 1, "seat": 2, "no_more": True}]
    assert scene.refusal("offer", to=2, give={"cash": 1}) == "offers_refused"
    assert (scene["refusing"], scene.game.legal()["0"]["offer"]) == ([2], True)
    assert refused_by(scene, 1)["refusing"] == [1, 2]
    assert "offer" not in scene.game.legal()["0"]


def test_a_refusal_outlasts_a_double_and_ends_with_the_turn():
    scene = refused_by(Scene((5, 5), (4, 6)), 1)
    assert scene.do("roll", "roll")["refusing"] == [1]
    scene.game.take_changes()
    assert scene.do("end_turn").game.take_changes()[0] == {"phase": "roll", "turn": 1, "refusing": None}


@pytest.mark.parametrize(
    ("leaver", "left", "may_offer"), [(0, None, True), (1, [2], True), (3, [1, 2], False)]
)
def test_going_out_changes_who_refuses(leaver, left, may_offer):
    scene = refused_by(Scene(seats=4), 1, 2).do("resign", by=leaver)
    assert (scene["refusing"], "offer" in scene.game.legal()[str(scene["turn"])]) == (left, may_offer)


def test_nobody_refuses_once_the_game_is_over():
    assert refused_by(Scene(), 1).do("resign", by=0)["refusing"] is None


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        ({"no_more": True}, ", and will take no more offers this turn."),
        (
            {"counter": {"give": {"cash": 1200}, "take": {"cards": 1}}, "reason": "It is dear."},
            ', but would give a Green Light for $1,200: "It is dear."',
        ),
    ],
)
def test_the_narration_tells_the_whole_answer(answer, ending):
    [event] = asked(market()).game.apply(1, action_of("decline", offer=1, **answer))
    assert narrate(event, NAMES, default_board()) == f"Bo declines the offer{ending}"
