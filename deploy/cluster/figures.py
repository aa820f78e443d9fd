"""The cluster benchmark's figures as Markdown, and the arithmetic from them to a million players."""

from math import ceil
from typing import NamedTuple

from moguls.loadtest.bench.markdown import table

PLAYERS = 1_000_000
PLAYERS_PER_TABLE = 4
MOVE_EVERY_S = 2
BUSY = 0.6  # The share of a core that is planned with; the rest is for peaks and takeovers.
_DAY_S = 86_400


class Cost(NamedTuple):
    """What a number of `nodes` did and used in `seconds`."""

    nodes: int
    seconds: float
    node_cpu_s: float
    database_cpu_s: float
    commands: float
    commits: float
    wal_bytes: float
    journal_bytes: float


class Recovery(NamedTuple):
    tables: int
    takeover_s: float
    kill_stall_s: float
    upgrade_stall_s: float


def report(machine: str, tables: int, costs: list[Cost], recovery: Recovery) -> str:
    """The projection rests on the first cost."""
    return "\n\n".join(
        [
            f"**Measured** on {machine}. With two nodes and {recovery.tables:,} tables:",
            _recovery_table(recovery),
            f"With {tables:,} tables in all:",
            _cost_table(costs),
            f"**Projected** from the first row, for {PLAYERS:,} players who sit {PLAYERS_PER_TABLE} to a "
            f"table, a command every {MOVE_EVERY_S} s at each table, and cores that are {BUSY:.0%} busy:",
            _projection(costs[0]),
        ]
    )


def _recovery_table(recovery: Recovery) -> str:
    rows = [
        ("SIGKILL: until every table has a new node", f"{recovery.takeover_s:.1f} s", "10 s"),
        ("SIGKILL: the longest wait for a move", f"{recovery.kill_stall_s:.1f} s", "10 s"),
        ("Rolling upgrade: the longest wait for a move", f"{recovery.upgrade_stall_s:.1f} s", "about 2 s"),
    ]
    return table(["Event", "Measured", "Target"], rows)


def _cost_table(costs: list[Cost]) -> str:
    headings = ["Nodes", "Commands a second", "Node CPU a command", "Database CPU a command"]
    rows = [
        (
            str(cost.nodes),
            f"{cost.commands / cost.seconds:,.0f}",
            f"{cost.node_cpu_s / cost.commands * 1e6:,.0f} µs",
            f"{cost.database_cpu_s / cost.commands * 1e6:,.0f} µs",
            f"{cost.commands / cost.commits:.1f}",
            f"{cost.wal_bytes / cost.commands:,.0f} B",
            f"{cost.journal_bytes / cost.commands:,.0f} B",
        )
        for cost in costs
    ]
    return table([*headings, "Commands a commit", "WAL a command", "Journal a command"], rows)


def _projection(cost: Cost) -> str:
    rate = PLAYERS / PLAYERS_PER_TABLE / MOVE_EVERY_S
    scale = rate / cost.commands  # From what the measured commands used, to what one second uses.
    nodes = ceil(cost.node_cpu_s * scale / BUSY)
    rows = [
        ("Commands, and so journal rows", "tables / seconds between commands", f"{rate:,.0f} a second"),
        ("Nodes, a core each", "commands * node CPU / busy", f"{nodes:,}"),
        ("Players on a node", "players / nodes", f"{PLAYERS / nodes:,.0f}"),
        ("Commits", "commands / commands a commit", f"{cost.commits * scale:,.0f} a second"),
        ("Database cores", "commands * database CPU / busy", f"{ceil(cost.database_cpu_s * scale / BUSY):,}"),
        ("WAL", "commands * WAL", f"{cost.wal_bytes * scale / 1e6:,.0f} MB a second"),
        ("Journal", "commands * journal", f"{cost.journal_bytes * scale * _DAY_S / 1e12:.1f} TB a day"),
    ]
    return table(["What", "Arithmetic", "Projected"], [(a, b.replace("*", "\u00d7"), c) for a, b, c in rows])
