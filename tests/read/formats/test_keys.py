"""Which columns link to rows, and how rows are named and kept apart."""

import pytest

from walktalk.errors import WalktalkError
from walktalk.read.graphs import read_described

STAFF = "id,name,age\n1,Ann,31\n2,Bob,40\n3,Cyd,28\n"


@pytest.fixture
def folder(write, tmp_path):
    def folder(layout=None, **tables):
        for name, text in tables.items():
            write(text, f"{name}.csv")
        graph, notes = read_described(tmp_path, None, layout)
        links = {(n["type"], *link["columns"], link["table"]) for n in notes.values() for link in n.get("links", ())}
        return graph, links

    return folder


@pytest.mark.parametrize(
    "heading",
    [
        "employee_id",
        "EmployeeID",
        "employeeid",
        "id_employee",
        "employee",
        "emp_no",
        "SalesRepId",
        "manager",
        "sold by",
    ],
)
def test_numbers_link_under_a_heading_that_points_at_the_table(folder, cells, heading):
    graph, links = folder(employees=STAFF, shops=f"id,name,{heading}\n1,North,3\n2,South,1\n3,East,1\n")
    assert links == {("shop", heading, "employees")}
    assert cells(graph, "shop", heading) == [("East", "Ann"), ("North", "Cyd"), ("South", "Ann")]


@pytest.mark.parametrize(
    "heading", ["rating", "quantity", "employees", "num_employee", "children", "region_id", "manager rating", "score"]
)
def test_numbers_that_merely_overlap_are_no_key(folder, heading):
    scores = "id,points,round\n" + "".join(f"{n},5,1\n" for n in range(1, 30))
    assert not folder(employees=STAFF, scores=scores, shops=f"id,name,{heading}\n1,North,3\n2,South,1\n3,East,1\n")[1]


def test_a_cell_links_only_where_its_whole_column_does(read, cells):
    graph = read("name,city,age,buddy\nParis,London,31,Bob\nBob,Paris,58,Ann\nAnn,Hull,40,Bob\n")
    assert graph.schema.find_property("row", "buddy").targets[0] == "row"
    assert "row" not in graph.schema.find_property("row", "city").targets
    assert list(graph.names).count("Paris") == 2


def test_a_name_that_repeats_a_key_is_no_second_link(folder):
    orders = "id,employee_id,signature,total\n7,1,Ann,5\n8,2,Bob,5\n9,2,Bob,6\n"
    assert folder(employees=STAFF, orders=orders)[1] == {("order", "employee_id", "employees")}


def test_a_column_of_customers_does_not_name_the_orders(folder, cells):
    graph, _ = folder(customers=STAFF, orders="customer,total,paid,day\nAnn,5.5,yes,2\nBob,6.5,no,2\n")
    assert cells(graph, "order", "customer") == [("order 1", "Ann"), ("order 2", "Bob")]


def test_a_dangling_key_and_a_database_s_null_in_a_file(folder, cells):
    graph, _ = folder(employees=STAFF, shops="id,name,employee_id\n1,North,3\n2,South,99\n3,East,NULL\n4,West,1\n")
    assert cells(graph, "shop", "employee_id") == [("North", "Cyd"), ("South", "99"), ("West", "Ann")]
    assert cells(graph, "shop", "employee key") == [("North", "3"), ("South", "99"), ("West", "1")]


@pytest.mark.parametrize(("table", "relation"), [("employee_shops", "shop"), ("avoids", "avoids")])
def test_a_junction_s_direct_link_keeps_what_its_name_says(folder, cells, table, relation):
    pairs = {table: "employee_id,shop_id,since\n1,1,2019\n1,2,2020\n"}
    graph, _ = folder(employees=STAFF, shops="id,name,floor\n1,North,2\n2,South,2\n", **pairs)
    assert cells(graph, "employee", relation) == [("Ann", "North"), ("Ann", "South")]


@pytest.mark.parametrize(
    "text",
    [
        "name,role,company,age\nLu,CFO,Norbo,51\nLu,CFO,Kestra,38\nLu,CFO,Kestra,38\n",
        "id,name,role,age\n1,Lu,CFO,51\n1,Lu,CEO,38\n,Ida,CEO,38\n",
        "shop_id,item,price,age\n1,Lamp,4,51\n1,Desk,4,38\n1,Desk,4,38\n",
        "name,role,company,age\nLu,CFO,Norbo,51\nLu,CFO,Kestra,38\nLu #2,CFO,Kestra,38\n",
    ],
)
def test_rows_never_merge(read, text):
    graph = read(text)
    (type_,) = [name for name, found in graph.schema.types.items() if not found.induced]
    assert sorted(graph.schema.column(type_, "age").numbers) == [38, 38, 51]
    assert len(graph.schema.members(type_)) == 3


def test_rows_merge_by_a_column_that_the_user_names(read):
    assert read("id,name,skill,age\n1,Lu,tax,51\n1,Lu,law,51\n", id_column="id").schema.types["row"].count == 1


def test_two_tables_keep_their_namesakes_apart(folder):
    graph, _ = folder(cats="name,age,colour\nMax,3,red\nTom,4,red\n", dogs="name,age,colour\nMax,9,tan\nRex,1,tan\n")
    assert [graph.schema.types_of(at) for at, name in enumerate(graph.names) if name == "Max"] == [["cat"], ["dog"]]


def test_a_row_with_no_name_is_called_by_its_type_and_key(read, write, cells):
    rows = "".join(f"{year},Q{n},North,{year + n}\n" for year in (2022, 2023) for n in (1, 2))
    graph = read(write("Year,Quarter,Region,Revenue\n" + rows, "Results export 2024.csv"))
    assert cells(graph, "result", "Revenue")[0] == ("result 2022, Q1", "2023")


def test_the_other_columns_of_triples_qualify_each_fact(read):
    graph = read("subject,predicate,object,from year,role\nIda,works at,Norbo,2015,CEO\nIda,works at,Norbo,2021,\n")
    assert graph.summary()["facts"] == 1
    assert sorted(graph.schema.qualifier("works at", "from year").numbers) == [2015, 2021]
    assert graph.schema.qualifier("works at", "role").text(0) == "CEO"


def test_columns_of_files_can_be_left_out(folder, read):
    graph, _ = folder(
        {"exclude": ["employees.age", "shops"]}, employees="id,name,age,job\n1,Ann,31,cook\n", shops=STAFF
    )
    assert {*graph.names} == {"Ann", "cook"}
    graph = read("ssn_id,name,age,job\n555,Ann,31,cook\n", exclude=["ssn id", "name"])
    assert "555" not in "".join(graph.ids)
    assert "Ann" not in graph.names
    assert not read("head,relation,tail,pay\na,r,b,900\n", exclude="pay").schema.qualifiers("r")
    for flags, cause in (({"exclude": "tail"}, "without 'tail'"), ({"include": "pay"}, "no table or column 'pay'")):
        with pytest.raises(WalktalkError, match=cause):
            read("head,relation,tail\na,r,b\n", **flags)
