"""Forms for SQA's training questions, which come with their answers' cells and no queries."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from walktalk.errors import WalktalkError
from walktalk.training.parser.draft import Draft
from walktalk.training.parser.notation import Turn, take
from walktalk.training.parser.sqa.cues import Question
from walktalk.training.parser.sqa.search import Answer, Search
from walktalk.training.parser.sqa.sheet import Sheet
from walktalk.training.parser.world import NOW, Conversation
from walktalk.understand.parser.form import NoForm

Sequences = list[list[dict[str, Any]]]  # each conversation's turns


def by_table(data: Path) -> dict[Path, Sequences]:
    """`data` holds questions/sqa.train.jsonl."""
    found: dict[Path, Sequences] = {}
    with (data / "questions" / "sqa.train.jsonl").open(encoding="utf-8") as lines:
        for sequence in map(json.loads, lines):
            found.setdefault(data / "questions" / sequence["source"], []).append(sequence["turns"])
    return found


def labelled(table: Path, sequences: Sequences) -> list[Conversation]:
    """A turn that no form clearly fits has the form "". A table that is not read as one thing to a row is an error."""
    sheet = Sheet(table)
    return [_conversation(sheet, turns) for turns in sequences]


def _conversation(sheet: Sheet, turns: list[dict[str, Any]]) -> Conversation:
    found: Conversation = []
    taken: list[Turn] = []
    last: Answer | None = None
    for turn in turns:
        text, wanted, form = " ".join(turn["question"].split()), _answer(sheet, turn["cells"]), ""
        question, topics = Question(text, sheet), last.topics if last else ()
        draft = Search(question, wanted, last).best() if wanted.rows else None
        for own in _manners(question, draft, wanted, last) if draft else ():
            if ran := _run(text, own, taken, sheet, wanted):
                form, totalled = str(own), any(value.startswith(("MAX(", "MIN(")) for value in own.show)
                holders = Draft(sheet.start, (f"{wanted.shown[0].step} = ANSWER",))
                wanted = replace(wanted, start=holders if totalled else Draft("THOSE"))
                taken.append(ran)
                break
        found.append((text, form))
        paired = last and last.start and wanted.start and len(last.rows) == len(wanted.rows) == 1
        wanted = replace(wanted, pair=last.rows | wanted.rows) if last and paired else wanted
        last = replace(wanted, topics=(*(own for own in wanted.shown if not own.is_name), *topics))
    return found


def _answer(sheet: Sheet, cells: list[list[int]]) -> Answer:
    """With no rows if the product lacks one of its columns."""
    columns = sorted({column for _, column in cells})
    if not all(column in sheet.columns for column in columns):
        return Answer(frozenset(), ())
    rows = frozenset(sheet.entities[row] for row, _ in cells if row in sheet.entities)
    shown = tuple(sheet.columns[column] for column in columns)
    # An answer that is a whole column may give each of its values only once.
    whole = len(shown) == 1 and len(shown[0].cells) > 2 and all(own & rows for own in shown[0].cells.values())
    return Answer(sheet.rows if whole else rows, shown)


def _manners(question: Question, draft: Draft, wanted: Answer, last: Answer | None) -> Iterator[Draft]:
    """A follow-up such as "what about Bo?" repeats the last query with a change, if that gives the same."""
    repeats = last and last.start and last.shown == wanted.shown and question.has("(what|how) about")
    if repeats and not draft.order and not question.names(wanted.shown[0]):
        names = draft.start.removeprefix(question.sheet.start).removeprefix("THOSE")
        if names or draft.where:
            yield Draft(f"AGAIN{names}", draft.where)
    yield draft


def _run(text: str, draft: Draft, taken: list[Turn], sheet: Sheet, wanted: Answer) -> Turn | None:
    """The turn, if the product's own query finds the wanted rows."""
    try:
        turn = take(text, str(draft), taken, sheet.catalog, NOW)
    except (NoForm, WalktalkError):
        return None
    assert turn.result
    rows, heading = frozenset(turn.result.entities.tolist()), wanted.shown[0]
    if any(value.startswith(("MAX(", "MIN(")) for value in draft.show):
        extreme = max if draft.show[0].startswith("MAX") else min
        reached = extreme((heading.numbers[row] for row in rows if row in heading.numbers), default=None)
        return turn if reached == heading.numbers[min(wanted.rows)] else None
    return turn if wanted.rows in (rows, rows & heading.filled) else None
