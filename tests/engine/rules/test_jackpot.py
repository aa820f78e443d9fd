import pytest

from tests.engine.support.scene import Scene, owned

ON = {"jackpot": True}


@pytest.mark.parametrize(
    ("start", "move", "pot"),
    [
        ({"me": {"at": 1}}, "roll", 200),
        ({"me": {"at": 10, "jam": True}}, "pay_toll", 50),
        ({"me": {"at": 10, "jam": True, "tries": 2}}, "roll", 50),
        ({"me": {"at": 4}, "headline": ["h14"]}, "roll", 15),
        ({"me": {"at": 4}, "headline": ["h15"], "squares": owned(0, 1, 3, buildings=1)}, "roll", 50),
    ],
)
def test_taxes_tolls_and_card_payments_fill_the_jackpot_only_when_it_is_on(start, move, pot):
    assert Scene((1, 2), settings=ON, **start).do(move)["jackpot"] == pot
    assert Scene((1, 2), **start).do(move)["jackpot"] == 0


def test_purchases_buildings_mortgages_and_payments_to_players_add_nothing():
    scene = Scene((1, 2), (3, 4), settings=ON, squares=owned(0, 1), headline=["h16"]).do("roll", "buy")
    scene.do("mortgage", "redeem", "build", square=1).do("end_turn", "roll")
    assert (scene["jackpot"], scene.cash) == (0, [1500 - 60 + 30 - 33 - 50 + 50, 1450])


def test_a_debt_joins_the_jackpot_when_it_is_paid_and_a_bankrupts_cash_never():
    start = {"settings": ON, "seats": 3, "me": {"at": 1, "cash": 150}}
    scene = Scene((1, 2), squares=owned(0, 5), **start).do("roll")
    assert scene["jackpot"] == 0
    assert scene.do("mortgage", square=5).do("pay")["jackpot"] == 200
    assert Scene((1, 2), **start).do("roll", "bankrupt")["jackpot"] == 0


@pytest.mark.parametrize(("at", "cash", "left"), [(17, 1815, 0), (18, 1500, 315)])
def test_only_landing_exactly_on_the_park_collects_it(at, cash, left):
    scene = Scene((1, 2), settings=ON, jackpot=315, me={"at": at}).do("roll")
    assert (scene.cash[0], scene["jackpot"]) == (cash, left)
