"""Bots at whole games: lawful, repeatable, blind to what is hidden, and in the order of their levels."""

import gc
import random

import pytest

from moguls.engine import Game, Resign, Rules, Seed, default_board
from moguls.engine.board import board_from_json
from moguls.engine.bots import LEVELS, make_bot
from moguls.engine.bots.value.odds import landing_odds
from moguls.engine.chance import Stream
from moguls.engine.documents import DECKS
from moguls.engine.rules.pile import Pile
from moguls.loadtest.simulate.match import Setup
from moguls.loadtest.simulate.running import simulate
from tests.engine.bots.table import choice, move
from tests.engine.random_play import new_game, random_move, seed_of
from tests.engine.support.small_board import small_board
from tests.engine.test_landing_odds import JAMMED, SQUARES

LINEUP = ("hard", "normal", "easy", "hard")


def seated(levels, seed=0):
    return [make_bot(level, seat, seed) for seat, level in enumerate(levels)]


def play(game, bots):
    """Each move, before it is applied. The engine raises if it is not legal."""
    while not game.over:
        seat = game.awaited
        action = choice(game, bots[seat])
        yield seat, action
        move(game, seat, action, *bots)


def test_the_same_seeds_give_the_same_moves_whatever_was_played_in_between():
    first = list(play(new_game(1), seated(LINEUP)))
    other = list(play(new_game(2), seated(LINEUP)))
    assert first == list(play(new_game(1), seated(LINEUP))) != other


def test_the_moves_are_the_same_with_other_dice_to_come_and_other_cards_on_top():
    game, doubles = new_game(3), seated(LINEUP)
    for number, (seat, action) in enumerate(play(game, seated(LINEUP) + doubles)):
        hidden = game.hidden()
        hidden |= {deck: hidden[deck][::-1] for deck in DECKS}
        other = Game.restore(game.position.board, game.position.rules, seed_of(number), game.state(), hidden)
        assert choice(other, doubles[seat]) == action


def test_nothing_that_a_bot_is_given_leads_to_the_seed_the_dice_or_the_decks():
    def secrets_within(*roots):
        seen, waiting = {}, list(roots)
        while waiting:
            if id(each := waiting.pop()) not in seen and not isinstance(each, type):
                seen[id(each)] = each
                waiting += gc.get_referents(each)
        return [each for each in seen.values() if isinstance(each, Seed | Stream | Pile)]

    game = new_game(4)
    list(play(game, seated(LINEUP)))
    assert secrets_within(game)
    assert not secrets_within(game.position, game.legal())


def test_choosing_leaves_the_position_as_it_was():
    game, bots = new_game(5), seated(LINEUP)
    while not game.over:
        seat, before = game.awaited, game.state()
        action = choice(game, bots[seat])
        assert game.state() == before
        game.apply(seat, action)


def street(district, price=60, rent=(2, 10, 30, 90, 160, 250)):
    return {"kind": "street", "district": district, "price": price, "building": price, "rent": list(rent)}


def board_of(*squares, **fields):
    return board_from_json({"squares": [{"kind": "payday"}, {"kind": "jam"}, *squares], **fields})


BOARDS = {
    "standard": default_board,
    "cramped": small_board,
    "nothing to buy": lambda: board_of({"kind": "park"}, {"kind": "tax", "amount": 300}),
    "no rent, no pay": lambda: board_of(*[street(1 + at // 2, 2, [0] * 6) for at in range(4)], payday=0),
    "lone streets": lambda: board_of(*[street(at) for at in range(1, 7)]),
    "falling rents": lambda: board_of(*[street(1 + at % 2, 90, [90, 50, 40, 30, 20, 5]) for at in range(6)]),
    "vast rents": lambda: board_of(*[street(1 + at % 3, 10, [1, *[10**6] * 5]) for at in range(9)]),
}


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("players", [2, 5, 12])
def test_bots_play_any_board_to_the_end(board, players):
    game = new_game(players, players, Rules(round_limit=25, jackpot=True), BOARDS[board]())
    list(play(game, seated((LINEUP * 3)[:players])))
    assert game.state()["result"]["winners"]


@pytest.mark.parametrize("number", range(12))
def test_bots_keep_to_the_rules_through_resignations_restarts_and_moves_made_for_them(number):
    game, bots, rng = new_game(number, 6), seated(LEVELS * 2), random.Random(number)
    while not game.over:
        luck = rng.random()
        if luck < 0.002:
            move(game, rng.choice(game.position.rivals(game.awaited)), Resign(), *bots)
        elif luck < 0.01:
            bots = seated(LEVELS * 2)
        elif luck < 0.1:
            move(game, *random_move(game, rng), *bots)
        else:
            move(game, game.awaited, choice(game, bots[game.awaited]), *bots)
    assert game.state()["result"]["winners"]


def test_the_odds_that_the_bots_compute_are_the_known_ones():
    odds = landing_odds(default_board())
    known = [*map(float, SQUARES.split()), JAMMED]
    assert [100 * chance for chance in (*odds.per_roll, odds.jammed)] == pytest.approx(known, abs=0.05)


@pytest.mark.parametrize(("better", "worse", "games"), [("hard", "normal", 160), ("normal", "easy", 80)])
@pytest.mark.slow
def test_each_level_beats_three_of_the_level_below_well_above_par(better, worse, games):
    tally = simulate(Setup((better, worse, worse, worse), seed=5000), games)
    assert tally.wins[better] / games > 1 / 3
    assert tally.finished / games > 0.95


def test_an_unknown_level_is_refused_by_name():
    with pytest.raises(ValueError, match="no level 'brutal'; the levels are easy, normal, hard"):
        make_bot("brutal", 0, 0)
