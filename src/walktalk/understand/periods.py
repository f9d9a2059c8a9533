"""Dates and periods in a message whose numbers are in digits, each as its first and last day."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta

Span = tuple[int, int]
Days = tuple[date, date]
Meaning = Callable[[re.Match[str], date], list[Days]]

_MONTHS = {name.lower(): number for number, names in enumerate(parserinfo.MONTHS, 1) for name in names}
_DECADES = ["twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties"]
_LENGTHS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
    "decade": relativedelta(years=10),
    "century": relativedelta(years=100),
}
_STEPS = {"this": 0, "current": 0, "last": -1, "previous": -1, "next": 1}
_DAYS = {"today": 0, "tonight": 0, "now": 0, "yesterday": -1, "tomorrow": 1}

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b"
_YEAR = r"(?P<year>(?:1\d|2[0-2])\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_STEP = rf"(?P<step>{'|'.join(_STEPS)})"
_OF_YEAR = rf"(?:\.?,? (?:of )?|-)(?:{_YEAR}|{_STEP} year)"
_LENGTH = rf"(?P<length>{'|'.join(_LENGTHS)})"
# Most messages have no period, and one search for this spares them a search for each form.
_IN_EVERY_FORM = re.compile(
    rf"\b(?:{'|'.join([*_MONTHS, *_LENGTHS, *_DAYS, *_DECADES, 'half'])})s?\b|\d[-/.]\d|[qh][1-4]|0['\u2019]?s"
)
_MONTH_ALONE = re.compile(rf"\b{_MONTH}", re.IGNORECASE | re.ASCII)
_LEADS_TO_MONTH = re.compile(r"\b(?:in|of|since|during|from|to|until|before|after|and|or|for|about|between) $", re.I)


def periods(text: str, today: date) -> Iterator[tuple[Span, list[Days]]]:
    """Each period's place and meanings, the most specific forms first. 3/4/2021 has two meanings."""
    for pattern, meaning in _FORMS if _IN_EVERY_FORM.search(text.lower()) else ():
        for match in pattern.finditer(text):
            try:
                meanings = meaning(match, today)
            except (ValueError, OverflowError):  # 31 February, or a million years ago
                continue
            if meanings:
                yield (match.start("span"), match.end()), meanings


def months(text: str) -> Iterator[tuple[Span, float]]:
    """Months with no year. "May" and "Jan" are also a verb and a name, so they need a word such as "in" before."""
    for match in _MONTH_ALONE.finditer(text):
        name = match[0].lower()
        if (len(name) > 3) or _LEADS_TO_MONTH.search(text, max(match.start() - 10, 0), match.start()):
            yield match.span(), float(_MONTHS[name])


def _from(first: date, length: str, count: int = 1) -> Days:
    return first, first + _LENGTHS[length] * count - timedelta(1)


def _around(day: date, length: str) -> Days:
    """The calendar week, month and so on that a day is in. A week starts on Monday."""
    firsts = {
        "day": day,
        "week": day - timedelta(day.weekday()),
        "month": day.replace(day=1),
        "quarter": date(day.year, day.month - (day.month - 1) % 3, 1),
        "year": date(day.year, 1, 1),
        "decade": date(day.year // 10 * 10 or 1, 1, 1),
        "century": date(day.year // 100 * 100 or 1, 1, 1),
    }
    return _from(firsts[length], length)


def _year(match: re.Match[str], today: date) -> int:
    parts = match.groupdict()
    return int(parts["year"]) if parts.get("year") else today.year + _STEPS[(parts.get("step") or "this").lower()]


def _date(match: re.Match[str], today: date) -> list[Days]:
    month, day = match["month"].lower(), match.groupdict().get("day")
    first = date(_year(match, today), _MONTHS.get(month) or int(month), int(day or 1))
    return [_from(first, "day" if day else "month")]


def _either_order(match: re.Match[str], today: date) -> list[Days]:
    one, other = int(match["one"]), int(match["other"])
    orders = dict.fromkeys([(one, other), (other, one)])
    return [_from(date(int(match["year"]), month, day), "day") for month, day in orders if month <= 12]


def _part_of_year(match: re.Match[str], today: date) -> list[Days]:
    quarters = 2 if re.search(r"half|h\d", match[0].lower()) else 1
    first = date(_year(match, today), 3 * quarters * (int(match["part"]) - 1) + 1, 1)
    return [_from(first, "quarter", quarters)]


def _decade(match: re.Match[str], today: date) -> list[Days]:
    written = match["decade"].lower()
    year = 20 + 10 * _DECADES.index(written) if written in _DECADES else int(written)
    if year < 100:  # the latest such decade that has begun
        year += (today.year - year) // 100 * 100
    return [_from(date(year, 1, 1), "century" if year % 100 == 0 and year < 2000 else "decade")]


def _century(match: re.Match[str], today: date) -> list[Days]:
    return [_around(date(100 * int(match["count"]) - 50, 1, 1), "century")]


def _named_day(match: re.Match[str], today: date) -> list[Days]:
    return [_from(today + timedelta(_DAYS[match["span"].lower()]), "day")]


def _nearest_month(match: re.Match[str], today: date) -> list[Days]:
    first, step = date(today.year, _MONTHS[match["month"].lower()], 1), _STEPS[match["step"].lower()]
    is_on_that_side = (first.month - today.month) * step > 0
    return [_from(first if is_on_that_side else first + relativedelta(years=step), "month")]


def _calendar(match: re.Match[str], today: date) -> list[Days]:
    length = match["length"].lower()
    return [_around(today + _LENGTHS[length] * _STEPS[match["step"].lower()], length)]


def _rolling(match: re.Match[str], today: date) -> list[Days]:
    length = _LENGTHS[match["length"].lower()] * int(match["count"] or 1)
    return [(today, today + length) if match["side"].lower() in ("next", "coming") else (today - length, today)]


def _ago(match: re.Match[str], today: date) -> list[Days]:
    """ "3 years ago" is that whole year, but "more than 3 years ago" is measured from one day."""
    length = match["length"].lower()
    day = today - _LENGTHS[length] * int(match["count"] or 1)
    return [_around(day, "day" if match["compared"] else length)]


def _form(pattern: str, meaning: Meaning, before: str = "") -> tuple[re.Pattern[str], Meaning]:
    return re.compile(rf"\b{before}(?P<span>{pattern})\b", re.IGNORECASE | re.ASCII), meaning


_FORMS = [
    _form(rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:[T ]\d\d:\d\d(?::\d\d)?)?", _date),
    _form(rf"(?P<one>\d\d?)[-/.](?P<other>\d\d?)[-/.]{_YEAR}", _either_order),
    _form(rf"{_DAY}(?: of |[- ]){_MONTH}{_OF_YEAR}", _date),
    _form(rf"{_MONTH}\.? (?:the )?{_DAY}{_OF_YEAR}", _date),
    _form(rf"{_MONTH}{_OF_YEAR}", _date),
    _form(rf"{_YEAR}[-/](?P<month>[01]\d)", _date),
    _form(rf"(?P<month>[01]?\d)/{_YEAR}", _date),
    _form(
        rf"{_DAY}(?: of)? {_MONTH}", _date, before="(?:on|since|before|after|until|from|by|between|and|to) (?:the )?"
    ),
    _form(rf"{_MONTH}\.? (?:the )?{_DAY}", _date),
    _form(rf"[qh](?P<part>[1-4]){_OF_YEAR}", _part_of_year),
    _form(rf"{_YEAR}[- ]?q(?P<part>[1-4])", _part_of_year),
    _form(rf"(?P<part>[1-4])(?:st|nd|rd|th) (?:quarter|half){_OF_YEAR}", _part_of_year),
    _form(r"q(?P<part>[1-4])", _part_of_year),
    _form(r"(?P<decade>(?:1\d|20|\b)\d0)['\u2019]?s", _decade, before="(?<!their )(?<!his )(?<!her )"),
    _form(rf"(?P<decade>{'|'.join(_DECADES)})", _decade, before="(?<!their )(?<!his )(?<!her )"),
    _form(r"(?P<count>\d\d?)(?:st|nd|rd|th)[- ]century", _century),
    _form(rf"(?P<side>past|last|previous|next|coming) (?P<count>\d+) {_LENGTH}s?", _rolling),
    _form(rf"(?P<side>past|coming|(?<=in the )last)(?P<count>) {_LENGTH}", _rolling),
    _form(rf"{_STEP} {_LENGTH}", _calendar),
    _form(rf"{_STEP} {_MONTH}", _nearest_month),
    _form(rf"(?:(?P<count>\d+)|a) {_LENGTH}s? ago", _ago, before="(?P<compared>(?:than|over|under|least|most) )?"),
    _form("|".join(_DAYS), _named_day),
]
