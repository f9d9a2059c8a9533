"""Measure what static name vectors lose, on a trained model whose graph is small enough to have the encoder's.

python benchmarks/names.py MODEL DIALOGUES

The walker is not trained again, and the linker takes the static vectors too.
"""

import copy
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from timing import parser_of

from walktalk.link import Linker
from walktalk.read.dialogue import cut_turns, read_dialogues
from walktalk.store.model import load_model
from walktalk.text.names import NameVectors
from walktalk.training.evaluation.paths import score_walker

COMPARED = 5000  # names


def with_static_names(walker):
    with patch("walktalk.text.names.STORED", 0):
        names = NameVectors(walker.graph.names, walker.embeddings.encoder)
    other = copy.copy(walker)
    other.embeddings = replace(walker.embeddings, names=names)
    other.linker = Linker(walker.graph, other.embeddings, walker.linker.index)
    return other


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("dialogues", type=Path)
    arguments = parser.parse_args()
    exact = load_model(arguments.model, {"talker": "plain"}).walker
    graph, static = exact.graph, with_static_names(exact)
    turns = cut_turns(read_dialogues(arguments.dialogues), graph)[0]
    for label, walker in (("the encoder's", exact), ("static", static)):
        scores = score_walker(graph, walker.walk, turns)
        columns = (f"{starts} {name} {own[name]}" for starts, own in scores.items() for name in ("path@1", "path@25"))
        print(f"{label}:", ", ".join(columns), flush=True)
    some = np.random.default_rng(1).permutation(graph.size)[:COMPARED]
    theirs, ours = exact.embeddings.names, static.embeddings.names
    agreeing = (theirs.personhood(some) > 0) == (ours.personhood(some) > 0)
    print(f"mean cosine {np.vecdot(theirs[some], ours[some]).mean():.2f}; personhood agrees for {agreeing.mean():.0%}")
