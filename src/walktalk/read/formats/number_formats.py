"""A workbook's number as the sheet shows it, and the exact value behind that."""

import datetime as dt
import math
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from xlfmt import format_value  # type: ignore[import-untyped]

DAY = 86_400  # seconds
_DAYS_IN_A_YEAR = 366
_LONGEST_CODE = 255  # characters, as in Excel
_DATE, _DATE_AND_TIME = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"

# The formats that a file gives only by number (ECMA-376, 18.8.30). Where the reader's country decides how one looks, a
# date is shown in ISO 8601 and an amount without its currency.
_BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?"}
_BUILT_IN |= {13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM"}
_BUILT_IN |= {20: "h:mm", 21: "h:mm:ss", 22: _DATE_AND_TIME, 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0"}
_BUILT_IN |= {48: "##0.0E+0"} | dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], _DATE)
_BUILT_IN |= dict.fromkeys(range(32, 36), "h:mm:ss")
_BUILT_IN |= dict.fromkeys([5, 6, 37, 38, 41, 42], "#,##0") | dict.fromkeys([7, 8, 39, 40, 43, 44], "#,##0.00")

_LITERAL = r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]'  # quoted or escaped text, padding, a colour or a locale
_LITERALS = re.compile(_LITERAL + "|general|e[-+]|am/pm|a/p", re.IGNORECASE)
_BARE_DOT = re.compile(rf"({_LITERAL})|\.(?!0)", re.IGNORECASE)
_SYSTEM_DATE = re.compile(r"\[\$-(?:F800|x-sysdate)\]", re.IGNORECASE)
_CODE = re.compile(r"[^.,%/]*(?:00|[0#][-() ]+[0#])[^.,%/]*")  # 00000, or (###) ###-####


class Shown(NamedTuple):
    text: str
    kind: str = ""  # as `Grid.exact` takes them; empty leaves the kind to the text's looks
    exact: str = ""


def show_number(saved: str, number_format: str | int, from_1904: bool = False) -> Shown:
    """
    >>> show_number("0.125", "0%")
    Shown(text='13%', kind='number', exact='0.125')
    >>> show_number("1.5625", "[h]:mm")
    Shown(text='37:30', kind='duration', exact='135000')
    """
    if not math.isfinite(number := float(saved)):
        return Shown("")
    # Excel works to 15 digits, so 0.1 + 0.2 is 0.3. A long whole number may be an id, and keeps all of its own.
    digits = str(int(saved)) if saved.isdecimal() else f"{number + 0.0:.15g}"
    plain = Shown(digits, "number", format(Decimal(digits), "f"))
    code, kind = _understood(number_format)
    if kind == "general":
        return plain
    if kind == "hidden":
        return Shown("")
    try:
        if kind == "date":
            moment = _moment(number, from_1904)
            exact = moment.isoformat().removesuffix("T00:00:00")
            return Shown(_formatted(number, code, from_1904), kind, exact)
        if kind in ("duration", "time"):
            text = "-" * (number < 0) + _formatted(abs(number), code, from_1904)
            # A time of day is the time since midnight, also where the cell holds a date that its format leaves out.
            days = number % 1 if kind == "time" and number > _DAYS_IN_A_YEAR else number
            return Shown(text, "duration", f"{days * DAY:.3f}".rstrip("0").rstrip("."))
        text = _formatted(float(digits) if len(digits) < 16 or not digits.isdecimal() else int(digits), code, from_1904)
    except (ArithmeticError, ValueError, LookupError):  # where Excel fills the cell with #####, or a broken format
        return plain
    if kind == "code":
        return Shown(text, "text", text)
    return plain._replace(text=text) if any(map(str.isdecimal, text)) else Shown(text)  # "Yes";"Yes";"No"


def show_date(saved: str, number_format: str | int) -> Shown:
    """A cell that was saved in ISO 8601, as Strict Open XML does, and not as a count of days."""
    try:
        moment = dt.datetime.fromisoformat(saved).replace(tzinfo=None)
    except ValueError:
        return Shown(saved)
    days = (moment - dt.datetime(1899, 12, 30)) / dt.timedelta(days=1)
    if days < 61 or _understood(number_format)[1] not in ("date", "time", "duration"):
        exact = moment.isoformat().removesuffix("T00:00:00")
        return Shown(exact.replace("T", " "), "date", exact)
    return show_number(repr(days), number_format)


def hides_cell(number_format: str | int) -> bool:
    """Whether this is the format `;;;`, with which people blank a cell and keep its value."""
    return _understood(number_format)[1] == "hidden"


def _formatted(number: float, code: str, from_1904: bool) -> str:
    """The cell's text, without the spaces that line up a column."""
    text = " ".join(format_value(number, code, date1904=from_1904).split())
    if not any(map(str.isalnum, text)):
        raise ValueError("a zero shown as a blank or a dash would be taken for an empty cell")
    return text


def _moment(days: float, from_1904: bool) -> dt.datetime:
    if days < (0 if from_1904 else 1):
        raise ValueError("before the calendar's first day")
    # The 1900 system counts a 29 February 1900, which never was.
    start = dt.datetime(1904, 1, 1) if from_1904 else dt.datetime(1899, 12, 30 if days >= 60 else 31)
    return start + dt.timedelta(seconds=round(days * DAY))


@lru_cache(maxsize=1024)
def _understood(number_format: str | int) -> tuple[str, str]:
    """The code to format with, and what it shows: general, hidden, number, code, date, time or duration."""
    code = _BUILT_IN.get(number_format, "") if isinstance(number_format, int) else number_format
    if code.lower() in ("", "general", "@") or len(code) > _LONGEST_CODE:
        return code, "general"
    if code.strip() == ";;;":
        return code, "hidden"
    if _SYSTEM_DATE.search(code):
        return _DATE, "date"
    symbols = _LITERALS.sub("", code).lower()
    if not re.search("[ymdhs]", symbols):
        # Excel saves a code's punctuation escaped or in quotes: 000\-00\-0000.
        first = _LITERALS.sub("", re.sub(r'\\([-() ])|"([-() ]+)"', r"\1\2", code)).partition(";")[0]
        spaced_thousands = re.search("# +#+0", first)
        return code, "code" if _CODE.fullmatch(first) and not spaced_thousands else "number"
    code = _BARE_DOT.sub(lambda found: found[1] or r"\.", code)  # xlfmt would drop the dots of dd.mm.yyyy
    if "[" in symbols or ("s" in symbols and not re.search("[ydh]", symbols)):
        return code, "duration"
    return code, "date" if re.search("[yd]", symbols) or "h" not in symbols else "time"
