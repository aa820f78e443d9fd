"""The two measurements. Each has fresh servers on one core, and their clients on another."""

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from moguls.loadtest.bench.contenders import SCRATCH
from moguls.loadtest.bench.cores import Cores, cpu_s
from moguls.loadtest.bench.greedy.long_game import STORE, LongGame
from moguls.loadtest.greedy.process import GreedyProcess
from moguls.loadtest.plan import Behaviour, CannotRun, Fault, Plan
from moguls.loadtest.results import Results
from moguls.loadtest.running.run import Run
from moguls.loadtest.running.server_process import serve_command, started
from moguls.loadtest.tally import GreedyTally
from moguls.protocol.launcher import ServerProcess

_RAMP_S = 4  # Any shorter, and filling the tables would run on into the measurement, and raise every p99.


class Cost(NamedTuple):
    """What a server spent on its one client."""

    cores: float
    memory_mb: float
    client: GreedyTally


@dataclass
class Bench:
    """Each server's store is in memory unless `durable`, and is a copy of any `long_game`'s."""

    durable: bool
    seconds: float
    tables: int
    cores: Cores
    long_game: LongGame | None

    def costs(self, behaviours: tuple[Behaviour, ...]) -> tuple[Cost, Cost]:
        """Of the behaviours and of the yardstick, at the same time, so that both meet the same machine."""
        plans = self._plan(behaviours), self._plan((Behaviour.PLAY,))
        with ExitStack() as stack:
            servers = [stack.enter_context(self._server(plan)) for plan in plans]
            clients = [
                stack.enter_context(GreedyProcess(replace(plan, urls=(server.url,))))
                for plan, server in zip(plans, servers, strict=True)
            ]
            before = [(cpu_s(server), _memory_mb(server, "VmRSS")) for server in servers]
            with self.cores.pinned(*servers):
                for client in clients:
                    client.begin()
                time.sleep(self.seconds)
                after = [(cpu_s(server), _memory_mb(server, "VmHWM")) for server in servers]
            for client in clients:
                client.stop()
            found = []
            for client, (idle_s, idle_mb), (end_s, peak_mb) in zip(clients, before, after, strict=True):
                if (tally := client.tally()) is None:
                    raise CannotRun("The greedy client's process died.")
                found.append(Cost((end_s - idle_s) / self.seconds, peak_mb - idle_mb, tally))
        return found[0], found[1]

    def others(self, behaviours: tuple[Behaviour, ...]) -> Results:
        """The other tables' run. With no behaviours, the greedy client does nothing."""
        plan = self._plan(behaviours)
        with self._server(plan) as server, ExitStack() as stack:
            run = Run(replace(plan, urls=(server.url,)), server)
            pinned = False

            def pin_once(run: Run) -> None:
                nonlocal pinned
                if not pinned and run.greedy:
                    pinned = True
                    _give_way(run.greedy)
                    stack.enter_context(self.cores.pinned(server))

            return run.play(pin_once)

    def _plan(self, behaviours: tuple[Behaviour, ...]) -> Plan:
        return Plan(
            tables=self.tables,
            duration_s=self.seconds,
            ramp_s=_RAMP_S,
            rounds=0,
            faults=(Fault.GREEDY,),
            greedy=behaviours,
            long_game=self.long_game.table if self.long_game else None,
        )

    @contextmanager
    def _server(self, plan: Plan) -> Iterator[ServerProcess]:
        with tempfile.TemporaryDirectory(prefix="greedy-", dir=SCRATCH) as name:
            if self.long_game:
                shutil.copytree(self.long_game.folder, name, dirs_exist_ok=True)
            for file in Path(name).iterdir():  # Or else the first commits would wait for the copy.
                with file.open("rb") as copy:
                    os.fsync(copy.fileno())
            store = str(Path(name, STORE)) if self.durable else "memory"
            with started(serve_command(plan, store), Path(name, "server.log")) as server:
                yield server


def _give_way(client: GreedyProcess) -> None:
    """It shares a core with the generator, and must not hold that up."""
    if sys.platform == "linux":
        os.sched_setscheduler(client.pid or 0, os.SCHED_IDLE, os.sched_param(0))


def _memory_mb(server: ServerProcess, field: str) -> float:
    """The kernel's own peak misses no spike, as sampling would."""
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(re.findall(rf"^{field}:\s*(\d+) kB", status, re.MULTILINE)[0]) * 1024 / 1e6
