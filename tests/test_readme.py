"""The README's conversation is what the sample gives."""

import re
from pathlib import Path

README = Path(__file__).parents[1] / "README.md"


def test_the_conversation_is_a_real_one(untrained):
    block = re.search(r"```text\n(.*?)```", README.read_text("utf-8"), re.DOTALL)[1]
    shown = re.findall(r"^you> (.*)\nbot> (.*)$", block.replace("\n     ", " "), re.MULTILINE)
    assert len(shown) == block.count("you> ") > 2
    messages, said = [], []
    for question, _ in shown:
        messages.append({"role": "user", "content": question})
        messages.append({"role": "assistant", "content": untrained.reply(messages).text})
        said.append((question, messages[-1]["content"]))
    assert said == shown
