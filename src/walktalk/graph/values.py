"""Which nodes look like numbers, dates or truth values. A walk may end in one, but never passes through it.

This goes by a text's looks alone, as a graph is built. What a value is worth is decided by its column, in `kinds/`.
"""

import re

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
DATE = re.compile(
    r"(?:1\d|20)\d\d|\d{4}-\d\d(?:-\d\d(?:[T ][\d:.+Z-]+)?)?|\d{1,4}([-/.])\d\d?\1\d{1,4}|\d+ (?:BCE?|AD|CE)"
    rf"|(?:\d\d?(?:st|nd|rd|th)? )?{_MONTH} (?:\d\d?(?:st|nd|rd|th)?,? )?\d{{4}}",
    re.IGNORECASE,
)
# With its currency or unit: $4.50, 1,200 km, 12%, EUR 30, 3:45.
NUMBER = re.compile(r"(?:[A-Z]{3} )?[-+−~]?[^\w\s]?\.?\d[\d.,:/ ]*(?:[eE][-+]?\d+)?(?: ?[^\d\s]{1,12}[23]?)?")
TRUTH = re.compile(r"true|false|yes|no", re.IGNORECASE)
LONGEST = 40  # characters


def looks_like_value(text: str) -> bool:
    """
    >>> [looks_like_value(text) for text in ("12", "TRUE", "1.8 m", "3 May 2020", "Apollo 13", "12 Angry Men")]
    [True, True, True, True, False, False]
    """
    return len(text) <= LONGEST and any(pattern.fullmatch(text) for pattern in (NUMBER, DATE, TRUTH))
