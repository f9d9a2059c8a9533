"""OpenAI's own client against the Responses API of a real server."""

import openai
import pytest
from openai.types.responses import Response

from walktalk.read.dialogue import alternating

FILMS = "Which films did Hayao Miyazaki direct?"
FACT = ["Ponyo", "directed by", "Hayao Miyazaki"]


def test_a_response_says_what_a_chat_completion_does(client):
    response = client.responses.create(model="walktalk", input=FILMS, instructions="Talk of Arrietty.", temperature=2)
    Response.model_validate(response.to_dict())
    completion = client.chat.completions.create(model="walktalk", messages=alternating([FILMS]))
    assert (response.output_text, response.walktalk) == (completion.choices[0].message.content, completion.walktalk)
    assert "\n| Ponyo |" in response.output_text
    assert response.usage.total_tokens == completion.usage.total_tokens


def test_a_stream_adds_up_to_the_response(client):
    whole = client.responses.create(model="walktalk", input=FILMS)
    events = list(client.responses.create(model="walktalk", input=FILMS, stream=True))
    for event in events:
        type(event).model_validate(event.to_dict())
    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert "".join(event.delta for event in events if event.type == "response.output_text.delta") == whole.output_text
    with client.responses.stream(model="walktalk", input=FILMS) as stream:
        final = stream.get_final_response()
    assert (final.output_text, final.walktalk, final.usage) == (whole.output_text, whole.walktalk, whole.usage)


def test_its_output_goes_back_in_as_history_among_pictures_and_tool_calls(client):
    picture = {"type": "input_image", "image_url": "data:image/png;base64," + "A" * 2_000_000}
    history = [{"role": "user", "content": [{"type": "input_text", "text": "When was Ponyo released?"}, picture]}]
    history += client.responses.create(model="walktalk", input=history).output
    history += [
        {"role": "developer", "content": "Talk of Arrietty."},
        {"type": "reasoning", "id": "rs_1", "summary": []},
        {"type": "function_call", "call_id": "1", "name": "search", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "1", "output": "Porco Rosso"},
        {"role": "user", "content": "Who directed it?"},
    ]
    assert client.responses.create(model="walktalk", input=history).walktalk["evidence"] == [FACT]


@pytest.mark.parametrize(
    ("fields", "param", "cause"),
    [
        ({"previous_response_id": "resp_1"}, "previous_response_id", "stores no conversation"),
        ({"conversation": {"id": "conv_1"}}, "conversation", "stores no conversation"),
        ({"input": [{"type": "item_reference", "id": "msg_1"}]}, "input.0", "stores no conversation"),
        ({"input": [{"content": "Hi"}]}, "input.0", "needs a role"),
        ({"input": []}, "input", "at least 1"),
        ({"extra_body": {"starts": ["Jaws"]}}, None, "unknown start"),
    ],
)
def test_what_cannot_be_followed_is_refused(client, fields, param, cause):
    with pytest.raises(openai.BadRequestError, match=cause) as caught:
        client.responses.create(**{"model": "walktalk", "input": "Who directed it?"} | fields)
    assert caught.value.param == param
