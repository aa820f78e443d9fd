import pytest

from tests.engine.support.scene import Scene, owned


def test_homes_go_up_evenly_and_four_become_a_tower():
    scene = Scene(squares=owned(0, 1, 3))
    for height in range(1, 5):
        assert scene.do("build", square=1).deed(1)["buildings"] == height
        assert scene.refusal("build", square=1) == "build_evenly"
        scene.do("build", square=3)
    assert scene.do("build", square=1).refusal("build", square=1) == "fully_built"
    assert (scene.cash[0], scene[0]["worth"], scene.game.legal()["0"]["build"]) == (1050, 1620, [3])


@pytest.mark.parametrize(
    ("squares", "square", "code"),
    [
        (owned(0, 6, 8), 6, "district_incomplete"),
        (owned(0, 6, 8) | owned(1, 9), 6, "district_incomplete"),
        (owned(0, 6, 8) | owned(0, 9, mortgaged=True), 6, "district_mortgaged"),
        (owned(0, 12, 28), 12, "not_a_street"),
        (owned(1, 1, 3), 1, "not_your_square"),
        ({}, 0, "not_your_square"),
        ({}, 40, "no_such_square"),
    ],
)
def test_building_needs_your_own_whole_unmortgaged_district(squares, square, code):
    assert Scene(squares=squares).refusal("build", square=square) == code


def test_building_needs_the_cash():
    scene = Scene(me={"cash": 199}, squares=owned(0, 1, 3, 37, 39))
    assert scene.game.legal()["0"]["build"] == [1, 3]
    assert scene.refusal("build", square=39) == "not_enough_cash"
    assert Scene(me={"cash": 200}, squares=owned(0, 37, 39)).do("build", square=39).cash[0] == 0


def test_you_may_manage_in_the_jam_and_after_your_move():
    scene = Scene((1, 2), me={"at": 10, "jam": True}, squares=owned(0, 1, 3))
    assert scene.do("build", square=1).do("roll").do("build", square=3).cash[0] == 1400


def test_a_tower_sells_back_to_four_homes_for_half_of_one_building():
    scene = Scene(squares=owned(0, 37, buildings=4) | owned(0, 39, buildings=5))
    assert scene.refusal("sell", square=37) == "sell_evenly"
    assert (scene.do("sell", square=39).deed(39)["buildings"], scene.cash[0]) == (4, 1600)
    assert scene.game.legal()["0"]["sell"] == [37, 39]


def test_a_bare_street_has_nothing_to_sell():
    assert Scene(squares=owned(0, 1)).refusal("sell", square=1) == "nothing_built"


def test_a_mortgage_raises_half_the_price_and_leaves_net_worth_alone():
    scene = Scene(squares=owned(0, 37)).do("mortgage", square=37)
    assert (scene.cash[0], scene[0]["worth"], scene.deed(37)["mortgaged"]) == (1675, 1850, True)
    assert scene.refusal("mortgage", square=37) == "already_mortgaged"


def test_a_home_anywhere_in_the_district_bars_a_mortgage():
    scene = Scene(squares=owned(0, 1) | owned(0, 3, buildings=1))
    assert scene.refusal("mortgage", square=1) == "district_built_up"


@pytest.mark.parametrize(("square", "cost"), [(6, 55), (12, 83), (5, 110), (37, 193)])
def test_redeeming_costs_the_mortgage_and_a_tenth_rounded_up(square, cost):
    squares = owned(0, square, mortgaged=True)
    assert Scene(me={"cash": cost - 1}, squares=squares).refusal("redeem", square=square) == "not_enough_cash"
    scene = Scene(me={"cash": cost}, squares=squares).do("redeem", square=square)
    assert (scene.cash[0], scene.refusal("redeem", square=square)) == (0, "not_mortgaged")
