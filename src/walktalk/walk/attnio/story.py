"""A start's part in the conversation so far: who brought it up, in answer to what, and beside which others."""

import math

import numpy as np

from walktalk.compiled import Array, kernel
from walktalk.graph.arrays import Ints
from walktalk.graph.graph import Rows
from walktalk.link.mention import SURE
from walktalk.text.encoder import Floats
from walktalk.walk.attnio.context import HUB, degree_of
from walktalk.walk.attnio.features import STORY, records
from walktalk.walk.attnio.scene import Scene

MOST_TOLD = 40  # the entities named most lately


def story_features(scene: Scene, entities: Ints) -> Floats:
    """[entities, STORY]. An entity is told once it is surely named, and is news in the first message that does."""
    ages = {e: {age for age, m in mentions if m.confidence >= SURE} for e, mentions in scene.mentions.items()}
    told = sorted((entity for entity in ages if ages[entity]), key=lambda entity: min(ages[entity]))[:MOST_TOLD]
    named_at = np.zeros((len(told), len(scene.readings) + 1), dtype=np.float32)
    for row, entity in enumerate(told):
        named_at[row, list(ages[entity])] = 1
    joined = np.zeros((len(entities), len(told)), dtype=np.float32)
    _join(scene.graph.rows, entities, np.array(told, dtype=np.int64), joined)
    near = joined @ named_at  # [entities, ages]: how many of its neighbours each message names

    last = scene.readings[0]
    news = sorted({mention.first for mention in last.sure if max(ages[mention.entity]) == 0})
    firsts, stops = {mention.first for mention in last.sure}, {mention.stop for mention in last.sure}
    table = np.zeros((len(entities), len(STORY)), dtype=np.float32)
    found = records(table, STORY)
    found["news"], found["told_share"] = math.log1p(len(news)), joined.sum(axis=1) / (scene.graph.degree(entities) + 1)
    found["told_last"], found["told_previous"] = np.log1p(near[:, :2].T)
    for row, entity in enumerate(entities.tolist()):
        if own := ages.get(entity):
            found["messages"][row], found["answered"][row] = math.log1p(len(own)), near[row, max(own) + 1] > 0
            found["speakers_own"][row] = scene.messages[max(own)].role != scene.messages[0].role
        if mentions := [mention for age, mention in scene.mentions.get(entity, ()) if age == 0]:
            best = max(mentions, key=lambda mention: mention.confidence)
            if best.first in news:
                found["news_first"][row] = 1 / (1 + news.index(best.first))
                found["news_last"][row] = best.first == news[-1]
            found["closing"][row] = 1 / (1 + len(last.utterance.words) - best.stop)
            found["after_name"][row] = not stops.isdisjoint((best.first, best.first - 1))
            found["before_name"][row] = not firsts.isdisjoint((best.stop, best.stop + 1))
    return table


@kernel
def _join(graph: Rows, entities: Ints, others: Ints, joined: Array) -> None:
    """Mark the pairs that an edge joins. That of two hubs is not looked for."""
    for row in range(len(entities)):
        for column in range(len(others)):
            one, other = entities[row], others[column]
            if degree_of(graph, one) > degree_of(graph, other):
                one, other = other, one
            if one != other and degree_of(graph, one) <= HUB:
                hits = 0
                for edge in range(graph.offsets[one], graph.offsets[one + 1]):
                    hits += graph.tail[edge] == other
                joined[row, column] = hits > 0
