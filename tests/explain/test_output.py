import json
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from typer.testing import CliRunner

from walktalk import Bot, WalktalkError
from walktalk.cli.app import app
from walktalk.explain import explain
from walktalk.explain.drawing import Box, Drawing
from walktalk.read.dialogue import alternating

ODD = ["<script>&", "$\\frac{x$", "千と千尋の神隠し" * 9, "bell\x07\x1b\u202e\uffff", "W" * 3000]


@pytest.fixture(scope="module")
def odd(untrained):
    bot = Bot(untrained.model)
    bot.add([("Acme", "makes <b>", name) for name in ODD])
    return explain(bot, alternating(["What does Acme make? \x00</text>"]))


def test_an_svg_keeps_names_as_text(odd, tmp_path):
    odd.save(tmp_path / "walk.SVG")
    root = ElementTree.parse(tmp_path / "walk.SVG").getroot()
    texts = [element.text for element in root.findall(".//{*}text")]
    assert {element.tag.partition("}")[2] for element in root.iter()} == {"svg", "title", "rect", "path", "text"}
    assert [texts.count(text) for text in ("Start", "Hop 1", *ODD[:2])] == [1, 1, 2, 2]
    assert r"bell\x07\x1b\u202e\uffff" in [element.text for element in root.findall(".//{*}title")]
    assert max(map(len, texts)) < 120
    assert odd._repr_svg_() == (tmp_path / "walk.SVG").read_text("utf-8")


def test_a_png_has_each_entity_where_the_svg_has_it(odd, tmp_path):
    odd.save(str(tmp_path / "walk.png"))
    pixels, drawing = imread(tmp_path / "walk.png"), Drawing(odd.as_json())
    assert pixels.shape[:2] == pytest.approx((2 * drawing.height, 2 * drawing.width), abs=1)
    boxes = [shape for shape in drawing.shapes if isinstance(shape, Box) and shape.title]
    colours = [np.rint(255 * pixels[int(2 * box.y + box.height), int(2 * box.x) + 8, :3]) for box in boxes]
    assert [f"#{bytes(map(int, colour)).hex()}" for colour in colours] == [box.fill for box in boxes]
    assert len({box.fill for box in boxes}) > 1


def test_only_a_png_needs_the_extra(odd, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    odd.save(tmp_path / "walk.svg")
    odd.save(tmp_path / "walk.html")
    with pytest.raises(WalktalkError, match=r"\[plot\] extra"):
        odd.save(tmp_path / "walk.png")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["walk.html", "walk.svg"]


def run(*arguments):
    return CliRunner().invoke(app, ["explain", *map(str, arguments)], catch_exceptions=False).stdout


def test_the_command_answers_as_ask_does_and_draws(bot, model, tmp_path):
    printed = run(model, "Hello", "--start", "Ponyo", "--only-relation", "genre", "--out", tmp_path / "a.svg", "--json")
    expected = explain(bot, alternating(["Hello"]), ["Ponyo"], relations=["genre"])
    assert json.loads(printed) == expected.as_json()
    assert (tmp_path / "a.svg").read_text("utf-8") == expected._repr_svg_()


@pytest.mark.parametrize(("out", "says"), [("a.pdf", "ends in"), ("no/a.svg", "no folder"), ("d.svg", "is a folder")])
def test_a_bad_out_is_refused_before_the_source_is_opened(out, says, tmp_path):
    (tmp_path / "d.svg").mkdir()
    with pytest.raises(WalktalkError, match=says):
        run(tmp_path / "missing", "Hello", "--out", tmp_path / out)
