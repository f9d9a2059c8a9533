import datetime as dt
import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from walktalk.errors import WalktalkError
from walktalk.read.formats.number_formats import show_number
from walktalk.read.formats.workbook import read_workbook

STAFF = [["name", "city", "team", "salary"], ["Ann", "Leeds", "Sales", 100], ["Bob", "York", "Legal", 200]]
STAFF_TEXT = [[str(cell) for cell in row] for row in STAFF]


def saved(rows, merged=(), change=None, **options):
    """As XlsxWriter saves it. A merged range takes the value that `rows` has in its first cell."""
    with xlsxwriter.Workbook(data := io.BytesIO(), options) as book:
        sheet = book.add_worksheet("Staff")
        for cells in merged:
            sheet.merge_range(cells, "")
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
        if change:
            change(book, sheet)
    return data.getvalue()


def edited(data, old, new, part="sheet1.xml"):
    with zipfile.ZipFile(io.BytesIO(data)) as before, zipfile.ZipFile(out := io.BytesIO(), "w", 8) as after:
        for name in before.namelist():
            text = before.read(name).decode()
            if name.endswith(part):
                text, count = re.subn(old, new, text)
                assert count
            after.writestr(name, text)
    return out.getvalue()


def grid(data, **layout):
    [found] = read_workbook(Path("staff.xlsx"), data, layout)
    return found


def cells(data, **layout):
    return grid(data, **layout).rows.collect()["cells"].to_list()


@pytest.mark.parametrize(
    ("value", "code", "text", "kind", "exact"),
    [
        (2134, "00000", "02134", "text", "02134"),
        (5551234567, r"\(###\)\ ###\-####", "(555) 123-4567", "text", "(555) 123-4567"),
        (0.12, "0%", "12%", "number", "0.12"),
        (0.125, 9, "13%", "number", "0.125"),
        (1234.5678, '"$"#,##0.00', "$1,234.57", "number", "1234.5678"),
        (-1234.5, "#,##0_);[Red](#,##0)", "(1,235)", "number", "-1234.5"),
        (12.5, r"#,##0.00\ [$€-407]", "12.50 €", "number", "12.5"),
        (2.5, '0.0 "days"', "2.5 days", "number", "2.5"),
        (0, '0;-0;"-"', "0", "number", "0"),
        (1, '"Yes";"Yes";"No"', "Yes", None, None),
        (0.1 + 0.2, "General", "0.3", "number", "0.3"),
        (1.5e-12, "General", "1.5e-12", "number", "0.0000000000015"),
        (9780306406157, "General", "9780306406157", "number", "9780306406157"),
        (1.5625, "[h]:mm", "37:30", "duration", "135000"),
        (205 / 86400, "mm:ss", "03:25", "duration", "205"),
        (dt.time(9, 30), "h:mm AM/PM", "9:30 AM", "duration", "34200"),
        (dt.datetime(2019, 3, 4, 9, 30), "hh:mm", "09:30", "duration", "34200"),
        (dt.date(2019, 3, 4), "dd/mm/yyyy", "04/03/2019", "date", "2019-03-04"),
        (dt.date(2019, 3, 4), "dd.mm.yyyy", "04.03.2019", "date", "2019-03-04"),
        (dt.date(2019, 3, 4), "mmm yyyy", "Mar 2019", "date", "2019-03-04"),
        (dt.date(2019, 3, 4), 14, "2019-03-04", "date", "2019-03-04"),
        (dt.datetime(2019, 3, 4, 9, 30), 22, "2019-03-04 09:30:00", "date", "2019-03-04T09:30:00"),
        (1e12, "yyyy-mm-dd", "1000000000000", "number", "1000000000000"),
        (True, "General", "true", "truth", "true"),
        ("0071", "0.00", "0071", None, None),
    ],
)
@pytest.mark.parametrize("from_1904", [False, True])
def test_a_cell_is_read_as_shown_with_its_exact_value(value, code, text, kind, exact, from_1904):
    def write(book, sheet):
        sheet.write(0, 0, value, book.add_format({"num_format": code}))

    found = grid(saved([], change=write, date_1904=from_1904))
    rows = found.rows.collect()
    [row] = rows.select("cells", **found.declarations(0, rows)).to_dicts()
    assert (row["cells"], row.get("kind"), row.get("exact")) == ([text], kind, exact)


@given(st.floats(allow_nan=False, allow_infinity=False), st.text('0#?.,%/E+-;"\\_*[]$ ymdhs<=@', max_size=12))
def test_no_format_loses_a_number(number, code):
    assert show_number(repr(number), code).text or code.strip() == ";;;"


def test_the_date_system_is_obeyed():
    assert [show_number("366", 14, from_1904).text for from_1904 in (False, True)] == ["1900-12-31", "1905-01-01"]


def test_other_programs_spellings_are_read():
    book = openpyxl.Workbook(iso_dates=True)
    for row in [*STAFF, ["two\r\nlines", dt.date(2019, 3, 4), "<&>", "_x0041_"]]:
        book.active.append(row)
    book.save(data := io.BytesIO())
    bare = edited(data.getvalue(), r' r="\w+"', "")
    prefixed = edited(edited(bare, r"<(/?)(?=\w)", r"<\1x:"), "xmlns=", "xmlns:x=")
    assert cells(prefixed) == [*STAFF_TEXT, ["two\nlines", "2019-03-04", "<&>", "A"]]
    runs = '<r><t>An</t></r><r><t>n</t></r><rPh sb="0" eb="1"><t>アン</t></rPh>'
    assert cells(edited(saved(STAFF), "<t>Ann</t>", runs, "sharedStrings.xml")) == STAFF_TEXT


_ = None
MERGED = {
    "down": ([*STAFF[:2], ["Bob", "York", _, 200]], ["C2:C3"], [*STAFF_TEXT[:2], ["Bob", "York", "Sales", "200"]]),
    "across": ([*STAFF[:2], ["Bob", "none", _, 200]], ["B3:C3"], [*STAFF_TEXT[:2], ["Bob", "none", "none", "200"]]),
    "title": ([["Our staff"], [], *STAFF], ["A1:D2"], STAFF_TEXT),
    "centred title": ([[_, "Our staff"], *STAFF], ["B1:C1"], STAFF_TEXT),
    "title and remark": ([["Our staff", _, _, "May"], *STAFF], ["A1:C1"], STAFF_TEXT),
    "banner and footnote": ([*STAFF[:2], ["North"], STAFF[2], ["Draft"]], ["A3:D3", "A5:C5"], STAFF_TEXT),
    "total": ([*STAFF, ["Total", _, _, 300]], ["A4:C4"], [*STAFF_TEXT, ["Total", "", "", "300"]]),
    "tall cells": (
        [STAFF[0], [], STAFF[1], [], STAFF[2]],
        [f"{c}{r}:{c}{r + 1}" for c in "AB" for r in (1, 3)],
        STAFF_TEXT,
    ),
    "wide cells": ([[row[0], _, *row[1:]] for row in STAFF], ["A1:B1", "A2:B2", "A3:B3"], STAFF_TEXT),
    "grouped headings": (
        [["Sales"], ["name", 2023, _, 2024], [_, "plan", "sold", "plan", "sold"], ["Ann", 1, 2, 3, 4]],
        ["A1:E1", "A2:A3", "B2:C2", "D2:E2"],
        [["name", "2023 plan", "2023 sold", "2024 plan", "2024 sold"], ["Ann", "1", "2", "3", "4"]],
    ),
    "groups over every column": (
        [["Employee", _, "Pay"], ["name", "city", "base", "bonus"], ["Ann", "Leeds", 1, 2]],
        ["A1:B1", "C1:D1"],
        [["name", "city", "Pay base", "Pay bonus"], ["Ann", "Leeds", "1", "2"]],
    ),
    "one heading for two columns": (
        [["name", "skills", _, "city"], ["Ann", "welding", "sewing", "Leeds"]],
        ["B1:C1"],
        [["name", "skills", "skills", "city"], ["Ann", "welding", "sewing", "Leeds"]],
    ),
}


@pytest.mark.parametrize("way", MERGED)
def test_merged_cells(way):
    rows, ranges, read = MERGED[way]
    assert cells(saved(rows, ranges)) == read


def test_every_row_of_a_merged_cell_has_its_fact(read, facts):
    graph = read(saved([["Our staff"], *STAFF[:2], ["Bob", "York", _, 200]], ["A1:D1", "C3:C4"]))
    assert {head for head, *rest in facts(graph) if rest == ["team", "Sales"]} == {"Ann", "Bob"}


@pytest.mark.parametrize("options", [{"hidden": True}, {"hidden": True, "level": 1}])
def test_hidden_columns_are_left_out_and_hidden_rows_are_not(caplog, options):
    def hide(book, sheet):
        sheet.set_column("C:XFD", None, None, options)
        sheet.autofilter("A1:D3")
        sheet.set_row(2, options={"hidden": True})
        (old := book.add_worksheet("Old")).write(0, 0, "secret")
        old.hide()

    found = grid(saved(STAFF, change=hide))
    assert found.rows.collect()["cells"].to_list() == [row[:2] for row in STAFF]
    assert set(found.rows.collect().columns) == {"line", "cells"}
    assert found.note == {"hidden_columns": ["team (column C)", "salary (column D)"], "hidden_sheets": ["Old"]}
    assert "hidden columns: team (column C), salary (column D)" in caplog.text
    assert "hidden sheets: Old" in caplog.text


def test_a_hidden_column_is_read_only_when_it_is_named(read):
    data = saved(STAFF, change=lambda book, sheet: sheet.set_column("B:B", None, None, {"hidden": True}))
    assert "city" in read(data, include=["Staff", "Staff.city"]).relations
    assert "city" not in read(data, include=["Staff.*"]).relations


def test_queries_get_the_exact_values_behind_equal_texts(read):
    def write(book, sheet):
        for row, (price, day) in enumerate([(1.004, 43528), (1.001, 43529)], start=1):
            sheet.write(row, 4, price, book.add_format({"num_format": '"$"0.00'}))
            sheet.write(row, 5, day, book.add_format({"num_format": "dd/mm/yyyy"}))

    schema = read(saved([[*STAFF[0], "price", "start"], *STAFF[1:]], change=write)).schema
    prices = schema.column(None, "price")
    assert [prices.text(row) for row in range(2)] == ["$1.00", "$1.00"]
    assert sorted(prices.numbers) == [1.001, 1.004]
    assert schema.column(None, "start").compare("=", "March 2019").all()


def by_openpyxl(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize("save", [by_openpyxl, saved], ids=["left empty", "saved as 0"])
def test_formulas_with_no_result_are_named(save, caplog):
    data = save([[*row, more] for row, more in zip(STAFF, ["tax", "=D2/5", "=D3/5"], strict=True)])
    assert cells(data) == [[*row, more] for row, more in zip(STAFF_TEXT, ["tax", "", ""], strict=True)]
    assert "formulas in tax (column E), which have no saved result" in caplog.text
    with pytest.raises(WalktalkError, match=r"no saved result \(E2, E3\)"):
        grid(data, strict=True)
    with pytest.raises(WalktalkError, match=r"no saved result \(D2\).*recalculate"):
        grid(save([STAFF[0], ["Cy", "Hull", "Sales", "=D3*2"], *STAFF[1:]]))
    assert cells(save([*STAFF, [_, _, _, "=SUM(D2:D3)"]])) == STAFF_TEXT


def test_a_formula_gives_its_result_and_an_error_gives_nothing(caplog):
    def write(book, sheet):
        for row, result in enumerate([20, 0, "#DIV/0!", "low"], start=1):
            sheet.write_formula(row, 1, "=1", None, result)

    rows = [["name", "tax"], ["Ann"], ["Bob"], ["Cy"], ["Di"]]
    assert [row[1] for row in cells(saved(rows, change=write))] == ["tax", "20", "0", "", "low"]
    assert "read as empty: B4" in caplog.text
    assert "no saved result" not in caplog.text


def test_far_cells_and_vast_ranges_cost_nothing(read, facts):
    clean = facts(read(saved(STAFF)))
    stray = saved(STAFF, change=lambda book, sheet: sheet.write("XFD1048576", "x"))
    assert cells(stray) == STAFF_TEXT
    vast = edited(saved([*STAFF, ["Draft"]], ["A4:B4"]), "A4:B4", "A4:XFD1048576")
    assert facts(read(edited(vast, r'<dimension ref="\w+:\w+"', '<dimension ref="A1:XFD1048576"'))) == clean


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("<sheetData>", "<sheetData>" + " " * 20_000_000, "expands to over 16 MiB"),
        ("<sheetData>", "<sheetData>" + "<a>" * 200, "nested more than 100"),
        ("<worksheet", '<!DOCTYPE w [<!ENTITY a "b">]><worksheet', "DOCTYPE"),
        ("<v>0</v>", "<v>99</v>", "damaged workbook"),
        ('r="A1"', 'r="1A"', "no cell's address"),
    ],
    ids=["expands", "deep", "entities", "lost text", "address"],
)
def test_a_swollen_or_damaged_sheet_is_refused(old, new, cause):
    with pytest.raises(WalktalkError, match=f"staff.xlsx.*{cause}"):
        grid(edited(saved(STAFF), old, new))


def test_scattered_cells_are_refused_before_their_rectangle_is_filled():
    def scatter(book, sheet):
        for at in range(1_500):
            sheet.write(at, at, 1)

    with pytest.raises(WalktalkError, match="expands to over 500,000 cells"):
        grid(saved([], change=scatter))
