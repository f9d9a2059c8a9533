"""OpenAI's own client against a real server."""

import openai
import pytest

from walktalk.read.dialogue import alternating

WHO = alternating(["Who directed Ponyo?"])
FACT = ["Ponyo", "directed by", "Hayao Miyazaki"]


@pytest.fixture(scope="module")
def client(server):
    with openai.OpenAI(base_url=f"{server}/v1", api_key="unused", max_retries=0) as client:
        yield client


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
