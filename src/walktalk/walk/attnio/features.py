"""The features of a start and of an edge, and what each is worth before any training."""

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.link import Form
from walktalk.text.encoder import Floats, products
from walktalk.walk.attnio import scene as column
from walktalk.walk.attnio.memory import REACHED, STARTED
from walktalk.walk.attnio.scene import Scene
from walktalk.walk.ranking import STOP, Prefixes

MOST_NAMED = 40  # start candidates that the history names
MOST_NEAR = 16  # and those that only lie next to one

_ENTITY = (
    "last", "previous", "earlier", "times", "overlap", "overlap_before", "near_last", "near_earlier", "spread",
    "with_named", "after_named", "started", "reached", "named", "candidate", "degree", "person", "cos_last",
    "cos_asked", "cos_before", "offers_asked", "offers_token",
)  # fmt: skip
_MATCH = ("match_last", "match_asked", "match_before", "match_token", "match_spelled")
_MENTION = (
    "confidence", "log_confidence", "age", "fresh", "first_age", "opening", "by_user", "coverage", "spelling", "marked",
    "rarity", "verbatim", "nested", "length", "position", "latest", "in_question", "rivals", "top_rival",
    *(f"form_{form.name.lower()}" for form in Form),
)  # fmt: skip
_AMONG = ("parallel", "relation_said", "degree_gap", "fame_gap", "relation_fame")
START_FEATURES = (*_ENTITY, *_MENTION, *_MATCH, "unnamed", "agrees", "displaced", "said_neighbours")
EDGE_FEATURES = (
    *_ENTITY, *_MATCH, *_AMONG, "stop", "backwards", "fanout", "fanin", "cos_head", "cos_start", "type_match",
    "wanted_person", "said", "said_again", "said_stop", "new_match", "hub_exit", "retraces", "walked", "followed",
    "together", "walked_back", "start_walked", "start_followed", "start_together", "head_last", "head_previous",
    "head_earlier", "head_degree",
)  # fmt: skip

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


def start_candidates(scene: Scene) -> Ints:
    """The entities that the history names, and their likeliest neighbours: some starts are meant but never said."""
    weight = {e: max(m.confidence * 0.9**age for age, m in mentions) for e, mentions in scene.mentions.items()}
    named = np.array(sorted(weight, key=lambda entity: -weight[entity])[:MOST_NAMED], dtype=np.int64)
    near = np.setdiff1d(scene.near, named)
    about, counts = scene.about(near), scene.memory.entities(near)
    closeness = about[:, column.NEAR_LAST] + 0.6 * about[:, column.NEAR_EARLIER] + about[:, column.OVERLAP]
    merit = closeness * (1 + counts[:, STARTED] + 0.5 * counts[:, REACHED] + 0.1 * np.log1p(scene.graph.degree(near)))
    return np.concatenate([named, near[np.argsort(-merit, kind="stable")[:MOST_NEAR]]])


def start_features(scene: Scene, entities: Ints) -> Floats:
    """[entities, START_FEATURES]"""
    vectors = scene.linker.names[entities]
    found = _entity_features(scene, entities, vectors)
    mentions = np.array([_mention_features(scene, entity) for entity in entities.tolist()], dtype=np.float32)
    found |= dict(zip(_MENTION, mentions.reshape(-1, len(_MENTION)).T, strict=True))
    own = scene.relation_match[scene.schema.inflow_relation[entities] >> 1]  # [entities, cap, matches]
    found |= dict(zip(_MATCH, (own * (scene.schema.inflow_count[entities, :, None] > 0)).max(axis=1).T, strict=True))
    found["unnamed"] = found["confidence"] == 0
    found["agrees"] = scene.pronoun * found["person"] * (found["last"] == 0)
    edges, owners = scene.graph.edges(entities[few := np.flatnonzero(scene.graph.degree(entities) <= column.BRIDGE)])
    said = np.bincount(few[owners], scene.named(scene.graph.edge_tail[edges]), len(entities))
    found["said_neighbours"] = np.log1p(said)
    found["displaced"] = scene.names_something * (found["last"] == 0)
    return _stack(found, START_FEATURES)


def edge_features(scene: Scene, walks: Prefixes, edges: Ints, owners: Ints, among: Floats) -> Floats:
    """[edges, EDGE_FEATURES]. A `STOP` has the features of the entity where it stays."""
    graph, names, memory = scene.graph, scene.linker.names, scene.memory
    stop = edges == STOP
    heads, starts = walks.nodes[owners, -1], walks.nodes[owners, 0]
    tails = np.where(stop, heads, graph.edge_tail[edges])
    relations = graph.edge_relation[edges] >> 1
    vectors = names[tails]
    found = _entity_features(scene, tails, vectors)
    # Every tail is next to its own head, so that says nothing.
    from_head = scene.passed_on(walks.nodes[:, -1])[owners] * ~stop[:, None]
    found["near_last"] = np.log1p(np.maximum(np.expm1(found["near_last"]) - from_head[:, 0], 0))
    found["near_earlier"] = np.log1p(np.maximum(np.expm1(found["near_earlier"]) - from_head[:, 1], 0))

    found |= dict(zip(_AMONG, among.T, strict=True))
    head_named = scene.about(walks.nodes[:, -1])[owners, : column.TIMES]
    found |= dict(zip(("head_last", "head_previous", "head_earlier"), head_named.T, strict=True))

    moved = walks.hops > 0
    reverse = scene.schema.inflow_relation[tails] == graph.edge_relation[edges, None] ^ 1
    match = scene.relation_match[relations] * ~stop[:, None]
    said = np.maximum(found["last"], np.maximum(found["previous"], found["earlier"]))
    type_match = scene.type_match[graph.type_of[tails]]
    found |= dict(zip(_MATCH, match.T * (0.3 if moved else 1), strict=True))
    found |= {
        "stop": stop,
        "backwards": (graph.edge_relation[edges] & 1) * ~stop,
        "fanout": np.log(graph.edge_fanout[edges]) * ~stop / 2,
        "fanin": np.log1p((scene.schema.inflow_count[tails] * reverse).sum(axis=1)) * ~stop / 3,
        "retraces": (graph.edge_relation[walks.edges[owners]] == graph.edge_relation[edges, None] ^ 1).any(axis=1)
        & ~stop,
        "head_degree": np.log1p(graph.degree(heads)) / 3,
        "cos_head": _cosines(vectors, names[walks.nodes[:, -1]], owners) * ~stop,
        "cos_start": _cosines(vectors, names[walks.nodes[:, 0]], owners) if moved else 0 * said,
        "type_match": type_match,
        "wanted_person": scene.wants_person * found["person"],
        "said": said,
        "said_again": said * scene.again,
        "said_stop": said * stop,
        "new_match": _new_match(scene, walks, relations, owners) * ~stop,
        "hub_exit": np.log1p(graph.degree(heads)) / 3 * (moved & ~stop),
        "walked_back": memory.pairs(tails, heads)[:, 0],
    }
    found |= dict(zip(("walked", "followed", "together"), memory.pairs(heads, tails).T, strict=True))
    from_start = memory.pairs(starts, tails) if moved else np.zeros((len(edges), 3), dtype=np.float32)
    found |= dict(zip(("start_walked", "start_followed", "start_together"), from_start.T, strict=True))
    return _stack(found, EDGE_FEATURES)


def among_rivals(scene: Scene, edges: Ints, owners: Ints) -> Floats:
    """How each choice stands among all of its walk's, which a sample of them could not tell: [edges, _AMONG]."""
    graph, moves = scene.graph, edges != STOP
    found = np.zeros((len(edges), len(_AMONG)), dtype=np.float32)
    tails, relations, owners = graph.edge_tail[edges[moves]], graph.edge_relation[edges[moves]], owners[moves]
    if len(tails):
        _, places, parallel = np.unique(owners * graph.size + tails, return_inverse=True, return_counts=True)
        opens = (np.diff(owners, prepend=-1) != 0) | (np.diff(relations, prepend=-1) != 0)
        firsts, group = np.flatnonzero(opens), np.cumsum(opens) - 1
        said, degree = scene.named(tails), np.log1p(graph.degree(tails))
        fame = scene.memory.entities(tails)[:, REACHED]
        top_degree, top_fame = (np.maximum.reduceat(values, firsts)[group] for values in (degree, fame))
        others_said = np.log1p(np.maximum(np.add.reduceat(said, firsts)[group] - said, 0))
        found[moves] = np.c_[
            np.log(parallel[places]), others_said, (degree - top_degree) / 2, fame - top_fame, top_fame / 2
        ]
    return found


def _entity_features(scene: Scene, entities: Ints, vectors: Floats) -> dict[str, np.ndarray]:
    offered = scene.relation_match[:, [1, 3]][scene.schema.inflow_relation[entities] >> 1]
    about = scene.about(entities)
    about[:, column.NEAR_LAST : column.SPREAD] = np.log1p(about[:, column.NEAR_LAST : column.SPREAD])
    values = (
        *about.T,
        *scene.memory.entities(entities).T / 2,
        np.log1p(scene.graph.degree(entities)) / 3,
        scene.linker.names.personhood_of(vectors),
        *products(vectors, scene.text).T,
        *(offered * (scene.schema.inflow_count[entities, :, None] > 0)).max(axis=1).T,
    )
    return dict(zip(_ENTITY, values, strict=True))


def _cosines(vectors: Floats, others: Floats, owners: Ints) -> Floats:
    return products(vectors, others)[np.arange(len(owners)), owners]


def _new_match(scene: Scene, walks: Prefixes, relations: Ints, owners: Ints) -> Floats:
    """How much better a relation fits some word of the question than the walk's earlier relations did."""
    if not walks.hops:
        return np.zeros(len(relations), dtype=np.float32)
    explained = scene.token_match[:, scene.graph.edge_relation[walks.edges] >> 1].max(axis=2)  # [tokens, walks]
    gain: Floats = (scene.token_match[:, relations] - np.maximum(explained, 0.25)[:, owners]).max(axis=0).clip(min=0)
    return gain


def _mention_features(scene: Scene, entity: int) -> list[float]:
    if entity not in scene.mentions:
        return [0.0] * len(_MENTION)
    mentions = scene.mentions[entity]
    age, best = max(mentions, key=lambda aged: aged[1].confidence * column.FADING ** aged[0])
    reading, first_age = scene.readings[age], mentions[-1][0]
    confidence = max(mention.confidence for _, mention in mentions)
    rivals = [mention.entity for mention in reading.mentions if mention.span == best.span]
    return [
        best.confidence,
        np.log((confidence + best.confidence) / 2),
        np.log1p(age),
        first_age == age,
        np.log1p(first_age),
        first_age == len(scene.readings) - 1,
        scene.messages[age].role == "user",
        best.coverage,
        best.spelling,
        best.marked,
        best.rarity,
        best.verbatim,
        best.nested,
        np.log(best.stop - best.first),
        best.stop / len(reading.utterance.words),
        1 / (1 + len({mention.span for mention in reading.sure if mention.first >= best.stop})),
        reading.utterance.asks(best.stop - 1),
        np.log(len(rivals)),
        max(rivals, key=lambda rival: len(scene.graph.neighbours(rival))) == entity,
        *(best.form is form for form in Form),
    ]


def _stack(found: dict[str, np.ndarray], names: tuple[str, ...]) -> Floats:
    return np.array([found[name] for name in names], dtype=np.float32).T
