"""What it costs to serve a finished game's record, and whether that grows in step with the game's length."""

import math
from contextlib import ExitStack
from statistics import median
from typing import NamedTuple

import click
import httpx
import trio

from moguls.engine.documents import Legal, State
from moguls.loadtest.bench.contenders import moguls
from moguls.loadtest.bench.cores import cpu_s
from moguls.loadtest.bench.findings import Figure, Findings, Request, Target, with_range
from moguls.loadtest.bench.playing import memory_folder, play_at_full_speed
from moguls.loadtest.greedy.client import Client, Message
from moguls.loadtest.greedy.context import Greed
from moguls.loadtest.greedy.tables import SETTINGS, Game, for_each, open_lobby
from moguls.loadtest.net.address import Address, resolve
from moguls.loadtest.plan import CannotRun, Plan
from moguls.loadtest.play.moves import choose
from moguls.loadtest.running.server_process import started
from moguls.protocol.launcher import ServerProcess

_PLAYERS, _LONGER, _SAMPLES = 4, 10, 3
_LINEAR = 1.2  # The most that a move of the long game may cost, relative to one of the normal game.
_SAMPLE_CPU_S, _LEAST_CPU_S = 0.7, 0.1  # The system counts CPU time in hundredths of a second.


class Record(NamedTuple):
    table: str
    moves: int
    size: int
    compressed_size: int


def run(request: Request) -> Findings:
    rounds = max(1, round(Plan().rounds * request.load))
    click.echo("Playing two games, to fetch their records.", err=True)
    commands = [moguls(python, durable=True).command for python in request.pythons]
    with memory_folder() as folder:
        with started(commands[0](Plan(), folder), folder / "log") as server:
            normal = _finished_game(server, {**SETTINGS, "round_limit": rounds})
            long = _finished_game(server, SETTINGS, moves=normal.moves * _LONGER)
        samples = []
        for command in commands:
            with started(command(Plan(), folder), folder / "log") as server:
                sample_s = max(_LEAST_CPU_S, _SAMPLE_CPU_S * request.time)
                samples.append([_cpu_ms(server, normal, long, sample_s) for _ in range(_SAMPLES)])
    targets = [
        Target(
            f"CPU to serve the record of a four-player game of {record.moves:,} moves",
            "none",
            [Figure(with_range((each[index] for each in found), ",.1f", " ms")) for found in samples],
        )
        for index, record in enumerate((normal, long))
    ]
    targets.append(
        Target(
            "CPU and bytes per move in the longer record, relative to the shorter",
            f"linear, which is at most {_LINEAR}",
            [growth(normal, long, found) for found in samples],
        )
    )
    text = (
        f"The shorter record is of a game with a limit of {rounds} rounds, and the longer one has {_LONGER} "
        f"times as many moves. Their players never build, so that a game can last that long. The records are "
        f"read from SQLite. They are {normal.size / 1000:,.0f} and "
        f"{long.size / 1000:,.0f} KB of JSON, which gzip reduces to {normal.compressed_size / 1000:,.1f} and "
        f"{long.compressed_size / 1000:,.1f} KB. The CPU time includes accepting a connection and "
        "compressing the record."
    )
    return Findings(targets, [text])


def growth(normal: Record, long: Record, samples: list[tuple[float, float]]) -> Figure:
    """A sample is the CPU time for each of the two."""
    longer = long.moves / normal.moves
    cpu = [long_ms / normal_ms / longer for normal_ms, long_ms in samples]
    size = long.size / normal.size / longer
    return Figure(f"CPU {with_range(cpu, '.2f')}, bytes {size:.2f}", max(median(cpu), size) <= _LINEAR)


def _finished_game(server: ServerProcess, settings: Message, moves: int | None = None) -> Record:
    """With `moves`, the players leave after that many. If a game ends sooner, they play another."""
    address = resolve(server.url)

    async def play(greed: Greed) -> Record:
        with ExitStack() as stack:
            seats = [stack.enter_context(Client(greed, number)) for number in range(_PLAYERS)]
            while True:
                await open_lobby(seats, settings)
                table = str(seats[0].table)
                await (await Game.start(seats)).play(moves or math.inf, _never_building)
                await for_each(seats, Client.make_free)
                answer = await trio.to_thread.run_sync(_fetch, address, table)
                if (made := len(answer.json()["actions"])) >= (moves or 0):
                    return Record(table, made, len(answer.content), answer.num_bytes_downloaded)

    return play_at_full_speed(server, play)


def _never_building(state: State, legal: Legal) -> tuple[int, Message] | None:
    """Players who build go bankrupt long before a game is ten times the normal length."""
    for moves in legal.values():
        moves.pop("build", None)
    return choose(state, legal)


def _cpu_ms(server: ServerProcess, normal: Record, long: Record, sample_s: float) -> tuple[float, float]:
    """For one download of each. They take short turns, so that a drift in the machine's speed meets both."""
    address, turns = resolve(server.url), 0
    normal_s = long_s = 0.0
    while min(normal_s, long_s) < sample_s:
        began_s = cpu_s(server)
        for _ in range(_LONGER):
            _fetch(address, normal.table)
        between_s = cpu_s(server)
        _fetch(address, long.table)
        normal_s += between_s - began_s
        long_s += cpu_s(server) - between_s
        turns += 1
    return normal_s * 1000 / turns / _LONGER, long_s * 1000 / turns


def _fetch(address: Address, table: str) -> httpx.Response:
    answer = address.response(f"/records/{table}", headers={"Accept-Encoding": "gzip"}, timeout_s=60)
    if answer is None or answer.status_code != 200:
        raise CannotRun(f"The server did not give a record: {'no answer' if answer is None else answer.text}")
    return answer
