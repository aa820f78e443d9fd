import pytest

from moguls.engine import Bankrupt, Decline, EndTurn, Mortgage, Pass, Pay, Refused, Roll, Sell
from tests.engine.support.scene import Scene, owned


def owing_the_bank(cash, squares, **start):
    """Seat 0 has landed on the $200 tax."""
    return Scene((1, 2), me={"at": 1, "cash": cash}, squares=squares, **start).do("roll")


def test_paying_your_last_dollar_leaves_you_solvent():
    scene = owing_the_bank(200, {})
    assert (scene.cash[0], scene["phase"], scene[0]["out"]) == (0, "end", False)


def test_a_dollar_short_the_whole_charge_is_a_debt():
    scene = owing_the_bank(199, owned(0, 5))
    assert (scene.cash[0], scene["debt"]) == (
        199,
        {"seat": 0, "amount": 200, "reason": "tax", "can_raise": 100},
    )
    assert scene.game.legal() == {"0": {"mortgage": [5], "offer": True}}
    assert scene.refusal("pay") == "not_enough_cash"


def test_a_debtors_moves_keep_their_order_for_bots_that_pick_by_index():
    assert list(owing_the_bank(199, owned(0, 5)).game.legal()["0"]) == ["mortgage", "offer"]


def test_a_debtor_may_not_build_or_redeem():
    scene = owing_the_bank(199, owned(0, 1, 3) | owned(0, 6, mortgaged=True))
    assert scene.refusal("build", square=1) == scene.refusal("redeem", square=6) == "must_settle_debt"


def test_after_a_debt_a_double_still_rolls_again():
    scene = Scene((2, 2), me={"cash": 100}, squares=owned(0, 5)).do("roll")
    assert (scene.do("mortgage", square=5).do("pay")["phase"], scene["debt"]) == ("roll", None)


def test_bankruptcy_needs_cash_sales_and_mortgages_together_to_fall_short():
    squares = owned(0, 1, 3, buildings=2) | owned(0, 5, mortgaged=True)  # 4 * 25 + 2 * 30 = 160
    assert owing_the_bank(40, squares).refusal("bankrupt") == "can_still_pay"
    assert owing_the_bank(39, squares).do("bankrupt")[0]["out"]


def test_a_creditor_gets_the_buildings_at_half_and_then_everything_else():
    squares = owned(0, 1, buildings=5) | owned(0, 3, buildings=4) | owned(0, 5, mortgaged=True)
    scene = Scene(
        (2, 2),
        seats=3,
        me={"at": 35, "cash": 7, "cards": ["headline"]},
        players={2: {"cards": ["block_party"]}},
        squares=squares | owned(2, 37, 39, buildings=5),
    ).do("roll", "bankrupt")
    assert scene.cash == [0, 1500, 1500 + 7 + 9 * 25]
    assert scene.deed(1) == scene.deed(3) == {"owner": 2, "buildings": 0, "mortgaged": False}
    assert scene.deed(5) == {"owner": 2, "buildings": 0, "mortgaged": True}
    assert (scene[2]["cards"], scene[0]["cards"], scene[0]["worth"]) == (["block_party", "headline"], [], 0)
    assert (scene["turn"], scene["phase"], scene["debt"]) == (1, "roll", None)


def test_the_bank_takes_squares_back_bare_and_unmortgaged():
    squares = owned(0, 1, 3, buildings=1) | owned(0, 5, mortgaged=True)
    me = {"at": 1, "cash": 0, "cards": ["headline"]}
    scene = Scene((1, 2), (2, 3), seats=3, me=me, squares=squares).do("roll", "bankrupt")
    assert (scene["squares"], scene.deck("headline")[-1]) == ({}, "h11")
    assert scene.do("roll", "buy").deed(5) == {"owner": 1, "buildings": 0, "mortgaged": False}


def test_going_bankrupt_part_way_through_paying_each_player_drops_the_rest():
    scene = Scene((3, 4), (4, 6), seats=4, me={"cash": 70}, headline=["h16"]).do("roll", "bankrupt", "roll")
    assert (scene.cash, scene["phase"]) == ([0, 1550, 1520, 1500], "end")


def test_after_a_bankruptcy_off_turn_the_others_still_pay_and_the_double_stands():
    scene = Scene((1, 1), seats=3, players={1: {"cash": 4}}, block_party=["b16"]).do("roll", "bankrupt")
    assert (scene.cash, scene["turn"], scene["phase"]) == ([1514, 0, 1490], 0, "roll")


def fallbacks(scene):
    """The moves made for a silent player, until the debt is gone."""
    moves = []
    while scene["debt"]:
        moves.append(scene.game.fallback())
        scene.game.apply(scene.game.awaited, moves[-1])
    return moves


def test_a_silent_player_rolls_passes_declines_and_ends_the_turn():
    scene = Scene((1, 2))
    assert scene.game.fallback() == Roll()
    assert scene.do("roll").game.fallback() == Pass()
    assert scene.do("pass").game.fallback() == EndTurn()
    assert scene.do("offer", to=1, give={"cash": 5}).game.fallback() == Decline(1)
    with pytest.raises(Refused, match="over"):
        scene.do("resign").game.fallback()


def test_a_silent_debtor_mortgages_the_least_that_covers_the_debt():
    assert fallbacks(owing_the_bank(110, owned(0, 1, 5, 39))) == [Mortgage(5), Pay()]


def test_a_silent_debtor_spares_whole_districts_and_sells_buildings_last():
    squares = owned(0, 1, 3, 11) | owned(0, 37, 39, buildings=1)
    assert fallbacks(owing_the_bank(0, squares)) == [Mortgage(11), Mortgage(1), Mortgage(3), Sell(37), Pay()]


def test_a_silent_debtor_who_cannot_pay_goes_bankrupt_without_selling():
    assert fallbacks(owing_the_bank(0, owned(0, 5))) == [Bankrupt()]
