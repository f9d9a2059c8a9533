"""A server that is slow, down or refusing, and a visitor who is quick."""

import re

from playwright.sync_api import expect

PONYO, TOTORO = "Who directed Ponyo?", "Who directed My Neighbor Totoro?"


def test_a_failed_message_is_kept_apart_from_the_next(visit, server):
    visitor = visit(server)
    page, held = visitor.page, visitor.hold()
    with page.expect_request("**/v1/explain"):
        visitor.say(PONYO)
    visitor.box.fill(TOTORO)
    held.pop().abort()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(visitor.box).to_have_value(TOTORO)
    expect(page.get_by_role("button", name="Edit")).to_be_hidden()
    for fail, says in [
        (lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), "502"),
        (lambda route: route.fulfill(status=503), "busy"),
    ]:
        page.route("**/v1/explain", fail, times=1)
        visitor.click("Try again")
        expect(page.get_by_role("alert")).to_contain_text(says)
    visitor.click("Try again")
    expect(page.locator(".bubble")).to_have_text([PONYO, re.compile("Hayao Miyazaki")])
    expect(visitor.box).to_have_value(TOTORO)

    visitor.say(long := "so " * 33_334 + "what?")
    expect(page.get_by_role("alert")).to_have_text("That message is too long. Shorten it and send it again.")
    visitor.click("Edit", ".turn")
    assert visitor.box.input_value() == long
    expect(visitor.said).to_have_text([PONYO])


def test_a_frozen_server_can_be_cancelled_and_times_out(visit, server):
    visitor = visit(server)
    page = visitor.page
    expect(page.locator("#suggestions button").first).to_be_visible()
    expect(page.locator(".types .card").first).to_be_visible()
    page.clock.install()
    page.route("**/v1/explain", lambda route: None)
    visitor.say(PONYO)
    visitor.say("Where was he born?")
    visitor.click("Cancel")
    expect(page.locator(".turn .failure")).to_have_text(["Cancelled.", re.compile("^Not sent")])
    visitor.click("Try again")
    page.clock.fast_forward(61_000)
    expect(page.get_by_role("alert")).to_have_text("The server did not answer within 60 seconds.")
    page.unroute("**/v1/explain")
    visitor.click("Try again")
    expect(visitor.replies).to_have_text([re.compile("Hayao Miyazaki"), re.compile("Tokyo")])


def test_search_with_a_quick_visitor_and_a_server_that_comes_back(visit, server):
    visitor = visit(server)
    page, search = visitor.page, visitor.search
    search.fill("Takahata")
    search.press("Enter")
    expect(page.locator(".about h2")).to_have_text("Isao Takahata")

    held = visitor.hold()
    with page.expect_request("**/v1/explain"):
        visitor.say(TOTORO)
    search.fill("Hayao")
    expect(page.get_by_role("option").first).to_contain_text("Hayao Miyazaki")
    search.fill("Ponyo")
    search.press("Enter")
    expect(visitor.said).to_have_text(["Tell me about Isao Takahata.", TOTORO, "Tell me about Ponyo."])
    held.pop().continue_()
    expect(page.locator(".about h2")).to_have_text("Ponyo")
    expect(visitor.replies).to_have_count(3)

    page.route("**/v1/entities?*", lambda route: route.abort(), times=1)
    search.fill("Hayao")
    expect(page.get_by_text("cannot be reached")).to_be_visible()
    search.press("Enter")
    expect(page.locator(".about h2")).to_have_text("Hayao Miyazaki")
    expect(page.get_by_text("cannot be reached")).to_have_count(0)


def test_a_conversation_survives_leaving_and_a_new_chat(visit, server):
    visitor = visit(server)
    page = visitor.page
    visitor.say(PONYO)
    expect(visitor.figures.last).to_have_text("Hayao Miyazaki")
    visitor.hold()
    with page.expect_request("**/v1/explain"):
        visitor.say("Where was he born?")
    page.goto(f"{server}/health")
    page.route("**/v1/explain", lambda route: route.abort(), times=1)
    page.go_back()
    expect(visitor.said).to_have_text([PONYO, "Where was he born?"])
    expect(page.locator("#reason")).to_contain_text("cannot be reached")
    visitor.click("Try again", ".turn")
    expect(visitor.figures.last).to_have_text("Tokyo")
    expect(page.locator("#problem")).to_be_hidden()

    visitor.click("New chat")
    expect(visitor.said).to_have_count(0)
    page.go_back()
    expect(visitor.figures.last).to_have_text("Tokyo")
