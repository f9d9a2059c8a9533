"""`mocha-paper` against `gends` on ReDial, which like MOCHA's own corpus is about films alone.

    python benchmarks/talkers.py DATA    # the folder with films.json and train.jsonl

The dialogues are split 80 : 5 : 15 into training, validation and test. A test turn is one that suggests a film.
"""

import argparse
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from walktalk.converse.model import Model
from walktalk.read import read_graph
from walktalk.read.dialogue import cut_turns, read_dialogues
from walktalk.research.experiments.writing import table, with_interval, with_margin
from walktalk.research.talkers.baselines.gends import GenDS
from walktalk.research.talkers.paper.talker import PaperMocha
from walktalk.settings import Settings
from walktalk.text.store import TextStore
from walktalk.training.evaluation.bootstrap import bootstrap
from walktalk.training.evaluation.replies import COUNTS, REPLY_METRICS, reply_cases
from walktalk.training.learners import Lesson
from walktalk.training.loop import fit
from walktalk.training.stages import learner_for

TALKERS = {"gends": GenDS, "mocha-paper": PaperMocha}
SIZES = {"embedding": 128, "hidden": 192}  # smaller than the paper's, for 800 dialogues
METRICS = ("bleu3", "precision", "recall", "f1", "new_f1")


def scores(kind, model, train, valid, test, folder):
    """Each metric's estimate, for a talker that is trained here."""
    talker = learner_for(kind(model.graph, model.linker, model.embeddings, kind.Settings(**SIZES)), 0)
    store = TextStore(model.embeddings.encoder, folder / "texts.sqlite")
    talker.fit_statistics(train, store)
    examples = (
        talker.examples([Lesson(t.history, (), t.reply, t.labels) for t in turns if t.reply], store, turns is train)
        for turns in (train, valid)
    )
    fit(talker, *examples, talker.settings, 0, folder / kind.__name__)
    logging.info("%s", talker.describe())
    cases = reply_cases(model.graph, model.linker, test, [talker.reply(turn.history) for turn in test])
    counts = {name: [case.counts[name] for case in cases] for name in COUNTS}
    return [bootstrap([case.turn.dialogue for case in cases], counts, REPLY_METRICS[name]) for name in METRICS]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    model = Model.untrained(read_graph(data / "films.json"), Settings())
    turns, _ = cut_turns(read_dialogues(data / "train.jsonl"), model.graph)
    train, valid, test = ([t for t in turns if t.dialogue % 20 in part] for part in (range(16), [16], range(17, 20)))
    test = [turn for turn in test if turn.labels and turn.reply]
    with TemporaryDirectory() as folder, model.linker.remembering():
        found = {name: scores(kind, model, train, valid, test, Path(folder)) for name, kind in TALKERS.items()}
    rows = [[name, *map(with_margin, estimates)] for name, estimates in found.items()]
    gaps = (ours - theirs for ours, theirs in zip(found["mocha-paper"], found["gends"], strict=True))
    print(f"{len(test)} turns\n" + table(["talker", *METRICS], [*rows, ["difference", *map(with_interval, gaps)]]))


if __name__ == "__main__":
    main()
