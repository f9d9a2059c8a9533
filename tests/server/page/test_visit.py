"""The first screen, the picture, the keyboard and a phone."""

import re

from playwright.sync_api import expect

from walktalk.explain import explain
from walktalk.read.dialogue import alternating


def test_a_visit(visit, server, bot):
    visitor = visit(server)
    page = visitor.page
    visitor.click("person", ".map")
    expect(page.get_by_role("button", name="List every person")).to_be_focused()
    question = (chip := page.locator("#suggestions button").first).inner_text()
    chip.click()
    expect(visitor.replies).to_have_text(bot.reply(alternating([question])).text)
    visitor.click("New chat")

    visitor.say("😀 Who directed ponyo?")
    answer = bot.reply(alternating(["😀 Who directed ponyo?"]))
    expect(page.get_by_role("status")).to_have_text(answer.text)
    expect(page.locator(".as-read")).to_have_text(answer.reading)
    expect(page.locator(".bubble mark")).to_have_text(["ponyo"])
    expect(page.locator(".evidence li")).to_have_text(["Ponyo – directed by → Hayao Miyazaki"])
    expect(page.locator(".tokens .name", has_text="Hayao Miyazaki")).to_have_count(1)
    route = visitor.drawn()
    assert list(route) == ["Ponyo", "Hayao Miyazaki"]
    page.locator("#view .canvas").scroll_into_view_if_needed()
    box, canvas = route["Hayao Miyazaki"], page.locator("#view .canvas").bounding_box()
    page.mouse.click(canvas["x"] + box["x"] + 12, canvas["y"] + box["y"] + 12)
    expect(page.locator(".about h2")).to_have_text("Hayao Miyazaki")
    visitor.click("Show the answer")
    expect(page.locator(".question")).to_have_text("😀 Who directed ponyo?")
    assert visitor.drawn() == route

    visitor.click("New chat")
    visitor.say("I like Ponyo")
    graph = explain(bot, alternating(["I like Ponyo"])).as_json()["graph"]
    expect(page.locator(".paths li")).to_have_count(5)
    expect(page.locator(".left-out")).to_have_text(graph["steps"][graph["focus"]]["note"])
    after = visitor.drawn()
    assert list(after) == [node["name"] for node in graph["nodes"]]
    page.get_by_role("radio", name="Start").check()
    blue = [int(boxes["Ponyo"]["fill"].rstrip(")").split(",")[2]) for boxes in (visitor.drawn(), after)]
    assert blue[0] < 100 < blue[1]  # amber, and then pale

    visitor.say("Thanks, bye")
    expect(page.locator(".status")).to_have_text("No entity")


def test_the_keyboard_alone_with_motion(visit, server):
    visitor = visit(server, reduced_motion="no-preference")
    page = visitor.page
    page.keyboard.type("I like Ponyo\n")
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
    expect(visitor.box).to_be_focused()


def test_a_key_a_small_dark_phone_and_hostile_names(visit, serving, staff, hostile_names):
    phone = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True, "color_scheme": "dark"}
    with serving(staff, key="sesame") as url:
        visitor = visit(url, **phone)
        page = visitor.page
        expect(page.locator("#reason")).to_contain_text("needs an API key")
        for key in ("wrong", "sesame"):
            expect(page.get_by_label("API key")).to_be_focused()
            page.get_by_label("API key").fill(key)
            page.keyboard.press("Enter")
            if key == "wrong":
                expect(page.locator("#reason")).to_contain_text("refused")
        expect(page.locator("#welcome .types")).to_be_visible()
        assert not visitor.overflows()

        visitor.say(question := "What does Acme make? <i>")
        expect(visitor.said).to_have_text(question)
        for name in (*hostile_names[:2], r"bell\x07\u202e"):
            expect(page.locator(".turn .rows")).to_contain_text(name)
            expect(page.locator(".turn .evidence")).to_contain_text(name)
        assert page.locator("main :is(img, script), .bubble i").count() == 0
        assert not visitor.overflows()
        assert int(visitor.drawn()["Acme"]["fill"].removeprefix("rgb(").split(",")[0]) < 60
        page.get_by_role("button", name=re.compile("^<img.*Hop 1$")).tap()
        expect(page.locator(".selected .about h2")).to_have_text(hostile_names[0])
        expect(page.locator(".selected .bubble.you")).to_be_in_viewport()
        assert page.locator("main :is(img, script)").count() == 0

        visitor.search.fill("John")
        expect(page.get_by_role("option").first).to_be_in_viewport(ratio=1)
        assert not visitor.overflows()
