import json

import pytest

from walktalk.errors import WalktalkError
from walktalk.query import Query, parse

SKETCH = {
    "of": "film",
    "where": {"all": [{"path": ["directed by"], "is": "person/17"}, {"path": ["release year"], "above": 2000}]},
    "show": [{"path": []}, {"path": ["release year"]}],
    "order": {"path": ["release year"], "descending": True},
    "limit": 1,
}


def nested(depth):
    condition = {"path": [], "has": True}
    for _ in range(depth):
        condition = {"not": condition}
    return {"where": condition}


def test_a_query_survives_the_trip_through_json():
    query = parse(json.dumps(SKETCH))
    assert query.to_json() == {**SKETCH, "order": [SKETCH["order"]]}
    assert parse(query.to_json()) == parse(query) == query


def test_the_json_schema_has_the_fields_as_they_are_written():
    definitions = Query.model_json_schema()["$defs"]
    assert {"is", "not", "is_not", "path"} <= definitions["Condition"]["properties"].keys()
    assert {"$ref": "#/$defs/Order"} in definitions["Query"]["properties"]["order"]["anyOf"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("{", "query: is not JSON"),
        ("[]", "query: must be a JSON object"),
        ({"limt": 1}, "query: unknown field 'limt'; the nearest are 'limit'"),
        ({"where": {"all": [{"path": [], "abov": 1}]}}, "where.all.0: unknown field 'abov'; the nearest are 'above'"),
        ({"show": {"path": [{"relation": "a", "repeet": True}]}}, "show.0.path.0: unknown field 'repeet'.* 'repeat'"),
        ({"where": {"path": [], "is": None}}, 'where: .*for null, write "has": false'),
        ({"where": {"path": [], "is": [1]}}, "where.is: must be a constant"),
        ({"where": {"path": [], "is": float("nan")}}, "where.is: must be a constant"),
        ({"where": {"path": [], "one_of": [[1]]}}, "where.one_of.0: must be a text"),
        ({"where": {"path": [], "above": 1, "below": 3}}, "where: give only one of above, below"),
        ({"where": {"path": [], "not": {"path": [], "is": 1}}}, "where: path cannot stand beside not"),
        ({"show": {"path": [3]}}, "show.0.path.0: must be a relation's name"),
        ({"show": ["name"]}, "show.0: must be an object"),
        ({"show": {"aggregate": "sum"}}, "show.0: give one of path"),
        ({"limit": 0}, "limit: must be greater"),
        ({"having": {"aggregate": "count", "above": 1}}, "having needs group"),
        ({"of": "\ud800"}, "not Unicode"),
        (nested(50), "nested more than 40 deep"),
        ("[" * 5000, "nested more than 40 deep"),
        ({"entities": ["a"] * 20_000}, "more than 12,000 values"),
        ({"of": "a" * 20_000}, "more than 10,000 characters"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_shape_names_its_field(query, message):
    with pytest.raises(WalktalkError, match=message):
        parse(query)
