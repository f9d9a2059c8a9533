"""A query's constant as a value of a column's kind, and a computed value as the column would write it."""

import re

import numpy as np

from walktalk.errors import WalktalkError
from walktalk.graph.details import Conventions
from walktalk.graph.kinds.dates import date_text, parse_dates, year_starts
from walktalk.graph.kinds.decide import TRUTHS
from walktalk.graph.kinds.durations import HEADING_FIX, UNSURE, duration_text, parse_durations
from walktalk.graph.kinds.numbers import amount_parts, both_readings, scaled
from walktalk.graph.kinds.parsed import Format, Span, Texts
from walktalk.graph.kinds.units import SECONDS, converted, is_currency
from walktalk.graph.lazy import pl

Constant = str | int | float | bool


def parse_constant(constant: Constant, form: Format) -> Span:
    """What a constant stands for in a column of this format. The error's message does not name the column.

    >>> parse_constant("1.5 kg", Format("number", "g")), parse_constant("1980s", Format("year"))
    (Span(low=1500.0, high=1500.0), Span(low=1980, high=1990))
    """
    if isinstance(constant, str):
        constant = _plain(constant.strip(), form)
    if not isinstance(constant, str) and not abs(constant) < 1e308:
        raise WalktalkError("the constant is not a finite number")
    if form.kind in ("year", "date") and (decade := re.fullmatch(r"([0-9]{3}0)'?s", str(constant))):
        years = Span(int(decade[1]), int(decade[1]) + 10)
        return years if form.kind == "year" else Span(*year_starts(np.array(years, dtype=float)).tolist())
    if form.kind == "date":
        return _date(constant, form)
    if form.kind == "truth" and str(constant).lower() in TRUTHS:
        value = TRUTHS[str(constant).lower()]
    elif isinstance(constant, str):
        value = _duration(constant, form) if form.kind == "duration" else _amount(constant, form)
    elif form.clock and constant:
        raise WalktalkError(
            f"{constant} has no unit; write it as the column does, as in {duration_text(5400, form.clock)}"
        )
    else:
        value = constant
    return Span(value, value)


def written(number: float, form: Format) -> str:
    """
    >>> written(1250.5, Format("number", "$")), written(12, Format("number", "%")), written(2001, Format("year"))
    ('$1,250.50', '12%', '2001')
    """
    if form.kind == "date":
        return date_text(number)
    if form.kind == "duration" and (form.clock or not form.unit):
        return duration_text(number, form.clock)
    decimals = 2 if abs(number) >= 1 or not number else 3 - int(np.floor(np.log10(abs(number))))
    digits = f"{abs(number):{'' if form.kind == 'year' else ','}.{decimals}f}"
    digits = digits.removesuffix(".00") if is_currency(form.unit) and decimals == 2 else digits.rstrip("0").rstrip(".")
    digits += {0: "", 3: " thousand", 6: " million", 9: " billion", 12: " trillion"}[form.magnitude]
    sign = "-" * (number < 0)
    if is_currency(form.unit) and not form.unit[-1].isalpha():
        return f"{sign}{form.unit}{digits}"
    return f"{sign}{digits}{'' if form.unit in ('', '%', '°') else ' '}{form.unit}"


def _plain(text: str, form: Format) -> Constant:
    """The number that a text of plain digits is. An integer stays exact."""
    if re.fullmatch(r"[-+]?[0-9]{1,300}", text):
        return int(text)
    return float(text) if form.decimal == "point" and re.fullmatch(r"-?[0-9]+\.[0-9]+", text) else text


def _alone(text: str, form: Format) -> Texts:
    one = np.ones(1, dtype=np.int64)
    return Texts("", pl.Series([text]), one, 0 * one, pl.Series([""]), Conventions(form.dates))


def _date(constant: Constant, form: Format) -> Span:
    if not isinstance(constant, str | bool) and constant == int(constant) and 0 < constant < 10_000:
        return Span(*year_starts(np.array([constant, constant + 1], dtype=float)).tolist())
    parsed = parse_dates(_alone(str(constant), form))
    if parsed.format.doubt:
        raise WalktalkError(f"day and month cannot be told apart in {constant!r}; write it as year-month-day")
    if np.isnan(parsed.numbers[0]) or parsed.ends is None:
        raise WalktalkError(f"{constant!r} is not a date")
    return Span(float(parsed.numbers[0]), float(parsed.ends[0]))


def _duration(text: str, form: Format) -> float:
    parsed = parse_durations(_alone(text, form), form.clock)
    seconds = float(parsed.numbers[0])
    if np.isnan(seconds):
        return _amount(text, form)
    if form.clock == UNSURE and not re.fullmatch("-?[0-9]+:[0-9]+", text):
        raise WalktalkError(
            f"its cells could be hours or minutes; write {text!r} as they are written, or {HEADING_FIX}"
        )
    if not form.clock and parsed.format.clock == UNSURE:
        raise WalktalkError(f"{text!r} could be hours or minutes; write it with its unit")
    return float(f"{seconds / SECONDS.get(form.unit, 1):.14g}")


def _amount(text: str, form: Format) -> float:
    parts = amount_parts(pl.Series([text]))
    point, comma = both_readings(parts["digits"])
    if form.decimal == "comma" and None not in (point[0], comma[0]) and point[0] != comma[0]:
        raise WalktalkError(f"{text!r} could be {point[0]} or {comma[0]}; give it as a plain number")
    numbers, units = scaled(parts, point.fill_null(comma), form.magnitude)
    if np.isnan(numbers[0]) or (form.kind in ("year", "truth") and units[0]):
        raise WalktalkError(f"{text!r} is not a {'truth value' if form.kind == 'truth' else form.kind}")
    if not units[0] or (not form.unit and not form.clock and is_currency(units[0])):
        return float(numbers[0])  # a column of bare prices is taken to be in the currency that is asked about
    if not form.unit:
        raise WalktalkError(f"its unit is not known, so it cannot be compared with {text!r}; give a plain number")
    if (amounts := converted(numbers, units[0], form.unit)) is None:
        raise WalktalkError(f"it is in {form.unit}, which cannot be compared with {text!r}")
    return float(amounts[0])
