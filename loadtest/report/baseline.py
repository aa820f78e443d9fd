"""An earlier run's `--json`, and how this run compares with it."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field
from msgspec.structs import asdict

from moguls.engine.reading import BadFile, convert, read_json
from moguls.engine.unsafe_text import printable
from moguls.loadtest.report.summary import UNKNOWN, Summary

MAX_BYTES = 128 * 2**20

_Figure = Annotated[float, Meta(ge=0, le=1e15)]

_ENOUGH_MOVES = 500  # With fewer, a handful of moves set the p99.
_MOST_TABLES = "Most tables that hold"
_HIGHER_IS_BETTER = {"Commands a second", _MOST_TABLES}
# A single slow move sets these, so they differ too much from run to run.
_ONLY_SHOWN = {"Latency max (ms)", "Longest stall (ms)"}


class _Latency(Struct):
    p50: _Figure
    p99: _Figure
    max: _Figure


class _Server(Struct):
    cpu_us_per_command: _Figure | None = None
    peak_memory_mb: _Figure | None = None


class _Search(Struct):
    most_tables: _Figure


class _Versions(Struct):
    tester: str = UNKNOWN
    server: str = UNKNOWN


class _Point(Struct):
    at_s: _Figure
    commands_per_s: _Figure
    p99_ms: _Figure | None = None


class Report(Struct):
    """What a comparison needs. The first release wrote no date, versions, plan or timeline."""

    passed: bool
    commands_per_s: _Figure
    latency_ms: _Latency
    longest_stall_ms: _Figure
    measured_s: _Figure
    tables: int
    players: int
    think_s: _Figure
    faults: dict[str, int]
    server: _Server
    search: _Search | None = None
    date: str = UNKNOWN
    versions: _Versions = field(default_factory=_Versions)
    plan: dict[str, Any] | None = None
    timeline: list[_Point] = []

    @property
    def figures(self) -> dict[str, float | None]:
        return {
            _MOST_TABLES: self.search.most_tables if self.search else None,
            "Commands a second": self.commands_per_s,
            # A latency of 0 means that no move was timed.
            "Latency p50 (ms)": self.latency_ms.p50 or None,
            "Latency p99 (ms)": self.latency_ms.p99 or None,
            "Latency max (ms)": self.latency_ms.max or None,
            "Longest stall (ms)": self.longest_stall_ms,
            "CPU per command (µs)": self.server.cpu_us_per_command,
            "Server memory (MB)": self.server.peak_memory_mb,
        }

    @property
    def known_plan(self) -> dict[str, Any]:
        known = {"tables": self.tables, "players": self.players, "think_s": self.think_s}
        return known | {"faults": sorted(self.faults), "search": bool(self.search)} | (self.plan or {})


def parse(data: bytes) -> Report:
    """Raises BadFile."""
    try:
        report = convert(read_json(data, MAX_BYTES), Report)
    except BadFile as error:
        raise BadFile("", f"it is no report of `moguls loadtest --json`: {error}") from None
    if not (report.commands_per_s and report.latency_ms.p99):
        raise BadFile("", "that run timed no move, so there is nothing to compare with")
    return report


def compare(summary: Summary, baseline: Report, tolerance_percent: float | None) -> None:
    """Adds the comparison to `summary`, and fails it for each figure that is worse by over the tolerance."""
    current = convert(summary, Report)
    # Two searches end at different loads, so only where they end can be judged.
    judged = {_MOST_TABLES} if baseline.search and current.search else current.figures.keys() - _ONLY_SHOWN
    rows, unknown = [], []
    for name, now in current.figures.items():
        if not (before := baseline.figures[name]) or now is None:
            unknown += [name] if before or now else []
            continue
        change = 100 * (now - before) / before
        worse = -change if name in _HIGHER_IS_BETTER else change
        regressed = tolerance_percent is not None and name in judged and worse > tolerance_percent
        row = {"figure": name, "baseline": before, "now": now, "change_percent": round(change, 1)}
        rows.append(row | {"regressed": regressed})
        if regressed:
            summary["passed"] = False
            summary["failures"].append(
                f"{name} is {worse:,.1f}% worse than before, over --max-regression {tolerance_percent:g}"
            )
    summary["baseline"] = {
        "date": baseline.date,
        "versions": asdict(baseline.versions),
        "figures": rows,
        "warnings": [printable(each) for each in _warnings(baseline, current, unknown)],
    }


def _warnings(baseline: Report, current: Report, unknown: list[str]) -> list[str]:
    found, before, now = [], baseline.known_plan, current.known_plan
    if baseline.search and current.search:
        del before["tables"]
    if differences := [
        f"{name} was {_shown(before[name])} and is {_shown(now[name])}"
        for name in now
        if name in before and before[name] != now[name]
    ]:
        found.append(f"The plans differ, so the figures may not be comparable: {'; '.join(differences)}.")
    if baseline.plan is None:
        found.append("The baseline tells only its tables, players, pace and faults. The rest may differ.")
    if (moves := min(run.commands_per_s * run.measured_s for run in (baseline, current))) < _ENOUGH_MOVES:
        found.append(f"One run timed only {moves:,.0f} moves, too few for a steady p99. Run both for longer.")
    if not baseline.passed:
        found.append("The baseline's own run failed.")
    if unknown:
        found.append(f"Not compared, since only one run has it: {', '.join(unknown)}.")
    return found


def _shown(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:g}"
        case list():
            return ", ".join(map(str, value)) or "none"
    return str(value)


def comparison_rows(comparison: Summary) -> list[list[str]]:
    """For people, with the headings first."""
    rows = [
        [
            row["figure"],
            f"{row['baseline']:,.1f}",
            f"{row['now']:,.1f}",
            f"{row['change_percent']:+,.1f}%",
            "regression" if row["regressed"] else "",
        ]
        for row in comparison["figures"]
    ]
    return [["Figure", "Baseline", "This run", "Change", "Verdict"], *rows]
