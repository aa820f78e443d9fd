"""How fast the bots are, in CPU time on one core. Run `python -m moguls.loadtest.simulate.bench`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from time import thread_time

import click

from moguls.engine import Action, Event, Moves, Position
from moguls.engine.bots import LEVELS, Bot, make_bot, prepare
from moguls.loadtest.simulate.lineup import Maker
from moguls.loadtest.simulate.match import BotGame, Setup

_SEED = 9
_WARM_UP_GAMES = 200


class _Timed(Bot):
    def __init__(self, bot: Bot, record: Callable[[float, Action], None]) -> None:
        super().__init__(bot.seat, bot.seed)
        self._bot = bot
        self._record = record

    def choose(self, position: Position, moves: Moves) -> Action:
        started = thread_time()
        action = self._bot.choose(position, moves)
        self._record(thread_time() - started, action)
        return action

    def observe(self, position: Position, events: Sequence[Event]) -> None:
        self._bot.observe(position, events)


class _Replaying(Bot):
    """Makes moves that are already known, so that nothing is left but the engine's own work."""

    def __init__(self, next_move: Callable[[], Action]) -> None:
        self._next_move = next_move

    def choose(self, position: Position, moves: Moves) -> Action:
        return self._next_move()


def _timed(level: str, record: Callable[[float, Action], None]) -> Maker:
    return lambda seat, seed: _Timed(make_bot(level, seat, seed), record)


def decision_seconds(level: str, players: int, games: int) -> list[float]:
    """Of every decision, quickest first."""
    seconds: list[float] = []
    setup = Setup((level,) * players, _SEED)
    for number in range(games):
        BotGame(setup, number, [_timed(level, lambda took, _: seconds.append(took))] * players).play()
    return sorted(seconds)


def rounds_a_second(games: int) -> dict[str, float]:
    """The kinds of player take turns, game by game, so that a busy machine slows them all alike."""
    normal = Setup(("normal",) * 4, _SEED)
    for number in range(_WARM_UP_GAMES):
        BotGame(normal, games + number).play()
    totals: dict[str, tuple[int, float]] = {}

    def measure(name: str, match: BotGame) -> None:
        started = thread_time()
        match.play()
        rounds, seconds = totals.get(name, (0, 0))
        totals[name] = (rounds + match.rounds, seconds + thread_time() - started)

    for number in range(games):
        measure("normal", match := BotGame(normal, number))
        measure("normal's moves, replayed", _replay(normal, number))
        for name in ("trivial", "buyer"):  # Their games seldom end, so they get as many rounds as that one.
            measure(name, BotGame(replace(normal, bots=(name,) * 4, round_cap=match.rounds), number))
    return {name: rounds / seconds for name, (rounds, seconds) in totals.items()}


def _replay(setup: Setup, number: int) -> BotGame:
    moves: list[Action] = []
    BotGame(
        setup, number, [_timed(name, lambda _, action: moves.append(action)) for name in setup.bots]
    ).play()
    bot = _Replaying(iter(moves).__next__)
    return BotGame(setup, number, [lambda seat, seed: bot] * len(setup.bots))


@click.command()
@click.option("--games", type=click.IntRange(min=1), default=100, show_default=True, help="For each figure.")
def main(games: int) -> None:
    """Time the bots' decisions, and their games beside those of players who do not think."""
    prepare(Setup(()).board)
    click.echo("level   players  decisions  p50 ms  p99 ms  max ms")
    for level in LEVELS:
        for players in (4, 12):
            seconds = decision_seconds(level, players, games)
            marks = (seconds[len(seconds) // 2], seconds[len(seconds) * 99 // 100], seconds[-1])
            times = "".join(f"{1000 * each:8.3f}" for each in marks)
            click.echo(f"{level:8}{players:7}{len(seconds):11,}{times}")
    speeds = rounds_a_second(games)
    click.echo("\nfour players               rounds/s  of trivial")
    for name, speed in speeds.items():
        click.echo(f"{name:26}{speed:9,.0f}{speed / speeds['trivial']:12.0%}")


if __name__ == "__main__":
    main()
