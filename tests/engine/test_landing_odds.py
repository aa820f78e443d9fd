from collections import Counter

import pytest

from moguls.engine import Game, PayToll, Roll, Rules, default_board, parse_board
from moguls.engine.bots.value import odds
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import Position
from tests.engine.random_play import seed_of
from tests.engine.support.hard_boards import HARD_BOARDS
from tests.engine.support.scene import as_file

# Truman Collins's per cent of rolls that end on each square of this layout, when the toll is paid at once.
JAMMED = 3.9499
SQUARES = """
3.0961 2.1314 1.8849 2.1624 2.3285 2.9631 2.2621 0.8650 2.3210 2.3003
2.2695 2.7017 2.6040 2.3721 2.4649 2.9200 2.7924 2.5945 2.9356 3.0852
2.8836 2.8358 1.0480 2.7357 3.1858 3.0659 2.7072 2.6789 2.8074 2.5861
0.0000 2.6774 2.6252 2.3661 2.5006 2.4326 0.8669 2.1864 2.1799 2.6260
"""


def landings(number, rolls):
    play = Play.dealt(Position(default_board(), Rules(start_cash=10**6), 2), seed_of(number))
    game, roll = Game(play), Roll()
    for _ in range(rolls):
        while game.position.phase != "roll":
            game.apply(game.turn, game.fallback())
        player = game.position.players[game.turn]
        if player.jam:
            game.apply(player.seat, PayToll())
        game.apply(player.seat, roll)
        if player.cards:  # The figures are for full decks.
            play.pass_green_light(player, to=None)
        yield "jammed" if player.jam else player.at


@pytest.mark.slow
def test_a_million_rolls_land_within_a_tenth_of_a_per_cent_of_the_known_odds():
    counts = Counter(end for number in range(100) for end in landings(number, 10_000))
    known = {"jammed": JAMMED, **dict(enumerate(map(float, SQUARES.split())))}
    assert {end: counts[end] / 10_000 for end in known} == pytest.approx(known, abs=0.1)


def test_cards_that_lead_to_each_other_in_a_loop_get_their_exact_odds():
    def deck(to, *others):
        cards = [{"effect": "advance", "to": to}, *others]
        return [{"id": f"c{number}", **card} for number, card in enumerate(cards)]

    squares = [{"kind": kind} for kind in ("payday", "jam", "headline", "block_party")]
    headline = deck(3, {"effect": "collect", "amount": 1})
    block_party = deck(2, {"effect": "advance", "to": 3}, {"effect": "jam"})
    board = parse_board(as_file({"squares": squares, "headline": headline, "block_party": block_party}))
    # From square 2, p = 1/2 + q/2 of staying there. From square 3, q = p/3 + q/3.
    assert odds._arrivals(board)[2:] == [
        pytest.approx({2: 2 / 3, odds.JAMMED: 1 / 3}, abs=1e-12),
        pytest.approx({2: 1 / 3, odds.JAMMED: 2 / 3}, abs=1e-12),
    ]


def test_no_chance_is_lost_on_a_board_of_nothing_but_chained_cards():
    board = parse_board(as_file(HARD_BOARDS["cards that lead to all other cards"]))
    assert [sum(ends.values()) for ends in odds._arrivals(board)] == pytest.approx([1] * 120, abs=1e-12)
