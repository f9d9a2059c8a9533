"""The report's sections on the data itself, and on sampling it (AttnIO's appendices A and B)."""

from pathlib import Path

import numpy as np

from walktalk.graph.relations import directed_count
from walktalk.research.experiments.data import Corpus
from walktalk.research.experiments.findings import Findings
from walktalk.research.experiments.plots import plot_degrees, plot_sweep
from walktalk.research.experiments.tables import PAPER, of_table
from walktalk.research.experiments.writing import published, section, table, with_interval, with_margin
from walktalk.research.sampling import subgraph

MEASURED = 500  # training turns whose subgraphs are sized
TABLE_5 = {
    "dialogues": "15,673", "messages": "91,209", "entities": "100,813", "edges": "1,190,658", "relations": "1,358",
    "entities with one edge": "about 31,000", "the largest degree": "over 21,000",
}  # fmt: skip


def statistics(corpus: Corpus, figures: Path) -> str:
    graph, parts = corpus.graph, corpus.parts.values()
    degrees = np.diff(graph.offsets)
    plot_degrees(degrees, figures / "degrees.png")
    ours = (
        sum(part.dialogues for part in parts),
        sum(part.messages for part in parts),
        graph.size,
        len(graph.edge_tail),
        directed_count(graph),
        int((degrees == 1).sum()),
        int(degrees.max()),
    )
    splits = [
        (name, p.dialogues, p.messages, p.labels.used, p.labels.skipped.total(), len(p.turns))
        for name, p in corpus.parts.items()
    ]
    return section(
        "The data",
        "AttnIO's table 5 and figure 4. Edges and relations count both directions. A path is skipped if the graph "
        "lacks one of its facts, or if it is no walk from a message before it.",
        table(
            ["", "this data", "*published*"],
            ([name, f"{count:,}", f"*{theirs}*"] for (name, theirs), count in zip(TABLE_5.items(), ours, strict=True)),
        ),
        table(
            ["split", "dialogues", "messages", "paths used", "paths skipped", "turns with a path"],
            ([f"`{name}`", *(f"{count:,}" for count in counts)] for name, *counts in splits),
        ),
        "![How many entities have each degree](figures/degrees.png)",
    )


def sweep(corpus: Corpus, findings: Findings, figures: Path) -> str:
    (figures / "n-max.png").unlink(missing_ok=True)
    if not (points := of_table(findings, "sweep")):
        return ""
    bases = {name: findings[name] for one in points if (name := one.row.about.varies) in findings}
    points = sorted((bases | {one.row.name: one for one in points}).values(), key=lambda one: one.row.recipe["n_max"])
    limits = [one.row.recipe["n_max"] for one in points]
    sizes = [sampled_share(corpus, one.row.recipe["hops"], limit) for one, limit in zip(points, limits, strict=True)]
    plot_sweep(
        limits, [one.score("path@1") for one in points], sizes, [p.capped for p in points], figures / "n-max.png"
    )
    largest, rows = np.diff(corpus.graph.offsets).max(), []
    for one, limit, size in zip(points, limits, sizes, strict=True):
        base = bases.get(one.row.about.varies or "")
        rows.append(
            [
                f"{limit:,}",
                one.label,
                with_margin(one.score("path@1")),
                with_interval(one.minus(base, "path@1")) if base else "",
                f"{size:.1f}" if limit < largest else "100: nothing is sampled",
                published([one.row.published.get("subgraph")]),
            ]
        )
    return section(
        "Sampling the subgraph",
        "AttnIO's figure 5. N_max is the most edges that an entity gives in training. The size is the sampled "
        f"subgraphs' edges in percent of the whole ones', from the labelled starts of up to {MEASURED} training turns.",
        table(
            ["N_max", "walker", "given path@1", "difference", "size", PAPER.replace("published", "published size")],
            rows,
        ),
        "![path@1 and the sampled subgraph's size for each N_max](figures/n-max.png)",
    )


def sampled_share(corpus: Corpus, hops: int, limit: int) -> float:
    turns, rng = corpus.parts["train"].turns, np.random.default_rng(0)
    whole = sampled = 0
    for at in rng.permutation(len(turns))[:MEASURED]:
        label = next(label for label in turns[at].labels if label.routes)
        whole += len(subgraph(corpus.graph, np.array(label.starts), hops)[0])
        sampled += len(subgraph(corpus.graph, np.array(label.starts), hops, limit, rng, label.routes[0])[0])
    return 100 * sampled / whole
