"""What an explanation gives the web page beside its picture: columns, a chart, a card and choices."""

from datetime import UTC, datetime

import pytest

from walktalk import Bot
from walktalk.explain import explain

HEADER = ("id", "name", "team", "salary", "start date", "boss")
STAFF = [
    (1, "Ann Lee", "Sales", "$1,200", "31/01/2020", None),
    (2, "Bo Kim", "Sales", "$950", "01/02/2019", "Ann Lee"),
    (3, "Bo Kim", "Support", "$10,000", "15/06/2021", "Ann Lee"),
    (4, "Cy Roe", "Support", None, "15/06/2021", "Ann Lee"),
]
NAME, TEAM, SALARY, START = ({"path": path} for path in ([], ["team"], ["salary"], ["start date"]))
COUNT = {"aggregate": "count"}


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    file = tmp_path_factory.mktemp("staff") / "staff.tsv"
    file.write_text("".join("\t".join(str(cell or "") for cell in row) + "\n" for row in (HEADER, *STAFF)))
    bot = Bot.load(file)
    bot.add([("1", "worked at", "Norbo", {"from": 2001, "to": 2009})])
    bot.add([("1", "owns", f"share {number}") for number in range(30)])
    return bot


def shown(bot, query, **options):
    return explain(bot, [{"role": "user", "content": "This", "query": query}], **options).as_json()


def test_columns_have_ids_to_click_and_numbers_to_sort(staff):
    name, team, salary, start = shown(staff, {"of": "staff", "show": [NAME, TEAM, SALARY, START]})["columns"]
    assert (name["ids"], name["details"]) == (["1", "2", "3", "4"], {"2": "team: Sales", "3": "team: Support"})
    assert team["ids"] == ["Sales", "Sales", "Support", "Support"]
    assert (salary["unit"], salary["numbers"]) == ("$", [1200, 950, 10000, None])
    assert start["numbers"][1] == datetime(2019, 2, 1, tzinfo=UTC).timestamp()
    earliest = shown(staff, {"of": "staff", "group": TEAM, "show": [TEAM, START | {"aggregate": "minimum"}]})
    assert earliest["columns"][1]["numbers"] == start["numbers"][1:3]


@pytest.mark.parametrize(
    ("query", "chart"),
    [
        ({"group": TEAM}, {"kind": "bar", "by": 0, "amounts": [1]}),
        ({"group": START}, {"kind": "line", "by": 0, "amounts": [1]}),
        (
            {"group": START | {"part": "year"}, "show": [COUNT, START | {"part": "year"}]},
            {"kind": "line", "by": 1, "amounts": [0]},
        ),
        ({"show": [NAME, {"path": ["id"]}, SALARY]}, {"kind": "bar", "by": 0, "amounts": [2]}),
        ({"show": [NAME, {"path": ["id"]}]}, None),
        ({"show": [NAME, TEAM, SALARY]}, None),
        ({"show": [COUNT]}, None),
    ],
)
def test_only_amounts_by_one_category_or_time_are_charted(staff, query, chart):
    assert shown(staff, {"of": "staff", **query})["chart"] == chart


def test_a_card_has_every_relation_and_a_query_for_the_rest(staff):
    card = shown(staff, {"entities": ["1"]})["card"]
    facts = {fact["label"]: fact for fact in card["facts"]}
    assert set(facts) == {"id", "team", "salary", "start date", "staff members (boss)", "worked at", "owns"}
    assert [(own["cell"], own["notes"]) for own in facts["worked at"]["values"]] == [
        ("Norbo", ["from: 2001", "to: 2009"])
    ]
    assert [own["notes"] for own in facts["staff members (boss)"]["values"]] == [["team: Sales"], ["team: Support"], []]
    assert (len(facts["owns"]["values"]), facts["owns"]["total"]) == (12, 30)
    assert len(staff.query(facts["owns"]["query"]).table.rows) == 30


def test_a_card_keeps_to_the_scope(staff):
    assert [fact["label"] for fact in shown(staff, {"entities": ["1"]}, relations=["team"])["card"]["facts"]] == [
        "team"
    ]


def test_a_shared_name_in_a_reply_leads_to_nobody(staff):
    found = shown(staff, {"of": "staff", "where": {"path": ["boss"], "is": "1"}})
    assert "Bo Kim" in found["answer"]["reply"]
    assert {mention["id"] for mention in found["reply_mentions"]} == {"1", "4"}
    assert [(one.id, one.detail) for one in staff.find_entities("Bo Kim", 2)] == [
        ("2", "team: Sales"),
        ("3", "team: Support"),
    ]
