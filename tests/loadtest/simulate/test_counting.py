import pytest

from moguls.engine import Accept, Offer, Rules, Side
from moguls.engine.bots.value.odds import landing_odds
from moguls.loadtest.simulate.baselines import Buyer, Swapper
from moguls.loadtest.simulate.match import BotGame, Setup
from moguls.loadtest.simulate.running import simulate
from moguls.loadtest.simulate.tally import Tally, interval
from tests.engine.bots.table import SPICE, choice, rest_of_turn, table


def test_every_bot_has_every_seat_in_turn():
    setup = Setup(("hard", "normal", "easy"))
    for seat in range(3):
        assert {BotGame(setup, number).names[seat] for number in range(3)} == set(setup.bots)


def test_the_interval_is_wilsons():
    assert interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


def test_progress_hears_of_every_game():
    heard = []
    simulate(Setup(("trivial",) * 2, round_cap=1), 25, progress=heard.append)
    assert heard == [10, 10, 5]


def test_the_landings_seen_are_near_the_computed_odds():
    setup = Setup(("trivial",) * 4, round_cap=300)
    tally = simulate(setup, 15, detailed=True)
    rolls = tally.landings.total() + tally.jammings.total()
    seen = [tally.landings[at] / rolls for at in range(40)]
    assert seen == pytest.approx(landing_odds(setup.board).per_roll, abs=0.006)


def test_what_is_spent_on_a_square_is_its_price_and_its_buildings():
    match, tally = BotGame(Setup(("buyer",) * 2, rules=Rules(2000, round_limit=25)), 0), Tally()
    match.play(tally.observe)
    position = match.game.position
    assert tally.rent.total() > 0
    for deed in position.board.squares:
        owned = position.owners[deed.at] is not None
        assert tally.spent[deed.at] == owned * deed.price + position.buildings[deed.at] * deed.building


@pytest.mark.parametrize(
    ("player", "give", "ask", "agrees"),
    [(Swapper, 19, 200, True), (Swapper, 19, 201, False), (Swapper, 24, 1, False), (Buyer, 19, 1, False)],
)
def test_only_the_swapper_trades_and_only_for_a_district_at_list_prices(player, give, ask, agrees):
    game = table({0: [19, 24], 1: SPICE[:2]})
    game.apply(0, Offer(1, Side(0, (give,)), Side(ask)))
    assert isinstance(choice(game, player(1, 0)), Accept) == agrees


def test_the_buyer_builds_with_all_its_cash():
    game = table({0: SPICE}, cash={0: 1000})
    assert len(rest_of_turn(game, Buyer(0, 0))) == 10
