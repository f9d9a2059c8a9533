"""A column's kind is decided from its cells, and its values compare as people mean them."""

from datetime import date, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from walktalk import WalktalkError
from walktalk.graph import Entity, build_graph
from walktalk.graph.build import Conventions, Qualified

NAN = float("nan")


def table(columns, **conventions):
    """A schema with one type, "row". A cell is a text, or a text with its declared kind and exact value."""
    facts = [
        Qualified(f"row {at}", heading, cell, "") if isinstance(cell, str) else declared(at, heading, *cell)
        for heading, cells in columns.items()
        for at, cell in enumerate(cells)
    ]
    rows = {fact.head: Entity("", "row") for fact in facts}
    return build_graph(facts, rows, Conventions(**conventions)).schema


def declared(at, heading, text, kind, exact=""):
    return Qualified(f"row {at}", heading, text, kind=kind, exact=exact)


def column(cells, heading="value", **conventions):
    return table({heading: cells}, **conventions).column("row", heading)


def picked(found, op, constant):
    return [found.text(row) for row in np.flatnonzero(found.compare(op, constant))]


def days(found):
    return [found.written(number) for number in found.numbers]


@pytest.mark.parametrize(
    ("heading", "cells", "kind", "unit", "numbers"),
    [
        ("n", ["3", "-4.5", "1e3"], "number", "", [3, -4.5, 1000]),
        ("n", ["1,200", "950", "1,234,567.5"], "number", "", [1200, 950, 1234567.5]),
        ("n", ["1.200", "3,5", "1.234.567,5"], "number", "", [1200, 3.5, 1234567.5]),
        ("n", ["1 200,5", "1'300", "−7"], "number", "", [1200.5, 1300, -7]),
        ("n", ["12,34,567", "1,000"], "number", "", [1234567, 1000]),
        ("n", ["0.125", "1.250", "2"], "number", "", [0.125, 1.25, 2]),
        ("n", ["1st", "22nd (q)", "3="], "number", "", [1, 22, 3]),
        ("n", ["1938", "1930s", "1945", "1946", "1947"], "year", "", [1938, NAN, 1945, 1946, 1947]),
        ("n", ["500K", "1.2M", "2B"], "number", "", [5e5, 1.2e6, 2e9]),
        ("n", ["1,200[3]", "15*", "7"], "number", "", [1200, 15, 7]),
        ("n", ["5", "n/a", "-", "?", "7"], "number", "", [5, NAN, NAN, NAN, 7]),
        ("n", ["$1,200.50", "($40)", "-$3", "$2 million", "$1.5m"], "number", "$", [1200.5, -40, -3, 2e6, 1.5e6]),
        ("n", ["12,50 €", "EUR 3", "4 euros"], "number", "€", [12.5, 3, 4]),
        ("n", ["12%", "7.5 %", "0"], "number", "%", [12, 7.5, 0]),
        ("n", ["1.1 kg", "500 g", "2 Kg"], "number", "kg", [1.1, 0.5, 2]),
        ("n", ["32 °F", "212 °F", "10 °C"], "number", "°F", [32, 212, 50]),
        ("n", ["1 GB", "2 GB", "500 MB"], "number", "GB", [1, 2, 0.5]),
        ("n", ["6 ft 2 in", "5'11\""], "number", "in", [74, 71]),
        ("n", ["1.80 m (5 ft 11 in)", "2 m"], "number", "m", [1.8, 2]),
        ("n", ["1 lap", "20 laps", "3 laps"], "number", "laps", [1, 20, 3]),
        ("Weight (kg)", ["2", "500 g"], "number", "kg", [2, 0.5]),
        ("price_usd", ["2", "3.5"], "number", "$", [2, 3.5]),
        ("temp_min", ["2", "3"], "number", "", [2, 3]),
        ("founded", ["1636", "2001"], "year", "", [1636, 2001]),
        ("seats", ["1200", "2001"], "number", "", [1200, 2001]),
        ("n", ["90 min", "100 mins", "2 h"], "duration", "min", [90, 100, 120]),
        ("n", ["1:02:03", "59:30"], "duration", "s", [3723, 3570]),
        ("n", ["1:02.5", "58.25", "1:00.0"], "duration", "s", [62.5, 58.25, 60]),
        ("hours", ["37:30", "8:00"], "duration", "s", [135000, 28800]),
        ("n", ["1h 30m", "2 hours and 5 minutes", "PT45M"], "duration", "s", [5400, 7500, 2700]),
        ("n", ["12:15 am", "7:30 PM"], "duration", "s", [900, 70200]),
        ("n", ["Yes", "no", "n/a"], "truth", "", [1, 0, NAN]),
        ("n", ["T", "F"], "truth", "", [1, 0]),
        ("n", ["0", "1", "1"], "truth", "", [0, 1, 1]),
        ("n", [("12%", "number", "0.12"), ("7%", "number", "0.0725")], "number", "%", [12, 7.25]),
        ("n", [("1,234.57", "number", "1234.5678"), ("2", "number")], "number", "", [1234.5678, 2]),
        ("n", [("1.234", "number"), ("950", "number")], "number", "", [1.234, 950]),
        ("n", [("37:30", "duration", "135000"), "1:00"], "duration", "s", [135000, 3600]),
    ],
)
def test_values_as_people_write_them(heading, cells, kind, unit, numbers):
    found = column(cells, heading)
    assert (found.property.kind, found.property.unit) == (kind, unit)
    np.testing.assert_array_equal(found.numbers, numbers)


@pytest.mark.parametrize(
    "cells",
    [
        ["00420", "12345", "99999"],
        ["0800", "2000", "2010", "2020", "2030", "2040"],
        [("02134", "number", "2134"), ("10001", "number", "10001")],
        [("12", "text"), ("13", "text")],
        ["+4712345678", "+4787654321"],
        ["12A", "14B", "3C"],
        ["12 Monkeys", "3 Idiots", "300"],
        ["1.2.10", "2.0.1"],
        ["2008-09", "2009-10", "2010-11"],
        ["3-1", "2-2"],
        ["F", "F"],
        ["M", "F"],
        ["yes", "no", "maybe"],
        ["1984", "Emma", "Dune"],
        ["May", "June"],
    ],
)
def test_codes_and_names_stay_text(cells):
    found = column(cells)
    assert found.property.kind == "text"
    with pytest.raises(WalktalkError, match="holds text"):
        _ = found.numbers


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2020-05-03", "2020/5/4", "2020-05-05T10:30:00Z"], ["2020-05-03", "2020-05-04", "2020-05-05 10:30:00"]),
        (["03/04/2020", "25/04/2020"], ["2020-04-03", "2020-04-25"]),
        (["3/4/20", "4/25/99 1:05 PM"], ["2020-03-04", "1999-04-25 13:05:00"]),
        (["03.04.2020", "05.06.2020"], ["2020-04-03", "2020-06-05"]),
        (["3 May 2020", "Sept. 4th, 1999", "Friday, 1 May 2020"], ["2020-05-03", "1999-09-04", "2020-05-01"]),
        (["03-May-68", "04-Jun-69"], ["2068-05-03", "1969-06-04"]),
        (["May 2020", "2020-07", "Q4 2020", "1999"], ["2020-05-01", "2020-07-01", "2020-10-01", "1999-01-01"]),
        ([("3/4/20", "date", "2020-04-03")], ["2020-04-03"]),
    ],
)
def test_dates_in_the_usual_spellings(cells, expected):
    assert days(column(cells)) == expected


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(st.dates(date(1900, 1, 1), date(2100, 1, 1)), max_size=5),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y"]),
)
def test_any_date_reads_back_in_any_spelling(dates, spelling):
    dates.append(date(2020, 5, 25))
    assert days(column([day.strftime(spelling) for day in dates])) == [day.isoformat() for day in dates]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.integers(-(10**11), 10**11), max_size=5), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_reads_back_with_any_marks(cents, marks):
    cents.append(150)
    cells = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert column(cells).numbers.tolist() == [cent / 100 for cent in cents]


def test_day_and_month_are_never_guessed():
    cells = ["03/04/2020", "05/06/2020"]
    unsure = column(cells)
    assert unsure.property.kind == "date"
    for use in (lambda: unsure.numbers, lambda: unsure.ranks, lambda: unsure.compare(">", "2020-04-01")):
        with pytest.raises(WalktalkError, match=r"03/04/2020.*--dates"):
            use()
    assert picked(unsure, "=", "03/04/2020") == ["03/04/2020"]
    assert "--dates" in table({"due": cells}).notes[0]
    assert days(column(cells, dates="day-first")) == ["2020-04-03", "2020-06-05"]
    assert days(column(cells, dates="month-first")) == ["2020-03-04", "2020-05-06"]
    assert "--dates" in column([*cells, "25/01/2020", "01/25/2020"]).property.doubt


def test_another_column_of_the_table_settles_a_doubt():
    schema = table({"due": ["03/04/2020"], "paid": ["25/04/2020"], "count": ["1.200", "950"], "price": ["3,50"]})
    assert days(schema.column("row", "due")) == ["2020-04-03"]
    assert schema.column("row", "count").numbers.tolist() == [1200, 950]
    assert schema.notes == []


def test_a_point_that_may_mark_thousands_is_never_guessed_in_silence():
    with pytest.raises(WalktalkError, match=r"1\.200 could mean 1\.200 or 1200.*--decimal"):
        _ = column(["1.200", "950"]).numbers
    assert column(["1.200", "950"], decimal="comma").numbers.tolist() == [1200, 950]
    assert column(["1.200", "950"], decimal="point").numbers.tolist() == [1.2, 950]
    same_order = column(["1.234", "2.345"])
    assert same_order.numbers.tolist() == [1.234, 2.345]
    assert "--decimal" in same_order.property.note


@pytest.mark.parametrize("cells", [["$5", "$6", "$7", "$8", "$9", "€100"], ["2 kg", "3 km"], ["$5", "C$9"]])
def test_units_with_no_fixed_rate_are_not_compared(cells):
    with pytest.raises(WalktalkError, match="cannot be compared"):
        column(cells).compare(">", 1)


def test_stray_cells_are_left_out_and_counted():
    found = column(["5", "7", "pending", "9", "n/a"])
    assert found.property.note == "1 cell, 'pending', is left out of the numbers"
    assert picked(found, "!=", 5) == ["7", "9"]
    assert picked(found, "=", "pending") == ["pending"]
    assert found.ranks.tolist() == [0, 1, -1, 2, -1]


def test_integers_beyond_a_float_stay_apart():
    cells = [str(2**53 + 1), str(2**53), str(-(2**63) - 1), str(-(2**63)), "7"]
    found = column(cells)
    assert picked(found, "=", 2**53 + 1) == picked(found, ">", str(2**53)) == cells[:1]
    assert picked(found, "<", -(2**63)) == [cells[2]]
    assert found.ranks.tolist() == [4, 3, 0, 1, 2]
    assert found.cell(0) == 2**53 + 1


@pytest.mark.parametrize(
    ("heading", "cells", "op", "constant", "expected"),
    [
        ("n", ["900 g", "1500 g", "1100 g"], ">=", "1.1 kg", ["1500 g", "1100 g"]),
        ("n", ["$900", "$2,500,000"], ">", "$2m", ["$2,500,000"]),
        ("Population (millions)", ["1.5", "8"], ">", "2 million", ["8"]),
        ("n", ["5%", "12%"], ">", 10, ["12%"]),
        ("n", ["90 min", "130 min"], ">", "2 hours", ["130 min"]),
        ("n", ["3:45", "10:05"], ">", "4:00", ["10:05"]),
        ("n", ["2000-12-31", "2001-01-01"], ">", 2000, ["2001-01-01"]),
        ("n", ["2000-12-31", "2001-01-01"], "<=", "2000", ["2000-12-31"]),
        ("n", ["2000-05-31 23:59", "2000-06-01"], "=", "May 2000", ["2000-05-31 23:59"]),
        ("n", ["2020-05-01T23:00:00-05:00", "2020-05-02T00:30+02:00"], "=", "2020-05-02", ["2020-05-02T00:30+02:00"]),
        ("year", ["1979", "1980", "1989", "1990"], "=", "1980s", ["1980", "1989"]),
        ("n", ["1", "0"], "=", "yes", ["1"]),
        ("n", ["Y", "N"], "=", False, ["N"]),
        ("n", ["007", "010"], ">", 8, ["010"]),
        ("n", ["Oslo", "oslo"], "=", "oslo", ["oslo"]),
        ("n", ["Oslo", "Bergen"], "=", "OSLO", ["Oslo"]),
        ("n", ["a.c", "abc"], "contains", "A.", ["a.c"]),
    ],
)
def test_a_constant_is_read_as_the_columns_kind(heading, cells, op, constant, expected):
    assert picked(column(cells, heading), op, constant) == expected


@pytest.mark.parametrize(
    ("cells", "constant", "cause"),
    [
        (["$5", "$6"], "€5", "it is in \\$"),
        (["5", "6"], "5 kg", "unit is not known"),
        (["5", "6"], "many", "not a number"),
        (["5", "6"], NAN, "not a finite number"),
        (["3,5", "6"], "1,200", "could be 1200 or 1.200"),
        (["2020-05-03"], "03/04/2020", "year-month-day"),
        (["2020-05-03"], "2020-02-30", "not a date"),
        (["3:45", "4:10"], "4 minutes", "hours or minutes"),
        (["3:45", "4:10"], 4, "no unit"),
        (["Oslo", "Bergen"], 4, "holds text"),
    ],
)
def test_a_constant_that_does_not_fit_is_refused(cells, constant, cause):
    with pytest.raises(WalktalkError, match=f"^value.*{cause}"):
        column(cells).compare(">", constant)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12", "6.5", "$1,200", "1,200"], [12, 6.5, "$1,200", "1,200"]),
        (["00420", "12345"], ["00420", "12345"]),
        (["1.200", "3,5", "950"], ["1.200", "3,5", 950]),
        (["TRUE", "false"], [True, False]),
        (["T", "F"], ["T", "F"]),
        (["1", "0"], [1, 0]),
        (["1984", "Emma"], ["1984", "Emma"]),
    ],
)
def test_a_cell_of_an_answer(cells, expected):
    found = column(cells)
    assert [(type(cell), cell) for cell in map(found.cell, range(len(cells)))] == [(type(e), e) for e in expected]


def test_two_columns_are_compared_in_one_unit():
    schema = table({"net (kg)": ["1.1"], "gross": ["1500 g"], "price": ["$4"], "year": ["2001"], "day": ["2001-07-20"]})
    net, gross, price, year, day = (schema.column("row", name) for name in schema.properties("row"))
    assert net.numbers_like(gross).tolist() == [1100]
    assert day.numbers_like(year).tolist() == [2001]
    with pytest.raises(WalktalkError, match="cannot be compared"):
        net.numbers_like(price)


def test_a_large_column_is_read_like_a_small_one():
    moments = [datetime(2001, 1, 1) + timedelta(hours=at) for at in range(2500)]
    schema = table({"at": [f"{moment:%d/%m/%Y %H:%M}" for moment in moments], "code": [f"x{m}" for m in moments]})
    assert np.diff(schema.column("row", "at").numbers).tolist() == [3600] * 2499
    assert schema.find_property("row", "code").kind == "text"


@pytest.mark.parametrize(
    ("cells", "total"),
    [(["$1,200", "-$0.50"], "$1,199.50"), (["3:45", "59:30"], "63:15"), (["1 kg", "2 kg", "500 g"], "3.5 kg")],
)
def test_a_sum_is_written_as_the_column_writes(cells, total):
    found = column(cells)
    assert found.written(found.numbers.sum()) == total
