"""Tables on the terminal, and as CSV."""

import csv
import io
import json
from datetime import datetime

import pytest

from walktalk import WalktalkError
from walktalk.answer import Table
from walktalk.cli.export import export
from walktalk.cli.tables import aligned, print_csv
from walktalk.converse.querying import answer_query
from walktalk.graph.scope import Scope
from walktalk.read import read_graph
from walktalk.read.dialogue import alternating
from walktalk.talk.english import Wording

FILMS = "Which films did Hayao Miyazaki direct?"


def test_wide_and_control_characters_keep_the_columns_in_line():
    rows = [["緑茶", 1], ["e\u0301\t\x1b[2J", 20.5], ["👩\u200d🔬", None], ["x", 4]]
    assert aligned(Table(["name", "n"], rows, 1200), 3) == [
        "name           n",
        "----------  ----",
        "緑茶           1",
        "e\u0301\\t\\x1b[2J  20.5",
        "👩\u200d🔬",
        "and 1,197 more rows",
    ]


def test_a_narrow_terminal_cuts_text_and_then_columns_but_never_a_number():
    table = Table(["name", "n", "note"], [["茶" * 30, 10**19, "x" * 30]], 1)
    assert aligned(table, 1, 40)[2:] == ["茶" * 8 + "…   " + str(10**19), "and 1 more column"]
    assert aligned(table, 1, 56)[2:] == ["茶" * 7 + "…   " + str(10**19) + "  " + "x" * 15 + "…"]


def test_no_cell_of_a_csv_is_a_formula(capsys):
    kept = ["420", 'a,"b"\nc', "-5%", "緑茶"]
    print_csv(Table(["=a", "b", "c", "d"], [["=1+1", " @SUM(A1)", "+44 20", "\t-2"], kept, [-5, 2.5, True, None]], 3))
    assert list(csv.reader(io.StringIO(capsys.readouterr().out))) == [
        ["'=a", "b", "c", "d"],
        ["'=1+1", "' @SUM(A1)", "'+44 20", "'\t-2"],
        kept,
        ["-5", "2.5", "true", ""],
    ]


def test_a_text_that_a_spreadsheet_would_change_is_marked_unless_raw(capsys):
    cells = {"code": ["00420", "A7"], "score": ["1-2", "SEPT2"], "day": ["2020-01-02", "2020-03-04"]}
    graph = read_graph([(f"lot {at}", name, cell) for name, own in cells.items() for at, cell in enumerate(own)])
    query = {"entities": ["lot 0", "lot 1"], "show": [{"path": [name]} for name in cells]}
    answer = answer_query(graph, query, Wording({}, graph))
    export(answer, Scope.of(graph), datetime.now())
    out, notes = capsys.readouterr()
    assert (out.split()[1:], "(3); --raw" in notes) == (["'00420,'1-2,2020-01-02", "A7,'SEPT2,2020-03-04"], True)
    export(answer, Scope.of(graph), datetime.now(), raw=True)
    assert capsys.readouterr().out.split()[1:] == ["00420,1-2,2020-01-02", "A7,SEPT2,2020-03-04"]


def test_a_csv_has_the_rows_past_ten_thousand(capsys):
    graph = read_graph([(f"lot {at}", "weight", str(at)) for at in range(10_050)])
    query = {"where": {"path": ["weight"], "above": 9}, "show": {"path": ["weight"]}}
    answer = answer_query(graph, query | {"order": {"path": ["weight"], "descending": True}}, Wording({}, graph))
    export(answer, Scope.of(graph), datetime.now())
    assert (len(answer.table.rows), answer.table.total) == (10_000, 10_040)
    assert capsys.readouterr().out.split() == ["weight", *map(str, range(10_049, 9, -1))]


@pytest.mark.parametrize(
    "texts", [[FILMS], [FILMS, "…", "more"], ["What is the release year of each film?"]], ids=["list", "more", "named"]
)
def test_a_question_s_capped_table_is_made_whole_in_its_own_columns(untrained, capsys, texts):
    answer = untrained.reply(alternating(texts))
    whole = [answer.table.columns, *([str(cell) for cell in row] for row in answer.table.rows)]
    del answer.table.rows[2:]
    export(answer, Scope.of(untrained.model.graph), datetime.now())
    assert list(csv.reader(io.StringIO(capsys.readouterr().out))) == whole
    assert len(whole) > 3


def test_a_capped_profile_is_refused_and_not_cut(untrained):
    answer = untrained.reply(alternating(["Tell me about Ponyo"]))
    del answer.table.rows[2:]
    with pytest.raises(WalktalkError, match="one relation at a time"):
        export(answer, Scope.of(untrained.model.graph), datetime.now())


def test_ask_prints_the_reply_first_and_indents_the_rest(run, model, bot):
    answer = bot.reply(alternating([FILMS]))
    said, table, reading = run("ask", model, FILMS, "--rows", 2)[1].split("\n\n")
    assert said.splitlines()[0] == answer.text
    assert all(line.startswith("  ") for line in said.splitlines()[1:])
    names = [f"  {name}" for [name] in answer.table.rows[:2]]
    assert table.splitlines()[2:] == [*names, f"  and {answer.table.total - 2} more rows"]
    assert reading == f"  Read as: {answer.reading}\n"


def test_ask_and_query_print_csv(run, model, bot):
    answer = bot.reply(alternating([FILMS]))
    code, out, notes = run("ask", model, FILMS, "--csv")
    assert (code, list(csv.reader(io.StringIO(out)))) == (0, [answer.table.columns, *answer.table.rows])
    assert notes == f"Read as: {answer.reading}\n"
    assert run("query", model, json.dumps(answer.query), "--csv")[1] == out
    code, out, _ = run("ask", model, "How do I boil an egg?", "--csv")
    assert (code.startswith("error: the answer has no rows: I"), out) == (True, "")
    assert run("ask", model, FILMS, "--csv", "--json")[0] == "error: give --json or --csv, not both"
