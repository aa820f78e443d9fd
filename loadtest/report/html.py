"""The one-file report."""

from urllib.parse import urlsplit

from moguls.loadtest import charts
from moguls.loadtest.charts import Markup, Series, line_chart
from moguls.loadtest.report.baseline import Report, comparison_rows
from moguls.loadtest.report.summary import Summary, checks_made, headline_figures, provenance, verdict_line
from moguls.loadtest.results import Results

_TIME = "seconds"


def render(results: Results, summary: Summary, baseline: Report | None = None) -> str:
    parts = [
        charts.paragraph(_describe(results)),
        charts.paragraph(f"This run: {provenance(summary)}."),
        charts.paragraph(verdict_line(summary), "good" if summary["passed"] else "bad"),
        charts.figures(headline_figures(summary)),
    ]
    if comparison := summary.get("baseline"):
        parts.append(_baseline_section(comparison))
    if summary["notes"]:
        parts.append(charts.section("Notes", charts.bullets(summary["notes"])))
    if problems := summary["problems"]:
        rows = [[each.get(key, "") for key in ("kind", "table", "seq", "message")] for each in problems]
        parts.append(charts.section("Problems", charts.table(["Kind", "Table", "Seq", "What"], rows)))
    if search := summary.get("search"):
        parts.append(_search_section(search))
    parts.append(
        charts.section("Over time", charts.grid(*_load_charts(summary, baseline), *server_charts(results)))
    )
    bars = {name.replace("p999", "p99.9"): ms for name, ms in summary["latency_ms"].items()}
    latency = charts.bar_chart("From a move being due until all players have it", bars, " ms")
    parts.append(charts.section("Latency", charts.grid(latency)))
    parts.append(charts.section("Checks", charts.table(["What", "Times"], checks_made(summary).items())))
    return charts.page("Moguls load test", *parts)


def server_charts(results: Results, when: str = "") -> list[Markup]:
    """Memory and open files, if the server let them be known."""
    readings = results.readings_between(0, results.window[1])
    memory = Series("Server", [(each.at, each.memory_bytes / 1e6) for each in readings])
    files = Series("Server", [(each.at, each.open_files) for each in readings])
    if not readings:
        return []
    return [
        line_chart(f"Server memory{when} (MB)", [memory], _TIME),
        line_chart(f"Server open files{when}", [files], _TIME),
    ]


def latency_series(results: Results) -> list[Series]:
    return [
        Series("p50", [(point.at, point.p50_ms) for point in results.timeline if point.p50_ms is not None]),
        Series("p99", [(point.at, point.p99_ms) for point in results.timeline if point.p99_ms is not None]),
    ]


def _load_charts(summary: Summary, baseline: Report | None) -> list[Markup]:
    def line(label: str, field: str, scale: float = 1, of: str = "timeline") -> Series:
        return Series(label, [(at["at_s"], at[field] * scale) for at in summary[of] if at[field] is not None])

    rate = [line("This run", "commands_per_s")]
    latency = [line("p50", "p50_ms"), line("p99", "p99_ms"), line("Oldest waiting", "oldest_waiting_ms")]
    if baseline and (earlier := baseline.timeline):
        rate.append(Series("Baseline", [(point.at_s, point.commands_per_s) for point in earlier]))
        latency.append(
            Series("Baseline p99", [(point.at_s, point.p99_ms) for point in earlier if point.p99_ms])
        )
    cpu = [line("Server", "cpu_cores", 100, "server_timeline"), line("Generator", "generator_cpu_cores", 100)]
    return [
        line_chart("Throughput (commands a second)", rate, _TIME),
        line_chart("Latency (ms)", latency, _TIME),
        line_chart("Moves still waiting", [line("Moves", "waiting")], _TIME),
        line_chart("Connections", [line("Connections", "connections")], _TIME),
        line_chart("CPU (% of a core)", cpu, _TIME),
    ]


def _baseline_section(comparison: Summary) -> Markup:
    headings, *rows = comparison_rows(comparison)
    return charts.section(
        "Against the baseline",
        charts.paragraph(f"Baseline: {provenance(comparison)}."),
        *(charts.paragraph(warning, "warning") for warning in comparison["warnings"]),
        charts.table(headings, rows),
    )


def _search_section(search: Summary) -> Markup:
    rows = [
        [trial["tables"], f"{trial['p99_ms']:,.1f}", "yes" if trial["held"] else "no"]
        for trial in search["trials"]
    ]
    return charts.section(
        f"Search: {search['most_tables']:,} tables hold", charts.table(["Tables", "p99 (ms)", "Held"], rows)
    )


def _describe(results: Results) -> str:
    plan = results.plan
    pace = f"a move every {plan.think_s:g} s" if plan.think_s else "flat out"
    watchers = f" and {plan.spectators} watching" if plan.spectators else ""
    hosts = ", ".join(
        urlsplit(url if "://" in url else f"//{url}").netloc.split("@")[-1] for url in plan.urls
    )
    return (
        f"{plan.tables:,} tables of {plan.players} players{watchers}, {pace}, against {hosts}. "
        f"Measured for {results.window_s:,.0f} s, after a ramp-up of {results.window[0]:,.1f} s."
    )
