"""Dates and times, as seconds since 1970. Polars reads those in digits, and dateutil those with a month's name."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from dateutil import parser
from dateutil.relativedelta import relativedelta

from walktalk.graph.batches import sliced
from walktalk.graph.details import DECLARED_KINDS
from walktalk.graph.kinds.parsed import Floats, Format, Parsed, Texts, floats, matching, settled
from walktalk.graph.lazy import pl

EPOCH = datetime(1970, 1, 1)
DAY = 86400.0
PIVOT = 69  # a year of two digits is 19xx from here on, and 20xx below, as in POSIX

YEAR_FIRST = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = (
    r"(?:(?:T|,? )(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9](?:\.[0-9]+)?))?"
    r"(?: ?(?P<half>[AaPp])\.?[Mm]\.?)?)?(?: ?(?:Z|UTC|GMT))?"
)
_ZONE = r"(?: ?(?P<side>[-+])(?P<zone_hours>[01][0-9])(?::?(?P<zone_minutes>[0-5][0-9]))?)?"
_IN_DIGITS = (
    r"^(?P<a>[0-9]{4}|[0-9]{1,2})(?P<mark>[-/]|\. ?)(?P<b>[0-9]{1,2})(?P<again>[-/]|\. ?)(?P<c>[0-9]{4}|[0-9]{1,2})"
    rf"{_TIME}{_ZONE}$"
)
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_YEAR = r"(?:1[0-9]|2[0-2])[0-9]{2}"
_SPELLED = rf"(?i)^.{{0,16}}(?:\b{MONTH}\b.{{0,24}}\b{_YEAR}\b|\b{_YEAR}.{{1,4}}\b{MONTH}\b).{{0,24}}$"
_SPELLED += rf"|^[0-9]{{1,2}}[- ]{MONTH}[- ][0-9]{{2}}$"
_PERIOD = rf"^(?:{_YEAR}(?:[-/][01][0-9]|[- ]?Q[1-4])?|(?:[01]?[0-9][/.-]|Q[1-4][- /]?){_YEAR})$"


class _Calendar(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """dateutil's own choice of century depends on today's date, and an answer must not."""
        return year if year >= 100 or century_specified else year + (1900 if year >= PIVOT else 2000)


class _Numeric(NamedTuple):
    """Dates in digits under each order of day and month. NaN where a text is no date in that order."""

    day_first: Floats
    month_first: Floats
    lengths: Floats  # of the day, minute or second that is named
    offsets: Floats  # of the zone from UTC
    short_year: bool


def seconds_of(moment: datetime) -> float:
    return (moment.replace(tzinfo=None) - EPOCH).total_seconds()


def date_text(seconds: float) -> str:
    """
    >>> date_text(86400.0), date_text(90000.0)
    ('1970-01-02', '1970-01-02 01:00:00')
    """
    return (EPOCH + timedelta(seconds=round(seconds))).isoformat(" ").removesuffix(" 00:00:00")


def year_starts(years: Floats) -> Floats:
    """The first second of each year."""
    known = np.abs(years) < 1e6
    starts = np.full(len(years), np.nan)
    starts[known] = (years[known].astype(np.int64) - 1970).astype("datetime64[Y]").astype("datetime64[s]").astype(float)
    return starts


def parse_dates(texts: Texts) -> Parsed:
    """Every cell as the start of the period that it names."""
    exact = (texts.declared == DECLARED_KINDS.index("date")) & (texts.exact != "").to_numpy()
    shown = texts.exact.zip_with(pl.Series(exact), texts.shown)
    numeric = _numeric(shown)
    by_day, by_month = ~np.isnan(numeric.day_first), ~np.isnan(numeric.month_first)
    open_ = by_day & by_month & (numeric.day_first != numeric.month_first)
    votes = _votes(numeric)
    order = settled(votes, texts.conventions.dates, lambda: texts.neighbours().dates if open_.any() else None)
    notes, doubt = [], ""
    if order is None and open_.any():
        example = shown.filter(open_)[0]
        if not any(votes.values()) and matching(shown.filter(open_), r"^[0-9]+\.").all():
            order = "day-first"
            notes.append(f"{example} is read day first, as dates with dots are; --dates month-first reads it otherwise")
        else:
            doubt = f"day and month cannot be told apart in {example}; say which with --dates day-first or month-first"
    local = np.where(by_day & ((order == "day-first") | ~by_month), numeric.day_first, numeric.month_first)
    ends, offsets = local + numeric.lengths, numeric.offsets
    rest = np.flatnonzero(np.isnan(local) & matching(shown, f"{_PERIOD}|{_SPELLED}"))
    if not _are_seasons(worded := shown.gather(rest).to_list()):
        for at, text in zip(rest.tolist(), worded, strict=True):
            local[at], ends[at], offsets[at] = _period(text) or _spelled(text)
    if numeric.short_year or any(not re.search("[0-9]{4}", text) for text in worded):
        notes.append(f"years of two digits are read as 19{PIVOT} to 20{PIVOT - 1}")
    form = Format("date", dates=order, note="; ".join(notes), doubt=doubt)
    return Parsed(form, local - offsets, ends=ends - offsets, local=local if offsets.any() else None)


def proven_order(shown: pl.Series) -> str | None:
    """The order of day and month that some of these texts must have, unless others must have the other."""
    return settled(_votes(_numeric(shown)), None, lambda: None)


def _votes(numeric: _Numeric) -> dict[str, bool]:
    by_day, by_month = ~np.isnan(numeric.day_first), ~np.isnan(numeric.month_first)
    return {"day-first": bool((by_day & ~by_month).any()), "month-first": bool((by_month & ~by_day).any())}


def _numeric(shown: pl.Series) -> _Numeric:
    a, b, c, half = pl.col("a"), pl.col("b"), pl.col("c"), pl.col("half").str.to_lowercase()

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64).fill_null(0)

    year_first, short = a.str.len_bytes() == 4, (a.str.len_bytes() < 4) & (c.str.len_bytes() == 2)
    padded = (a.str.len_bytes() == 2) & (b.str.len_bytes() == 2)  # 1.2.10 is a version, and 3-1-12 a team's record
    fits = (pl.col("mark") == pl.col("again")) & (number("hour") < 24)
    fits &= year_first | (c.str.len_bytes() == 4) | (short & (padded | (pl.col("mark") == "/")))
    year = (
        pl.when(short).then(pl.when(number("c") >= PIVOT).then(pl.lit("19")).otherwise(pl.lit("20")) + c).otherwise(c)
    )
    hour = pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * (half == "p"))
    time = 3600 * hour + 60 * number("minute") + number("second")

    def moment(month: pl.Expr, day: pl.Expr) -> pl.Expr:
        iso = pl.when(year_first).then(a + "-" + b + "-" + c).otherwise(year + "-" + month + "-" + day)
        return pl.when(fits).then(iso.str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64) * DAY + time)

    zone = (3600 * number("zone_hours") + 60 * number("zone_minutes")) * (1 - 2 * pl.col("side").eq_missing("-"))
    read = {
        "day_first": moment(b, a),
        "month_first": moment(a, b),
        "lengths": pl.when(pl.col("hour").is_null()).then(DAY).when(pl.col("second").is_null()).then(60).otherwise(0),
        "offsets": zone,
        "short_year": (short & fits).fill_null(False),
    }
    parts = (part.to_series().str.extract_groups(_IN_DIGITS).struct.unnest() for part in sliced(shown.to_frame()))
    found = pl.concat(part.select(**read) for part in parts)
    day_first, month_first, lengths, offsets = (floats(found[name]) for name in _Numeric._fields[:4])
    return _Numeric(day_first, month_first, lengths, offsets, found["short_year"].any())


def _are_seasons(texts: list[str]) -> bool:
    """Whether texts such as 2008-09 and 2009-10 each run into the next year, and so name no month."""
    pairs = [found for text in texts if (found := re.fullmatch(r"([0-9]{4})[-/]([0-9]{2})", text))]
    return len(pairs) > 1 and all((int(pair[1]) + 1) % 100 == int(pair[2]) for pair in pairs)


def _period(text: str) -> tuple[float, float, float] | None:
    """The start, the end and no zone, for 2020, 2020-05, 5/2020 or Q2 2020."""
    if not re.fullmatch(_PERIOD, text):
        return None
    year = re.findall(_YEAR, text)[0]
    within = int(re.sub("[^0-9]", "", text.replace(year, "", 1)) or -1)
    month, months = (1, 12) if within < 0 else (3 * within - 2, 3) if "Q" in text else (within, 1)
    if not 1 <= month <= 12:
        return np.nan, np.nan, 0
    start = datetime(int(year), month, 1)
    return seconds_of(start), seconds_of(start + relativedelta(months=months)), 0


def _spelled(text: str) -> tuple[float, float, float]:
    """The start, the end and the zone's offset of a date with a month's name. Two defaults show what it leaves out."""
    try:
        start, other = (
            parser.parse(text, _Calendar(), default=default, tzinfos=lambda name, offset: offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2, 1))
        )
    except (ValueError, OverflowError):
        return np.nan, np.nan, 0
    if (start.year, start.month) != (other.year, other.month):
        return np.nan, np.nan, 0
    length = relativedelta(months=1) if start.day != other.day else relativedelta(days=int(start.hour != other.hour))
    return seconds_of(start), seconds_of(start + length), (start.utcoffset() or timedelta()).total_seconds()
