"""Time a move as a table makes it. Run `python -m tests.engine.bench_moves`."""

import time

from moguls.engine import Rules
from tests.engine.random_play import new_game, random_play

GAMES = 20
REPEATS = 7
RULES = Rules(round_limit=100)


def seconds_to_replay(number, players, moves):
    game = new_game(number, players, RULES)
    began = time.process_time()
    for seat, action, _ in moves:
        game.apply(seat, action)
        game.take_changes()
        game.legal()
    return time.process_time() - began


def main():
    print(f"apply + take_changes + legal: mean over {GAMES} random games, the best of {REPEATS} runs of each")
    for players in (2, 4, 12):
        seconds = count = 0
        for number in range(GAMES):
            moves = list(random_play(new_game(number, players, RULES), number))
            seconds += min(seconds_to_replay(number, players, moves) for _ in range(REPEATS))
            count += len(moves)
        print(f"{players:>2} players: {seconds / count * 1e6:5.1f} µs a move, over {count:,} moves")


if __name__ == "__main__":
    main()
