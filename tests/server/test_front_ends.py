"""What the server does for chat front ends: Markdown, their task prompts, and their attachments."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from walktalk.answer import Table
from walktalk.server.attachments import AttachmentFilter
from walktalk.server.markdown import as_markdown, as_said
from walktalk.server.tasks import is_task

MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~#-+!&=:$ a1é\n", "1.", "---", "&amp;", "<b>", "![x](y)", "**", "    "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
@example("1999.")
@example("- a")
@example("a\\|b\\")
def test_any_text_is_shown_as_it_is_and_read_back(text):
    markdown, line = as_markdown(text, Table([text], [[text], [text]], 70)), " ".join(text.splitlines()).strip()
    tokens = MARKDOWN.parse(markdown)
    assert {token.tag for token in tokens} == {"", "p", "table", "thead", "tbody", "tr", "th", "td"}
    shown = [[(part.type, part.content) for part in token.children] for token in tokens if token.type == "inline"]
    assert shown == [[("text", line)]] * 4 + [[("text", "and 68 more rows")]]
    assert as_said(markdown) == line


def test_an_ordinary_reply_with_one_row_is_unchanged():
    text = "R&D's first_name is Ann (-5, < 3, #2), at $1,200 or $30!"
    assert as_markdown(text, Table(["name"], [["Ann"]], 1)) == text


@pytest.mark.parametrize(("row", "more"), [(["x"], "9,950"), (["x" * 5000] * 10, "9,995")])
def test_a_long_table_is_cut_and_says_so(row, more):
    markdown = as_markdown("All.", Table(["name"] * len(row), [row] * 10_000, 10_000))
    assert markdown.endswith(f"|\n\nand {more} more rows")
    assert len(markdown) < 11_000


CHAT = "USER: Who directed Ponyo?\nASSISTANT: Ponyo was directed by Hayao Miyazaki."


@pytest.mark.parametrize(
    "prompt",
    [
        f"### Task:\nMake a short title with an emoji.\n### Chat History:\n<chat_history>\n{CHAT}\n</chat_history>",
        f"Suggest 3 follow-up questions.\n{CHAT}\nUSER: Who wrote it?",
        f"{CHAT}\n\nWhich tags fit best?",
        "Predict what comes next.\n<chat_history>\nUSER: Who directed Ponyo?\n</chat_history>",
        f"Gib diesem Gespräch einen Namen:\n{CHAT}",
        'Be brief.\n||>User:\n"Who directed Ponyo?"\n||>Response:\n"Miyazaki."\nA title for the conversation:',
        "**Human**: Who directed Ponyo?\n**AI**: Which do you mean?",
        "Label it. <user>Who directed Ponyo?</user><assistant>Miyazaki.</assistant>",
        '[{"role": "user", "content": "Who directed Ponyo?"}, {"role": "assistant", "content": "Miyazaki."}]',
        "Give this conversation a name.\n```\nWho directed Ponyo?\n---\nMiyazaki.\n```",
        "Please generate a four word title for our chat, with no punctuation.",
    ],
)
def test_a_task_prompt_is_known_by_its_form(prompt):
    assert is_task(prompt)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "Suggest a title by Hayao Miyazaki",
        "Which tags does the conversation with Ann have?",
        "Who is the assistant of user 7?\nShow the title.\nThanks",
        "User: Who directed Ponyo?",
        "Go on with this.\nHuman: Hi\nAI: Hello.\nHuman: What is Ann's title?\nAI:",
        f"{CHAT}\nUSER: list his films",
        f"{CHAT}\n\nWho wrote Ponyo?",
    ],
)
def test_a_question_is_no_task(message):
    assert not is_task(message)


@pytest.mark.parametrize("indent", [None, 2])
def test_attachments_are_dropped_wherever_a_body_is_cut(indent):
    def body(data):
        parts = [{"image_url": {"url": data}}, {"text": 'a "url": "kept"'}, {"image_url": data, "file_data": data}]
        return json.dumps({"content": parts, "data": data, "text": "url", "url": 7}, indent=indent).encode()

    whole = body('data:;base64,AA/\\"é\\')
    for size in range(1, len(whole) + 1):
        without = AttachmentFilter()
        assert b"".join(without(whole[at : at + size]) for at in range(0, len(whole), size)) == body("")
