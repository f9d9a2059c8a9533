"""OpenAI's own client against a real server."""

import json

import openai
import pytest

from walktalk.read.dialogue import alternating
from walktalk.server import gate

WHO = alternating(["Who directed Ponyo?"])
FILMS = alternating(["Which films did Hayao Miyazaki direct?"])
FACT = ["Ponyo", "directed by", "Hayao Miyazaki"]


def test_models(client):
    (model,) = client.models.list()
    assert client.models.retrieve(model.id) == model
    with pytest.raises(openai.NotFoundError, match="walktalk"):
        client.models.retrieve("other")


def test_a_completion_is_the_reply_with_its_evidence(client, bot):
    completion = client.chat.completions.create(model="walktalk", messages=WHO)
    openai.types.chat.ChatCompletion.model_validate(completion.to_dict())
    assert completion.choices[0].message.content == bot.reply(WHO).text
    assert (completion.walktalk["status"], completion.walktalk["evidence"]) == ("answered", [FACT])
    assert completion.usage.total_tokens == 3 + len(bot.reply(WHO).text.split())


@pytest.mark.parametrize("usage", [False, True])
def test_a_stream_adds_up_to_the_completion(client, usage):
    whole = client.chat.completions.create(model="walktalk", messages=WHO)
    options = {"stream_options": {"include_usage": True}} if usage else {}
    with client.chat.completions.stream(model="walktalk", messages=WHO, **options) as stream:
        chunks = [event.chunk for event in stream if event.type == "chunk"]
        final = stream.get_final_completion()
    assert (final.choices[0].message.content, final.choices[0].finish_reason) == (
        whole.choices[0].message.content,
        "stop",
    )
    assert len({chunk.id for chunk in chunks}) == 1 < len(chunks)
    assert chunks[-1 - usage].walktalk == whole.walktalk
    assert (chunks[-1].usage, bool(chunks[-1].choices)) == ((whole.usage, False) if usage else (None, True))


def test_what_front_ends_add_changes_nothing(client):
    call = {"id": "1", "type": "function", "function": {"name": "search", "arguments": "{}"}}
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    messages = [
        {"role": "system", "content": "You know Porco Rosso. " * 10_000},
        {"role": "developer", "content": [{"type": "text", "text": "Talk of Arrietty."}]},
        {"role": "user", "name": "ann", "content": [picture, {"type": "text", "text": "Who directed Ponyo?"}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Spirited Away"},
    ]
    ignored = {"temperature": 2, "max_tokens": 1, "stop": ["a"], "tools": [], "user": "ann", "extra_body": {"x": 1}}
    dressed = client.chat.completions.create(model="anything", messages=messages, **ignored)
    plain = client.chat.completions.create(model="walktalk", messages=WHO)
    assert (dressed.choices, dressed.walktalk, dressed.usage) == (plain.choices, plain.walktalk, plain.usage)


def test_a_walk_can_be_limited(client):
    messages, limits = alternating(["Tell me more."]), {"starts": ["Ponyo"], "relations": ["directed by"]}
    completion = client.chat.completions.create(model="walktalk", messages=messages, extra_body=limits)
    assert completion.walktalk["evidence"][0] == FACT


@pytest.mark.parametrize(
    ("messages", "status", "param"),
    [([], 400, "messages"), (WHO * 1001, 413, "messages"), (alternating(["a" * 1_000_000]), 413, None)],
)
def test_errors_have_the_shape_of_that_api(client, messages, status, param):
    with pytest.raises(openai.APIStatusError) as caught:
        client.chat.completions.create(model="walktalk", messages=messages, stream=True)
    assert (caught.value.status_code, caught.value.type, caught.value.param) == (status, "invalid_request_error", param)


def test_the_key_is_the_clients_api_key(serving):
    with serving(key="open sesame") as url, openai.OpenAI(base_url=f"{url}/v1", api_key="open sesame") as client:
        assert client.models.list().data
        with pytest.raises(openai.AuthenticationError) as caught:
            client.with_options(api_key="open").chat.completions.create(model="walktalk", messages=WHO)
    assert caught.value.code == "invalid_api_key"


def test_several_rows_come_as_a_table_under_the_reply(client, bot):
    completion = client.chat.completions.create(model="walktalk", messages=FILMS)
    answer, markdown = bot.reply(FILMS), completion.choices[0].message.content
    sentence, table = markdown.split("\n\n")
    assert sentence == completion.walktalk["reply"] == answer.text
    assert [line.strip("| ").split(" | ") for line in table.splitlines()[2:]] == answer.table.rows
    assert ["Ponyo"] in answer.table.rows
    chunks = client.chat.completions.create(model="walktalk", messages=FILMS, stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == markdown


@pytest.mark.parametrize("first", ["Which films did Hayao Miyazaki direct?", "Tell me about Ponyo"])
def test_tables_in_the_history_change_no_later_answer(client, bot, first):
    shown, said = [], []
    for text in (first, "more", "Recommend a film", "Who directed it?"):
        message = client.chat.completions.create(model="walktalk", messages=alternating([*shown, text]))
        answer = bot.reply(alternating([*said, text]))
        assert (message.walktalk["reply"], message.walktalk["query"]) == (answer.text, answer.query)
        shown += [text, message.choices[0].message.content]
        said += [text, answer.text]
    assert "\n| ---" in shown[1]


def with_a_picture(size):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * size}}
    return [{"role": "user", "content": [picture, {"type": "text", "text": "I saw Ponyo"}]}, *WHO]


def test_a_picture_in_the_history_has_a_limit_of_its_own(client, http, monkeypatch):
    completion = client.chat.completions.create(model="walktalk", messages=with_a_picture(5_000_000))
    assert completion.walktalk["evidence"] == [FACT]
    monkeypatch.setattr(gate, "MOST_BYTES_WITH_ATTACHMENTS", 2_000_000)
    body = json.dumps({"messages": with_a_picture(2_000_000)}).encode()
    for content in (body, iter([body])):  # the second has no length
        refusal = http.post("/v1/chat/completions", content=content)
        assert (refusal.status_code, "2,000,000 with its pictures" in refusal.text) == (413, True)


@pytest.mark.parametrize(("form", "content"), [("", "I only answer questions about the data."), (" in JSON", "{}")])
def test_a_prompt_for_a_title_gets_no_facts(client, form, content):
    prompt = f"Write a title{form}.\n<chat>\nUSER: Who directed Ponyo?\nASSISTANT: Hayao Miyazaki.\n</chat>"
    completion = client.chat.completions.create(model="walktalk", messages=alternating([prompt]))
    assert completion.choices[0].message.content == content
    assert [completion.walktalk[name] for name in ("status", "evidence", "answers")] == ["no_entity", [], []]
