"""The features of a walk's next edges."""

import math

import numpy as np

from walktalk.compiled import Array, dot, hash_set, kernel, log_of, place_of, wide
from walktalk.graph.arrays import Ints
from walktalk.graph.graph import Rows
from walktalk.text.encoder import Floats
from walktalk.walk.attnio import context as column
from walktalk.walk.attnio.context import ContextFeatures, degree_of, row_of
from walktalk.walk.attnio.features import AMONG, EDGE_FEATURES, entity_features, records
from walktalk.walk.attnio.memory import FOLLOWED, REACHED, TOGETHER, WALKED, Tally, log_count, rows_of
from walktalk.walk.attnio.scene import Asked, Scene
from walktalk.walk.prefixes import STOP, Prefixes
from walktalk.walk.relations import inverse, is_backwards, undirected

_AMONG = slice(EDGE_FEATURES.index(AMONG[0]), EDGE_FEATURES.index(AMONG[-1]) + 1)
_EXPLAINED = 0.25  # a word's match with a relation below this is noise


def among_rivals(scene: Scene, edges: Ints, owners: Ints) -> tuple[Floats, Floats]:
    """How each choice stands among all of its walk's, which some of them could not tell: [edges, AMONG].

    Also its merit, a guess at its score among those of its relation that needs no name.
    """
    among, merit = np.zeros((len(edges), len(AMONG)), dtype=np.float32), np.zeros(len(edges), dtype=np.float32)
    graph, table, found = scene.graph.rows, hash_set(len(edges)), records(among, AMONG)
    _count_parallel(graph, edges, owners, table, np.zeros(len(table), np.int32), np.empty_like(edges), found)
    _rank(graph, scene.context, scene.memory.tallies[0], edges, owners, found, merit)
    return among, merit


def edge_features(scene: Scene, walks: Prefixes, edges: Ints, owners: Ints, among: Floats) -> tuple[Ints, Floats]:
    """Where each choice leads, and its features [edges, EDGE_FEATURES]. A `STOP` has those of where it stays."""
    tails = np.where(edges == STOP, walks.nodes[owners, -1], scene.graph.edge_tail[edges])
    vectors = scene.compared_names(np.concatenate([tails, walks.nodes[:, -1], walks.nodes[:, 0]]))
    table = entity_features(scene, tails, vectors, EDGE_FEATURES)
    table[:, _AMONG] = among
    _fill(
        scene.graph.rows,
        scene.context,
        scene.memory.tallies[1],
        *scene.schema.inflow,
        scene.asked,
        walks.nodes,
        walks.edges,
        edges,
        owners,
        vectors,
        records(table, EDGE_FEATURES),
    )
    return tails, table


@kernel
def _count_parallel(
    graph: Rows, edges: Ints, owners: Ints, table: Ints, times: Ints, places: Ints, among: Array
) -> None:
    """How many of a walk's edges share each one's tail."""
    for at in range(len(edges)):
        if edges[at] >= 0:
            key = owners[at] * len(graph.offsets) + graph.tail[edges[at]]
            places[at] = place = place_of(table, key)
            table[place] = key + 1
            times[place] += 1
    for at in range(len(edges)):
        if edges[at] >= 0:
            among[at].parallel = log_of(wide(times[places[at]]))


@kernel
def _rank(
    graph: Rows, context: ContextFeatures, counts: Tally, edges: Ints, owners: Ints, among: Array, merit: Floats
) -> None:
    """This goes over all of a hub's edges, so it hands no helper a tuple of arrays, whose references Numba counts."""
    offsets, relations, tails = graph.offsets, graph.relation, graph.tail
    table, row_at, about, counted = context.table, context.row_at, context.values, counts.row_at
    first = 0
    while first < len(edges):
        stop, said, top_degree, top_fame = first, 0.0, 0.0, 0.0
        relation = relations[edges[first]]
        while (
            stop < len(edges)
            and edges[stop] >= 0
            and owners[stop] == owners[first]
            and relations[edges[stop]] == relation
        ):
            one, tail = among[stop], wide(tails[edges[stop]])
            row = row_at[place_of(table, tail)]
            one.relation_said, one.degree_gap = about[row, column.SURE], log_of(offsets[tail + 1] - offsets[tail] + 1)
            if tail + 1 < len(counted) and counted[tail] < counted[tail + 1] and counts.values[counted[tail], REACHED]:
                one.fame_gap = log_count(counts, rows_of(counts, tail, tail), wide(REACHED))
            near = about[row, column.NEAR_LAST] + about[row, column.NEAR_EARLIER]
            near = near + about[row, column.WITH] + about[row, column.AFTER]
            named = 4 * about[row, column.SURE] + 2 * about[row, column.OVERLAP]
            merit[stop] = named + near + one.fame_gap + one.degree_gap / 4
            said += one.relation_said
            top_degree = one.degree_gap if one.degree_gap > top_degree else top_degree
            top_fame = one.fame_gap if one.fame_gap > top_fame else top_fame
            stop += 1
        all_said = math.log1p(said)
        for at in range(first, stop):
            one = among[at]
            others = said - one.relation_said
            one.relation_said = all_said if others == said else math.log1p(others) if others > 0 else 0.0
            one.degree_gap, one.fame_gap = (one.degree_gap - top_degree) / 2, one.fame_gap - top_fame
            one.relation_fame = top_fame / 2
        first = stop + (stop == first)


@kernel
def _fill(
    graph: Rows,
    context: ContextFeatures,
    pairs: Tally,
    kinds: Ints,
    sizes: Ints,
    asked: Asked,
    nodes: Ints,
    walked: Ints,
    edges: Ints,
    owners: Ints,
    vectors: Floats,
    table: Array,
) -> None:
    """`vectors` are of the tails, then of each walk's head, then of its start; or there are none."""
    hops = walked.shape[1]
    for at in range(len(edges)):
        one, edge, walk = table[at], edges[at], owners[at]
        start, head = nodes[walk, 0], nodes[walk, hops]
        tail, of_head = head if edge < 0 else wide(graph.tail[edge]), context.values[row_of(context, head)]
        one.stop, one.type_match = edge < 0, asked.type_match[graph.type_of[tail]]
        one.head_last, one.head_previous = of_head[column.LAST], of_head[column.PREVIOUS]
        one.head_earlier, one.head_degree = of_head[column.EARLIER], log_of(degree_of(graph, head) + 1) / 3
        of_tail = context.values[row_of(context, tail)]
        one.said, one.wanted_person = of_tail[column.SURE], asked.wants_person * one.person
        one.said_again, one.said_stop = one.said * asked.again, one.said * one.stop
        remembered = one.named + one.started + one.reached > 0  # or else it is in no pair
        if hops:
            one.cos_start = dot(vectors, at, vectors, len(edges) + len(nodes) + walk) if len(vectors) else 0.0
            if remembered:
                rows = rows_of(pairs, start, start << 32 | tail)
                one.start_walked = log_count(pairs, rows, wide(WALKED))
                one.start_followed = log_count(pairs, rows, wide(FOLLOWED))
                one.start_together = log_count(pairs, rows, wide(TOGETHER))
        if edge < 0:
            continue

        # Every tail is next to its own head, so that says nothing.
        last = of_tail[column.NEAR_LAST] - of_head[column.PASSES_LAST]
        earlier = of_tail[column.NEAR_EARLIER] - of_head[column.PASSES_EARLIER]
        one.near_last, one.near_earlier = (
            math.log1p(last) if last > 0 else 0.0,
            math.log1p(earlier) if earlier > 0 else 0.0,
        )
        if remembered:
            rows = rows_of(pairs, head, head << 32 | tail)
            one.walked, one.followed = (
                log_count(pairs, rows, wide(WALKED)),
                log_count(pairs, rows, wide(FOLLOWED)),
            )
            one.together = log_count(pairs, rows, wide(TOGETHER))
            one.walked_back = log_count(pairs, rows_of(pairs, tail, tail << 32 | head), wide(WALKED))
        relation = graph.relation[edge]
        match, weight = asked.relation_match[undirected(relation)], 0.3 if hops else 1.0
        one.match_last, one.match_asked, one.match_before = match[0] * weight, match[1] * weight, match[2] * weight
        one.match_token, one.match_spelled = match[3] * weight, match[4] * weight
        one.backwards, one.fanout = is_backwards(relation), log_of(wide(graph.fanout[edge])) / 2
        one.cos_head = dot(vectors, at, vectors, len(edges) + walk) if len(vectors) else 0.0
        one.hub_exit = one.head_degree if hops else 0.0
        for kind in range(kinds.shape[1]):
            if kinds[tail, kind] == inverse(relation) and sizes[tail, kind]:
                one.fanin = log_of(sizes[tail, kind] + 1) / 3
        for hop in range(hops):
            if graph.relation[walked[walk, hop]] == inverse(relation):
                one.retraces = 1
        # How much better this relation fits some word of the question than the walk's earlier relations did.
        for token in range(len(asked.token_match) if hops else 0):
            explained = _EXPLAINED
            for hop in range(hops):
                before = asked.token_match[token, undirected(graph.relation[walked[walk, hop]])]
                explained = before if before > explained else explained
            gain = asked.token_match[token, undirected(relation)] - explained
            one.new_match = gain if gain > one.new_match else one.new_match
