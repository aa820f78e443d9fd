import pytest

from tests.engine.support.scene import Scene, owned

JAMMED = {"at": 10, "jam": True}
LAST_TRY = JAMMED | {"tries": 2}


def test_road_works_jams_you_and_cancels_the_roll_after_a_double():
    scene = Scene((5, 5), me={"at": 20}).do("roll")
    assert (scene[0]["at"], scene[0]["jam"], scene.cash[0], scene["phase"]) == (10, True, 1500, "end")
    assert scene.refusal("pay_toll") == "must_end_turn"


def test_a_card_that_jams_you_cancels_the_roll_after_a_double():
    assert Scene((1, 1), block_party=["b2"]).do("roll")["phase"] == "end"


def test_passing_through_costs_nothing_and_needs_no_way_out():
    scene = Scene((5, 5), me={"cards": ["headline"]}).do("roll")
    assert (scene[0]["jam"], scene.cash[0]) == (False, 1500)
    assert scene.refusal("pay_toll") == scene.refusal("use_card") == "not_jammed"


@pytest.mark.parametrize(("way_out", "cash"), [("pay_toll", 0), ("use_card", 50)])
def test_after_the_toll_or_a_green_light_a_double_rolls_again(way_out, cash):
    scene = Scene((5, 5), me=LAST_TRY | {"cash": 50, "cards": ["headline"]}).do(way_out, "roll")
    assert (scene[0]["at"], scene[0]["tries"], scene.cash[0], scene["phase"]) == (20, 0, cash, "roll")


def test_the_ways_out_need_the_cash_or_the_card():
    scene = Scene(me=JAMMED | {"cash": 49})
    assert (scene.refusal("pay_toll"), scene.refusal("use_card")) == ("not_enough_cash", "no_green_light")


def test_the_green_light_held_longest_is_played_and_goes_under_its_own_deck():
    scene = Scene(me=JAMMED | {"cards": ["block_party", "headline"]}).do("use_card")
    assert (scene[0]["cards"], scene.deck("block_party")[-1]) == (["headline"], "b3")
    assert "h11" not in scene.deck("headline")


@pytest.mark.parametrize("tries", [0, 2])
def test_a_double_frees_you_for_nothing_but_gives_no_extra_roll(tries):
    scene = Scene((2, 2), me=JAMMED | {"tries": tries}).do("roll", "pass")
    assert (scene[0]["at"], scene[0]["tries"], scene.cash[0], scene["phase"]) == (14, 0, 1500, "end")


def test_a_failed_try_is_counted_and_you_stay():
    scene = Scene((1, 2), me=JAMMED | {"tries": 1}).do("roll")
    assert (scene[0]["at"], scene[0]["jam"], scene[0]["tries"], scene["phase"]) == (10, True, 2, "end")


def test_the_third_failed_try_charges_the_toll_and_then_moves():
    scene = Scene((1, 2), me=LAST_TRY).do("roll")
    assert scene.told == ["rolled", "stayed_in_jam", "paid", "left_jam", "moved"]
    assert (scene[0]["at"], scene[0]["tries"], scene.cash[0], scene["phase"]) == (13, 0, 1450, "buy")


def test_short_of_the_toll_the_move_waits_and_a_green_light_is_too_late():
    me = LAST_TRY | {"cash": 0, "cards": ["headline"]}
    scene = Scene((1, 2), me=me, squares=owned(0, 6) | owned(1, 13)).do("roll")
    assert (scene[0]["at"], scene["debt"]) == (
        10,
        {"seat": 0, "amount": 50, "reason": "toll", "can_raise": 50},
    )
    assert scene.refusal("use_card") == "must_settle_debt"
    scene.do("mortgage", square=6).do("pay")
    assert (scene[0]["at"], scene[0]["jam"], scene["debt"]["amount"], scene["debt"]["to"]) == (
        13,
        False,
        10,
        1,
    )


def test_a_move_that_waited_for_a_bankrupt_is_not_made_by_the_next_player():
    scene = Scene((1, 2), (4, 6), seats=3, me=LAST_TRY | {"cash": 0}).do("roll", "bankrupt", "roll")
    assert (scene[1]["at"], scene["phase"], scene[0]["jam"], scene[0]["tries"]) == (10, "end", False, 0)
