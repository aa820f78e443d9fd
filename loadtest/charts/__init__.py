"""One-file HTML reports with inline SVG charts. Every helper escapes the text it is given."""

from moguls.loadtest.charts.markup import Markup
from moguls.loadtest.charts.page import bullets, figures, grid, page, paragraph, section, table
from moguls.loadtest.charts.svg import Series, bar_chart, line_chart, sheet

__all__ = [
    "Markup",
    "Series",
    "bar_chart",
    "bullets",
    "figures",
    "grid",
    "line_chart",
    "page",
    "paragraph",
    "section",
    "sheet",
    "table",
]
