"""The turns that a run learns from and validates on."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.link import Linker
from walktalk.progress import track
from walktalk.read.dialogue import Dialogue, Turn, cut_turns, read_dialogues
from walktalk.read.dialogue.messages import LabelledMessage
from walktalk.settings import Settings
from walktalk.training.mining import text_labels

log = logging.getLogger(__name__)

Files = Mapping[str, tuple[Path, list[Dialogue]]]  # `train`, and perhaps `valid`


@dataclass(frozen=True)
class Data:
    train: list[Turn]
    valid: list[Turn]
    report: dict[str, Any]


def read_files(train: Path | None, valid: Path | None) -> Files:
    return {name: (file, read_dialogues(file)) for name, file in (("train", train), ("valid", valid)) if file}


def labelled_turns(files: Files, graph: Graph, linker: Linker, settings: Settings, hops: int) -> Data:
    """With no `valid` file, a tenth of the labelled dialogues is held out."""
    turns: dict[str, list[Turn]] = {"train": [], "valid": []}
    reports = {}
    for name, (file, dialogues) in files.items():
        if settings.supervision == "text":
            bare = cut_turns([_unlabelled(dialogue) for dialogue in dialogues], graph)
            whole = {turn.dialogue: (*turn.history, *filter(None, [turn.reply])) for turn in bare[0]}
            turns[name] = [
                replace(t, labels=text_labels(t, whole[t.dialogue][len(t.history) + 1 :], graph, linker, hops))
                for t in track(bare[0], "linking")
            ]
            report = replace(bare[1], used=sum(len(turn.labels) for turn in turns[name]))
            if not report.used:
                raise WalktalkError(f"{file}: no message names an entity that lies near one named just before it")
        else:
            turns[name], report = cut_turns(dialogues, graph, hops, settings.supervision == "targets")
            if not report.used:
                raise WalktalkError(
                    f'{file} has no usable "paths" or "targets" label: {report}. '
                    "To learn from transcripts alone, use --supervision text."
                )
        log.info("%s: %s", file, report)
        reports[f"{name}_labels"] = report.as_json()
    if "valid" not in files:
        labelled = sorted({turn.dialogue for turn in turns["train"] if turn.labels})
        held = set(np.random.default_rng(settings.seed).permutation(labelled)[: len(labelled) // 10].tolist())
        turns["valid"] = [turn for turn in turns["train"] if turn.dialogue in held]
        turns["train"] = [turn for turn in turns["train"] if turn.dialogue not in held]
    return Data(turns["train"], turns["valid"], reports)


def _unlabelled(dialogue: Dialogue) -> Dialogue:
    return Dialogue(messages=[LabelledMessage(role=m.role, content=m.content) for m in dialogue.messages])
