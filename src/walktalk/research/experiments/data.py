"""The data folder: OpenDialKG's graph, and its dialogues in three splits."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.read import read_graph
from walktalk.read.dialogue import LabelReport, Turn, cut_turns, read_dialogues
from walktalk.read.dialogue.opendialkg import DIALOGUES, GRAPH, SPLITS, split_dialogues
from walktalk.read.files import read_bytes

log = logging.getLogger(__name__)

Files = dict[str, Path]  # `graph`, and each of `SPLITS`


@dataclass(frozen=True)
class Part:
    """One split of the data: train, valid or test."""

    dialogues: int
    messages: int
    labels: LabelReport
    turns: list[Turn]  # those that have a whole path for a label


@dataclass(frozen=True)
class Corpus:
    files: Files
    digest: str
    graph: Graph
    parts: dict[str, Part]


def find_files(folder: Path) -> Files:
    """The graph, with the three splits or else with the `whole` release."""
    for names in ({split: f"{split}.csv" for split in SPLITS}, {"whole": DIALOGUES}):
        files = {key: folder.resolve() / name for key, name in (names | {"graph": GRAPH}).items()}
        if all(file.is_file() for file in files.values()):
            return files
    raise WalktalkError(
        f"{folder} must hold {GRAPH}, with train.csv, valid.csv and test.csv or with {DIALOGUES}. "
        "`walktalk data opendialkg` downloads them."
    )


def read_corpus(files: Files, out: Path) -> Corpus:
    if "whole" in files:
        files = _split_once(files["whole"], out / "splits") | {"graph": files["graph"]}
    graph = read_graph(files["graph"])
    parts = {split: read_part(files[split], graph) for split in SPLITS}
    return Corpus(files, digest_of(*map(read_bytes, files.values())), graph, parts)


def read_part(file: Path, graph: Graph) -> Part:
    dialogues = read_dialogues(file)
    turns, report = cut_turns(dialogues, graph)
    if not (turns := [turn for turn in turns if any(label.routes for label in turn.labels)]):
        raise WalktalkError(f"{file} has no labelled path that the graph holds: {report}")
    return Part(len(dialogues), sum(len(dialogue.messages) for dialogue in dialogues), report, turns)


def digest_of(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(content).digest() for content in contents)).hexdigest()[:16]


def _split_once(whole: Path, folder: Path) -> Files:
    """Split the dialogues as `walktalk data opendialkg` does with its default seed."""
    folder.mkdir(exist_ok=True)
    done = folder / digest_of(read_bytes(whole))
    with FileLock(folder / "lock"), TemporaryDirectory(dir=folder) as scratch:
        if not done.exists():
            log.info("splitting %s into %s", whole, done)
            (staged := Path(scratch, "new")).mkdir()
            split_dialogues(str(whole), whole, staged, 0)
            staged.rename(done)
    return {split: done / f"{split}.csv" for split in SPLITS}
