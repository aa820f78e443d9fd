"""One run: a storm of play and faults, a calm in which every game has to end, and a count of what is left."""

import random
from collections import Counter
from contextlib import ExitStack
from typing import NamedTuple
from unittest import mock

import trio
import trio.testing
from trio._core import _run as scheduler

from moguls.server.net.listener import serve_stream
from moguls.server.store.interface import StoreError
from tests.simulation.actors.connection import Connection
from tests.simulation.actors.person import Person
from tests.simulation.actors.store import FaultyStore, Outage
from tests.simulation.oracle.judge import Oracle
from tests.simulation.plan import Plan
from tests.support.world import open_world

_PAUSES_S = (0, 0, 0.001, 0.003, 0.02, 0.02, 0.05, 0.1, 0.25)  # The short ones make races.
_PATIENCE_S = 120


class Outcome(NamedTuple):
    seed: int
    violations: list[tuple[str, str]]
    counts: Counter
    digest: str


def simulate(seed, tell=None):
    """`tell` gets a line for each thing that happens."""
    rng = random.Random(seed)
    plan = Plan.draw(rng)
    oracle = Oracle(plan, tell)
    with ExitStack() as patches:
        for path, value in plan.constants().items():
            patches.enter_context(mock.patch(f"moguls.server.{path}", value))
        # Trio has no public way to seed its scheduler.
        patches.enter_context(mock.patch.object(scheduler, "_ALLOW_DETERMINISTIC_SCHEDULING", True))
        patches.enter_context(mock.patch.object(scheduler, "_r", random.Random(seed)))
        try:
            trio.run(Run(rng, plan, oracle).main, clock=trio.testing.MockClock(autojump_threshold=0))
        except Exception as error:
            if tell:
                raise
            oracle.violations.append(("crash", repr(error)))
    return Outcome(seed, oracle.violations, oracle.counts, oracle.digest.hexdigest())


class Run:
    def __init__(self, rng, plan, oracle):
        self.rng, self.plan, self.oracle = rng, plan, oracle
        self.stormy = True
        self._store = FaultyStore(rng, oracle, plan.blocking_store)
        self._people = [Person(f"P{number}", self) for number in range(plan.people)]
        self._connections, self._logs = [], []
        self._world = self._ending = self._resident_tasks = None
        self._end_asked = trio.Event()

    async def main(self):
        self.oracle.tell("plan", self.plan)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_a_server_up)
            await self._storm()
            await self._calm()
            await self._empty()
            self.oracle.judge_log([line for logs in self._logs for line in logs])
            self._cut_everyone()
            nursery.cancel_scope.cancel()

    def connect(self, person):
        if self._world is None:
            return None
        connection = Connection(person, self.rng, self.oracle)
        self._connections.append(connection)
        self._world.nursery.start_soon(
            serve_stream, connection.line, "192.0.2.1", self._world.node.acceptor.admit
        )
        return connection

    async def _keep_a_server_up(self):
        while True:
            try:
                await self._serve()
            except* StoreError:
                self.oracle.count("starts that failed")
            await trio.sleep(self.rng.choice([0.05, 0.3, self.plan.grace_s + 0.5]))

    async def _serve(self):
        plan, weather = self.plan, self.oracle.weather
        async with open_world(
            self._store,
            seed=self.rng.random(),
            faults_expected=True,
            offload=self._store.offload,
            grace_s=plan.grace_s,
            max_grace_s=plan.max_grace_s,
            ping_interval_s=plan.ping_interval_s,
            pong_timeout_s=plan.pong_timeout_s,
            bot_delay_s=0.1,
            max_spectators=2,
        ) as world:
            if self._resident_tasks is None:  # The first server has no table to restore.
                await trio.sleep(0.001)
                self._resident_tasks = _tasks()
            self._world, self._end_asked = world, trio.Event()
            self._logs.append(world.logs)
            weather.up, weather.started_at = True, trio.current_time()
            await self._end_asked.wait()
            self.oracle.count(f"server: {self._ending}")
            self.oracle.tell("server", self._ending)
            self._world, weather.up = None, False
            if self._ending == "clean stop":
                await world.node.stop()
                await trio.sleep(0.001)
            self.oracle.crashed()
            self._cut_everyone()
            end = len(world.logs)
        # A process dies at once, but here a connection may take one more step and find its node gone.
        world.logs[end:] = [line for line in world.logs[end:] if line["event"] != "connection.failed"]

    def _cut_everyone(self):
        for connection in self._connections:
            connection.line.cut()
            connection.abandon()

    async def _pause(self, seconds):
        await trio.sleep(seconds)
        self._connections = [
            connection for connection in self._connections if connection.line.closed_at is None
        ]
        self.oracle.audit(self._connections)
        return not self.oracle.violations

    async def _storm(self):
        rng, plan, person = self.rng, self.plan, self._people[0]
        for _ in range(plan.steps):
            eager = [each for each in self._people if each.is_eager()]
            if not await self._pause(rng.choice(_PAUSES_S) if eager else 0.15):
                return
            # Trouble is likeliest just after a request, so the same person often goes on.
            if rng.random() < plan.drop_chance:
                for _ in range(rng.choice([1, 1, 2])):
                    (person if rng.random() < 0.7 else rng.choice(self._people)).drop()
                    await self._pause(rng.choice(_PAUSES_S[:4]))
            else:
                person = rng.choice(eager if eager and rng.random() < 0.8 else self._people)
                person.step()
            if rng.random() < plan.freeze_chance:
                self._freeze()
            if rng.random() < plan.outage_chance:
                self._store.fail()
            if rng.random() < plan.restart_chance:
                await trio.sleep(rng.choice(_PAUSES_S[:4]))
                self._ending = rng.choice(["crash", "crash", "clean stop"])
                self._end_asked.set()

    def _freeze(self):
        """Time passes while no task runs. What the players send first is read only afterwards."""
        weather, now = self.oracle.weather, trio.current_time()
        if weather.up and all(outage.end <= now for outage in weather.outages):
            for person in self._people:
                person.step()
            seconds = self.rng.choice([1.5, 5])
            for connection in self._connections:
                connection.server_frozen(seconds)
            weather.outages.append(Outage("frozen", now, now + seconds, evident=True))
            self.oracle.count("server: frozen")
            self.oracle.tell("server", f"frozen for {seconds} s")
            trio.lowlevel.current_clock().jump(seconds)

    async def _calm(self):
        self.stormy = False
        stories, give_up_at = self.oracle.journal.tables.values(), trio.current_time() + _PATIENCE_S
        pause_s = 0.1
        while await self._pause(pause_s):
            unfinished = [story.id for story in stories if any(map(story.has_stake, story.seated))]
            if self._world is not None and not unfinished:
                return
            self.oracle.require(trio.current_time() < give_up_at, "finish", f"{unfinished} cannot end")
            eager = [person for person in self._people if person.is_eager()]
            for person in eager:
                person.step()
            pause_s = 0.03 if eager else 0.2

    async def _empty(self):
        for person in self._people:
            person.go_home()
        give_up_at = trio.current_time() + _PATIENCE_S
        while await self._pause(0.5):
            leftovers = self._leftovers()
            live = any(story.live for story in self.oracle.journal.tables.values())
            if trio.current_time() > give_up_at or not (live or self._connections or any(leftovers.values())):
                return self.oracle.judge_end(self._connections, leftovers)
        return None

    def _leftovers(self):
        node = self._world.node
        return {
            "tasks": (_tasks() - self._resident_tasks).total(),
            "sessions": len(node.connections.players),
            "tables": len(node.registry.handles),
            "listings": sum(map(len, node.registry.public.values())),
            "counted sockets": node.acceptor.sockets.total + node.acceptor.websockets.total,
            "counted spectators": node.gateway.spectators.total,
            "stored seats": sum(len(self._store.seats_of(player)) for player in self.oracle.people),
        }


def _tasks():
    return Counter(_task_names(trio.lowlevel.current_root_task()))


def _task_names(task):
    yield task.name
    for nursery in task.child_nurseries:
        for child in nursery.child_tasks:
            yield from _task_names(child)
