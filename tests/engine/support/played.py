"""Records of random games, as a server would write them."""

from moguls.engine import Rules, default_board
from moguls.engine.records import played_record
from tests.engine.random_play import new_game, random_play, seed_of


def played(number, names=("Ada", "Bo", "Cy"), board=None, rounds=6, seed=None, tamper=list):
    """`seed` and `tamper`, which is given the moves, make the record of a server that lies."""
    board, rules = board or default_board(), Rules(1000, rounds, jackpot=True)
    game = new_game(number, len(names), rules, board)
    moves = tamper(random_play(game, number, resign_chance=0.002))
    return played_record(
        table="T1",
        board=board,
        rules=rules,
        joined=names,
        seed=seed or seed_of(number),
        moves=moves,
        result=game.state()["result"],
    )
