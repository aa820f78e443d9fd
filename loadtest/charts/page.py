"""The parts of a report page. The page needs no script and no other file."""

from collections.abc import Iterable, Mapping, Sequence

from moguls.loadtest.charts.markup import Markup, tag

_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<link rel="icon" href="data:,">'
)
_STYLE = Markup("""
body { margin: 0; background: #f4f5f7; color: #1c2330; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 1120px; margin: auto; padding: 16px 20px 48px; overflow-wrap: anywhere }
h1 { margin-bottom: 8px } h2 { margin: 32px 0 12px; font-size: 1.2rem }
.good, .bad, .warning { padding: 10px 16px; border-radius: 8px; font-weight: 600 }
.good { background: #dcf3e3; color: #12512a } .bad { background: #fde1df; color: #8a1810 }
.warning { background: #fcf0cd; color: #5c4400 }
.figures, .grid { display: grid; gap: 12px }
.figures { grid-template-columns: repeat(auto-fill, minmax(160px, 1fr)) }
.grid { grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)) }
.figures div, .scroll, svg { background: #fff; border: 1px solid #dde1e7; border-radius: 8px }
.figures div { padding: 10px 14px }
dt { color: #566072; font-size: .85rem } dd { margin: 0; font-size: 1.4rem; font-weight: 600 }
svg { display: block; box-sizing: border-box; width: 100%; max-width: 720px; height: auto }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 6px 14px; text-align: left; overflow-wrap: normal } td { border-top: 1px solid #dde1e7 }
""")


def page(title: str, *parts: Markup) -> str:
    head = tag("head", _HEAD, tag("title", title), tag("style", _STYLE))
    body = tag("body", tag("main", tag("h1", title), *parts))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def section(heading: str, *parts: Markup) -> Markup:
    return tag("section", tag("h2", heading), *parts)


def paragraph(text: str, tone: str = "plain") -> Markup:
    """With the `tone` "good", "bad" or "warning", a coloured banner."""
    return tag("p", text, class_=tone)


def bullets(lines: Iterable[str]) -> Markup:
    return tag("ul", *(tag("li", line) for line in lines))


def figures(values: Mapping[str, object]) -> Markup:
    """Headline numbers as tiles."""
    tiles = (tag("div", tag("dt", label), tag("dd", value)) for label, value in values.items())
    return tag("dl", *tiles, class_="figures")


def grid(*charts: Markup) -> Markup:
    """Charts side by side, as many as fit."""
    return tag("div", *charts, class_="grid")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", heading, scope="col") for heading in headings)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), class_="scroll", tabindex=0)
