"""The entities where a walk may start, and their features."""

import math

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.relations import undirected
from walktalk.link import Form
from walktalk.text.encoder import Floats
from walktalk.walk.attnio.context import BRIDGE, FADING, NEAR_EARLIER, NEAR_LAST, OVERLAP, SURE
from walktalk.walk.attnio.features import ENTITY, MATCH, MENTION, START_FEATURES, STORY, entity_features, records
from walktalk.walk.attnio.memory import REACHED, STARTED
from walktalk.walk.attnio.scene import Scene
from walktalk.walk.attnio.story import story_features

MOST_NAMED = 40  # start candidates that the history names
MOST_NEAR = 16  # and those that only lie next to one
_FORMS = tuple(Form)


def start_candidates(scene: Scene) -> Ints:
    """The entities that the history names, and their likeliest neighbours: some starts are meant but never said."""
    weight = {e: max(m.confidence * 0.9**age for age, m in mentions) for e, mentions in scene.mentions.items()}
    named = sorted(weight, key=lambda entity: -weight[entity])[:MOST_NAMED]
    closeness = scene.context.values[:, NEAR_LAST] + 0.6 * scene.context.values[:, NEAR_EARLIER]
    rows = np.flatnonzero(closeness)
    near, closeness = scene.context.entities[rows], closeness[rows] + scene.context.values[rows, OVERLAP]
    counts = scene.memory.entities(near)
    merit = closeness * (1 + counts[:, STARTED] + 0.5 * counts[:, REACHED] + 0.1 * np.log1p(scene.graph.degree(near)))
    enough = len(named) + MOST_NEAR
    if len(near) > enough:
        near, merit = near[good := merit >= np.partition(merit, -enough)[-enough]], merit[good]
    best = near[np.lexsort((near, -merit))[:enough]].tolist()
    return np.array([*dict.fromkeys([*named, *best])][:enough], dtype=np.int64)


def start_features(scene: Scene, entities: Ints) -> Floats:
    """[entities, START_FEATURES]."""
    table = entity_features(scene, entities, scene.compared_names(entities), START_FEATURES)
    first = len(ENTITY) + len(MENTION)
    for row, entity in enumerate(entities.tolist()):
        if entity in scene.mentions:
            table[row, len(ENTITY) : first] = _mention_features(scene, entity)
    if "wording" not in scene.left_out:
        own = scene.asked.relation_match[undirected(scene.schema.inflow_relation[entities])]  # [entities, cap, MATCH]
        table[:, first : first + len(MATCH)] = (own * (scene.schema.inflow_count[entities, :, None] > 0)).max(axis=1)
    found = records(table, START_FEATURES)
    found["unnamed"] = found["confidence"] == 0
    found["agrees"] = scene.pronoun * found["person"] * (found["last"] == 0)
    found["displaced"] = scene.names_something * (found["last"] == 0)
    if "nearness" not in scene.left_out:
        edges, owners = scene.graph.edges(entities[few := np.flatnonzero(scene.graph.degree(entities) <= BRIDGE)])
        said = scene.context.about(scene.graph.edge_tail[edges])[:, SURE]
        found["said_neighbours"] = np.log1p(np.bincount(few[owners], said, len(entities)))
    table[:, -len(STORY) :] = story_features(scene, entities)
    return table


def _mention_features(scene: Scene, entity: int) -> list[float]:
    mentions = scene.mentions[entity]
    age, best = max(mentions, key=lambda aged: aged[1].confidence * FADING ** aged[0])
    reading, first_age = scene.readings[age], mentions[-1][0]
    confidence = max(mention.confidence for _, mention in mentions)
    rivals = [
        mention.entity for mention in reading.mentions if mention.first == best.first and mention.stop == best.stop
    ]
    return [
        best.confidence,
        math.log((confidence + best.confidence) / 2),
        math.log1p(age),
        first_age == age,
        math.log1p(first_age),
        first_age == len(scene.readings) - 1,
        scene.messages[age].role == "user",
        best.coverage,
        best.spelling,
        best.marked,
        best.rarity,
        best.verbatim,
        best.nested,
        math.log(best.stop - best.first),
        best.stop / len(reading.utterance.words),
        1 / (1 + len({mention.span for mention in reading.sure if mention.first >= best.stop})),
        reading.utterance.asks(best.stop - 1),
        math.log(len(rivals)),
        len(rivals) == 1 or max(rivals, key=lambda rival: len(scene.graph.neighbours(rival))) == entity,
        *(best.form is form for form in _FORMS),
    ]
