import pytest

from tests.engine.support.scene import Scene, owned


def drawing(card, at=None, me=None, **start):
    """Seat 0 has rolled a 3 and drawn `card`, on square 7 or 17 unless `at` names another."""
    deck, usual = ("headline", 7) if card[0] == "h" else ("block_party", 17)
    return Scene((1, 2), me={"at": (at or usual) - 3, **(me or {})}, **{deck: [card]}, **start).do("roll")


@pytest.mark.parametrize(
    ("card", "change"),
    sorted(
        {
            "h12": 50,
            "h13": 150,
            "h14": -15,
            "b4": 10,
            "b5": 20,
            "b6": 25,
            "b7": 50,
            "b8": 100,
            "b9": 100,
        }.items()
        | {"b10": 100, "b11": 200, "b12": -50, "b13": -50, "b14": -100}.items()
    ),
)
def test_a_card_pays_or_charges(card, change):
    assert drawing(card).cash == [1500 + change, 1500]


@pytest.mark.parametrize(
    ("card", "at", "to", "cash"),
    [
        ("h1", 7, 0, 1700),
        ("b1", 17, 0, 1700),
        ("h2", 7, 5, 1700),
        ("h3", 7, 11, 1500),
        ("h3", 22, 11, 1700),
        ("h4", 22, 24, 1500),
        ("h5", 36, 39, 1500),
        ("h6", 7, 15, 1500),
        ("h7", 36, 5, 1700),
        ("h8", 22, 28, 1500),
        ("h8", 36, 12, 1700),
        ("h9", 22, 19, 1500),
        ("h9", 7, 4, 1300),
    ],
)
def test_a_card_moves_you_and_the_square_is_dealt_with(card, at, to, cash):
    scene = drawing(card, at)
    assert (scene[0]["at"], scene.cash[0], scene["phase"]) == (to, cash, "end" if to in (0, 4) else "buy")


def test_a_card_move_brings_the_usual_rent_and_a_farm_goes_by_the_dice_just_rolled():
    assert drawing("h6", squares=owned(1, 15)).cash == [1475, 1525]
    assert drawing("h8", squares=owned(1, 12)).cash == [1488, 1512]


def test_going_back_onto_a_card_square_draws_again():
    scene = drawing("h9", 36, block_party=["b11"])
    assert scene.told == ["rolled", "moved", "card_drawn", "moved", "card_drawn", "paid"]
    assert (scene[0]["at"], scene.cash[0]) == (33, 1700)


@pytest.mark.parametrize(("card", "at"), [("h10", 36), ("b2", 33)])
def test_a_card_jams_you_without_payday(card, at):
    scene = drawing(card, at)
    assert (scene[0]["at"], scene[0]["jam"], scene.cash[0], scene["phase"]) == (10, True, 1500, "end")


def test_a_drawn_card_goes_under_its_deck():
    assert drawing("h12").deck("headline") == [f"h{n}" for n in (*range(1, 12), 13, 14, 15, 16, 12)]


def test_a_green_light_stays_out_of_its_deck_and_is_worth_nothing():
    scene = drawing("h11", me={"cards": ["block_party"]})
    assert (scene[0]["cards"], scene[0]["worth"]) == (["block_party", "headline"], 1500)
    assert scene.deck("headline") == [f"h{n}" for n in range(1, 17) if n != 11]


@pytest.mark.parametrize(("card", "bill"), [("h15", 4 * 25 + 100), ("b15", 4 * 40 + 115)])
def test_repairs_charge_a_tower_as_a_tower_only(card, bill):
    squares = owned(0, 1, buildings=4) | owned(0, 3, buildings=5) | owned(1, 37, 39, buildings=2)
    assert drawing(card, squares=squares).cash[0] == 1500 - bill


def test_repairs_cost_nothing_without_buildings():
    scene = drawing("h15", me={"cash": 0})
    assert (scene["phase"], scene.told) == ("end", ["rolled", "moved", "card_drawn"])


def test_paying_each_player_goes_in_turn_order_from_the_drawer_and_skips_those_out():
    players = {2: {"at": 4}, 3: {"out": True}}
    scene = Scene((1, 2), seats=5, turn=2, players=players, headline=["h16"]).do("roll")
    assert [event["payee"] for event in scene.events if event["type"] == "paid"] == [4, 0, 1]
    assert scene.cash == [1550, 1550, 1350, 0, 1550]


def test_each_payment_to_a_player_may_become_a_debt_of_its_own():
    scene = drawing("h16", me={"cash": 60}, seats=4, squares=owned(0, 1, 3, 6))
    assert (scene.cash, scene["debt"]["to"]) == ([10, 1550, 1500, 1500], 2)
    scene.do("mortgage", square=6).do("pay")
    assert (scene.cash, scene["debt"]["to"]) == ([10, 1550, 1550, 1500], 3)
    scene.do("mortgage", square=1).do("mortgage", square=3).do("pay")
    assert (scene.cash, scene["phase"]) == ([20, 1550, 1550, 1550], "end")


def test_collecting_from_each_player_waits_for_a_debtor_who_is_not_on_turn():
    scene = drawing("b16", seats=3, players={1: {"cash": 9}}, squares=owned(1, 1))
    assert (scene.game.awaited, scene.game.legal()) == (1, {"1": {"mortgage": [1]}})
    assert scene.refusal("end_turn", by=0) == "awaiting_debtor"
    assert scene.refusal("offer", by=1, to=0, take={"cash": 10}) == "must_settle_debt"
    scene.do("mortgage", square=1).do("pay")
    assert (scene.cash, scene["turn"], scene["phase"]) == ([1520, 29, 1490], 0, "end")
