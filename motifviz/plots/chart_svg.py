"""A chart as a still SVG element, for reports: a few kilobytes, where Bokeh's scripts take over a megabyte."""

import math
from collections.abc import Callable, Iterator
from html import escape
from typing import Any

import numpy as np

from motifviz.plots.chart import Chart, Layer
from motifviz.plots.style import GREY

Scale = Callable[[Any], Any]
_LETTER = 6.6  # The width of an average letter, in pixels.


def chart_svg(chart: Chart, width: int = 480) -> str:
    """Draw a chart of lines, points, boxes and segments on linear axes. Tooltips work without a script."""
    (x0, x1), (y0, y1) = chart.limits("x"), chart.limits("y")
    xticks, yticks = chart.xticks or _ticks(x0, x1, width // 80, chart.whole_x), chart.yticks or _ticks(y0, y1, 5)
    named = [layer for layer in chart.layers if layer.label]
    left = 14 + 16 * bool(chart.ylabel) + _LETTER * max(map(len, yticks.values()))
    right, top, bottom = width - 16, 26 if named else 10, chart.height - 40

    def x(value: Any) -> Any:
        return np.round(left + (np.asarray(value, float) - x0) / (x1 - x0) * (right - left), 1)

    def y(value: Any) -> Any:
        return np.round(bottom - (np.asarray(value, float) - y0) / (y1 - y0) * (bottom - top), 1)

    parts = [mark for layer in chart.layers for mark in _marks(layer, x, y, (y0, y1))]
    axes = f"M{left:g} {top}V{bottom}H{right}" + "".join(f"M{x(at):g} {bottom}v4" for at in xticks)
    parts += [f'<path d="{axes}{"".join(f"M{left:g} {y(at):g}h-4" for at in yticks)}" fill="none" stroke="{GREY}"/>']
    parts += [_text(x(at), bottom + 16, words) for at, words in xticks.items()]
    parts += [_text(left - 7, y(at) + 4, words, "end") for at, words in yticks.items()]
    parts += [_text((left + right) / 2, bottom + 34, chart.xlabel)]
    parts += [f'<g transform="rotate(-90)">{_text(-(top + bottom) / 2, 13, chart.ylabel)}</g>']
    at = left
    for layer in named:
        parts += [f'<rect x="{at:g}" y="6" width="10" height="10" fill="{layer.options["color"]}"/>']
        parts += [_text(at + 14, 15, layer.label, "start")]
        at += 30 + _LETTER * len(layer.label)
    size = f'width="{width}" viewBox="0 0 {max(width, at):g} {chart.height}"'
    return f'<svg {size} role="img" font-size="12" fill="currentColor">{"".join(parts)}</svg>'


def _marks(layer: Layer, x: Scale, y: Scale, ylim: tuple[float, float]) -> Iterator[str]:
    at, options = layer.positions, layer.options
    stroke = f'fill="none" stroke-width="{options.get("line_width", 1)}"'
    stroke += ' stroke-dasharray="5 4"' if options.get("line_dash", "solid") != "solid" else ""
    match layer.element:
        case "Curve":
            corners = " ".join(f"{a:g},{b:g}" for a, b in zip(x(at["x"]), y(at["y"]), strict=True))
            yield f'<polyline points="{corners}" stroke="{options["color"]}" {stroke}/>'
        case "Segments" | "VLines":
            ends = (at["x"], ylim[0], at["x"], ylim[1]) if "x" in at else (at["x0"], at["y0"], at["x1"], at["y1"])
            lines = zip(*np.broadcast_arrays(x(ends[0]), y(ends[1]), x(ends[2]), y(ends[3])), strict=True)
            path = "".join("M{:g} {:g}L{:g} {:g}".format(*line) for line in lines)
            yield f'<path d="{path}" stroke="{options["color"]}" {stroke}/>'
        case "Points":
            for i, (a, b) in enumerate(zip(x(at["x"]), y(at["y"]), strict=True)):
                yield _shape("circle", f'cx="{a:g}" cy="{b:g}" r="{options["size"] / 2:g}"', layer, i)
        case "Rectangles":
            corners = zip(x(at["left"]), x(at["right"]), y(at["top"]), y(at["bottom"]), strict=True)
            for i, (a, b, c, d) in enumerate(corners):
                yield _shape(
                    "rect",
                    f'x="{min(a, b):g}" y="{min(c, d):g}" width="{abs(b - a):.1f}" height="{abs(d - c):.1f}"',
                    layer,
                    i,
                )
        case other:
            raise NotImplementedError(f"a report cannot draw {other}")


def _shape(tag: str, place: str, layer: Layer, i: int) -> str:
    color = layer.extras["color"][i] if "color" in layer.extras else layer.options["color"]
    values = [(title, layer.extras[field[1:]][i]) for title, field in layer.options.get("hover_tooltips", ())]
    tip = "\n".join(f"{title}: {f'{value:.3g}' if isinstance(value, float) else value}" for title, value in values)
    return f'<{tag} {place} fill="{color}"><title>{escape(tip)}</title></{tag}>'


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'


def _ticks(low: float, high: float, most: int, whole: bool = False) -> dict[float, str]:
    least = max((high - low) / most, float(whole))
    step = next(s for s in np.array([1, 2, 5, 10]) * 10.0 ** math.floor(math.log10(least)) if s >= least)
    return {k * step: f"{k * step:,.10g}" for k in range(math.ceil(low / step), math.floor(high / step) + 1)}
