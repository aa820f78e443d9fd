"""Measure a cluster on this machine, and project the figures to a million players. Prints Markdown."""

import os
import platform
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, LiteralString

import click
import psutil
import psycopg
from figures import Cost, Recovery, report
from postgres import Postgres, find_programs, free_port, temporary_postgres
from processes import Service, exit_on_signals, node
from traffic import load_test

from moguls.loadtest.bench.markdown import with_results

DOCUMENT = Path(__file__).parents[2] / "docs/cluster.md"
THINK_S = 0.5
SETTLE_S = 3
PATIENCE_S = 90

_GAMES = "SELECT count(*) FROM moguls.tables WHERE live AND status = 'running'"
_WORK_DONE = """
    SELECT (SELECT count(*) FROM moguls.journal), (SELECT sum(last_attempt)::int8 FROM moguls.nodes),
           (pg_current_wal_lsn() - '0/0')::int8, pg_total_relation_size('moguls.journal')
"""
_LEASE_AT = "SELECT epoch FROM moguls.nodes WHERE convert_from(report, 'UTF8')::json ->> 'url' = %s"
_ORPHANS = "SELECT count(*) FROM moguls.tables WHERE live AND (epoch IS NULL OR epoch = %s)"


class Trial:
    """Some nodes under load. `results` are the load tester's, once it has ended."""

    def __init__(
        self, nodes: list[Service], database: psycopg.Connection[Any], results: dict[str, Any]
    ) -> None:
        self.nodes, self.results = nodes, results
        self._database = database

    def row(self, query: LiteralString, *values: object) -> Any:
        return self._database.execute(query, values or None).fetchone()

    @property
    def longest_stall_s(self) -> float:
        return float(self.results["longest_stall_ms"]) / 1000


def url_of(service: Service) -> str:
    return f"ws://127.0.0.1:{service.port}/ws"


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise click.ClickException(f"Waited {PATIENCE_S} s in vain for {what}. Try fewer --tables.")
        time.sleep(0.05)


@contextmanager
def under_load(server: Postgres, name: str, size: int, tables: int) -> Iterator[Trial]:
    click.echo(f"Measuring: {name}", err=True)
    with psycopg.connect(server.url(), autocommit=True) as admin:
        admin.execute("DROP DATABASE IF EXISTS trial WITH (FORCE)")
        admin.execute("CREATE DATABASE trial")
    store, limits = server.url("trial"), ("--rate=0", "--per-address=0")
    with ExitStack() as running:
        nodes = [running.enter_context(node(store, free_port(), *limits, quiet=True)) for _ in range(size)]
        database = running.enter_context(psycopg.connect(store, autocommit=True))
        flags = f"--tables={tables}", f"--think={THINK_S}", "--rounds=0", "--audit=0"
        trial = Trial(nodes, database, running.enter_context(load_test(map(url_of, nodes), *flags)))
        wait_until(lambda: trial.row(_GAMES)[0] >= tables, "the games to begin")
        time.sleep(SETTLE_S)
        yield trial
    if not trial.results["passed"]:
        raise click.ClickException(f"The load test failed: {trial.results['problems'][:3]}")


def cpu_s(pid: int) -> float:
    """Of a process and its children, living or not."""
    parent = psutil.Process(pid)
    total = sum(parent.cpu_times()[:4])
    for child in parent.children():
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:2])
    return float(total)


def measure_cost(server: Postgres, size: int, tables: int, seconds: float) -> Cost:
    with under_load(server, f"CPU with {size} node(s)", size, tables) as trial:

        def totals() -> tuple[float, ...]:
            work, nodes_s = trial.row(_WORK_DONE), sum(cpu_s(each.process.pid) for each in trial.nodes)
            return time.monotonic(), nodes_s, cpu_s(server.pid), *work

        before = totals()
        time.sleep(seconds)
        growth = [after - earlier for earlier, after in zip(before, totals(), strict=True)]
    return Cost(size, *growth)


def measure_kill(server: Postgres, tables: int) -> tuple[float, float]:
    """The seconds until every table has a new node, and the longest stall."""
    with under_load(server, "a kill", 2, tables) as trial:
        time.sleep(SETTLE_S)  # A node judges others only after a whole lease of its own.
        victim = trial.nodes[0]
        [epoch] = trial.row(_LEASE_AT, url_of(victim))
        victim.process.kill()
        killed_at = time.monotonic()
        wait_until(lambda: trial.row(_ORPHANS, epoch)[0] == 0, "the takeover")
        takeover_s = time.monotonic() - killed_at
        time.sleep(SETTLE_S)
    return takeover_s, trial.longest_stall_s


def measure_upgrade(server: Postgres, tables: int) -> float:
    with under_load(server, "a rolling upgrade", 2, tables) as trial:
        for service in trial.nodes:
            service.stop()
            service.start()
            time.sleep(SETTLE_S)
    return trial.longest_stall_s


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--tables", type=click.IntRange(10, 2500), default=500, help="Tables while CPU is measured.")
@click.option("--seconds", type=click.IntRange(1, 120), default=20, help="How long to measure it each time.")
@click.option("--failover-tables", type=click.IntRange(10, 2500), default=200, help="In a kill or upgrade.")
@click.option("--write", is_flag=True, help="Also put the results into docs/cluster.md.")
def main(tables: int, seconds: int, failover_tables: int, write: bool) -> None:
    if (programs := find_programs()) is None:
        raise click.ClickException("This needs PostgreSQL: apt-get install postgresql")
    exit_on_signals()
    load_before = os.getloadavg()[0]
    with temporary_postgres(programs) as server:
        version = (server.folder / "data/PG_VERSION").read_text().strip()
        costs = [measure_cost(server, size, tables, seconds) for size in (1, 2, 4)]
        after_kill = measure_kill(server, failover_tables)
        recovery = Recovery(failover_tables, *after_kill, measure_upgrade(server, failover_tables))
    machine = (
        f"{os.cpu_count()} {platform.machine()} cores (load average {load_before:.1f} beforehand), "
        f"Python {platform.python_version()} and PostgreSQL {version}"
    )
    results = report(machine, tables, costs, recovery)
    click.echo(results)
    if write:
        DOCUMENT.write_text(with_results(DOCUMENT.read_text(), results))


if __name__ == "__main__":
    main()
