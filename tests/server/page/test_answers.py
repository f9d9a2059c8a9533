"""Tables, charts, readings and cards."""

import csv
import json
import re

from playwright.sync_api import expect

from walktalk import Bot
from walktalk.read.dialogue import alternating

ENGINEERS = {"of": "staff", "where": {"path": ["department"], "is": "Engineering"}}


def run(visitor, query):
    """Put a query in the place of the answer that is shown."""
    visitor.page.get_by_text("Edit the query").click()
    visitor.page.get_by_label("Query", exact=True).fill(json.dumps(query))
    visitor.click("Run")


def rows_of(file):
    with open(file, encoding="utf-8-sig", newline="") as lines:
        return list(csv.reader(lines))


def test_exploring_with_no_docs(visit, office):
    visitor = visit(office)
    page = visitor.page
    expect(page.locator(".types .card").first).to_contain_text("List all 108")
    visitor.click("department text")
    expect(visitor.column(0)).to_have_text(["Records", "Sales", "Engineering"])
    assert visitor.charted() == {"kind": "bar", "labels": ["Records", "Sales", "Engineering"], "data": [101, 4, 3]}
    visitor.click("department", ".tabulator-header")
    expect(visitor.column(0)).to_have_text(["Engineering", "Records", "Sales"])
    assert visitor.charted()["data"] == [3, 101, 4]

    visitor.click("Engineering", ".rows")
    visitor.click("Zoe Muller", ".about")
    expect(page.locator(".about dl")).to_contain_text(re.compile(r"title\s*Head.*salary\s*\$90,000"))
    visitor.say("What is her salary?")
    expect(visitor.figures.last).to_have_text("$90,000")

    for _ in range(3):
        page.evaluate(
            "new Promise((done) => (addEventListener('popstate', () => done(), {once: true}), history.back()))"
        )
    expect(visitor.column(0)).to_have_text(["Engineering", "Records", "Sales"])
    page.reload()
    expect(visitor.replies).to_have_count(4)
    expect(visitor.column(0)).to_have_text(["Engineering", "Records", "Sales"])

    visitor.click("Overview")
    visitor.click("start date date")
    expect(visitor.column(1)).to_have_text(["1", "1", "5", "101"])
    chart = visitor.charted()
    assert (chart["kind"], chart["data"][2:]) == ("line", [{"x": 2014, "y": 5}, {"x": 2015, "y": 101}])


def test_a_large_table_sorts_by_value_and_downloads_as_text(visit, office):
    visitor = visit(office)
    page = visitor.page
    visitor.click("List every staff")
    expect(page.locator(".rows h3")).to_have_text("108 rows")
    visitor.click("start date", ".tabulator-header")
    expect(visitor.column(5).nth(1)).to_have_text("15/06/2013")
    visitor.click("salary", ".tabulator-header")
    expect(visitor.column(4).first).to_have_text("$123,500")
    expect(visitor.column(0).first).to_have_text("John Smith title: QA Engineer")
    visitor.click("salary", ".tabulator-header")
    expect(visitor.column(4).first).to_have_text("$0")  # those with none stay last

    header, *rows = rows_of(visitor.download("Download CSV"))
    assert (header[4], len(rows), rows[0][0], rows[-1][4]) == ("salary ($)", 108, "Clerk 0", "")
    notes = {"'=1+1", '\'@SUM(A1), "so"', "'-2+3", "'SEPT2", "'00420", "Zoë", "<b>bold</b>", ""}
    assert ({row[7] for row in rows}, rows[-6][4:7]) == (notes, ["$90,000", "31/01/2012", "'9007199254740993"])
    assert {row[7] for row in rows_of(visitor.download("for programs"))[1:]} == {note.lstrip("'") for note in notes}

    run(visitor, {"of": "staff", "show": [{"path": []}, {"path": ["department", "~department"]}]})
    expect(page.locator(".rows h3")).to_have_text("The first 10,000 of 10,226 rows")
    for _ in ("ascending", "descending"):
        page.locator(".tabulator-header button").last.click()
    expect(visitor.column(1).first).to_have_text("Zoe Muller")
    page.locator(".tabulator-tableholder").evaluate("(rows) => rows.scrollTo(0, rows.scrollHeight)")
    expect(visitor.column(1).last).to_have_text("Clerk 0")
    assert page.locator(".tabulator-row").count() < 100
    assert len(rows_of(visitor.download("Download CSV"))) == 10_001


def test_a_chosen_reading_holds_and_becomes_an_example(visit, office, staff, staff_file, tmp_path):
    visitor, question = visit(office), "How many staff members are there?"
    page, reading = visitor.page, staff.query(ENGINEERS).reading

    def with_an_alternative(route):
        """Which alternatives the parser gives depends on its weights."""
        shown = route.fetch().json()
        shown["answer"]["alternatives"] = [{"reading": reading, "query": ENGINEERS, "confidence": 0.1}]
        route.fulfill(json=shown)

    page.route("**/v1/explain", with_an_alternative, times=1)
    visitor.say(question)
    expect(visitor.figures).to_have_text("108")
    misread = page.locator(".as-read").inner_text()
    visitor.click(reading)
    expect(page.locator(".as-read")).to_have_text(reading)
    expect(visitor.said).to_have_text([question])
    expect(page.locator(".offers button")).to_have_text([misread])

    page.reload()
    page.get_by_text("Teach this reading").click()
    examples = tmp_path / "examples.csv"
    examples.write_text(f"question,query\n{page.get_by_label('Line for --examples').input_value()}\n")
    assert rows_of(visitor.download("corrections")) == rows_of(examples)
    assert Bot.load(staff_file, examples=examples).reply(alternating([question])).reading == reading

    run(visitor, {"of": "stuff"})
    expect(page.locator(".turn").get_by_role("alert")).to_contain_text("the nearest are 'staff'")
    visitor.say("What is their total salary?")
    expect(visitor.figures).to_have_text("269,000")


def test_namesakes_are_told_apart_and_the_chosen_one_stays(visit, office):
    visitor, question = visit(office), "What is John Smith's salary?"
    page = visitor.page
    visitor.say(question)
    visitor.click("QA Engineer", ".bubble")
    expect(visitor.figures.last).to_have_text("$123,500")
    page.reload()
    visitor.say(question)
    expect(visitor.replies).to_have_count(3)
    expect(visitor.figures.last).to_have_text("$123,500")

    visitor.search.fill("John Smith")
    visitor.search.press("Enter")
    expect(page.get_by_role("option")).to_have_text(
        [re.compile("title: Developer$"), re.compile("title: QA Engineer$")]
    )
    page.get_by_role("option").first.click()
    expect(page.locator(".about")).to_contain_text("$55,500")
    visitor.say(question)
    expect(visitor.figures.last).to_have_text("$55,500")

    visitor.say("Who works in Engineering?")
    expect(visitor.column(0)).to_have_text(
        ["Zoe Muller", "John Smith title: Developer", "John Smith title: QA Engineer"]
    )
    expect(page.get_by_role("radio", name="Hop 1")).to_be_checked()
    boxes = page.get_by_role("group", name="Entities").get_by_role("button")
    names = ["Engineering, Start", "Zoe Muller, Hop 1", "John Smith, Hop 1", "John Smith, Hop 1"]
    assert [box.get_attribute("aria-label") for box in boxes.all()] == names
    visitor.column(0).last.get_by_role("button").click()
    expect(page.locator(".about")).to_contain_text("$123,500")
