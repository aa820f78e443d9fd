import pytest

from moguls.engine import Game, Rules, default_board, seat_colour
from tests.engine.random_play import new_game, seed_of
from tests.engine.support.scene import Scene, owned


@pytest.mark.parametrize("cash", [1000, 1500, 2000])
def test_everyone_starts_on_payday_with_the_chosen_cash(cash):
    player = {"cash": cash, "at": 0, "jam": False, "tries": 0, "cards": [], "out": False, "worth": cash}
    assert new_game(1, 2, Rules(start_cash=cash)).state() == {
        "phase": "roll",
        "turn": 0,
        "round": 1,
        "jackpot": 0,
        "players": {"0": player, "1": player},
        "squares": {},
    }


@pytest.mark.parametrize("players", [1, 13])
def test_a_game_needs_two_to_twelve_players(players):
    with pytest.raises(ValueError, match="2 to 12 players"):
        Game.start(default_board(), Rules(), players, seed_of(1))


def test_every_seat_has_a_colour_of_its_own():
    assert len({seat_colour(seat) for seat in range(12)}) == 12


def test_a_turn_is_a_roll_a_square_and_a_hand_over():
    scene = Scene((1, 2))
    assert scene.game.legal() == {"0": {"roll": True, "offer": True}}
    assert scene.do("roll").game.legal() == {"0": {"buy": True, "pass": True}}
    assert scene.do("buy").game.legal() == {"0": {"end_turn": True, "offer": True, "mortgage": [3]}}
    assert (scene["dice"], scene[0]["at"], scene.cash, scene[0]["worth"]) == ([1, 2], 3, [1440, 1500], 1500)
    assert scene.do("end_turn").events == [{"type": "turn_started", "seat": 1, "round": 1}]


def test_moves_at_the_wrong_moment_say_what_is_awaited():
    scene = Scene((1, 2), squares=owned(0, 5) | owned(1, 15))
    assert scene.refusal("end_turn") == "must_roll"
    assert scene.refusal("roll", by=1) == scene.refusal("mortgage", by=1, square=15) == "not_your_turn"
    assert scene.refusal("roll", by=2) == scene.refusal("resign", by=-1) == "no_such_seat"
    scene.do("roll")
    assert scene.refusal("mortgage", square=5) == "must_buy_or_pass"
    assert scene.refusal("offer", to=1, give={"cash": 1}) == "must_buy_or_pass"
    assert scene.do("pass").refusal("roll") == "must_end_turn"


def test_a_square_that_is_passed_stays_unowned():
    scene = Scene((1, 2)).do("roll", "pass")
    assert (scene["phase"], scene["squares"], scene.cash) == ("end", {}, [1500, 1500])


def test_buying_needs_the_cash_in_hand():
    scene = Scene((1, 2), me={"cash": 59}, squares=owned(0, 39)).do("roll")
    assert scene.game.legal() == {"0": {"pass": True}}
    assert scene.refusal("buy") == "not_enough_cash"
    assert Scene((1, 2), me={"cash": 60}).do("roll", "buy").cash == [0, 1500]


@pytest.mark.parametrize(("dice", "at", "cash"), [((1, 3), 39, 1500), ((1, 4), 0, 1700), ((2, 4), 1, 1700)])
def test_payday_pays_once_for_landing_or_passing(dice, at, cash):
    scene = Scene(dice, me={"at": 35}).do("roll")
    assert (scene[0]["at"], scene[0]["cash"]) == (at, cash)


def test_payday_comes_before_the_squares_charge():
    scene = Scene((2, 3), me={"at": 39, "cash": 0}).do("roll")
    assert (scene["phase"], scene.cash[0]) == ("end", 0)
    assert [event["reason"] for event in scene.events if event["type"] == "paid"] == ["payday", "tax"]


def test_the_roll_after_a_double_is_compulsory():
    scene = Scene((3, 3), (1, 3)).do("roll", "buy")
    assert scene.refusal("end_turn") == "must_roll"
    assert scene.do("roll")["phase"] == "end"


def test_a_third_double_jams_without_moving_and_passes_the_turn():
    scene = Scene((5, 5), (5, 5), (6, 6)).do("roll", "roll", "roll")
    assert scene.told == ["rolled", "jammed", "turn_started"]
    assert (scene[0]["at"], scene[0]["jam"], scene["turn"], scene["phase"]) == (10, True, 1, "roll")


def test_doubles_are_counted_afresh_for_each_turn():
    scene = Scene((5, 5), (5, 5), (1, 2), (5, 5)).do("roll", "roll", "roll", "pass", "end_turn", "roll")
    assert (scene["turn"], scene["phase"], scene[1]["jam"]) == (1, "roll", False)


@pytest.mark.parametrize(("at", "cash"), [(1, 1300), (35, 1400)])
def test_taxes_go_to_the_bank(at, cash):
    scene = Scene((1, 2), me={"at": at}).do("roll")
    assert (scene.cash[0], scene["jackpot"]) == (cash, 0)


def test_a_round_ends_when_the_turn_wraps_past_those_who_are_out():
    scene = Scene((4, 6), (4, 6), seats=4, players={0: {"out": True}, 3: {"out": True}}, turn=1)
    assert (scene.do("roll", "end_turn")["turn"], scene["round"]) == (2, 1)
    assert (scene.do("roll", "end_turn")["turn"], scene["round"]) == (1, 2)


def test_the_step_rises_only_when_play_moves_on():
    scene = Scene((5, 5), (1, 2), seats=4, squares=owned(0, 1, 3))
    for kind in ("build", "sell", "mortgage", "redeem"):
        scene.do(kind, square=1)
    for offer, (answer, by) in enumerate([("accept", 1), ("decline", 1), ("withdraw", 0)], 1):
        scene.do("offer", to=1, give={"cash": 1}).do(answer, by=by, offer=offer)
    assert scene.do("resign", by=3).game.step == 0
    steps = [scene.do(kind).game.step for kind in ("roll", "roll", "pass", "end_turn", "resign")]
    assert steps == [1, 2, 3, 4, 5]
