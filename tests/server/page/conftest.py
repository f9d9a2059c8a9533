import csv
import shutil

import pytest
from playwright.sync_api import Page, expect, sync_playwright

from walktalk import Bot

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
HOSTILE = ["<img src=x onerror=alert(1)>", "</script><script>alert(2)</script>", "bell\x07\u202e", "W" * 300]
NOTES = ["=1+1", '@SUM(A1), "so"', "-2+3", "SEPT2", "00420", "Zoë", "<b>bold</b>"]
CLERKS = 101  # of one department, so that each with every colleague is over 10,000 rows
DRAWN = """() => document.querySelector("#view .canvas, .alone .canvas")._cyreg.cy.nodes(".box").map((box) => {
    const { x1, y1 } = box.renderedBoundingBox();
    return { name: box.data("node").name, fill: box.style("background-color"), x: x1, y: y1 };
})"""
CHARTED = """() => {
    const { config, data } = Chart.getChart(document.querySelector(".chart canvas"));
    return { kind: config.type, labels: data.labels, data: data.datasets[0].data };
}"""

expect.set_options(timeout=60_000)


class Visitor:
    """What a visitor does on the page, and sees there."""

    def __init__(self, page: Page):
        self.page, self.box, self.search = page, page.get_by_label("Message"), page.get_by_role("combobox").first
        self.said, self.replies = page.locator(".bubble.you"), page.locator(".bubble.bot:not(.waiting)")
        self.reply, self.figures = page.locator(".selected .bubble.bot"), page.locator(".figures dd")

    def say(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def click(self, name, within="body"):
        self.page.locator(within).get_by_role("button", name=name).first.click()

    def column(self, at):
        return self.page.locator(f'.tabulator-cell[tabulator-field="column {at}"]')

    def download(self, name):
        with self.page.expect_download() as download:
            self.click(name)
        return download.value.path()

    def hold(self):
        """Keep back the next request for an answer. The list gets its route."""
        held = []
        self.page.route("**/v1/explain", lambda route: held.append(route), times=1)
        return held

    def drawn(self):
        return {box["name"]: box for box in self.page.evaluate(DRAWN)}

    def charted(self):
        return self.page.evaluate(CHARTED)

    def overflows(self):
        parts = "[document.documentElement, document.querySelector('.log')]"
        return self.page.evaluate(f"{parts}.some((part) => part.scrollWidth > part.clientWidth)")


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Open a URL. A script's error, a breach of the security policy or a request to another site fails the test."""
    pages, problems = [], []

    def run(url, **options):
        page = browser.new_page(**{"reduced_motion": "reduce", "viewport": {"width": 1280, "height": 800}} | options)
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Failed to load resource" in line.text or problems.append(line.text))
        page.on(
            "request", lambda request: request.url.removeprefix("blob:").startswith(url) or problems.append(request.url)
        )
        pages.append(page)
        page.goto(url)
        return Visitor(page)

    yield run
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture(scope="package")
def staff_file(tmp_path_factory):
    rows = [
        ["id", "name", "title", "department", "manager", "salary", "start date", "badge", "note"],
        [1, "Zoe Muller", "Head", "Engineering", "", "$90,000", "31/01/2012", 9007199254740993, NOTES[0]],
        [2, "John Smith", "Developer", "Engineering", "Zoe Muller", "$55,500", "01/02/2014", 12, NOTES[1]],
        [3, "John Smith", "QA Engineer", "Engineering", "Zoe Muller", "$123,500", "15/06/2013", 13, NOTES[2]],
        *(
            [4 + at, f"Seller {at}", "Seller", "Sales", "", "", "15/06/2014", 14, note]
            for at, note in enumerate(NOTES[3:])
        ),
        *([100 + at, f"Clerk {at}", "Clerk", "Records", "", f"${at}", "15/06/2015", 15, ""] for at in range(CLERKS)),
    ]
    with (file := tmp_path_factory.mktemp("staff") / "staff.csv").open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(rows)
    return file


@pytest.fixture(scope="package")
def staff(staff_file):
    bot = Bot.load(staff_file)
    bot.add([("Acme", "makes", name) for name in HOSTILE])
    return bot


@pytest.fixture(scope="package")
def office(serving, staff):
    """The base URL of a server on the staff."""
    with serving(staff) as url:
        yield url


@pytest.fixture(scope="package")
def hostile_names():
    return HOSTILE
