"""Numbers, amounts and periods as people write them."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from walktalk.graph.kinds.constants import parse_constant
from walktalk.graph.kinds.parsed import Format
from walktalk.understand.literals import literals

NOW = datetime(2025, 5, 14, 9, 30)  # a Wednesday


@pytest.mark.parametrize(
    ("words", "number", "unit"),
    [
        ("1,200", 1200, ""), ("-3.5", -3.5, ""), ("2.5k", 2500, ""), ("3 million", 3e6, ""), ("$40", 40, "$"),
        ("40+", 40, ""), ("15%", 15, "%"), ("two", 2, ""), ("a dozen", 12, ""), ("twenty five", 25, ""),
        ("Twenty-five", 25, ""), ("half a million", 5e5, ""), ("twice", 2, ""), ("zero", 0, ""), ("$5m", 5e6, "$"),
        ("9 minutes", 9, "minutes"), ("an hour and a half", 1.5, "hours"), ("2kg", 2, "kg"), ("700 bucks", 700, "$"),
        ("two and a half hours", 2.5, "hours"), ("half an hour", 0.5, "hours"), ("2h 30m", 150, "minutes"),
        ("thirty seconds", 30, "seconds"), ("a hundred", 100, ""), ("two hundred thousand", 2e5, ""), (".5", 0.5, ""),
    ],
)  # fmt: skip
def test_an_amount(words, number, unit):
    text = f"which have over {words} in all?"
    assert [(text[x.start : x.end], x.kind, x.number, x.unit) for x in literals(text, NOW)] == [
        (words, "number", number, unit)
    ]


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("2021-03-04", "2021-03-04", "2021-03-04"), ("March 4th, 2021", "2021-03-04", "2021-03-04"),
        ("fourth of March 2021", "2021-03-04", "2021-03-04"), ("25/12/2020", "2020-12-25", "2020-12-25"),
        ("March 2021", "2021-03-01", "2021-03-31"), ("Q3 2024", "2024-07-01", "2024-09-30"),
        ("second half of last year", "2024-07-01", "2024-12-31"), ("80s", "1980-01-01", "1989-12-31"),
        ("1980s", "1980-01-01", "1989-12-31"), ("eighties", "1980-01-01", "1989-12-31"),
        ("2000s", "2000-01-01", "2009-12-31"), ("nineteenth century", "1800-01-01", "1899-12-31"),
        ("now", "2025-05-14", "2025-05-14"), ("yesterday", "2025-05-13", "2025-05-13"),
        ("last week", "2025-05-05", "2025-05-11"), ("last month", "2025-04-01", "2025-04-30"),
        ("next quarter", "2025-07-01", "2025-09-30"), ("this year", "2025-01-01", "2025-12-31"),
        ("past 30 days", "2025-04-14", "2025-05-14"), ("three years ago", "2022-01-01", "2022-12-31"),
        ("last June", "2024-06-01", "2024-06-30"),
    ],
)  # fmt: skip
def test_a_period(words, first, last):
    text = f"orders from {words}, please"
    (found,) = literals(text, NOW)
    assert (text[found.start : found.end], found.kind, *map(str, found.days)) == (words, "period", first, last)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10-20", [("number", 10, ""), ("number", 20, "")]),
        ("between 2 and 3 million", [("number", 2e6, ""), ("number", 3e6, "")]),
        ("5 to 10 kg", [("number", 5, "kg"), ("number", 10, "kg")]),
        ("1990-1995", [("number", 1990, ""), ("number", 1995, "")]),
        ("in their 30s", [("number", 30, ""), ("number", 39, "")]),
        ("the second or the 3rd", [("ordinal", 2, ""), ("ordinal", 3, "")]),
        ("may I see those hired in May or June", [("month", 5, ""), ("month", 6, "")]),
        ("is a seat A12 in R2D2's row, or version 1.2.3?", []),
    ],
)
def test_several_or_none(text, expected):
    assert [(found.kind, found.number, found.unit) for found in literals(text, NOW)] == expected


def test_a_number_may_be_a_year_and_a_date_may_be_read_two_ways():
    assert [found.days and str(found.days[1]) for found in literals("1999, 999, $1999", NOW)] == [
        "1999-12-31",
        None,
        None,
    ]
    assert [str(found.days[0]) for found in literals("on 3/4/2021", NOW)] == ["2021-03-04", "2021-04-03"]


@pytest.mark.parametrize(
    ("text", "form", "value"),
    [
        ("9 mins", Format("duration", "ms"), 540_000),
        ("an hour and a half", Format("duration", "min"), 90),
        ("2 kilos", Format("number", "g"), 2000),
        ("700 bucks", Format("number", "$"), 700),
        ("15 percent", Format("number", "%"), 15),
        ("2 square km", Format("number", "m²"), 2e6),
    ],
)
def test_a_column_takes_the_unit(text, form, value):
    (found,) = literals(text, NOW)
    assert parse_constant(f"{found.number} {found.unit}", form).low == value


PIECES = "1 99999 2020 0 31 - / . , $ k m a half and may feb last years ago century th q4 s one second million"
PIECES += " \u0130 \u017f \u0663"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]) | st.text(max_size=3), max_size=12).map("".join))
def test_any_text_is_read(text):
    assert all(0 <= found.start < found.end <= len(text) for found in literals(text, NOW))
