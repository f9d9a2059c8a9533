import csv
import json

import pytest

from walktalk.read.dialogue.opendialkg import DIALOGUES, GRAPH


def actions(dialogue):
    for message in dialogue["messages"]:
        for path in message.get("paths", []):
            yield {"type": "action", "sender": message["role"], "metadata": {"path": [0.5, path, ""]}}
        yield {"type": "chat", "sender": message["role"], "message": message["content"] + " <b>|</b>"}


@pytest.fixture(scope="session")
def release(sample, tmp_path_factory):
    """Some of the sample as OpenDialKG's two unsplit files, with one of the case studies' two entities."""
    folder = tmp_path_factory.mktemp("release")
    _, *facts = csv.reader((sample / "graph.csv").read_text("utf-8").splitlines())
    facts.append(["Northanger Abbey", "written by", "Jane Austen"])
    (folder / GRAPH).write_text("".join(f"{h}\t{r}\t{t}\n{t}\t~{r}\t{h}\n" for h, r, t in facts), "utf-8")
    dialogues = map(json.loads, (sample / "dialogues.jsonl").read_text("utf-8").splitlines()[::8])
    with (folder / DIALOGUES).open("w", encoding="utf-8", newline="") as file:
        rows = ([json.dumps(list(actions(dialogue))), "{}", "{}"] for dialogue in dialogues)
        csv.writer(file).writerows([["Messages", "User Rating", "Assistant Rating"], *rows])
    return folder


@pytest.fixture(scope="session")
def written():
    """Write experiment files, by their names, into a folder."""

    def write(folder, **files):
        folder.mkdir(exist_ok=True)
        for name, text in files.items():
            (folder / f"{name}.toml").write_text(text, "utf-8")
        return folder

    return write
