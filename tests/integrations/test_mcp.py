"""The real client against the real command, which starts once."""

import json
import os
import sys

import jsonschema
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client

from walktalk import WalktalkError
from walktalk.cli.mcp import mcp
from walktalk.cli.options import Answering


def test_a_session(catalogue):
    arguments = ["-m", "walktalk", "mcp", str(catalogue / "graph.csv"), "--entities", str(catalogue / "entities.csv")]
    stray = []  # the client hands over whatever on stdout is no message

    async def notice(message):
        stray.append(message)

    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio_client(command), message_handler=notice)) as client,
    ):
        tools = portal.call(client.list_tools).tools
        assert [tool.name for tool in tools] == [
            "ask",
            "schema",
            "query",
            "find_entities",
            "entity_facts",
            "describe_graph",
        ]
        for tool in tools:
            assert all([tool.description, tool.output_schema, tool.annotations.read_only_hint])
            assert all(field["description"] for field in tool.input_schema["properties"].values())

        def call(tool, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            if result.is_error:
                return result.content[0].text
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        refuses_bad_input(call)
        answers(call)
        browses(call)
        queries(call, jsonschema.Draft202012Validator(tools[2].input_schema))
    assert stray == []


def refuses_bad_input(call):
    assert "question" in call("ask")
    assert "question" in call("ask", question="  ")
    assert "at most 100000" in call("ask", question="x" * 100_001)
    assert "greater than or equal to 1" in call("ask", question="Who?", k=0)
    assert "role" in call("ask", question="Who?", history=[{"role": "pilot", "content": "x"}])
    assert "unknown start 'p9'" in call("ask", question="Who?", starts=["p9"])
    assert "the graph has directed by" in call("entity_facts", entity="p1", relations=["eats"])
    assert "try 'Ada Brandt' (id 'p1')" in call("entity_facts", entity="Ada Brant")
    assert "such as 'p2', 'p3'" in call("entity_facts", entity="Tom Weller")


def answers(call):
    history = [{"role": "user", "content": "I saw Film Bara"}, {"role": "assistant", "content": "Good."}]
    found = call("ask", question="Who directed it?", history=history)
    assert (found["status"], found["reply"]) == ("answered", "Film Bara was directed by Ada Brandt.")
    assert (found["facts"][0]["entity_ids"], found["facts"][0]["sources"]) == (["f0", "p1"], ["reel 0"])
    found = call("ask", question="Which films did Ada Brandt direct?", k=40)
    assert (found["total"], sum(fact["is_answer"] for fact in found["facts"])) == (42, 40)
    assert (len(found["table"]["rows"]), found["note"]) == (42, None)
    assert call("query", query=found["query"])["reading"] == found["reading"]
    assert call("ask", question="Where was Tom Weller born?")["reply"].startswith("Which Tom Weller")
    assert call("ask", question="Where was Tom Weller born?", starts=["p3"])["reply"] == "Tom Weller was born in Cairo."
    assert call("ask", question="How do I boil an egg?")["facts"] == []


def queries(call, validator):
    assert [type_["name"] for type_ in call("schema")["types"]][:2] == ["film", "person"]
    query = {"of": "person", "where": {"aggregate": "count", "over": ["~directed by"], "above": 1}}
    assert validator.is_valid({"query": query})
    assert not validator.is_valid({"query": {"wher": {}}})
    for given in (query, json.dumps(query)):  # some clients send an object as text
        assert call("query", query=given)["table"] == {"columns": ["person"], "rows": [["Ada Brandt"]], "total": 1}
    cut = call("query", query={"of": "film"}, max_rows=2)
    assert (len(cut["table"]["rows"]), "first 2 of 42 rows" in cut["note"]) == (2, True)
    assert "unknown field 'wher'; the nearest are 'where'" in call("query", query={"of": "film", "wher": {}})
    assert "the nearest are 'directed by'" in call("query", query={"of": "film", "show": {"path": ["director by"]}})
    assert '{"path": [PROPERTY' in call("query", query={"of": "film", "show": ["name"]})
    assert "unknown argument 'limit'" in call("query", query={"of": "film"}, limit=1)
    assert "the nearest are 'film'" in call("schema", types=["flim"])


def browses(call):
    assert call("find_entities", name="brand", limit=1) == {
        "entities": [{"id": "p1", "name": "Ada Brandt", "type": "person", "detail": None}]
    }
    first, second = (call("entity_facts", entity="p1", limit=30, offset=offset) for offset in (0, 30))
    assert first["facts"][0]["text"] == "Ada Brandt was born in Oslo."
    assert len({fact["id"] for fact in first["facts"] + second["facts"]}) == first["total"] == 43
    assert call("entity_facts", entity="p1", relations=["born in"])["total"] == 1
    assert call("entity_facts", entity=1999)["facts"][0]["entity_ids"] == ["1999", "f0"]
    assert call("describe_graph") == {
        "entities": 49,
        "facts": 46,
        "relations": {"directed by": 42, "born in": 3, "release year": 1},
        "types": {"film": 42, "person": 3},
    }


def test_a_missing_source_or_extra_is_one_message(monkeypatch, tmp_path):
    with pytest.raises(WalktalkError, match="does not exist"):
        mcp(tmp_path / "none.csv", Answering())
    monkeypatch.delitem(sys.modules, "walktalk.integrations.mcp")
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    with pytest.raises(WalktalkError, match=r"\[mcp\] extra"):
        mcp(tmp_path / "none.csv", Answering())
