"""The coordinator of one run: starts the generators, gathers their tallies, and injects the big faults."""

import multiprocessing
import random
import socket
from collections.abc import Callable
from contextlib import ExitStack
from multiprocessing.connection import Connection, wait
from time import perf_counter

from moguls.loadtest.greedy.process import GreedyProcess
from moguls.loadtest.plan import CannotRun, Fault, Plan
from moguls.loadtest.play.driver import TableDriver
from moguls.loadtest.results import Results
from moguls.loadtest.running.generator import DriverFactory, Signal, generate
from moguls.loadtest.running.monitor import Monitor
from moguls.loadtest.tally import Problem
from moguls.protocol.launcher import ServerProcess

_TICK_S = 0.05
_STRETCH_S = 1.0


def _pipe() -> tuple[Connection, Connection]:
    """Made of sockets, since on Windows a generator's selector takes nothing else."""
    one, other = socket.socketpair()
    return Connection(one.detach()), Connection(other.detach())


class Run:
    """`server` is the process behind the plan's URL, if the test started it."""

    def __init__(
        self, plan: Plan, server: ServerProcess | None = None, kind: DriverFactory = TableDriver
    ) -> None:
        self._plan = plan
        self._server = server
        self._kind = kind
        self._monitor = Monitor(plan, server)
        self._pipes: dict[Connection, int] = {}
        self._started_at = perf_counter()
        self._big_faults = [fault for fault in plan.faults if fault in (Fault.STORM, Fault.KILL)]
        self._inject_at: float | None = None
        self._injected_at = 0.0
        self._commands_since_fault = 0
        self._asked_to_stop = False
        self.greedy: GreedyProcess | None = None
        self.is_stopping = False
        self.results = Results(plan, self._monitor.readings)

    @property
    def elapsed_s(self) -> float:
        return perf_counter() - self._started_at

    def stop(self) -> None:
        """End early, with the usual last checks. Safe in a signal handler."""
        self._asked_to_stop = True

    def play(self, watch: Callable[["Run"], None] = lambda _: None) -> Results:
        """`watch` is called many times a second."""
        with ExitStack() as stack:
            if Fault.GREEDY in self._plan.faults:
                self.greedy = stack.enter_context(GreedyProcess(self._plan))
            self._generate(watch)
            if self.greedy and self.greedy.has_begun:
                self.results.greedy = self.greedy.tally()
                if self.results.greedy is None:
                    self.results.add_problem(Problem("error", "the greedy client's process died"))
        return self.results

    def _generate(self, watch: Callable[["Run"], None]) -> None:
        plan, context = self._plan, multiprocessing.get_context("spawn")
        processes = []
        try:
            for index in range(plan.processes):
                ours, theirs = _pipe()
                self._pipes[ours] = index
                slots = range(index, plan.tables, plan.processes)
                with theirs:
                    process = context.Process(target=generate, args=(plan, self._kind, slots, theirs))
                    process.start()
                processes.append(process)
            self._begin()
            self._coordinate(watch)
        finally:
            self._monitor.stop()
            for pipe in self._pipes:
                pipe.close()
            for process in processes:
                process.kill()
                process.join()

    def _begin(self) -> None:
        try:
            for pipe in self._pipes:
                pipe.recv()
        except (EOFError, ConnectionError):
            raise CannotRun("A generator process could not start.") from None
        self._started_at = perf_counter()
        self._monitor.start(self._started_at)
        self._tell(self._started_at)

    def _coordinate(self, watch: Callable[["Run"], None]) -> None:
        stretch_ends = _STRETCH_S
        while self._pipes:
            for pipe in wait(list(self._pipes), _TICK_S):
                assert isinstance(pipe, Connection)
                self._hear(pipe)
            now = self.elapsed_s
            if self._server is not None and self._server.has_ended:
                self._abort(f"the server stopped by itself: {self._server.last_words()}")
                return
            if not self.is_stopping:
                is_over = self._asked_to_stop or now >= self.results.window[0] + self._plan.duration_s
                if now >= stretch_ends or (is_over and not self.results.timeline):
                    self.results.close_stretch(now)
                    stretch_ends = now + _STRETCH_S
                if is_over:
                    self._wind_down()
                elif self.greedy and not self.greedy.has_begun and now >= self.results.window[0]:
                    self.greedy.begin()  # Only now, so that its opening burst is measured.
                    self.results.faults[Fault.GREEDY] += 1
                elif self._inject_at is not None and now >= self._inject_at:
                    self._inject(random.choice(self._big_faults))
            watch(self)

    def _hear(self, pipe: Connection) -> None:
        try:
            news = pipe.recv()
        except (EOFError, ConnectionError):
            self._abort("a generator process died")
            news = Signal.DONE
        if news is Signal.DONE:
            del self._pipes[pipe]
            pipe.close()
            return
        self.results.add(self._pipes[pipe], news)
        # The next fault waits until play has recovered from the last.
        self._commands_since_fault += news.commands * (news.began > self._injected_at)
        if self._big_faults and self._inject_at is None and self._commands_since_fault >= self._plan.tables:
            self._inject_at = self.elapsed_s + random.uniform(0, 2 * self._plan.fault_every_s)

    def _inject(self, fault: Fault) -> None:
        if fault is Fault.STORM:
            self._tell(Signal.STORM)
        else:
            assert self._server is not None
            self._server.kill_and_restart()
        self.results.faults[fault] += 1
        self._inject_at, self._injected_at, self._commands_since_fault = None, self.elapsed_s, 0

    def _wind_down(self) -> None:
        if not self.is_stopping:
            self.is_stopping = True
            self.results.close_window(self.elapsed_s)
            self._tell(Signal.STOP)
            if self.greedy and self.greedy.has_begun:
                self.greedy.stop()

    def _abort(self, why: str) -> None:
        self.results.add_problem(Problem("error", why))
        self._wind_down()

    def _tell(self, message: object) -> None:
        for pipe in self._pipes:
            try:
                pipe.send(message)
            except ConnectionError:
                continue  # `_hear` reports the generator's death.
