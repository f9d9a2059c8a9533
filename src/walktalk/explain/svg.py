"""A drawing as SVG. It has no styles or ids, which would leak into a notebook."""

from html import escape

from walktalk.explain.drawing import PAPER, Box, Curve, Drawing, Text
from walktalk.explain.lettering import printable


def svg(drawing: Drawing) -> str:
    width, height = round(drawing.width), round(drawing.height)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif">',
            f"<title>{_text(drawing.title)}</title>",
            *filter(None, map(_element, [Box(0, 0, width, height, PAPER), *drawing.shapes])),
            "</svg>\n",
        ]
    )


def _element(shape: Box | Curve | Text) -> str:
    if isinstance(shape, Curve):
        start, *rest = (f"{x:.1f},{y:.1f}" for x, y in shape.points)
        pen = f'stroke="{shape.stroke}" stroke-width="{shape.weight:.1f}"'
        return f'<path d="M{start} Q{" ".join(rest)}" fill="none" {pen}/>'
    if isinstance(shape, Box):
        return (
            f'<rect x="{shape.x:.1f}" y="{shape.y:.1f}" width="{shape.width:.1f}" height="{shape.height:.1f}" '
            f'rx="{shape.radius}" fill="{shape.fill}" stroke="{shape.stroke}" stroke-width="{shape.weight}">'
            f"{shape.title and f'<title>{_text(shape.title)}</title>'}</rect>"
        )
    weight = ' font-weight="bold"' * shape.bold
    return shape.text and (
        f'<text x="{shape.x:.1f}" y="{shape.baseline:.1f}" font-size="{shape.size}" fill="{shape.fill}" '
        f'text-anchor="{shape.anchor}"{weight}>{_text(shape.text)}</text>'
    )


def _text(text: str) -> str:
    return escape(printable(text))
