"""Time `attnio-paper`'s walk beside the baseline's, with the same weights, start and encoded context.

python benchmarks/paper.py PAPER_MODEL DIALOGUES

Neither samples its subgraph, so their scores must agree.
"""

from pathlib import Path

import numpy as np
import torch
from baseline import Baseline, text_of
from timing import Clock, labelled_turns, parser_of, show, show_heading

from walktalk.store.model import load_model

if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--turns", type=int, default=300)
    arguments = parser.parse_args()
    walker = load_model(arguments.model).walker
    baseline, clock, gaps = Baseline(walker.graph, n_max=None), Clock(), []
    baseline.load_state_dict(walker.state_dict())
    turns = labelled_turns(arguments.dialogues, walker.graph)[: arguments.turns]
    contexts = walker.encoder.vectors([text_of(turn.history) for turn in turns], "cls", tile=1)
    walker._walk(contexts[0], np.array(turns[0].labels[0].starts[:1]), 25)  # loads the compiled code
    for turn, context in zip(turns, contexts, strict=True):
        start = turn.labels[0].starts[0]
        with clock("baseline"):
            theirs = baseline.walk(start, torch.from_numpy(context))
        with clock("attnio-paper"):
            ours = walker._walk(context, np.array([start]), 25).routes
        gaps += [abs(one - other) for (_, one), (_, other) in zip(ours, theirs, strict=False)]
    show_heading(f"{len(turns)} turns, ms")
    for name in clock.times:
        show(name, clock.percentiles(name))
    ratios = clock.percentiles("baseline") / clock.percentiles("attnio-paper")
    show("ratio", ratios, f"the largest difference between scores is {max(gaps):.1e}")
