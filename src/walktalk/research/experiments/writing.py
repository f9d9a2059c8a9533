"""Figures, tables and other people's text as Markdown."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence

from walktalk.training.evaluation.bootstrap import Estimate

NONE = "–"


def plain(text: str) -> str:
    r"""Text that Markdown shows as it is, on one line.

    >>> print(plain("<b>a|b</b>\n*c*"))
    \<b\>a\|b\</b\> \*c\*
    """
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", printable)


def with_margin(estimate: Estimate) -> str:
    """The figure, and half the width of its interval."""
    low, high = estimate.interval
    return NONE if math.isnan(estimate.value) else f"{estimate.value:.1f} ±{(high - low) / 2:.1f}"


def with_interval(difference: Estimate, bold: bool = False) -> str:
    """A figure and its interval as Markdown. With `bold`, one whose interval leaves out zero stands out."""
    if math.isnan(difference.value):
        return NONE
    low, high = difference.interval
    text = f"{signed(difference.value)} ({signed(low)}, {signed(high)})"
    return f"**{text}**" if bold and (low > 0 or high < 0) else text


def signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "−") if round(value, 1) else "0.0"


def published(values: Iterable[float | None]) -> str:
    shown = [NONE if value is None else f"{value:g}" for value in values]
    return f"*{' / '.join(shown)}*" if set(shown) != {NONE} else ""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Nothing, if there are no rows."""
    body = list(rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body)) if body else ""


def section(title: str, text: str, *blocks: str) -> str:
    """Nothing, if it has nothing to show."""
    paragraph = textwrap.fill(text, 120, break_on_hyphens=False)
    return "\n\n".join(filter(None, (f"## {title}", paragraph, *blocks))) if any(blocks) else ""
