"""The servers that are measured, and how each is started and driven."""

import functools
import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from moguls.loadtest.bench import dialects
from moguls.loadtest.bench.peer_table import PeerTable
from moguls.loadtest.plan import CannotRun, Plan
from moguls.loadtest.play.driver import TableDriver
from moguls.loadtest.report import terminal
from moguls.loadtest.results import Results
from moguls.loadtest.running import preflight
from moguls.loadtest.running.generator import DriverFactory
from moguls.loadtest.running.run import Run
from moguls.loadtest.running.server_process import serve_command, started

_PEERS_FOLDER = Path(__file__).parent / "peers"
# Not the system's temporary folder, which may be in memory and so make fsync free.
SCRATCH = Path(__file__).resolve().parents[2] / "build"


@dataclass(frozen=True)
class Moguls:
    name: str
    durable: bool

    @property
    def label(self) -> str:
        return self.name

    @property
    def kind(self) -> DriverFactory:
        return TableDriver

    def command(self, plan: Plan, folder: Path) -> list[str]:
        return serve_command(plan, str(folder / "moguls.db") if self.durable else "memory")


@dataclass(frozen=True)
class Peer:
    name: str
    package: str
    script: str
    dialect: type[dialects.Dialect]

    @property
    def label(self) -> str:
        pinned = json.loads((_PEERS_FOLDER / "package.json").read_text())["dependencies"]
        return f"{self.name} {pinned[self.package]}"

    @property
    def kind(self) -> DriverFactory:
        return functools.partial(PeerTable, self.dialect)

    def command(self, plan: Plan, folder: Path) -> list[str]:
        return ["env", "NODE_ENV=production", "node", str(_PEERS_FOLDER / self.script)]


Contender = Moguls | Peer

MEMORY = Moguls("Moguls, memory", durable=False)
SQLITE = Moguls("Moguls, SQLite", durable=True)
COLYSEUS = Peer("Colyseus", "@colyseus/core", "colyseus.js", dialects.Colyseus)
BOARDGAME_IO = Peer("boardgame.io", "boardgame.io", "boardgameio.js", dialects.BoardgameIo)
RELAY = Peer("Node ws", "ws", "ws.js", dialects.Relay)
EVERYONE: tuple[Contender, ...] = (MEMORY, SQLITE, COLYSEUS, BOARDGAME_IO, RELAY)


def install_peers() -> None:
    if not (shutil.which("node") and shutil.which("npm")):
        raise CannotRun("The peers need Node.js 20 or later, with npm.")
    command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
    if (done := subprocess.run(command, cwd=_PEERS_FOLDER, capture_output=True, text=True)).returncode:
        raise CannotRun(f"`npm ci` failed in {_PEERS_FOLDER}: {done.stderr.strip()}")


def measure(contender: Contender, plan: Plan) -> Results:
    """One run against a fresh server process."""
    preflight.raise_file_limit(plan, with_server=True)
    SCRATCH.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="bench-", dir=SCRATCH) as folder,
        started(contender.command(plan, Path(folder)), Path(folder) / "server.log") as server,
    ):
        run = Run(replace(plan, urls=(server.url,)), server, contender.kind)
        with terminal.live_progress(run) as watch:
            return run.play(watch)
