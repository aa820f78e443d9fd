"""What `moguls loadtest` does: one trial or a search, against a given server or its own."""

import contextlib
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from moguls.loadtest.net.address import resolve
from moguls.loadtest.plan import CannotRun, Fault, Plan
from moguls.loadtest.report import terminal
from moguls.loadtest.report.summary import Summary, summarise
from moguls.loadtest.report.verdict import Thresholds
from moguls.loadtest.results import Results
from moguls.loadtest.running import preflight, probe, search
from moguls.loadtest.running.run import Run
from moguls.loadtest.running.server_process import serve_command, started
from moguls.protocol.launcher import ServerProcess
from moguls.protocol.stop_signals import stop_signals


class Trial(NamedTuple):
    """`store` is where its games can be found afterwards, if that is known."""

    results: Results
    summary: Summary
    interrupted: bool
    store: str | None = None

    def replay_command(self, table: str, seq: int) -> str:
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return join(["moguls", "inspect", table, str(seq), "--store", self.store or "STORE"])


def run_trial(plan: Plan, thresholds: Thresholds, store: str | None = None) -> Trial:
    """Without URLs it starts a server, whose log and store are kept if anything goes wrong."""
    plan = replace(plan, processes=preflight.count_processes(plan))
    preflight.raise_file_limit(plan, with_server=not plan.urls)
    if plan.urls:
        plan = replace(plan, urls=tuple(map(preflight.find_socket, plan.urls)))
        probe.require_answer(plan.urls)
        return _play(plan, thresholds)
    folder, keep = Path(tempfile.mkdtemp(prefix="moguls-loadtest-")), False
    store = store or str(folder / "moguls.db")
    try:
        variables = plan.sign_in.variables if plan.sign_in else {}
        with started(serve_command(plan, store), folder / "server.log", variables) as server:
            kind = "postgresql" if "://" in store else "memory" if store == "memory" else "sqlite"
            trial = _play(replace(plan, urls=(server.url,), store_kind=kind), thresholds, server)
        if kind == "sqlite":  # A database URL may hold a password.
            trial = trial._replace(store=store)
        if keep := bool(trial.results.problems):
            trial.summary["notes"].append(f"The server's log is kept at {server.log}.")
        return trial
    finally:
        if not keep:
            shutil.rmtree(folder)


def run_search(plan: Plan, thresholds: Thresholds, store: str | None = None) -> Trial:
    """The largest trial that held, or else the last. A desync ends the search, since no load excuses it."""
    trials: list[Trial] = []
    cut_short: list[str] = []

    def holds(tables: int) -> bool | None:
        try:
            trials.append(trial := run_trial(replace(plan, tables=tables), thresholds, store))
        except CannotRun as error:
            if not trials:
                raise
            cut_short.append(f"The search ended early. {error}")
            return None
        summary = trial.summary
        if trial.interrupted:
            cut_short.append(f"The search was interrupted at {tables:,} tables, so the server may hold more.")
            return None
        if not trial.results.kept_pace and not plan.faults:
            summary["passed"] = False
            summary["failures"].append("the tables did not keep their pace")
        terminal.say(
            f"{tables:,} tables: p99 {summary['latency_ms']['p99']:,.1f} ms, "
            f"{'held' if summary['passed'] else 'not held'}"
            f"{' (the generator was a bottleneck)' if summary['generator']['bottleneck'] else ''}"
        )
        return None if summary["desyncs"] else bool(summary["passed"])

    most = search.most_tables(holds, first=plan.tables)
    chosen = next((trial for trial in trials if trial.results.plan.tables == most), trials[-1])
    chosen = trials[-1] if trials[-1].summary["desyncs"] else chosen
    judged = [trial.summary for trial in trials if not trial.interrupted]
    if any(summary["generator"]["bottleneck"] and not summary["passed"] for summary in judged):
        cut_short.append("The generator limited a trial that failed, so the server may hold more.")
    chosen.summary["notes"] += cut_short
    chosen.summary["search"] = {"most_tables": most, "trials": [_outline(summary) for summary in judged]}
    return chosen


def _outline(summary: Summary) -> Summary:
    return {"tables": summary["tables"], "p99_ms": summary["latency_ms"]["p99"], "held": summary["passed"]}


def _play(plan: Plan, thresholds: Thresholds, server: ServerProcess | None = None) -> Trial:
    if Fault.GREEDY in plan.faults and any(resolve(url).is_ipv4_loopback for url in plan.urls):
        preflight.require_loopback_addresses()
    key_is_unused = probe.takes_guests(plan) and plan.sign_in is not None
    versions = probe.server_versions(plan.urls)
    run = Run(replace(plan, sign_in=None) if key_is_unused else plan, server)
    with _stopping_on_signal(run) as signals, terminal.live_progress(run) as watch:
        results = run.play(watch)
    summary = summarise(results, thresholds, versions)
    if key_is_unused:
        summary["notes"].append(
            "The server has no signing in, so the players were guests despite the JWT key."
        )
    if signals:
        summary["notes"].append("The run was ended early by a signal.")
    return Trial(results, summary, bool(signals))


@contextlib.contextmanager
def _stopping_on_signal(run: Run) -> Iterator[list[int]]:
    """The first signal winds the run down and still reports; a second ends it at once."""
    caught: list[int] = []

    def handle(number: int, _frame: object) -> None:
        if caught:
            raise KeyboardInterrupt
        caught.append(number)
        run.stop()

    # A shell makes a background job ignore Ctrl-C, which is meant for the job in front.
    heeded = [each for each in stop_signals() if signal.getsignal(each) != signal.SIG_IGN]
    before = {each: signal.signal(each, handle) for each in heeded}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
