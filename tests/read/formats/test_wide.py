import datetime as dt
import io
import json

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from walktalk.errors import WalktalkError

STAFF = "id,name,age,manager_id\n1,Ann,2,\n2,Bob,31,1\n3,Bob,31,2\n"


def workbook(hidden=(), **sheets):
    with xlsxwriter.Workbook(data := io.BytesIO(), {"default_date_format": "d/m/yy h:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
            if name in hidden:
                sheet.hide()
    return data.getvalue()


def test_an_id_links_only_where_the_heading_refers_to_a_row(read, facts, caplog):
    graph = read(STAFF)
    ages = {("1", "age", '"2"'), ("2", "age", "31"), ("3", "age", "31")}
    assert facts(graph, ids=True) == ages | {("2", "manager_id", "1"), ("3", "manager_id", "2")}
    assert ("Ann", "age", "2") in facts(graph)
    assert {graph.triple(edge)[1] for edge in graph.edge_value.nonzero()[0]} == {"age", "~age"}
    assert len(graph.find("Bob")) == 2
    assert caplog.text == ""


def test_a_cell_that_names_another_row_links_to_it(read, facts):
    graph = read("id,name,coach,city\np1,Ann,Bob,Oslo\np2,Bob,p1,Oslo\n")
    assert facts(graph, ids=True) >= {("p1", "coach", "p2"), ("p2", "coach", "p1")}
    assert graph.size == 3


def test_an_id_that_pandas_wrote_as_a_float_still_links(read, facts):
    assert ("Bob", "manager_id", "Ann") in facts(read(pd.read_csv(io.StringIO(STAFF)).to_csv(index=False)))


def test_a_row_of_totals_is_no_entity_but_a_company_may_be_called_total(read, facts, caplog):
    text = "name,staff,sales,country\nAcme,2,3,Peru\n"
    assert facts(read(text + "Total,2,3,\n")) == facts(read(text))
    assert "line 3: not reading a row of totals" in caplog.text
    assert ("Total", "country", "France") in facts(read(text + "Total,2,3,France\n"))


def test_a_year_is_not_the_film_of_that_name(read, facts):
    graph = read("title,year,director,sequel\n2012,2009,Emmerich,\nArgo,2012,Affleck,2012\n")
    assert facts(graph, ids=True) >= {("Argo", "year", '"2012"'), ("Argo", "sequel", "2012")}


def test_a_name_that_two_rows_have_links_to_neither(read, facts, caplog):
    assert ("3", "coach", "Bob") in facts(read("id,name,coach,age\n1,Bob,,9\n2,Bob,,9\n3,Cy,Bob,9\n"), ids=True)
    assert "several rows are called Bob" in caplog.text


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Film,Year,Director,Country\nPonyo,2008,Miyazaki,Japan\n", "Ponyo"),
        ("Year,Title,Director,Country\n2008,Ponyo,Miyazaki,Japan\n", "Ponyo"),
        ("Director,Title,Year,Country\nMiyazaki,Ponyo,2008,Japan\nMiyazaki,Totoro,1988,Japan\n", "Ponyo"),
        ("Employee,Title,Office,Age\nAnn,Clerk,Oslo,31\nBob,Cook,Rome,40\n", "Ann"),
        ("sku,product_name,price,colour\nA-1,Lamp,4,red\n", "Lamp"),
        ("id,First name,Last name,Title\n7,Ann,Lee,Clerk\n", "Ann Lee"),
        ("Order ID,Customer,Total,Day\nA7,Ann,4,Mon\nA8,Ann,5,Mon\n", "order A7"),
        (",name,age,city,job\n0,Ann,31,Oslo,cook\n", "Ann"),
        (",age,city,job\nAnn,31,Oslo,cook\n", "Ann"),
        ("name,type,start,end\nExpo,fair,1958,1959\n", "Expo"),
        ("Event,Type,From,To\nExpo,fair,1958,1959\nCup,match,1966,1966\n", "Expo"),
        ("Country,2019,2020,2021\nPeru,1,2,3\n", "Peru"),
        ("Staff, May, by me\n\nPerson,Age,City,Job,Pet\nAnn,31,Oslo,cook,cat\n", "Ann"),
    ],
)
def test_the_name_column_is_found(read, facts, caplog, text, name):
    assert name in {fact[0] for fact in facts(read(text))}
    assert caplog.text == ""


def test_flags_name_the_columns_and_split_cells(read, facts, types):
    text = "Nr,Art,Wer,Kann,Quelle\n7,Koch,Ann,rice; fish ;,cv\n"
    graph = read(text, id_column="Nr", name_column="wer", type_column=2, source_column="Quelle", split=";")
    assert facts(graph) == {("Ann", "Art", "Koch", "cv"), ("Ann", "Kann", "rice", "cv"), ("Ann", "Kann", "fish", "cv")}
    assert types(graph) == {"Ann": "Koch"}
    assert graph.find("7") == graph.find("Ann")


def test_wide_reads_two_or_three_columns(read, facts):
    assert facts(read("country;capital\nPeru;Lima\n", wide=True)) == {("Peru", "capital", "Lima")}
    assert facts(read("name,type,value\nAnn,cook,3\n", wide=True)) == {("Ann", "type", "cook"), ("Ann", "value", "3")}


def test_aliases_and_sources_are_no_facts(read, facts):
    graph = read("name,aliases,born,source\nRobert,Bob; Rob,1970,cv\n")
    assert facts(graph) == {("Robert", "born", "1970", "cv")}
    assert list(graph.aliases) == ["Bob", "Rob"]


def test_odd_rows_are_reported(read, facts, caplog):
    text = "name,age,city,job\nAnn,31,,\n,40,Rome,cook\nBob,Oslo\nAnn,,Oslo,\nExported in May\n"
    assert facts(read(text)) == {("Ann", "age", "31"), ("Ann", "city", "Oslo"), ("Bob", "age", "Oslo")} | {
        ("row 2", "age", "40"),
        ("row 2", "city", "Rome"),
        ("row 2", "job", "cook"),
    }
    for warning in ("than the header (line 4)", "one cell (line 6)"):
        assert warning in caplog.text
    with pytest.raises(WalktalkError, match="--strict"):
        read(text, strict=True)


def test_a_broken_row_is_refused(read):
    with pytest.raises(WalktalkError, match="line 5: 5 cells where 4"):
        read(STAFF + "4,Lee, Cy,1,1\n")
    with pytest.raises(WalktalkError, match="line 5: the id '3'"):
        read(STAFF + "3,Cy,1,1\n", id_column="id")


def test_an_entities_table_s_other_columns_are_facts(read, facts):
    graph = read("2,based on,1\n", "id,name,type,pages\n1,Emma,book,2\n2,Clueless,film,\n")
    assert facts(graph) == {("Clueless", "based on", "Emma"), ("Emma", "pages", "2")}


TYPED = {"n": 12.0, "x": 0.25, "tiny": 1.5e-12, "ok": True, "day": dt.datetime(2008, 7, 19), "code": "0071"}
TYPED |= {"when": dt.datetime(2008, 7, 19, 9, 30), "time": dt.time(9, 30), "isbn": 9780306406157}
SEEN = ["12", "0.25", "1.5e-12", "true", "2008-07-19", "0071", "2008-07-19 09:30:00", "09:30:00", "9780306406157"]


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: (pl.DataFrame(rows).write_parquet(data := io.BytesIO()), data.getvalue())[1],
        pd.DataFrame,
        list,
    ],
    ids=["Parquet", "pandas", "records"],
)
def test_typed_cells_become_what_a_person_saw(read, facts, make):
    graph = read(make([{"name": "Ponyo", **TYPED}, {"name": "Totoro", **dict.fromkeys(TYPED)}]))
    assert facts(graph) == {("Ponyo", heading, text) for heading, text in zip(TYPED, SEEN, strict=True)}


@pytest.mark.parametrize("make", [json.dumps, pl.DataFrame, lambda rows: json.dumps({"films": rows})])
def test_lists_and_inner_objects_are_flattened(read, facts, make):
    film = {"title": "Ponyo", "tags": ["sea", "fish"], "director": {"name": "Miyazaki", "born": 1941}}
    tails = {("tags", "sea"), ("tags", "fish"), ("director", "Miyazaki"), ("director born", "1941")}
    assert facts(read(make([film]))) == {("Ponyo", *tail) for tail in tails}


def test_json_keyed_by_entity(read, facts):
    graph = read('{"Ann": {"age": 31, "boss": "Bob"}, "Bob": {"age": 40}}')
    assert facts(graph) == {("Ann", "age", "31"), ("Ann", "boss", "Bob"), ("Bob", "age", "40")}


SHEETS = {
    "Staff": [["id", "name", "age", "department_id"], [1, "Ann", 31, 2], [2, "Bob", 40, 2]],
    "Departments": [["id", "name", "floor"], [1, "Sales", 2], [2, "Tools", 1]],
    "Notes": [["Kept by Ann"]],
    "Old": [["a", "r", "b"]],
    "Blank": [],
}


def test_sheets_refer_to_each_other(read, facts, caplog):
    graph = read(workbook(hidden=["Old"], **SHEETS))
    assert facts(graph) >= {("Ann", "department_id", "Tools"), ("Sales", "floor", "2"), ("Bob", "age", "40")}
    assert ("staff/1", "department_id", "department/2") in facts(graph, ids=True)
    assert graph.summary()["facts"] == 6
    assert "sheet 'Notes'" in caplog.text


def test_one_sheet_can_be_chosen(read, facts):
    assert facts(read(workbook(hidden=["Old"], **SHEETS), sheet="old")) == {("a", "r", "b")}
    with pytest.raises(WalktalkError, match="no sheet 'New' for --sheet: it has Staff, Departments"):
        read(workbook(**SHEETS), sheet="New")


def test_a_sheet_of_entities_names_a_sheet_of_facts(read, facts, types):
    graph = read(workbook(Nodes=[["id", "name", "type"], [1, "Ann", "cook"], [2, "Bob"]], Edges=[[1, "knows", 2]]))
    assert facts(graph) == {("Ann", "knows", "Bob")}
    assert types(graph) == {"Ann": "cook"}


def test_a_header_whose_last_column_has_no_heading_is_still_the_header(read, caplog):
    graph = read("Season,Eggs,Hen,Shed,\n2021,40,Dot,North,see notes\n2022,55,Peg,South,see notes\n2023,9,Flo,East,\n")
    assert sorted(graph.schema.column(None, "Eggs").numbers) == [9, 40, 55]
    assert "not reading column 5, which has no heading" in caplog.text


@pytest.mark.parametrize(("last", "firms"), [("Total,200,9", 3), ("Total,550,30", 2), ("Total,550,15", 2)])
def test_a_last_row_called_total_is_kept_if_it_can_be_no_sum(read, last, firms):
    assert read(f"firm,sales,rigs\nNorbo,300,10\nKestra,250,20\n{last}\n").schema.types["firm"].count == firms
