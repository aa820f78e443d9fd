import pytest

from moguls.engine import Offer, Refused, Side
from tests.engine.support.scene import Scene, owned


def market():
    squares = owned(0, 1, 5) | owned(0, 3, buildings=1) | owned(1, 12, mortgaged=True)
    players = {1: {"cards": ["headline"]}, 3: {"out": True}}
    return Scene(seats=4, players=players, squares=squares | owned(1, 37) | owned(1, 39, buildings=1))


def test_cash_squares_and_cards_change_hands_and_a_mortgage_goes_along_without_a_fee():
    scene = market().do("offer", to=1, give={"cash": 100, "squares": [5]}, take={"squares": [12], "cards": 1})
    assert scene["offer"] == {
        "id": 1,
        "from": 0,
        "to": 1,
        "give": {"cash": 100, "squares": [5], "cards": 0},
        "take": {"cash": 0, "squares": [12], "cards": 1},
    }
    scene.do("accept", offer=1)
    assert (scene.cash[:2], scene[0]["cards"], scene.deed(5)["owner"]) == ([1400, 1600], ["headline"], 1)
    assert scene.deed(12) == {"owner": 0, "buildings": 0, "mortgaged": True}
    assert (scene["offer"], scene["phase"]) == (None, "roll")


def test_the_green_light_held_longest_is_traded_first():
    scene = Scene(me={"cards": ["block_party", "headline"]})
    scene.do("offer", to=1, give={"cards": 1}).do("accept", offer=1)
    assert (scene[0]["cards"], scene[1]["cards"]) == (["headline"], ["block_party"])
    scene.do("offer", to=1, give={"cards": 1}, take={"cards": 1}).do("accept", offer=2)
    assert (scene[0]["cards"], scene[1]["cards"]) == (["block_party"], ["headline"])


def test_an_open_offer_holds_up_everything_else():
    scene = market().do("offer", to=1, give={"cash": 1})
    assert scene.game.legal() == {"0": {"withdraw": True}, "1": {"accept": True, "decline": True}}
    assert (scene.game.awaited, scene.game.offer_open) == (1, True)
    assert scene.refusal("roll", by=0) == scene.refusal("offer", by=0, to=2, give={"cash": 1}) == "offer_open"
    for kind, by in [("accept", 0), ("accept", 2), ("withdraw", 1)]:
        assert scene.refusal(kind, by=by, offer=1) == "not_your_offer"


def test_an_answer_to_an_earlier_offer_does_not_take_the_new_one():
    scene = market().do("offer", to=1, give={"cash": 100}).do("withdraw", by=0, offer=1)
    assert scene.refusal("accept", by=1, offer=1) == "no_such_offer"
    assert scene.do("offer", to=1, take={"cash": 100}).refusal("accept", offer=1) == "no_such_offer"
    assert scene.do("decline", offer=2, reason="No.").events[0]["reason"] == "No."
    assert (scene.cash[:2], scene["offer"]) == ([1500, 1500], None)


@pytest.mark.parametrize("leaver", [0, 1, 2])
def test_an_offer_lapses_when_anyone_goes_out(leaver):
    scene = market().do("offer", to=1, give={"cash": 1}).do("resign", by=leaver)
    assert (scene["offer"], scene.events[1]) == (None, {"type": "offer_lapsed", "offer": 1})


@pytest.mark.parametrize(
    ("terms", "code"),
    [
        ({}, "empty_offer"),
        ({"to": 0, "give": {"cash": 1}}, "bad_partner"),
        ({"to": 3, "give": {"cash": 1}}, "bad_partner"),
        ({"to": 4, "give": {"cash": 1}}, "bad_partner"),
        ({"give": {"squares": [5, 5]}}, "square_repeated"),
        ({"give": {"squares": [5]}, "take": {"squares": [5]}}, "square_repeated"),
        ({"take": {"squares": [40]}}, "no_such_square"),
        ({"give": {"squares": [12]}}, "not_your_square"),
        ({"give": {"cash": 1501}, "take": {"cash": 100}}, "not_enough_cash"),
        ({"give": {"cards": 1}}, "no_green_light"),
        ({"take": {"cash": 1501}}, "partner_lacks"),
        ({"take": {"cards": 2}}, "partner_lacks"),
        ({"take": {"squares": [15]}}, "partner_lacks"),
        ({"give": {"squares": [1]}}, "district_built_up"),
        ({"take": {"squares": [37]}}, "district_built_up"),
    ],
)
def test_an_offer_that_cannot_be_kept_is_refused(terms, code):
    assert market().refusal("offer", **{"to": 1} | terms) == code


def test_a_negative_amount_is_refused_even_when_no_decoder_has_seen_it():
    with pytest.raises(Refused) as caught:
        market().game.apply(0, Offer(1, give=Side(cash=-5)))
    assert caught.value.code == "negative_amount"


def test_a_debtors_offer_must_leave_the_debt_covered():
    squares = owned(0, 5) | owned(1, 15) | owned(1, 25, mortgaged=True)
    scene = Scene((1, 3), me={"cash": 100}, squares=squares).do("roll")  # Owes $200.
    for take in ({}, {"cash": 99}, {"squares": [25]}):
        assert scene.refusal("offer", to=1, give={"squares": [5]}, take=take) == "debt_uncovered"
    scene.do("offer", to=1, give={"squares": [5]}, take={"squares": [15]}).do("accept", offer=1)
    scene.do("offer", to=1, give={"squares": [15]}, take={"cash": 100}).do("accept", offer=2)
    assert (scene.do("pay").cash, scene["phase"]) == ([0, 1400], "end")
