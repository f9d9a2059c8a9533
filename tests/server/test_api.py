import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from walktalk.cli.predict import predict
from walktalk.explain import explain
from walktalk.read.dialogue import alternating

WHO = alternating(["Who directed Ponyo?"])
LINES = [
    {"id": "7", "messages": WHO},
    {"id": {"a": [1.5, None, 2**70]}, "messages": alternating(["I like Nausicaä", "Good!", "Who composed its music?"])},
    {"messages": [{"role": "System", "content": "Be brief."}, {"role": "user", "content": "Hello"}]},
    {"id": 0, "messages": WHO, "starts": ["Spirited Away"], "relations": ["directed by"], "types": ["person"]},
    {"messages": []},
]
QUERY = {"of": "film", "where": {"path": ["directed by"], "is": "Hayao Miyazaki"}}
POSTS = ("/v1/reply", "/v1/walk", "/v1/explain", "/v1/chat/completions")


def with_content(raw):
    return b'{"messages": [{"role": "user", "content": %b}]}' % raw


@pytest.mark.parametrize(("route", "reply"), [("/v1/reply", True), ("/v1/walk", False)])
def test_an_answer_is_what_predict_prints_however_many_ask(http, bot, capsys, tmp_path, route, reply):
    predict(bot, enumerate(map(json.dumps, LINES)), tmp_path, reply)
    printed = list(map(json.loads, capsys.readouterr().out.splitlines()))
    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(lambda line: http.post(route, json=line).json(), LINES * 3)) == printed * 3
    assert ("reply" in printed[0], printed[0]["answers"][0]["name"]) == (reply, "Hayao Miyazaki")


def test_a_turn_is_explained_and_suggestions_have_answers(http, bot):
    assert http.post("/v1/explain", json=LINES[0]).json() == {"id": "7", **explain(bot, WHO).as_json()}
    questions = http.get("/v1/suggestions").json()["questions"]
    assert {bot.reply(alternating([question])).status for question in questions} == {"answered"}


def test_a_query_is_answered_as_the_bot_does_and_the_schema_names_its_relations(http, bot):
    answer = http.post("/v1/query", json={"id": 3, "query": QUERY}).json()
    assert answer == {"id": 3, **bot.query(QUERY).as_json()}
    assert answer["reading"] == "The films directed by Hayao Miyazaki"
    schema = http.get("/v1/schema").json()
    [film] = [type_ for type_ in schema["types"] if type_["name"] == "film"]
    assert (schema, "directed by" in [own["name"] for own in film["properties"]]) == (bot.schema, True)
    spec = http.get("/openapi.json").json()["components"]["schemas"]
    assert spec["QueryRequest"]["properties"]["query"] == {"$ref": "#/components/schemas/Query"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"query": {"of": "film", "wher": {}}}, "unknown field 'wher'"),
        ({"query": QUERY, "relations": ["genre"]}, "where.path.0: unknown relation 'directed by'"),
        ({"of": "film"}, "query: Field required"),
        ([], 'a JSON object with "query"'),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(http, body, message):
    response = http.post("/v1/query", json=body)
    assert (response.status_code, message in response.json()["error"]) == (422, True)


def test_a_request_may_set_the_clock(http):
    body = {"messages": alternating(["Which films were released last year?"]), "now": "2009-03-01"}
    assert [entity["name"] for entity in http.post("/v1/reply", json=body).json()["answers"]] == ["Ponyo"]
    assert http.post("/v1/reply", json=body | {"now": "soon"}).status_code == 422


def test_a_body_may_have_any_content_type_and_a_byte_order_mark(http):
    body = json.dumps({"messages": WHO}).encode("utf-8-sig")
    assert http.post("/v1/walk", content=body, headers={"Content-Type": "text/plain"}).json()["status"] == "answered"


BAD = {
    "empty": b"",
    "cut": with_content(b'"secret"')[:-2],
    "list": b'["secret"]',
    "null": b"null",
    "not UTF-8": with_content(b'"secret \xff"'),
    "surrogate": with_content(b'"secret \\ud83d"'),
    "NaN": with_content(b"NaN"),
    "deep": with_content(b"[" * 100_000),
    "digits": with_content(b"9" * 10_000),
    "object": with_content(b'{"secret": 1}'),
    "infinite id": b'{"id": [1e999], "messages": [{"role": "user", "content": "secret"}]}',
    "role": b'{"messages": [{"role": "secret", "content": "secret"}]}',
    "start": b'{"starts": ["Zzz"], "messages": [{"role": "user", "content": "secret"}]}',
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_body_is_refused_without_repeating_it(http, fault):
    for route in POSTS:
        response = http.post(route, content=BAD[fault])
        assert response.status_code in (400, 422)
        assert response.json()["error"]
        assert "secret" not in response.text


def test_an_error_has_the_id_and_the_cause(http):
    found = http.post("/v1/reply", json={"id": 3, "messages": WHO, "starts": ["ponyo film"]}).json()
    assert (found["id"], "did you mean 'Ponyo'" in found["error"]) == (3, True)
    found = http.post("/v1/reply", json={"id": 4, "messages": [{"role": "user"}]}).json()
    assert found == {"id": 4, "error": "messages.0.content: Field required"}


@pytest.mark.parametrize("route", ["/v1/reply", "/v1/chat/completions"])
def test_limits(http, route):
    body = json.dumps({"messages": WHO}).encode().ljust(1_000_000)
    assert http.post(route, content=body).status_code == 200
    assert http.post(route, content=body + b" ").status_code == 413
    assert http.post(route, content=iter([body, b" "])).status_code == 413  # chunked, with no length
    assert http.post(route, json={"messages": WHO * 1001}).status_code == 413
    assert http.post(route, json={"messages": WHO, "starts": ["Ponyo"] * 1001}).status_code == 413


def test_old_turns_are_left_out(http):
    recent = alternating(["Hello"] * 39 + ["Who directed Ponyo?"])
    long, short = (
        http.post("/v1/reply", json={"messages": messages}).json()
        for messages in (alternating([f"I like Porco Rosso {at}" for at in range(960)]) + recent, recent)
    )
    assert long == short


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("ponyo", "Ponyo"),
        ("Spi", "Spirited Away"),
        ("neighbor", "My Neighbor Totoro"),
        ("my n", "My Neighbor Totoro"),
        ("miyazaki go", "Goro Miyazaki"),
        ("miyasaki", "Hayao Miyazaki"),
        ("princes mononoek", "Princess Mononoke"),
        ("spiritedaway", "Spirited Away"),
        ("1988", "1988"),
        ("qqqq", None),
        ("?!\x00", None),
    ],
)
def test_entities_are_found_by_part_prefix_and_typo(http, query, first):
    found = http.get("/v1/entities", params={"q": query}).json()["entities"]
    assert (found[0]["name"] if found else None) == first


def test_entities_have_types_and_a_limit(http):
    found = http.get("/v1/entities?q=miyazaki&limit=1").json()
    assert found == {"entities": [{"id": "Hayao Miyazaki", "name": "Hayao Miyazaki", "type": "person", "detail": None}]}
    assert len(http.get("/v1/entities").json()["entities"]) == 10
    assert http.get("/v1/entities?limit=101").status_code == 422


def test_schemathesis_finds_no_fault(server, http):
    schema = schemathesis.openapi.from_dict(http.get("/openapi.json").json())
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    operations = [found.ok() for found in schema.get_all_operations()]
    assert len(operations) == 13
    for operation in operations:

        @settings(max_examples=5, suppress_health_check=list(HealthCheck))
        @given(case=operation.as_strategy())
        def fuzz(case):
            case.call_and_validate(server, checks=checks)

        fuzz()
    schema["/v1/query"]["POST"].Case(body={"query": QUERY}).call_and_validate(server, checks=checks)
    schema["/v1/responses"]["POST"].Case(body={"input": WHO}).call_and_validate(server, checks=checks)
    for route in POSTS:
        schema[route]["POST"].Case(body={"messages": WHO}).call_and_validate(server, checks=checks)
