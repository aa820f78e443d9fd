"""Shares games out between processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout

import psutil

from moguls.loadtest.simulate.lineup import BadBot
from moguls.loadtest.simulate.match import BotGame, Setup
from moguls.loadtest.simulate.tally import Tally

_BATCH_GAMES = 10
_BATCHES_AHEAD = 4

_job: tuple[Setup, bool]
"""In a worker, what it was started for. It is sent once, so that the bots study the board once."""


def usable_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def simulate(
    setup: Setup,
    games: int,
    jobs: int = 1,
    detailed: bool = False,
    progress: Callable[[int], None] = lambda games: None,
) -> Tally:
    """With `detailed`, count what happens on each square too. `progress` hears of each batch."""
    batches = (range(start, min(start + _BATCH_GAMES, games)) for start in range(0, games, _BATCH_GAMES))
    jobs = min(jobs, games // (2 * _BATCH_GAMES))  # Fewer games are over before a process has started.
    if jobs > 1:
        tallies = _in_processes(setup, detailed, batches, jobs)
    else:
        tallies = (_play(setup, detailed, batch) for batch in batches)
    total = Tally()
    for tally in tallies:
        total.add(tally)
        progress(tally.games)
    return total


def _play(setup: Setup, detailed: bool, numbers: range) -> Tally:
    tally = Tally()
    with redirect_stdout(sys.stderr):  # What a user's bot prints must not get into the results.
        for number in numbers:
            match = BotGame(setup, number)
            match.play(*([tally.observe] if detailed else []))
            tally.count(match)
    return tally


def _in_processes(setup: Setup, detailed: bool, batches: Iterator[range], jobs: int) -> Iterator[Tally]:
    """In order, so that of several faults it is always the first that is told."""
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (setup, detailed))
    try:
        waiting = []
        for batch in batches:
            waiting.append(pool.submit(_play_in_worker, batch))
            if len(waiting) > _BATCHES_AHEAD * jobs:
                yield waiting.pop(0).result()
        yield from (future.result() for future in waiting)
    except BrokenProcessPool:
        raise BadBot("a process died in the middle of a game; --jobs 1 may show why") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(setup: Setup, detailed: bool) -> None:
    global _job
    _job = (setup, detailed)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, with no traceback.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play_in_worker(numbers: range) -> Tally:
    return _play(*_job, numbers)
