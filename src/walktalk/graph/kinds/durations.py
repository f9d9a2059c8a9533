"""Lengths of time and times of day, as seconds: 3:45, 1:02:03.5, 7:30 pm, 1h 30m, PT1H30M."""

import re

import numpy as np

from walktalk.graph.details import DECLARED_KINDS
from walktalk.graph.kinds.parsed import Format, Parsed, Texts, floats, matching
from walktalk.graph.kinds.units import SECONDS, canonical, heading_unit
from walktalk.graph.lazy import pl

UNSURE = "x:xx"  # the clock of a column of cells such as 3:45, which may be hours or minutes; both give the same order
HEADING_FIX = "put (h) or (min) in the heading"

_CLOCK = (
    r"^(?P<sign>-)?(?:(?P<days>[0-9]+) days?,? )?(?P<a>[0-9]+):(?P<b>[0-5][0-9])(?::(?P<c>[0-5][0-9]))?"
    r"(?P<fraction>\.[0-9]+)?(?: ?(?P<half>[AaPp])\.?[Mm]\.?)?$"
)
_PART = r"([0-9]+(?:\.[0-9]+)?) ?([a-z]+)"
_IN_WORDS = rf"(?i)^(?:{_PART}\.?(?:,? | and )?){{1,4}}$|^P(?:[0-9]+[WD])?(?:T(?:[0-9.]+[HMS]){{1,3}})?$"


def parse_durations(texts: Texts, clock: str = "") -> Parsed:
    """Every cell in seconds. `clock` says how to read 3:45, where the column is already known."""
    parts = texts.shown.str.extract_groups(_CLOCK).struct.unnest()
    days, a, b, c, fraction = (floats(parts[name]) for name in ("days", "a", "b", "c", "fraction"))
    half = parts["half"].str.to_lowercase()
    of_day, two_fields, three_fields = half.is_not_null().to_numpy(), ~np.isnan(a) & np.isnan(c), ~np.isnan(c)
    a = np.where(of_day, a % 12 + 12 * half.eq_missing("p").to_numpy(), a)
    exact = np.where(texts.declared == DECLARED_KINDS.index("duration"), floats(texts.exact), np.nan)
    in_hours, in_minutes = 3600 * a + 60 * b + np.nan_to_num(c), 60 * a + b

    known = two_fields & ~np.isnan(exact) & (in_minutes > 0)
    unit = heading_unit(texts.heading)[0]
    if clock:
        pass
    elif known.any():
        clock = "m:ss" if (np.abs(exact) < 30 * in_minutes)[known].all() else "h:mm"
    elif of_day.any() or (two_fields.any() and unit == "h"):
        clock = "h:mm"
    elif three_fields.any():
        clock = "h:mm:ss"
    elif two_fields.any():
        clock = "m:ss" if unit in ("min", "s") or not np.isnan(fraction).all() else UNSURE
    seconds = np.where(three_fields | of_day | (clock == "h:mm"), in_hours, in_minutes)
    seconds += np.nan_to_num(fraction) + SECONDS["days"] * np.nan_to_num(days)
    seconds[parts["sign"].is_not_null().to_numpy()] *= -1
    if not np.isnan(fraction).all():  # race times: 58.20 beside 1:02.33
        seconds = np.where(matching(texts.shown, r"^[0-5]?[0-9]\.[0-9]+$"), floats(texts.shown), seconds)
    worded = np.flatnonzero(matching(texts.shown, _IN_WORDS))
    seconds[worded] = [_from_words(text) for text in texts.shown.gather(worded)]
    seconds = np.where(np.isnan(exact), seconds, exact)
    doubt = ""
    if clock == UNSURE and two_fields.any() and not np.isnan(seconds[~two_fields]).all():
        doubt = f"{texts.shown.filter(pl.Series(two_fields))[0]} could be hours or minutes; {HEADING_FIX}"
    return Parsed(Format("duration", "" if clock == UNSURE else "s", clock=clock, doubt=doubt), seconds)


def duration_text(seconds: float, clock: str) -> str:
    """
    >>> duration_text(270000, "h:mm"), duration_text(225.5, "m:ss"), duration_text(3723, "")
    ('75:00', '3:45.5', '1:02:03')
    """
    minutes, rest = divmod(round(abs(seconds), 3), 60)
    sign, last = "-" * (seconds < 0), f"{rest:06.3f}".rstrip("0").rstrip(".")
    if clock in ("m:ss", UNSURE):
        return f"{sign}{minutes:.0f}:{last}"
    hours = f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}"
    return hours if clock == "h:mm" and not rest else f"{hours}:{last}"


def _from_words(text: str) -> float:
    """NaN unless every part is a length of time. An "m" is minutes only beside another part."""
    if re.fullmatch("[12][0-9]{2}0s", text):  # a decade
        return np.nan
    parts = re.findall(_PART, text.lower().replace("dt", "d").removeprefix("pt"))
    short = {"w": "weeks"} | ({"m": "min"} if len(parts) > 1 or text[0] in "Pp" else {})
    seconds = [float(count) * SECONDS.get(short.get(unit) or canonical(unit), np.nan) for count, unit in parts]
    return sum(seconds) if seconds else np.nan
