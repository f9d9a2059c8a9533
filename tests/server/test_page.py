"""The page in a real Chromium, against a real server."""

import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from walktalk import Bot
from walktalk.explain import explain
from walktalk.read.dialogue import alternating

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
HOSTILE = ["<img src=x onerror=alert(1)>", "</script><script>alert(2)</script>", "bell\x07\u202e", "W" * 300]
DRAWN = """() => document.querySelector(".canvas")._cyreg.cy.nodes(".box").map((box) => {
    const { x1, y1 } = box.renderedBoundingBox();
    return { name: box.data("node").name, fill: box.style("background-color"), x: x1, y: y1 };
})"""
OVERFLOWS = "[document.documentElement, document.querySelector('.log')].some((e) => e.scrollWidth > e.clientWidth)"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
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
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Failed to load resource" in line.text or problems.append(line.text))
        page.on("request", lambda request: request.url.startswith(url) or problems.append(request.url))
        pages.append(page)
        page.goto(url)
        return page

    yield run
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture(scope="module")
def hostile(untrained):
    bot = Bot(untrained.model)
    bot.add([("Acme", "makes", name) for name in HOSTILE])
    return bot


@pytest.fixture(scope="module")
def locked(serving, hostile):
    with serving(hostile, key="sesame") as url:
        yield url


def say(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")


def fills(page):
    return {box["name"]: box["fill"] for box in page.evaluate(DRAWN)}


def test_a_visit(visit, server, bot):
    page = visit(server)
    question = (chip := page.locator("#suggestions button").first).inner_text()
    chip.click()
    expect(page.locator(".bubble.bot")).to_have_text(bot.reply(alternating([question])).text)
    page.get_by_role("button", name="New chat").click()
    expect(page.locator(".turn")).to_have_count(0)

    say(page, "😀 Who directed ponyo?")
    shown = explain(bot, alternating(["😀 Who directed ponyo?"])).as_json()
    expect(page.get_by_role("status")).to_have_text(shown["answer"]["reply"])
    expect(page.locator(".bubble mark")).to_have_text(["ponyo"])
    expect(page.locator(".evidence li")).to_have_text(["Ponyo – directed by → Hayao Miyazaki"])
    expect(page.locator(".paths li")).to_have_count(5)
    expect(page.locator(".tokens .name", has_text="Hayao Miyazaki")).to_have_count(1)
    expect(page.locator(".left-out")).to_have_text(shown["graph"]["steps"][1]["note"])
    after = fills(page)
    assert list(after) == [node["name"] for node in shown["graph"]["nodes"]]
    page.get_by_role("radio", name="Start").check()
    blue = [int(fill["Ponyo"].rstrip(")").split(",")[2]) for fill in (fills(page), after)]
    assert blue[0] < 100 < blue[1]  # amber, and then pale

    box = next(box for box in page.evaluate(DRAWN) if box["name"] == "Hayao Miyazaki")
    canvas = page.locator(".canvas").bounding_box()
    with page.expect_request("**/v1/explain") as sent:
        page.mouse.click(canvas["x"] + box["x"] + 12, canvas["y"] + box["y"] + 12)
    texts = ["😀 Who directed ponyo?", shown["answer"]["reply"], "Tell me about Hayao Miyazaki."]
    assert sent.value.post_data_json == {"messages": alternating(texts), "starts": ["Hayao Miyazaki"]}
    expect(page.locator(".question")).to_have_text(texts[2])
    page.get_by_role("button", name="Show the walk").first.click()
    expect(page.locator(".question")).to_have_text(texts[0])
    assert fills(page) == after

    say(page, "Thanks, bye")
    expect(page.locator(".status")).to_have_text("No entity")


def test_the_keyboard_alone_with_motion(visit, server):
    page = visit(server, reduced_motion="no-preference")
    page.get_by_role("combobox").press_sequentially("Pony")
    expect(page.get_by_role("option").first).to_contain_text("Ponyo")
    page.keyboard.press("Enter")
    expect(page.get_by_role("radio", name="Start")).to_have_count(1)
    expect(page.get_by_role("radio", name="Start")).not_to_be_checked()  # it plays on to the answer
    page.get_by_role("button", name="Replay").focus()
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_accessible_name(re.compile("^Ponyo, "))
    page.keyboard.press("ArrowRight")
    name = page.locator(":focus").get_attribute("aria-label").rpartition(", ")[0]
    page.keyboard.press("Enter")
    expect(page.locator(".question")).to_have_text(f"Tell me about {name}.")
    assert name != "Ponyo"
    expect(page.get_by_label("Message")).to_be_focused()


def test_a_failure_loses_nothing(visit, server):
    page = visit(server)
    expect(page.locator("#suggestions button")).to_have_count(5)
    for fail, says in [
        (lambda route: route.abort(), "cannot be reached"),
        (lambda route: route.fulfill(status=413), "too long"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), "502"),
        (lambda route: route.fulfill(status=503), "busy"),
    ]:
        page.route("**/v1/explain", fail, times=1)
        say(page, "Who directed Ponyo?")
        expect(page.get_by_role("alert")).to_contain_text(says)
        expect(page.get_by_label("Message")).to_have_value("Who directed Ponyo?")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".bubble")).to_have_text(["Who directed Ponyo?", re.compile("Hayao Miyazaki")])
    expect(page.get_by_label("Message")).to_have_value("")
    expect(page.locator("#problem")).to_be_hidden()


def test_a_key_a_dark_phone_and_hostile_names(visit, locked):
    page = visit(locked, viewport={"width": 360, "height": 700}, is_mobile=True, has_touch=True, color_scheme="dark")
    expect(page.get_by_role("alert")).to_contain_text("needs an API key")
    say(page, question := "<i>What</i> does Acme make?")
    for key in ("wrong", "sesame"):
        expect(page.get_by_label("API key")).to_be_focused()
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        if key == "wrong":
            expect(page.get_by_role("alert")).to_contain_text("refused")
    expect(page.locator(".bubble.you")).to_have_text(question)
    for name in (*HOSTILE[:2], r"bell\x07\u202e"):
        expect(page.locator(".turn .evidence")).to_contain_text(name)
    assert page.locator("main :is(img, script), .bubble i").count() == 0
    assert not page.evaluate(OVERFLOWS)
    assert int(fills(page)["Acme"].removeprefix("rgb(").split(",")[0]) < 60
    page.get_by_role("button", name=re.compile("^<img.*attention$")).tap()
    expect(page.locator(".turn.selected .bubble.you")).to_have_text(f"Tell me about {HOSTILE[0]}.")
    expect(page.locator(".turn.selected .bubble.you")).to_be_in_viewport()
    expect(page.locator(".turn.selected .graph")).to_be_visible()


def test_it_works_behind_a_path_prefix(visit, server):
    page = visit(server)

    def proxy(route):
        inside = route.request.url.startswith(f"{server}/graph/")
        route.continue_(url=route.request.url.replace("/graph/", "/", 1)) if inside else route.abort()

    page.route("**/*", proxy)
    page.goto(f"{server}/graph/")
    page.locator("#suggestions button").first.click()
    expect(page.locator(".status")).to_contain_text("Answered")
    expect(page.locator("header")).to_have_css("display", "flex")


def test_a_saved_html_file_stands_alone(visit, hostile, tmp_path):
    explanation = explain(hostile, alternating(["What does Acme make? </title></script><!--"]))
    explanation.save(tmp_path / "walk.html")
    page = visit((tmp_path / "walk.html").as_uri())
    expect(page.locator(".question")).to_have_text("What does Acme make? </title></script><!--")
    assert set(fills(page)) == {"Acme", *HOSTILE}
    page.get_by_role("radio", name="Start").check()
    assert fills(page)["Acme"] == "rgb(255,184,61)"


def test_only_the_pages_own_files_are_served(http):
    assert "default-src 'none'" in http.get("/").headers["content-security-policy"]
    assert "Permission is hereby granted" in http.get("/static/vendor/cytoscape.LICENSE.txt").text
    assert [http.get(f"/static/{name}").status_code for name in ("", "vendor", "%2e%2e/page.py")] == [404] * 3


def test_both_pages_work_behind_a_proxy_that_hides_their_address(visit, http):
    """As nginx by default, it rewrites `Host`. It drops `Sec-Fetch-Site`, which browsers do not send to plain HTTP."""
    origins = []

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            headers = {name: value for name, value in self.headers.items() if not name.startswith(("Host", "Sec-"))}
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = http.request(self.command, self.path, headers=headers, content=body)
            origins.extend([headers["Origin"]] if self.command == "POST" else [])
            self.send_response_only(answer.status_code)
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.content)

        do_GET = do_POST = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            page = visit(url := f"http://127.0.0.1:{proxy.server_port}")
            say(page, "Who directed Ponyo?")
            expect(page.locator(".log")).to_contain_text("Hayao Miyazaki")
            page.goto(f"{url}/docs")
            page.locator(".opblock-summary-path", has_text="/v1/reply").click()
            page.get_by_role("button", name="Execute").click()
            expect(page.locator(".live-responses-table")).to_contain_text("Hayao Miyazaki")
        finally:
            proxy.shutdown()
    assert origins == [url, url]
