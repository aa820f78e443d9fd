"""Whether a run passed, and what its reader should know before trusting the figures."""

import os
from dataclasses import dataclass

from moguls.loadtest.net.address import resolve
from moguls.loadtest.plan import Fault
from moguls.loadtest.results import Results

_BUSY_CORE = 0.9
_IDLE_CORE = 0.2
_LAG_SHARE = 0.5
_LAG_OF_NOTE_MS = 5

_ADVICE = {
    "rate_limited": "raise --think here, or start the server with --rate 0",
    "too_many_guests": "start the server with --per-address 0 and a higher --max-guests",
    "too_many_tables": "start the server with --per-address 0 and a higher --max-tables",
    "too_many_spectators": "use fewer --spectators",
    "HTTP 429": "start the server with --per-address 0",
    "HTTP 503": "if the server was not restarting, raise its --max-connections",
    "Cannot assign requested address": "widen net.ipv4.ip_local_port_range, or test from more machines",
    "Too many open files": "raise `ulimit -n`, or use more --processes",
}


@dataclass(frozen=True)
class Thresholds:
    max_p99_ms: float | None = None
    max_stall_ms: float | None = None
    min_commands_per_s: float | None = None


def failures(results: Results, thresholds: Thresholds) -> list[str]:
    """Empty if the run passed."""
    found = [f"{count:,} {kind}{'s' * (count > 1)}" for kind, count in results.problem_counts.items()]
    if not results.commands:
        found.append("no move was made")
    p99_ms, stall_ms = results.latency.percentile_ms(99), results.longest_stall_s * 1000
    if (most := thresholds.max_p99_ms) is not None and p99_ms > most:
        found.append(f"p99 is {p99_ms:,.1f} ms, over --max-p99 {most:g}")
    elif most is not None and not p99_ms:
        found.append("no move was timed, so --max-p99 cannot be judged")
    if (most := thresholds.max_stall_ms) is not None and stall_ms > most:
        found.append(f"a table stalled for {stall_ms:,.0f} ms, over --max-stall {most:g}")
    if (least := thresholds.min_commands_per_s) is not None and results.commands_per_s < least:
        found.append(f"{results.commands_per_s:,.0f} commands a second is under --min-rate {least:g}")
    return found


def generator_is_bottleneck(results: Results) -> bool:
    """Its core was full, or much of the latency passed before a move was even sent."""
    lag_ms = results.lag.percentile_ms(99)
    lags = lag_ms > _LAG_OF_NOTE_MS and lag_ms > _LAG_SHARE * results.latency.percentile_ms(99)
    return lags or results.generator_cpu > _BUSY_CORE


def notes(results: Results) -> list[str]:
    plan, found = results.plan, []
    if generator_is_bottleneck(results):
        has_spare_core = plan.processes + 1 < (os.cpu_count() or 1)
        remedy = "Add --processes" if has_spare_core else "Run it on a machine of its own"
        if results.generator_cpu < _IDLE_CORE:
            remedy = "It was mostly idle, so something else on this machine held it up"
        found.append(
            f"The generator was a bottleneck: it used {results.generator_cpu:.0%} of a core and sent moves "
            f"up to {results.lag.percentile_ms(99):,.1f} ms late (p99). The server may be faster than these "
            f"figures. {remedy}."
        )
    if not results.kept_pace and not plan.faults:
        found.append(
            f"The load fell short: {results.commands_per_s:,.0f} commands a second, where --tables "
            f"and --think ask for {plan.tables / plan.think_s:,.0f}."
        )
    for cause, count in results.retries.most_common():
        advice = next((f": {text}" for start, text in _ADVICE.items() if cause.startswith(start)), "")
        found.append(f"{cause!r} made clients try again ({count:,} in all){advice}.")
    if (lost := results.counts["connections_lost"]) and not results.faults[Fault.KILL]:
        found.append(f"{lost:,} connections were lost that the test did not drop itself.")
    if missing := [fault for fault in plan.faults if not results.faults[fault]]:
        found.append(
            f"No chance came for the fault {', '.join(missing)}: raise --duration, or lower --fault-every"
            f"{' and --grace' if Fault.ABANDON in missing else ''}."
        )
    if Fault.GREEDY in plan.faults and not all(resolve(url).is_ipv4_loopback for url in plan.urls):
        found.append(
            "The greedy client and the other players had one address, so its limits held them back too. "
            "To keep them apart, test at 127.0.0.1, or run the others from a second machine."
        )
    if not results.readings:
        found.append(
            "The server's CPU and memory are unknown: /metrics gave none. "
            "It may be hidden by a proxy, or need the right --metrics-token."
        )
    return found
