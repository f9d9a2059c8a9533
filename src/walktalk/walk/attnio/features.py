"""The features of a start and of an edge, and what each is worth before any training."""

import math
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from walktalk.compiled import Array, dot, kernel, log_of
from walktalk.graph.arrays import Ints
from walktalk.graph.graph import Rows
from walktalk.link import Form
from walktalk.text.encoder import Floats
from walktalk.walk.attnio import context as column
from walktalk.walk.attnio.context import ContextFeatures, degree_of, row_of
from walktalk.walk.attnio.memory import Tally, log_count, rows_of
from walktalk.walk.attnio.scene import Asked, Scene
from walktalk.walk.relations import undirected

ENTITY = (
    "last", "previous", "earlier", "times", "overlap", "overlap_before", "near_last", "near_earlier", "spread",
    "with_named", "after_named", "started", "reached", "named", "candidate", "degree", "person", "cos_last",
    "cos_asked", "cos_before", "offers_asked", "offers_token",
)  # fmt: skip
MATCH = ("match_last", "match_asked", "match_before", "match_token", "match_spelled")
MENTION = (
    "confidence", "log_confidence", "age", "fresh", "first_age", "opening", "by_user", "coverage", "spelling", "marked",
    "rarity", "verbatim", "nested", "length", "position", "latest", "in_question", "rivals", "top_rival",
    *(f"form_{form.name.lower()}" for form in Form),
)  # fmt: skip
AMONG = ("parallel", "relation_said", "degree_gap", "fame_gap", "relation_fame")
STORY = (
    "news", "news_first", "news_last", "answered", "speakers_own", "messages", "closing", "after_name", "before_name",
    "told_share", "told_last", "told_previous",
)  # fmt: skip
START_FEATURES = (*ENTITY, *MENTION, *MATCH, "unnamed", "agrees", "displaced", "said_neighbours", *STORY)
EDGE_FEATURES = (
    *ENTITY, *MATCH, *AMONG, "stop", "backwards", "fanout", "fanin", "cos_head", "cos_start", "type_match",
    "wanted_person", "said", "said_again", "said_stop", "new_match", "hub_exit", "retraces", "walked", "followed",
    "together", "walked_back", "start_walked", "start_followed", "start_together", "head_last", "head_previous",
    "head_earlier", "head_degree",
)  # fmt: skip

# What an ablation can leave out. Every feature but `stop` is in one group.
GROUPS = {
    "wording": (
        *MATCH, "offers_asked", "offers_token", "new_match", "type_match", "person", "wanted_person", "agrees",
    ),
    "similarity": ("cos_last", "cos_asked", "cos_before", "cos_head", "cos_start"),
    "mentions": (
        *MENTION, "last", "previous", "earlier", "times", "overlap", "overlap_before", "unnamed", "displaced", "said",
        "said_again", "said_stop", "relation_said", "head_last", "head_previous", "head_earlier",
    ),
    "story": STORY,
    "nearness": ("near_last", "near_earlier", "spread", "said_neighbours"),
    "counts": (
        "with_named", "after_named", "started", "reached", "named", "candidate", "fame_gap", "relation_fame", "walked",
        "followed", "together", "walked_back", "start_walked", "start_followed", "start_together",
    ),
    "structure": (
        "degree", "degree_gap", "head_degree", "parallel", "backwards", "fanout", "fanin", "hub_exit", "retraces",
    ),
}  # fmt: skip

# The untrained walker: a linear model. Training starts from it, and adds a network's opinion.
START_PRIOR = {
    "log_confidence": 3.0, "age": -1.0, "unnamed": -9.0, "displaced": -2.5, "agrees": 2.0, "degree": 0.6, "length": 0.5,
    "match_token": 3.0, "match_spelled": 1.0, "near_earlier": 0.3, "times": 1.0, "fresh": 0.5, "top_rival": 0.5,
    "said_neighbours": 0.5,
}  # fmt: skip
EDGE_PRIOR = {
    "match_asked": 6.0, "match_token": 6.0, "match_spelled": 1.5, "match_before": 1.5, "type_match": 4.0,
    "wanted_person": 1.0, "fanout": -0.7, "degree_gap": 0.7, "said": -0.7, "said_again": -3.0, "stop": 5.0,
    "new_match": 14.0, "said_stop": -1.0, "hub_exit": -1.5, "near_last": 1.0, "near_earlier": 1.0, "cos_asked": 1.0,
    "cos_before": 1.5, "overlap": 1.0, "parallel": 1.0, "backwards": 0.3,
}  # fmt: skip


def in_use(names: Sequence[str], without: Iterable[str]) -> list[str]:
    return [name for name in names if not any(name in GROUPS[group] for group in without)]


def records(table: Floats, names: tuple[str, ...]) -> Array:
    """A table's rows as records, so that a kernel can name their columns."""
    return np.ndarray(len(table), _record(names), table)


def entity_features(scene: Scene, entities: Ints, vectors: Floats, names: tuple[str, ...]) -> Floats:
    """[entities, names], with the `ENTITY` columns filled and zeros after them. `vectors` may be empty."""
    table = np.zeros((len(entities), len(names)), dtype=np.float32)
    _describe(
        scene.graph.rows,
        scene.context,
        scene.memory.tallies[0],
        *scene.schema.inflow,
        scene.asked,
        entities,
        vectors,
        table,
    )
    return table


@cache
def _record(names: tuple[str, ...]) -> np.dtype[np.void]:
    return np.dtype([(name, np.float32) for name in names])


_COUNTS, _DEGREE, _PERSON, _COSINES, _OFFERS = map(
    ENTITY.index, ("started", "degree", "person", "cos_last", "offers_asked")
)


@kernel
def _describe(
    graph: Rows,
    context: ContextFeatures,
    counts: Tally,
    kinds: Ints,
    sizes: Ints,
    asked: Asked,
    entities: Ints,
    vectors: Floats,
    table: Floats,
) -> None:
    for at in range(len(entities)):
        entity = entities[at]
        row, counted = row_of(context, entity), rows_of(counts, entity, entity)
        for kind in range(_COUNTS):
            value = context.values[row, kind]
            table[at, kind] = math.log1p(value) if kind >= column.NEAR_LAST and value > 0 else value
        for kind in range(_DEGREE - _COUNTS):
            table[at, _COUNTS + kind] = log_count(counts, counted, kind) / 2
        table[at, _DEGREE] = log_of(degree_of(graph, entity) + 1) / 3
        for probe in range(4 if len(vectors) else 0):
            cosine = dot(vectors, at, asked.probes, probe)
            table[at, _COSINES + probe if probe < 3 else _PERSON] = cosine if probe < 3 else math.tanh(cosine)
        # How well the best of its own relations fits the question, and one word of it.
        for offer in range(2 if len(asked.token_match) else 0):
            best = -np.inf
            for kind in range(kinds.shape[1]):
                match = (
                    asked.relation_match[undirected(kinds[entity, kind]), 1 + 2 * offer] if sizes[entity, kind] else 0.0
                )
                best = match if match > best else best
            table[at, _OFFERS + offer] = best
