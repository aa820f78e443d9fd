"""Line and bar charts as SVG that stands alone or inside a page."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from moguls.loadtest.charts.markup import Markup, tag

_WIDTH, _HEIGHT = 540, 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, _WIDTH - 24, 56, _HEIGHT - 44
_COLOURS = ("#0b69b7", "#d55e00", "#00875f", "#a8478a", "#8a6d00", "#566072")
_INK, _FAINT, _RULE = "#1c2330", "#566072", "#e3e6eb"
_CHAR_WIDTH = 7
_BAR_PITCH = 26
_MOST_POINTS = 600


class Series(NamedTuple):
    label: str
    points: Sequence[tuple[float, float]]


def line_chart(title: str, series: Sequence[Series], x_label: str = "") -> Markup:
    """Lines over axes that start at zero. Put the unit in the title."""
    points = [point for line in series for point in line.points]
    widest = max((x for x, _ in points), default=0) or 1
    xs = [x for x in _ticks(widest) if x <= widest]
    ys = _ticks(max((y for _, y in points), default=0))

    def place(x: float, y: float) -> tuple[float, float]:
        return _LEFT + x / widest * (_RIGHT - _LEFT), _BOTTOM - y / ys[-1] * (_BOTTOM - _TOP)

    parts = [_text(x_label, (_LEFT + _RIGHT) / 2, _HEIGHT - 8, "middle")]
    parts += [_text(_number(x), place(x, 0)[0], _BOTTOM + 17, "middle") for x in xs]
    for y in ys:
        level = place(0, y)[1]
        parts.append(tag("line", x1=_LEFT, x2=_RIGHT, y1=level, y2=level, stroke=_RULE))
        parts.append(_text(_number(y), _LEFT - 8, level + 4, "end"))
    legend_x = _LEFT
    for index, line in enumerate(series):
        colour = _COLOURS[index % len(_COLOURS)]
        placed = [place(x, y) for x, y in _peaks(line.points)]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in placed)
        parts.append(
            tag("polyline", points=path, fill="none", stroke=colour, stroke_width=2, stroke_linejoin="round")
        )
        if len(placed) == 1:
            parts.append(tag("circle", cx=placed[0][0], cy=placed[0][1], r=3, fill=colour))
        if len(series) > 1:
            parts.append(tag("rect", x=legend_x, y=37, width=14, height=4, fill=colour))
            parts.append(_text(line.label, legend_x + 19, 43))
            legend_x += 34 + _CHAR_WIDTH * len(line.label)
    return _chart(title, _HEIGHT, parts)


def bar_chart(title: str, bars: Mapping[str, float], unit: str = "") -> Markup:
    """One horizontal bar for each label, with its value and `unit` beside it."""
    left = min(_WIDTH // 2, 24 + _CHAR_WIDTH * max(map(len, bars), default=0))
    longest = max([*bars.values(), 0]) or 1
    parts = []
    for index, (label, value) in enumerate(bars.items()):
        top = 40 + index * _BAR_PITCH
        length = max(value, 0) / longest * (_WIDTH - left - 90)
        parts.append(_text(label, left - 8, top + 13, "end"))
        parts.append(tag("rect", x=left, y=top, width=length, height=18, rx=2, fill=_COLOURS[0]))
        parts.append(_text(_number(value) + unit, left + length + 6, top + 13))
    return _chart(title, 50 + len(bars) * _BAR_PITCH, parts)


def sheet(title: str, charts: Sequence[Markup], columns: int = 2) -> Markup:
    """Several charts as one picture, for an `.svg` file. Each has the room of a line chart."""
    cells = [
        tag("svg", chart, x=at % columns * _WIDTH, y=at // columns * _HEIGHT, width=_WIDTH, height=_HEIGHT)
        for at, chart in enumerate(charts)
    ]
    return _picture(title, columns * _WIDTH, math.ceil(len(charts) / columns) * _HEIGHT, cells)


def _chart(title: str, height: int, parts: Sequence[Markup]) -> Markup:
    heading = tag("text", title, x=16, y=24, fill=_INK, font_size=14, font_weight=600)
    return _picture(title, _WIDTH, height, [heading, *parts])


def _picture(title: str, width: int, height: int, parts: Sequence[Markup]) -> Markup:
    return tag(
        "svg",
        tag("rect", width=width, height=height, fill="#fff"),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        preserveAspectRatio="xMinYMin",
        role="img",
        aria_label=title,
        font_family="system-ui, sans-serif",
        font_size=12,
    )


def _text(text: str, x: float, y: float, anchor: str = "start") -> Markup:
    return tag("text", text, x=x, y=y, text_anchor=anchor, fill=_FAINT)


def _ticks(highest: float) -> list[float]:
    """Round numbers from zero to `highest` or just past it."""
    highest = highest if highest > 0 else 1
    power = 10.0 ** math.floor(math.log10(highest / 5))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor * 6 >= highest)
    return [step * index for index in range(math.ceil(highest / step) + 1)]


def _peaks(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Thins a long series, keeping the highest of each stretch so that no spike is lost."""
    stride = math.ceil(len(points) / _MOST_POINTS) or 1
    return [max(points[at : at + stride], key=lambda point: point[1]) for at in range(0, len(points), stride)]


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
