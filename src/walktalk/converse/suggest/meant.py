"""Which entities a like or a dislike means, where its words could name several."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from walktalk.converse.decide import Setting
from walktalk.converse.namesakes import PROMINENT
from walktalk.text.words import words
from walktalk.understand.parse import Name, Taste

MOST_EDGES = 200  # of each thing in the talk, that are searched for a name


def likeliest(setting: Setting, entities: Sequence[int]) -> tuple[int, ...]:
    """Of several namesakes, such as a grape and the wines called after it, those that are not far less connected."""
    graph, by_name, kept = setting.graph, dict[str, list[int]](), list[int]()
    for entity in entities:
        by_name.setdefault(" ".join(words(graph.names[entity])), []).append(entity)
    for alike in by_name.values():
        rivals = np.array(
            list(dict.fromkeys([*alike, *(graph.find_any_case(graph.names[alike[0]]) if alike[1:] else ())]))
        )
        kept += rivals[PROMINENT * graph.degree(rivals) >= graph.degree(rivals).max()].tolist()
    return tuple(kept)


def with_near_names(setting: Setting, taste: Taste, names: Sequence[Name], things: Sequence[int]) -> Taste:
    """A part of a name means a neighbour of the `things` in the talk, if one has it: "not another Nolan"."""
    for name in names:
        if not name.exact and (near := _neighbours_called(setting, name.words, things)):
            liked, disliked = (
                own if {*name.entities}.isdisjoint(own) else (*(e for e in own if e not in name.entities), *near)
                for own in (taste.liked, taste.disliked)
            )
            taste = replace(taste, liked=liked, disliked=disliked)
    return taste


def _neighbours_called(setting: Setting, written: str, things: Sequence[int]) -> list[int]:
    graph, said = setting.graph, {*words(written)}
    edges = [edge for thing in things for edge in range(*graph.offsets[thing : thing + 2].tolist())[:MOST_EDGES]]
    tails = dict.fromkeys(graph.edge_tail[[edge for edge in edges if setting.scope.may_cite((edge,))]].tolist())
    return [tail for tail in tails if said <= {*words(graph.names[tail])}]
