"""The one-file report."""

import itertools
from urllib.parse import urlsplit

from moguls.loadtest import charts
from moguls.loadtest.charts import Markup, Series, line_chart
from moguls.loadtest.report.summary import Summary, checks_made, headline_figures, verdict_line
from moguls.loadtest.results import Results

_TIME = "seconds"
_CPU_SPAN_S = 0.9


def render(results: Results, summary: Summary) -> str:
    parts = [
        charts.paragraph(_describe(results)),
        charts.paragraph(verdict_line(summary), "good" if summary["passed"] else "bad"),
        charts.figures(headline_figures(summary)),
    ]
    if summary["notes"]:
        parts.append(charts.section("Notes", charts.bullets(summary["notes"])))
    if problems := summary["problems"]:
        rows = [[each.get(key, "") for key in ("kind", "table", "seq", "message")] for each in problems]
        parts.append(charts.section("Problems", charts.table(["Kind", "Table", "Seq", "What"], rows)))
    if search := summary.get("search"):
        parts.append(_search_section(search))
    parts.append(charts.section("Over time", charts.grid(*_load_charts(results), *server_charts(results))))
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


def _load_charts(results: Results) -> list[Markup]:
    timeline = results.timeline
    rate = Series("Commands", [(point.at, point.commands_per_s) for point in timeline])
    connections = Series("Connections", [(point.at, point.connections) for point in timeline])
    generator = Series("Generator", [(point.at, point.generator_cpu * 100) for point in timeline])
    return [
        line_chart("Throughput (commands a second)", [rate], _TIME),
        line_chart("Latency (ms)", latency_series(results), _TIME),
        line_chart("Connections", [connections], _TIME),
        line_chart("CPU (% of a core)", [_server_cpu(results), generator], _TIME),
    ]


def _server_cpu(results: Results) -> Series:
    spaced = results.readings[:1]
    for reading in results.readings_between(0, results.window[1]):
        if reading.at - spaced[-1].at >= _CPU_SPAN_S:
            spaced.append(reading)
    pairs = itertools.pairwise(spaced)
    return Series("Server", [(b.at, 100 * (b.cpu_s - a.cpu_s) / (b.at - a.at)) for a, b in pairs])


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
