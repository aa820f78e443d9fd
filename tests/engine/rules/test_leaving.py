from tests.engine.support.scene import Scene, owned


def owing_rent(seats=3):
    """Seat 0 has rolled a double, and owes seat 1 $50."""
    me = {"at": 35, "cash": 10}
    return Scene((2, 2), seats=seats, me=me, squares=owned(0, 5) | owned(1, 39)).do("roll")


def places(scene):
    return [(standing["seat"], standing["place"]) for standing in scene["result"]["standings"]]


def test_resigning_returns_everything_to_the_bank_and_the_others_play_on():
    players = {1: {"at": 10, "jam": True, "tries": 1, "cards": ["headline"]}}
    scene = Scene(seats=3, players=players, squares=owned(1, 1, 3, buildings=2)).do("resign", by=1)
    assert scene[1] == {"cash": 0, "at": 10, "jam": False, "tries": 0, "cards": [], "out": True, "worth": 0}
    assert (scene["squares"], scene.deck("headline")[-1], scene["turn"]) == ({}, "h11", 0)
    assert scene.refusal("resign", by=1) == "player_out"


def test_resigning_on_turn_passes_it_and_a_double_is_not_inherited():
    scene = Scene((3, 3), (4, 6), seats=3).do("roll", "resign", "roll")
    assert (scene["turn"], scene["round"], scene["phase"]) == (1, 1, "end")


def test_a_debtor_who_resigns_leaves_the_creditor_nothing():
    scene = owing_rent().do("resign")
    assert (scene.cash, scene.deed(5), scene["debt"]) == ([0, 1500, 1500], None, None)


def test_a_debt_is_dropped_when_its_creditor_resigns_and_the_turn_goes_on():
    scene = owing_rent().do("resign", by=1)
    assert scene.events[-1] == {"type": "debt_dropped", "seat": 0, "amount": 50}
    assert (scene.cash[0], scene["debt"], scene["turn"], scene["phase"]) == (10, None, 0, "roll")


def test_a_debt_stands_when_someone_else_resigns():
    scene = owing_rent().do("resign", by=2)
    assert (scene["phase"], scene["debt"]["amount"]) == ("debt", 50)


def test_payments_still_to_come_for_a_player_who_resigns_are_dropped():
    scene = Scene((3, 4), seats=4, me={"cash": 0}, squares=owned(0, 39), headline=["h16"]).do("roll")
    assert scene.do("resign", by=2).do("mortgage", square=39).do("pay").cash == [100, 1550, 0, 1550]


def test_nobody_pays_a_collector_who_has_resigned():
    scene = Scene((1, 1), (4, 6), seats=3, players={1: {"cash": 4}}, block_party=["b16"]).do("roll")
    scene.do("resign", by=0).do("roll")
    assert (scene.cash, scene["turn"], scene["phase"]) == ([0, 4, 1500], 1, "end")


def test_the_last_player_left_wins_at_once_even_in_debt():
    scene = Scene((1, 3), me={"cash": 0}).do("roll").do("resign", by=1)
    assert (scene["result"]["winners"], scene["result"]["reason"]) == ([0], "last_standing")
    assert (scene["phase"], scene["debt"], scene.game.legal(), scene.game.awaited) == ("over", None, {}, None)
    assert scene.refusal("resign", by=0) == "game_over"


def test_those_who_are_out_rank_by_how_long_they_lasted():
    scene = Scene(seats=4).do("resign", by=2).do("resign", by=0).do("resign", by=3)
    assert places(scene) == [(1, 1), (3, 2), (0, 3), (2, 4)]


def last_turn(*dice, **start):
    return Scene(*dice, seats=3, settings={"round_limit": 5}, round=5, turn=2, **start)


def test_the_richest_wins_when_the_last_round_is_complete():
    squares = owned(0, 1, buildings=5) | owned(0, 3, buildings=4) | owned(0, 5, mortgaged=True)
    scene = last_turn((4, 6), me={"cash": 831}, squares=squares).do("roll", "end_turn")
    assert (scene["phase"], scene["round"], scene["result"]["reason"]) == ("over", 5, "round_limit")
    assert scene["result"]["standings"][0] == {"seat": 0, "place": 1, "worth": 831 + 120 + 9 * 50 + 100}
    assert places(scene) == [(0, 1), (1, 2), (2, 2)]


def test_equal_net_worth_shares_the_win():
    scene = last_turn((4, 6), me={"cash": 1499}).do("roll", "end_turn")
    assert (scene["result"]["winners"], places(scene)) == ([1, 2], [(1, 1), (2, 1), (0, 3)])


def test_the_last_seat_completes_the_round_by_resigning_or_by_a_third_double():
    assert last_turn().do("resign")["result"]["reason"] == "round_limit"
    assert last_turn(*[(5, 5)] * 3).do("roll", "roll", "roll")["result"]["reason"] == "round_limit"


def test_a_penniless_player_who_is_still_in_ranks_above_one_who_is_out():
    assert places(last_turn(me={"cash": 0}).do("resign")) == [(1, 1), (0, 2), (2, 3)]
