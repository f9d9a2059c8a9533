import json
import re

import pytest

from walktalk import Bot, WalktalkError
from walktalk.integrations import outline as module
from walktalk.integrations.outline import outline


def test_an_outline_has_what_a_query_needs_and_nothing_empty(films):
    [film] = outline(films.schema, ["film"])["types"]
    assert (film["name"], film["count"]) == ("film", 42)
    assert {own.pop("name"): own for own in film["properties"] if own["kind"] != "text"} == {
        "directed by": {"kind": "link", "targets": ["person"], "examples": ["Ada Brandt"]},
        "release year": {"kind": "year", "owners": 1, "examples": [1999]},
    }
    with pytest.raises(WalktalkError, match="unknown type 'flim'; the nearest are 'film'"):
        outline(films.schema, ["flim"])


def test_a_link_from_several_types_says_how_to_count_one(films):
    bot = Bot(films.model)
    bot.add([("s1", "directed by", "p1")], {"s1": {"name": "Harbour", "type": "series"}})
    [person] = outline(bot.schema, ["person"])["types"]
    [link] = [own for own in person["properties"] if own["name"] == "~directed by"]
    step = json.loads(re.search("{.*}", link["note"])[0])
    assert bot.query({"entities": "p1", "show": {"aggregate": "count", "over": [step]}}).table.rows == [[42]]


def test_a_large_schema_comes_a_type_at_a_time(films, monkeypatch):
    monkeypatch.setattr(module, "MOST_PROPERTIES", 3)
    whole, one = outline(films.schema, None), outline(films.schema, ["film"])
    assert not any("properties" in type_ for type_ in whole["types"])
    assert "Call `schema` again" in whole["notes"][0]
    assert {own["name"] for own in one["types"][0]["properties"]} == {"id", "name", "directed by"}
    assert one["notes"] == ["These are the 3 commonest of 4 properties."]
