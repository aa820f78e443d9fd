"""Time the costliest boards. Run `python -m tests.engine.bench_boards`."""

import gc
import json
import time
from collections import Counter

from moguls.engine import Rules, parse_board
from moguls.engine.bots import LEVELS, make_bot, prepare
from tests.engine.random_play import new_game
from tests.engine.support.hard_boards import HARD_BOARDS

MOVES = 4000
STAGES = "load", "odds", "move", "bot"


def move(game, seat, action):
    events = game.apply(seat, action)
    game.take_changes()
    game.legal()
    return events


def slowest_seconds(document):
    slowest = Counter()

    def timed(stage, function, *arguments):
        began = time.process_time()
        result = function(*arguments)
        slowest[stage] = max(slowest[stage], time.process_time() - began)
        return result

    board = timed("load", parse_board, json.dumps(document, ensure_ascii=False).encode())
    timed("odds", prepare, board)
    for players in (2, 12):
        for level in LEVELS:
            game = new_game(1, players, Rules(), board)
            bots = [make_bot(level, seat, seat) for seat in range(players)]
            for _ in range(MOVES):
                if (seat := game.awaited) is None:
                    break
                action = timed("bot", bots[seat].choose, game.position, game.legal()[str(seat)])
                events = timed("move", move, game, seat, action)
                for bot in bots:
                    bot.observe(game.position, events)
    return slowest


def main():
    gc.disable()  # As in the server.
    print(f"{'The slowest, in ms of CPU':40}", *(f"{stage:>8}" for stage in STAGES))
    for name, document in HARD_BOARDS.items():
        slowest = slowest_seconds(document)
        print(f"{name:40}", *(f"{slowest[stage] * 1000:8.1f}" for stage in STAGES), flush=True)


if __name__ == "__main__":
    main()
