"""Where the page can be: behind a proxy or a prefix, or in a file."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from walktalk.explain import explain
from walktalk.read.dialogue import alternating


def test_it_works_behind_a_path_prefix(visit, server):
    page = visit(server).page

    def proxy(route):
        inside = route.request.url.startswith(f"{server}/graph/")
        route.continue_(url=route.request.url.replace("/graph/", "/", 1)) if inside else route.abort()

    page.route("**/*", proxy)
    page.goto(f"{server}/graph/")
    page.locator("#suggestions button").first.click()
    expect(page.locator(".status")).to_contain_text("Answered")
    expect(page.locator("header")).to_have_css("display", "flex")


def test_a_saved_html_file_stands_alone(visit, staff, hostile_names, tmp_path):
    explanation = explain(staff, alternating([remark := "I like Acme </title></script><!--"]), ["Acme"])
    explanation.save(tmp_path / "walk.html")
    visitor = visit((tmp_path / "walk.html").as_uri())
    expect(visitor.page.locator(".question")).to_have_text(remark)
    assert set(visitor.drawn()) == {"Acme", *hostile_names}
    visitor.page.get_by_role("radio", name="Start").check()
    assert visitor.drawn()["Acme"]["fill"] != visitor.drawn()[hostile_names[0]]["fill"] == "rgb(255,255,255)"


def test_only_the_pages_own_files_are_served(http):
    assert "default-src 'none'" in http.get("/").headers["content-security-policy"]
    for library in ("chart", "cytoscape", "tabulator"):
        assert "Permission is hereby granted" in http.get(f"/static/vendor/{library}.LICENSE.txt").text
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
            visitor = visit(url := f"http://127.0.0.1:{proxy.server_port}")
            visitor.say("Who directed Ponyo?")
            page = visitor.page
            expect(page.locator(".log")).to_contain_text("Hayao Miyazaki")
            page.goto(f"{url}/docs")
            page.locator(".opblock-summary-path", has_text="/v1/reply").click()
            page.get_by_role("button", name="Execute").click()
            expect(page.locator(".live-responses-table")).to_contain_text("Hayao Miyazaki")
        finally:
            proxy.shutdown()
    assert origins == [url, url]
