"""Units and currencies: finding one in a heading, and converting between them. Pint loads only if two units meet."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

from walktalk.graph.kinds.parsed import Floats, without_noise
from walktalk.graph.labels import heading_words

MAGNITUDES = {"thousand": 3, "million": 6, "mn": 6, "mio": 6, "billion": 9, "bn": 9, "trillion": 12}
SECONDS = {"ms": 0.001, "s": 1.0, "min": 60.0, "h": 3600.0, "days": 86400.0, "weeks": 604800.0}
_CODES = "AED ARS AUD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW MXN MYR NGN NOK"
_CODES += " NZD PHP PKR PLN RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
CURRENCY_CODES = _CODES.split()
_SPELLINGS = {
    "%": "percent pct percentage",
    "$": "usd us$ dollar dollars",
    "€": "eur euro euros",
    "£": "gbp",
    "₹": "inr rs",
    "ms": "millisecond milliseconds msec",
    "s": "sec secs second seconds",
    "min": "mins minute minutes",
    "h": "hr hrs hour hours",
    "days": "day d",
    "weeks": "week wk wks",
    "years": "year yr yrs",
    "kg": "kg kgs kilo kilos kilogram kilograms",
    "g": "gram grams",
    "lb": "lb lbs",
    "km": "km kms",
    "m": "metre metres meter meters",
    "km²": "km2 sqkm",
    "m²": "m2 sqm",
    "mi": "mile miles",
    "ft": "ft feet foot",
    "in": "inch inches",
}
_CANONICAL = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
# Units that end a heading with no brackets round them. "min", "in" and "year" are left out: there they are words.
_ALSO_WORDS = {"d", "day", "week", "wk", "year", "yr", "hour", "hr", "minute", "second", "rs", "foot"}
_LAST_WORDS = _CANONICAL.keys() - _ALSO_WORDS | {"cm", "mm", "mg", "ml", "oz", "mph", "ms", "days", "weeks", "years"}
_LETTER_UNITS = {"g", "m"}
_BRACKETED_UNITS = {*_SPELLINGS, *_LAST_WORDS, "l", "L", "t", "ha", "km/h", "m/s", "°C", "°F", "kW", "kWh", "W", "MW"}
_BRACKETED_UNITS |= {"kB", "KB", "MB", "GB", "TB", "kcal", "kJ", "hp", "cc", "yd", "mi²", "acres", "tonnes"}


def canonical(unit: str) -> str:
    """One spelling of a unit.

    >>> [canonical(unit) for unit in ("Kg", "mins.", "USD", "MB")]
    ['kg', 'min', '$', 'MB']
    """
    unit = unit.strip().rstrip(".")
    return _CANONICAL.get(unit.lower() if len(unit) > 1 else unit, unit)


def is_currency(unit: str) -> bool:
    return unit.upper() in CURRENCY_CODES or unit in ("kr", "zł", "Kč") or "Sc" in map(unicodedata.category, unit)


def heading_unit(heading: str) -> tuple[str, int]:
    """The unit that a heading names, or "", and the power of ten that its cells are counted in.

    >>> [heading_unit(name) for name in ("Weight (kg)", "price_usd", "Revenue ($ millions)", "temp_min")]
    [('kg', 0), ('$', 0), ('$', 6), ('', 0)]
    """
    words = heading_words(heading)
    magnitude = next((MAGNITUDES[word.rstrip("s")] for word in words if word.rstrip("s") in MAGNITUDES), 0)
    if {"per", "by"} & set(words):  # "cases per million" and "price per kg" are neither millions nor kilograms
        words, magnitude = [], 0
    for inside in re.findall(r"[(\[](?:in )?([^()\[\]]+)[)\]]", heading):
        if money := re.fullmatch(r"([$€£¥₹]) ?([kKmMbB])", inside):
            return money[1], {"k": 3, "m": 6, "b": 9}[money[2].lower()]
        if (unit := canonical(inside)) in _BRACKETED_UNITS or (is_currency(unit) and len(unit) <= 3):
            return unit, magnitude
    if symbol := re.search(r"[%$€£¥₹]", heading):
        return symbol[0], magnitude
    if words and words[-1] in ("chf", "jpy", "cad", "aud"):
        return words[-1].upper(), magnitude
    if words and (words[-1] in _LAST_WORDS or (words[-1] in _LETTER_UNITS and len(words) > 1 and not magnitude)):
        return canonical(words[-1]), magnitude
    return "", magnitude


def is_measure(unit: str) -> bool:
    """Whether this is a currency or a unit of measurement, and not just a word that follows a number."""
    return is_currency(unit) or unit == "%" or _pint_unit(unit) is not None


def converted(numbers: Floats, unit: str, into: str) -> Floats | None:
    """The same amounts in another unit, or None if there is no fixed rate between the two.

    >>> import numpy as np
    >>> converted(np.array([1.1]), "kg", "g").tolist(), converted(np.array([1.0]), "$", "€")
    ([1100.0], None)
    """
    shorter, longer = sorted((unit, into), key=len)
    if unit == into or (len(shorter) > 2 and longer in (shorter + "s", shorter + "es")):  # "1 lap" and "20 laps"
        return numbers
    if unit in SECONDS and into in SECONDS:
        return without_noise(numbers * SECONDS[unit] / SECONDS[into])
    source, target = _pint_unit(unit), _pint_unit(into)
    if source is None or target is None or not source.is_compatible_with(target):
        return None
    return without_noise(_registry().Quantity(numbers, source).m_as(target))


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@lru_cache(1024)
def _pint_unit(unit: str) -> Any:
    """Pint's unit of that name, or None. A lone capital is more often part of a code, as in seat 12A, than a unit."""
    if is_currency(unit) or not re.fullmatch(r"(?:sq )?°?[a-zA-Zµμ]+[²³23]?(?:/[a-zA-Z]+)?", unit):
        return None
    if len(unit) == 1 and unit.isupper() and unit not in "LWV":
        return None
    from pint import PintError

    for spelling in (unit.replace("KB", "kB"), unit.lower()):
        try:
            return _registry().parse_units(re.sub(r"(?<=[a-z])([23])", r"**\1", spelling))
        except (PintError, ValueError):
            continue
    return None
