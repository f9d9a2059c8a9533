"""Numbers in a message, in digits or in words, with their units."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from text_to_num import find_numbers

Span = tuple[int, int]

_SIZES = {"dozen": 12.0, "hundred": 1e2, "grand": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_SIZES |= {"trillion": 1e12, "k": 1e3, "mil": 1e6, "mn": 1e6, "bn": 1e9, "M": 1e6, "B": 1e9}
_TIMES = {"once": 1.0, "twice": 2.0, "thrice": 3.0, "a couple of": 2.0}
_SPELLINGS = {
    "%": "%|percent|per cent|pct",
    "$": "$|usd|dollar|dollars|buck|bucks",
    "€": "€|eur|euro|euros",
    "£": "£|gbp|quid",
    "¥": "¥|yen",
    "₹": "₹|inr|rupee|rupees",
    "ms": "ms|millisecond|milliseconds",
    "seconds": "s|sec|secs|second|seconds",
    "minutes": "min|mins|minute|minutes",
    "hours": "h|hr|hrs|hour|hours",
    "days": "day|days",
    "weeks": "week|weeks|wks",
    "months": "month|months",
    "years": "year|years|yr|yrs",
    "kg": "kg|kgs|kilo|kilos|kilogram|kilograms",
    "g": "g|gram|grams",
    "lb": "lb|lbs|pound|pounds",
    "oz": "oz|ounce|ounces",
    "tonnes": "tonne|tonnes",
    "km²": "km²|km2|sq km|square km|square kilometres|square kilometers",
    "m²": "m²|m2|sqm|sq m|square metres|square meters",
    "mi²": "sq mi|square miles",
    "ft²": "sqft|sq ft|square feet",
    "km": "km|kms|kilometre|kilometres|kilometer|kilometers",
    "m": "m|metre|metres|meter|meters",
    "cm": "cm|centimetres|centimeters",
    "mm": "mm|millimetres|millimeters",
    "mi": "mi|mile|miles",
    "ft": "ft|foot|feet",
    "in": "inch|inches",
    "l": "l|litre|litres|liter|liters",
    "km/h": "km/h|kph|kmh",
}
_SYMBOLS = "mg ml mph kB MB GB TB kW kWh MW kcal hp cc ha acres °C °F"
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split("|")}
_UNITS |= {symbol.lower(): symbol for symbol in _SYMBOLS.split()}

_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_SIZE = "dozen|hundred|thousand|million|billion|trillion"
_SPAN_OF_TIME = "minute|hour|day|week|month|year"
_AMOUNT = re.compile(
    rf"""(?<![\w.])(?P<minus>[-\u2212]|minus\ |negative\ )?(?P<currency>[$€£¥₹]\ ?)?
    (?: (?P<digits>(?:\d{{1,3}}(?:,\d{{3}}){{1,6}}(?!\d)|\d{{1,20}})(?:\.\d{{1,20}})?|\.\d{{1,20}})
      | (?P<half_of>half\ (?:an?\ )?)(?=(?:{_SIZE}|{_UNIT})\b)
      | (?:an?\ )?(?=(?:{_SIZE})\b) | an?\ (?=(?:{_SPAN_OF_TIME}|kilo|mile|metre|meter|dollar)\b) )
    (?P<half>\ and\ a\ half)?
    (?:\ ?(?P<size>{_SIZE}|grand|k|mil|mn|bn|(?-i:M|B))\b)?\+?
    (?:[-\ ]?(?P<unit>{_UNIT})(?![\w'])(?P<and_half>\ and\ a\ half)?
       (?:(?:(?<=h)|(?<=hr)|(?<=hour)|(?<=hours))(?:\ and)?\ ?(?P<minutes>\d\d?)\ ?(?:minutes?|mins?|m)\b)?)?
    \+?(?!\w|\.\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD = re.compile(r"\w+|(?!(?<=ty)-\w)[^\w\s]")  # the hyphen of "twenty-five" is as good as a space
_CLOCK = re.compile(r"(?<![\w:])(\d{1,3}):([0-5]\d):([0-5]\d)(?![\w:])")
_AGES = re.compile(r"\b(?:their|his|her) ([1-9]0)'?s\b", re.IGNORECASE)
_REPEATS = re.compile(rf"\b(?:{'|'.join(_TIMES)})\b", re.IGNORECASE | re.ASCII)
_ORDINAL = re.compile(r"\b(\d{1,9})(?:st|nd|rd|th)\b", re.IGNORECASE)


class _Token(NamedTuple):
    """A word, as text2num takes it."""

    word: str
    span: Span
    is_unit: bool

    def text(self) -> str:
        return self.word

    def nt_separated(self, previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return self.is_unit


def in_digits(text: str) -> tuple[str, list[int], list[int]]:
    """The text with its number words in digits, and where each of its characters starts and ends in the original.

    >>> in_digits("the third of twenty five")[0]
    'the 3rd of 25'
    """
    tokens: list[_Token] = []
    for match in _WORD.finditer(text):
        word, before = match[0].lower(), tokens[-1].word if tokens else ""
        is_unit = word == "seconds" or (word == "second" and (before == "per" or before.isdigit()))
        tokens.append(_Token(word, match.span(), is_unit or not word.isascii()))
    digits, starts, ends, at = "", list[int](), list[int](), 0
    for found in find_numbers(tokens, "en", 0):
        if found.end - found.start == 1 and tokens[found.start].word in (*_SIZES, "o"):
            continue  # the size in "3 million" or "half a million"
        start, end = tokens[found.start].span[0], tokens[found.end - 1].span[1]
        digits += text[at:start] + found.text
        starts += [*range(at, start), *[start] * len(found.text)]
        ends += [*range(at + 1, start + 1), *[end] * len(found.text)]
        at = end
    return digits + text[at:], [*starts, *range(at, len(text))], [*ends, *range(at + 1, len(text) + 1)]


def ordinals(text: str) -> Iterator[tuple[Span, float]]:
    return ((match.span(), float(match[1])) for match in _ORDINAL.finditer(text))


def amounts(text: str) -> Iterator[tuple[Span, list[float], str]]:
    """Each amount's place, number and unit. "In their 30s" has two numbers, 30 and 39."""
    for match in _AGES.finditer(text):
        yield (match.start(1), match.end()), [float(match[1]), float(match[1]) + 9], ""
    for match in _CLOCK.finditer(text):
        yield match.span(), [3600.0 * int(match[1]) + 60 * int(match[2]) + int(match[3])], "seconds"
    for match in _REPEATS.finditer(text):
        yield match.span(), [_TIMES[match[0].lower()]], ""
    found = [match for match in _AMOUNT.finditer(text) if match["digits"] or match["size"] or match["unit"]]
    for match, following in zip(found, [*found[1:], None], strict=False):
        number, unit = _value(match)
        if following and not match["size"] and _is_range(text, match, following):
            # "10-20 kg" and "2 to 3 million" name the unit and the size once, for both ends.
            last, last_unit = _value(following)
            if number * _size(following) <= last and unit in ("", last_unit, match["currency"]):
                number, unit = number * _size(following), unit or last_unit
        yield match.span(), [number], unit


def _is_range(text: str, first: re.Match[str], last: re.Match[str]) -> bool:
    link = text[first.end() : last.start()].strip()
    return link in ("-", "\u2013", "to") or (link == "and" and text[: first.start()].lower().endswith("between "))


def _size(match: re.Match[str]) -> float:
    size = match["size"] or ""
    if match["currency"] and match["unit"] == "m":  # $5m
        return 1e6
    return _SIZES.get(size) or _SIZES.get(size.lower(), 1.0)


def _value(match: re.Match[str]) -> tuple[float, str]:
    number = float(match["digits"].replace(",", "")) if match["digits"] else 0.5 if match["half_of"] else 1.0
    number = (number + 0.5 * bool(match["half"] or match["and_half"])) * _size(match) * (-1 if match["minus"] else 1)
    unit = (match["currency"] or "").strip() or _UNITS.get((match["unit"] or "").lower(), "")
    if match["minutes"] and unit == "hours":
        number, unit = 60 * number + int(match["minutes"]), "minutes"
    return (round(number, 6) if match["size"] else number), unit
