"""A run's outcome, as the document that `--json` writes and as labelled figures for people."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from moguls.loadtest.plan import Fault, Plan
from moguls.loadtest.report import series
from moguls.loadtest.report.verdict import Thresholds, failures, generator_is_bottleneck, notes
from moguls.loadtest.results import Results
from moguls.loadtest.tally import GreedyTally

Summary = dict[str, Any]

UNKNOWN = "unknown"

_COUNTS = (
    "trades",
    "audits",
    "resignations_checked",
    "duplicates_refused",
    "connections_lost",
    "slow_readers_dropped",
    "moved",
    "pauses",
)
_PLAN_FIELDS = (
    "tables",
    "players",
    "spectators",
    "duration_s",
    "think_s",
    "rounds",
    "encoding",
    "processes",
    "audit_every",
    "fault_every_s",
)
_PERCENTILES = {"p50": 50, "p90": 90, "p99": 99, "p999": 99.9, "max": 100}


def summarise(results: Results, thresholds: Thresholds, server_versions: Sequence[str] = ()) -> Summary:
    plan, failed = results.plan, failures(results, thresholds)
    server = {
        "cpu_cores": results.server_cpu,
        "cpu_us_per_command": results.cpu_us_per_command,
        "kb_per_connection": results.kb_per_connection,
        "peak_memory_mb": max((reading.memory_bytes / 1e6 for reading in results.readings), default=None),
    }
    return {
        "passed": not failed,
        "failures": failed,
        "date": results.date.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "versions": {"tester": version("moguls"), "server": ", ".join(server_versions) or UNKNOWN},
        "plan": _plan(plan),
        "commands": results.commands,
        "commands_per_s": round(results.commands_per_s, 1),
        "latency_ms": {name: results.latency.percentile_ms(rank) for name, rank in _PERCENTILES.items()},
        "longest_stall_ms": round(results.longest_stall_s * 1000, 1),
        "games_finished": len(results.finished),
        "errors": results.problem_counts["error"],
        "desyncs": results.problem_counts["desync"],
        **{name: results.counts[name] for name in _COUNTS},
        "faults": dict(results.faults),
        "retries": dict(results.retries),
        "tables": plan.tables,
        "players": plan.players,
        "think_s": plan.think_s,
        "measured_s": round(results.window_s, 2),
        "peak_connections": results.peak_connections,
        "server": {name: round(value, 2) for name, value in server.items() if value is not None},
        "generator": {
            "cpu_cores": round(results.generator_cpu, 2),
            "lag_p99_ms": results.lag.percentile_ms(99),
            "bottleneck": generator_is_bottleneck(results),
        },
        **({"greedy": _greedy(results.greedy)} if results.greedy else {}),
        "problems": [
            {name: value for name, value in problem._asdict().items() if value is not None}
            for problem in results.problems
        ],
        "notes": notes(results),
        "timeline": series.timeline(results.timeline),
        "server_timeline": series.server_timeline(results),
    }


def _plan(plan: Plan) -> Summary:
    """What shapes the load. It has no URL and no secret."""
    return {
        **{name: getattr(plan, name) for name in _PLAN_FIELDS},
        "faults": sorted(fault.value for fault in plan.faults),
        "greedy": [behaviour.value for behaviour in plan.greedy if Fault.GREEDY in plan.faults],
        "signed_in": plan.sign_in is not None,
        "nodes": len(plan.urls),
        "store": plan.store_kind or UNKNOWN,
    }


def _greedy(tally: GreedyTally) -> Summary:
    cpu_cores = round(tally.cpu_s / tally.seconds, 2)
    return {"done": dict(tally.done), "refusals": dict(tally.refusals.most_common()), "cpu_cores": cpu_cores}


def provenance(report: Summary) -> str:
    """Of a summary, or of the baseline in one."""
    versions = report["versions"]
    return f"date {report['date']}, tester {versions['tester']}, server {versions['server']}"


def verdict_line(summary: Summary) -> str:
    if summary["passed"]:
        return "Passed: no errors, and every client agreed with the server."
    return f"Failed: {'; '.join(summary['failures'])}."


def headline_figures(summary: Summary) -> dict[str, str]:
    latency, server = summary["latency_ms"], summary["server"]
    figures = {
        "Commands": f"{summary['commands']:,}",
        "Commands a second": f"{summary['commands_per_s']:,.0f}",
        "Latency p50": f"{latency['p50']:,.1f} ms",
        "Latency p99": f"{latency['p99']:,.1f} ms",
        "Latency max": f"{latency['max']:,.1f} ms",
        "Longest stall": f"{summary['longest_stall_ms']:,.0f} ms",
        "Connections": f"{summary['peak_connections']:,}",
        "Games finished": f"{summary['games_finished']:,}",
        "Errors": f"{summary['errors']:,}",
        "Desyncs": f"{summary['desyncs']:,}",
    }
    if "cpu_us_per_command" in server:
        figures["CPU per command"] = f"{server['cpu_us_per_command']:,.0f} µs"
    if "peak_memory_mb" in server:
        figures["Server memory"] = f"{server['peak_memory_mb']:,.0f} MB"
    return figures


def checks_made(summary: Summary) -> dict[str, str]:
    checks = {
        "States compared with the server's": summary["audits"],
        "Resignations on time": summary["resignations_checked"],
        "Resent moves refused": summary["duplicates_refused"],
        "Trades made": summary["trades"],
        "Redirects followed": summary["moved"],
        **{f"Fault: {fault}": count for fault, count in sorted(summary["faults"].items())},
    }
    if greedy := summary.get("greedy"):
        checks |= {f"Greedy: {what.replace('_', ' ')}": count for what, count in greedy["done"].items()}
        checks |= {f"Greedy met: {cause}": count for cause, count in greedy["refusals"].items()}
    return {label: f"{count:,}" for label, count in checks.items() if count}
