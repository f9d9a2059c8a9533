"""A drawing as PNG, through Matplotlib. One unit of the drawing is one point."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from walktalk.explain.drawing import PAPER, Box, Curve, Drawing, Text
from walktalk.explain.lettering import width

log = logging.getLogger(__name__)

SCALE = 2  # pixels to a unit
FAMILIES = ("Arial", "Liberation Sans", "DejaVu Sans")  # Matplotlib comes with the last
_ALIGNED = {"start": "left", "middle": "center", "end": "right"}


def png(drawing: Drawing) -> bytes:
    figure = Figure((drawing.width / 72, drawing.height / 72), dpi=72 * SCALE, facecolor=PAPER)
    canvas = FigureCanvasAgg(figure)
    placed = Affine2D().scale(1 / drawing.width, -1 / drawing.height).translate(0, 1) + figure.transFigure
    families = _families({letter for shape in drawing.shapes if isinstance(shape, Text) for letter in shape.text})
    with _quiet_about_fonts():
        for order, shape in enumerate(drawing.shapes):
            common: dict[str, Any] = {"transform": placed, "zorder": order}
            if isinstance(shape, Curve):
                path = Path(shape.points, [Path.MOVETO, *[Path.CURVE3] * (len(shape.points) - 1)])
                figure.add_artist(PathPatch(path, fill=False, ec=shape.stroke, lw=shape.weight, **common))
            elif isinstance(shape, Box):
                corner, style = (shape.x, shape.y), f"round,pad=0,rounding_size={min(shape.radius, shape.width / 2)}"
                pen: dict[str, Any] = {"fc": shape.fill, "ec": shape.stroke, "lw": shape.weight}
                figure.add_artist(FancyBboxPatch(corner, shape.width, shape.height, style, **pen, **common))
            elif shape.text:
                font = {"family": families, "size": shape.size, "weight": "bold" if shape.bold else "normal"}
                look = {"color": shape.fill, "ha": _ALIGNED[shape.anchor], "parse_math": False, "usetex": False}
                text = figure.text(shape.x, shape.baseline, shape.text, font, **look, **common)
                room = SCALE * width(shape.text, shape.size) * (1.12 if shape.bold else 1)
                if (taken := text.get_window_extent().width) > room:  # a wider font than the layout allowed for
                    text.set_fontsize(shape.size * room / taken)
        canvas.print_figure(file := io.BytesIO(), dpi=figure.dpi, facecolor=PAPER, format="png")
    return file.getvalue()


@contextmanager
def _quiet_about_fonts() -> Iterator[None]:
    """Matplotlib would report each missing letter, and each font that has no bold."""
    fonts, no_weights = logging.getLogger(font_manager.__name__), lambda record: "font weight" not in str(record.msg)
    fonts.addFilter(no_weights)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            yield
    finally:
        fonts.removeFilter(no_weights)


def _families(letters: set[str]) -> list[str]:
    """The preferred fonts, and whichever other installed ones have the letters that those lack."""
    order = {name: place for place, name in enumerate(FAMILIES)}
    upright = (font for font in font_manager.fontManager.ttflist if font.style == "normal")
    families, missing = [], set(map(ord, letters))
    for font in sorted(
        upright, key=lambda font: (order.get(font.name, len(order)), "Sans" not in font.name, font.name)
    ):
        if missing and font.name not in families and not font.name.startswith("Last Resort"):
            try:
                found = missing.intersection(FT2Font(font.fname).get_charmap())
            except (OSError, RuntimeError):  # Matplotlib's list of fonts can be out of date
                continue
            families += [font.name] * bool(found)
            missing -= found
    if missing:
        log.warning(
            "no installed font has %r, so the PNG shows a box; SVG and HTML use the viewer's fonts", chr(min(missing))
        )
    return families
