"""The greedy client as a process of its own, so that it holds up no generator."""

import contextlib
import multiprocessing
import signal
from collections.abc import Collection
from multiprocessing.connection import Connection
from time import perf_counter, process_time
from typing import Self

import trio

from moguls.loadtest.greedy.behaviours import behave
from moguls.loadtest.greedy.context import Greed
from moguls.loadtest.net.address import resolve
from moguls.loadtest.plan import Behaviour, CannotRun, Plan
from moguls.loadtest.tally import GreedyTally

_STOP_WAIT_S = 30
_LOOK_EVERY_S = 0.1


class GreedyProcess:
    """Ready once it is entered. It works on the plan's first URL from `begin` until `stop`."""

    def __init__(self, plan: Plan) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        with theirs:
            self._process = context.Process(target=_main, args=(plan, theirs))
            self._process.start()
        self.pid = self._process.pid
        self.has_begun = False

    def __enter__(self) -> Self:
        try:
            self._pipe.recv()
        except (EOFError, ConnectionError):
            self.__exit__()
            raise CannotRun("The greedy client's process could not start.") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._pipe.close()
        self._process.kill()
        self._process.join()

    def begin(self) -> None:
        self.has_begun = True
        self._tell()

    def stop(self) -> None:
        self._tell()

    def tally(self) -> GreedyTally | None:
        """After `stop`. None if the process has died."""
        with contextlib.suppress(EOFError, ConnectionError):
            if self._pipe.poll(_STOP_WAIT_S):
                tally: GreedyTally = self._pipe.recv()
                return tally
        return None

    def _tell(self) -> None:
        with contextlib.suppress(ConnectionError):
            self._pipe.send(None)


def _main(plan: Plan, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    greed = Greed(resolve(plan.urls[0]), plan.sign_in, plan.long_game)
    with pipe, contextlib.suppress(EOFError, ConnectionError):
        pipe.send(None)
        pipe.recv()
        began, cpu_s = perf_counter(), process_time()
        steady = trio.run(_behave_until_told, greed, plan.greedy, pipe)
        seconds = perf_counter() - began
        pipe.send(GreedyTally(seconds, process_time() - cpu_s, greed.done, greed.refusals, steady))
        pipe.recv()  # Closing with the order to stop unread could reset the pipe.


async def _behave_until_told(greed: Greed, behaviours: Collection[Behaviour], pipe: Connection) -> float:
    """Gives the moves a second in the last third of the time."""
    counts = [(perf_counter(), 0)]
    async with trio.open_nursery() as nursery:
        nursery.start_soon(behave, greed, behaviours)
        while len(counts) < 2 or not pipe.poll():
            await trio.sleep(_LOOK_EVERY_S)
            counts.append((perf_counter(), greed.done["moves"]))
        nursery.cancel_scope.cancel()
    (since, before), (now, moves) = counts[(len(counts) - 1) * 2 // 3], counts[-1]
    return (moves - before) / (now - since)
