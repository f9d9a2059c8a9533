"""The transcripts in the README and the docs are what the bundled sample gives."""

import json
import re
import shlex
from datetime import datetime
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(set((ROOT / "docs").glob("*.md")) - {ROOT / "docs" / "suggestions.md"})]
NOW = datetime(2026, 6, 1)


def blocks(language, opening):
    return [
        pytest.param(block, id=f"{page.name}: {block[len(opening) :][:30]}")
        for page in PAGES
        for block in re.findall(rf"```{language}\n({re.escape(opening)}.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]


def without_scores(text):
    """They move a little whenever the parser is trained again."""
    return re.sub(r"\b[01]\.\d+", "score", text)


@pytest.mark.parametrize("block", blocks("text", "you> "))
def test_a_conversation(untrained, block):
    shown = re.findall(r"^you> (.*)\nbot> (.*)$", block.replace("\n     ", " "), re.MULTILINE)
    assert len(shown) == block.count("you> ")
    messages, said = [], []
    for question, _ in shown:
        messages.append({"role": "user", "content": question})
        messages.append({"role": "assistant", "content": untrained.reply(messages, now=NOW).text})
        said.append((question, messages[-1]["content"]))
    assert said == shown


@pytest.fixture(scope="module")
def folder(untrained, tmp_path_factory):
    untrained.save((folder := tmp_path_factory.mktemp("transcripts")) / "model")
    return folder


@pytest.mark.parametrize("block", blocks("console", "$ walktalk "))
def test_a_command(run, folder, monkeypatch, block):
    monkeypatch.chdir(folder)
    command, _, shown = block.partition("\n")
    code, printed, _ = run(*shlex.split(command)[2:])
    assert (code, without_scores(printed)) == (0, without_scores(shown))


@pytest.mark.parametrize("block", blocks("jsonc", "// a line of INPUT.jsonl"))
def test_a_line_and_its_answer(run, folder, block):
    line, shown = re.split(r"//.*\n", block)[1:]
    (folder / "input.jsonl").write_text(line, "utf-8")
    answer = json.loads(run("predict", folder / "model", folder / "input.jsonl")[1])
    answer |= {"graph_version": "…", "paths": answer["paths"][:1]}
    said, shown = (without_scores(json.dumps(own, sort_keys=True)) for own in (answer, json.loads(shown)))
    assert said == shown


def test_a_retrieved_result(untrained):
    page = (ROOT / "docs" / "integrations.md").read_text("utf-8")
    question, shown = re.search(r'On the sample, "(.*?)" gives:\n\n```text\n(.*?)\n```', page, re.DOTALL).groups()
    assert untrained.retrieve([{"role": "user", "content": question}]).result.text == shown
