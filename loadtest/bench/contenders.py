"""The servers that are measured, and how each is started and driven."""

import functools
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from moguls.loadtest.bench import dialects, tools
from moguls.loadtest.bench.peer_table import PeerTable
from moguls.loadtest.plan import Plan
from moguls.loadtest.play.driver import TableDriver
from moguls.loadtest.running import preflight
from moguls.loadtest.running.generator import DriverFactory
from moguls.loadtest.running.server_process import serve_command, started
from moguls.protocol.launcher import ServerProcess

# Not the system's temporary folder, which may be in memory and so make fsync free.
SCRATCH = tools.ROOT / "build"


@dataclass(frozen=True)
class Contender:
    """`command` is given the plan and an empty folder for the server's files."""

    name: str
    kind: DriverFactory
    command: Callable[[Plan, Path], list[str]]

    @contextmanager
    def serving(self, plan: Plan) -> Iterator[ServerProcess]:
        """A fresh server process."""
        preflight.raise_file_limit(plan, with_server=True)
        SCRATCH.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="bench-", dir=SCRATCH) as name:
            command = self.command(plan, Path(name))
            with started(command, Path(name, "server.log"), {"NODE_ENV": "production"}) as server:
                yield server


def moguls(python: tools.Python, durable: bool) -> Contender:
    def command(plan: Plan, folder: Path) -> list[str]:
        _, *arguments = serve_command(plan, str(folder / "moguls.db") if durable else "memory")
        return [str(python.executable), *arguments]

    code = f"Moguls at {python.commit}" if python.commit else "Moguls"
    return Contender(
        f"{code}, {'SQLite' if durable else 'memory'}, Python {python.version}", TableDriver, command
    )


class Peers:
    def __init__(self, node: Path) -> None:
        def script(name: str) -> Callable[[Plan, Path], list[str]]:
            return lambda plan, folder: [str(node), str(tools.PEERS / name)]

        def workerd(plan: Plan, folder: Path) -> list[str]:
            return [sys.executable, "-m", "moguls.loadtest.bench.workerd", tools.workerd(node), str(folder)]

        self.colyseus = _peer("Colyseus", "@colyseus/core", dialects.Colyseus, script("colyseus.js"))
        self.boardgame_io = _peer(
            "boardgame.io", "boardgame.io", dialects.BoardgameIo, script("boardgameio.js")
        )
        self.ws = _peer("Node.js ws", "ws", dialects.Relay, script("ws.js"))
        self.durable_objects = _peer("Durable Objects on workerd", "workerd", dialects.Relay, workerd)


def _peer(
    name: str, package: str, dialect: type[dialects.Dialect], command: Callable[[Plan, Path], list[str]]
) -> Contender:
    pinned = json.loads((tools.PEERS / "package.json").read_bytes())["dependencies"]
    return Contender(f"{name} {pinned[package]}", functools.partial(PeerTable, dialect), command)
