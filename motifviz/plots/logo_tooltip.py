"""Logos in the tooltips of points. Each travels as a short line of numbers, which the browser draws."""

import functools
import json
from collections.abc import Iterable
from typing import Any

from motifviz.core.record import MotifRecord
from motifviz.plots.glyphs import stacks
from motifviz.plots.style import GREY, PALETTE, letter_colors

_COLORS = (*PALETTE, GREY)
_HEIGHT = 60
_DRAW = f"""
const colors = {json.dumps(_COLORS)}, [width, ...letters] = value.split(" "), step = Math.min(16, 360 / width)
const drawn = letters.map(text => {{
    const [color, x, bottom, top] = text.slice(1).split(",").map(Number)
    const place = `${{step / 7.4}} 0 0 ${{(top - bottom) / 7.2}} ${{step * (x - 0.5)}} ${{{_HEIGHT} - bottom}}`
    return `<text transform="matrix(${{place}})" fill="${{colors[color]}}">&#${{text.charCodeAt(0)}};</text>`
}})
const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${{step * width}}" height="{_HEIGHT + 1}" font-size="10"
    font-weight="bold" font-family="Arial, sans-serif" text-anchor="middle">${{drawn.join("")}}</svg>`
return "data:image/svg+xml," + encodeURIComponent(svg)
"""


def logo_column(records: Iterable[MotifRecord]) -> list[str]:
    """The first entry of a layer's ``hover``. Give the chart the option ``hooks=[show_logos]`` too."""
    return [_packed(record) for record in records]


def show_logos(plot: Any, element: Any) -> None:
    """A HoloViews hook that turns :func:`logo_column` into a picture, and shows one point at a time."""
    from bokeh.models import CustomJSHover, HoverTool

    for hover in plot.state.select(HoverTool):
        tooltips = [("Logo", '<img alt="logo" src="@tip0{custom}">'), *hover.tooltips[1:]]
        hover.update(tooltips=tooltips, formatters={"@tip0": CustomJSHover(code=_DRAW)}, limit=1)


@functools.lru_cache(8192)
def _packed(record: MotifRecord) -> str:
    laid, letters = stacks(record.counts, spacer=record.spacer), record.alphabet.letters
    colors = [_COLORS.index(color) for color in letter_colors(record.alphabet)]
    bottoms, tops = ((edge * _HEIGHT / laid.ceiling).round().astype(int).tolist() for edge in (laid.bottom, laid.top))
    drawn = zip(laid.code.tolist(), laid.x.tolist(), bottoms, tops, strict=True)
    parts = [f"{letters[code]}{colors[code]},{x:g},{bottom},{top}" for code, x, bottom, top in drawn if top > bottom]
    return " ".join([f"{laid.x.max(initial=len(record.counts)):g}", *parts])
