"""Inflow from the conversation: each named entity sends its weight one and two hops along its edges."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from walktalk.compiled import hash_set, helper, kernel, log_of, place_of, wide
from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.graph import Rows
from walktalk.link import Mention, Reading
from walktalk.text.encoder import Floats
from walktalk.walk.attnio.memory import FOLLOWED, TOGETHER, Tally, log_count, rows_of, span_of

FADING = 0.6  # what a mention keeps of its weight with each later message
SOURCES = 12  # named entities whose weight flows to their neighbours
RECENT = 6  # named entities whose company in other dialogues is looked up
HUB = 5000  # an entity with more edges passes nothing on
BRIDGE = 60  # nor does one with more than this pass anything on a second hop

# The columns: how surely an entity was named, and when; the share of its name in the last two messages; the weight that
# reached it in one hop and in two; how often other dialogues had it with, and after, what was named.
LAST, PREVIOUS, EARLIER, TIMES, OVERLAP, OVERLAP_BEFORE, NEAR_LAST, NEAR_EARLIER, SPREAD, WITH, AFTER = range(11)
SURE, PASSES_LAST, PASSES_EARLIER, COLUMNS = range(11, 15)  # the best of the first three; what it adds to the two NEARs

Mentions = Mapping[int, Sequence[tuple[int, Mention]]]  # by entity, each with its message's age


class ContextFeatures(NamedTuple):
    """How a conversation bears on the entities that it reaches. Row 0, of zeros, is for all others."""

    table: Ints  # a hash set of entities
    row_at: Ints  # [table]
    entities: Ints  # [rows]
    values: Floats  # [rows, COLUMNS]

    def about(self, entities: Ints) -> Floats:
        """The features of these entities: [entities, COLUMNS]."""
        rows = entities.astype(np.int64)
        _find(self, rows)
        return self.values[rows]


def context_features(
    graph: Graph, mentions: Mentions, readings: Sequence[Reading], pairs: Tally, spreads: bool = True
) -> ContextFeatures:
    """How the conversation bears on each entity near those it names. `readings` has the latest message first.

    Unless it `spreads`, no weight takes a second hop.
    """
    named = np.array(sorted(mentions), dtype=np.int64)
    levels = np.array([_levels(mentions[entity]) for entity in named.tolist()], dtype=np.float32).reshape(-1, COLUMNS)
    degrees = graph.degree(named)
    levels[:, PASSES_LAST:] *= ((degrees <= HUB) / np.log(degrees + 2))[:, None] * 3
    weights = levels[:, PASSES_LAST:].sum(axis=1)
    levels[np.argsort(-weights, kind="stable")[SOURCES:], PASSES_LAST:] = 0
    sources = named[levels[:, PASSES_LAST:].any(axis=1)]
    recent = np.array([*dict.fromkeys(m.entity for reading in readings for m in reading.sure)][:RECENT], dtype=np.int64)

    most = 1 + len(named) + sum(len(reading.touched) for reading in readings[:2])
    most += _reach(graph.rows, pairs, sources, recent, spreads)
    table = hash_set(most)
    found = ContextFeatures(
        table, np.zeros(len(table), np.int32), np.empty(most, np.int64), np.empty((most, COLUMNS), "f4")
    )
    found.entities[0], found.values[0] = 1, 0  # the place of row 0's entity counts the rows
    _put(found, named, levels, 0)
    for age, reading in enumerate(readings[:2]):
        _put(found, reading.touched.astype(np.int64), reading.overlap[:, None], OVERLAP + age)
    _flow(found, graph.rows, pairs, sources, recent, spreads, np.zeros((2, most), dtype=np.int64))
    return found._replace(entities=found.entities[: found.entities[0]], values=found.values[: found.entities[0]])


def _levels(mentions: Sequence[tuple[int, Mention]]) -> list[float]:
    row = [0.0] * COLUMNS
    for age, mention in mentions:
        when, passes = min(age, EARLIER), PASSES_LAST + min(age, 1)
        row[when], row[SURE] = max(row[when], mention.confidence), max(row[SURE], mention.confidence)
        row[TIMES] += mention.confidence / 3
        row[passes] = max(row[passes], mention.confidence**2 * FADING ** max(age - 1, 0))
    return row


@helper
def row_of(context: ContextFeatures, entity: int) -> int:
    row: int = context.row_at[place_of(context.table, entity)]
    return row


@helper
def degree_of(graph: Rows, entity: int) -> int:
    degree: int = graph.offsets[entity + 1] - graph.offsets[entity]
    return degree


@helper
def _own_row(context: ContextFeatures, entity: int) -> int:
    place = place_of(context.table, entity)
    if context.table[place] == 0:
        new = context.entities[0]
        context.table[place], context.row_at[place], context.entities[new] = entity + 1, new, entity
        context.entities[0] += 1
        for column in range(COLUMNS):
            context.values[new, column] = 0
    row: int = context.row_at[place]
    return row


@kernel
def _find(context: ContextFeatures, entities: Ints) -> None:
    for at in range(len(entities)):
        entities[at] = row_of(context, entities[at])


@kernel
def _put(context: ContextFeatures, entities: Ints, values: Floats, first: int) -> None:
    for at in range(len(entities)):
        row = _own_row(context, entities[at])
        for column in range(values.shape[1]):
            context.values[row, first + column] = values[at, column]


@kernel
def _reach(graph: Rows, pairs: Tally, sources: Ints, recent: Ints, spreads: bool) -> int:
    """The most rows that `_flow` can add."""
    count = 0
    for source in sources:
        count += degree_of(graph, source)
        if spreads and degree_of(graph, source) <= 3 * BRIDGE:
            for edge in range(graph.offsets[source], graph.offsets[source + 1]):
                onward = degree_of(graph, wide(graph.tail[edge]))
                count += onward * (onward <= BRIDGE)
    for entity in recent:
        first, stop = span_of(pairs, entity)
        count += stop - first
    return count


@kernel
def _flow(
    context: ContextFeatures, graph: Rows, pairs: Tally, sources: Ints, recent: Ints, spreads: bool, marks: Ints
) -> None:
    """`marks` says who last reached each row, so that parallel edges carry weight once."""
    values = context.values
    for source in sources:
        own = row_of(context, source)
        last, earlier = values[own, PASSES_LAST], values[own, PASSES_EARLIER]
        for edge in range(graph.offsets[source], graph.offsets[source + 1]):
            near = wide(graph.tail[edge])
            row = _own_row(context, near)
            if near == source or marks[0, row] == own:
                continue
            marks[0, row] = own
            values[row, NEAR_LAST] += last
            values[row, NEAR_EARLIER] += earlier
            if spreads and degree_of(graph, source) <= 3 * BRIDGE and degree_of(graph, near) <= BRIDGE:
                onward = (last + earlier) / log_of(degree_of(graph, near) + 2)
                for second in range(graph.offsets[near], graph.offsets[near + 1]):
                    far = wide(graph.tail[second])
                    row = _own_row(context, far)
                    if far != near and far != source and marks[1, row] != edge + 1:
                        marks[1, row] = edge + 1
                        values[row, SPREAD] += onward
    for entity in recent:
        first, stop = span_of(pairs, entity)
        for pair in range(first, stop):
            row = _own_row(context, pairs.keys[pair] - (entity << 32))
            counts = rows_of(pairs, entity, pairs.keys[pair]) if len(pairs.own_keys) else (pair, -1)
            values[row, WITH] += log_count(pairs, counts, wide(TOGETHER))
            values[row, AFTER] += log_count(pairs, counts, wide(FOLLOWED))
