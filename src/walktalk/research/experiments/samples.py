"""Several walkers' paths beside the annotated one (AttnIO's tables 2 and 6)."""

import numpy as np

from walktalk.answer import with_arrows
from walktalk.graph import Graph, Route
from walktalk.research.experiments.data import Corpus
from walktalk.research.experiments.findings import Findings
from walktalk.research.experiments.writing import NONE, plain, table

TURNS = 12
HEADING = (
    "# Sample paths\n\n**This page quotes the data, whose licence is not this project's. Do not commit it.**\n\n"
    "Random turns of `test`, each with its last two messages, and each walker's best path from the labelled start. "
    "A ✓ marks a path with the annotated entities."
)


def samples(corpus: Corpus, findings: Findings) -> str:
    """The page, or nothing while no row that asks for samples is finished."""
    if not (shown := [one for one in findings.values() if one.row.about.samples]):
        return ""
    graph, turns, blocks = corpus.graph, corpus.parts["test"].turns, [HEADING]
    for at in sorted(np.random.default_rng(0).permutation(len(turns))[:TURNS]):
        turn = turns[at]
        rows = [["**annotated**", _spelled(graph, label.routes[0])] for label in turn.labels if label.routes]
        for one in shown:
            scored = one.results[0].splits["test"]
            right = " ✓" * (scored.columns["given path"][at] == 1)
            rows.append([one.row.about.title, _spelled(graph, scored.best[at]) + right])
        blocks += [
            f"## Dialogue {turn.dialogue + 1}, message {len(turn.history) + 1}",
            "\n".join(f"- {message.role}: {plain(message.content)}" for message in turn.history[-2:]),
            table(["", "path"], rows),
            *([f"The {turn.reply.role} said: {plain(turn.reply.content)}"] if turn.reply else []),
        ]
    return "\n\n".join(blocks) + "\n"


def _spelled(graph: Graph, route: Route) -> str:
    return plain(with_arrows([graph.triple(edge) for edge in route])) if route else NONE
