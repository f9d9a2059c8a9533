"""Where everything goes, for the page and the files alike.

Entities are boxes in columns. An edge ends in a lane: a level stretch in front of its box, with the relation written on
it. Each lane has a height of its own, so no two labels ever meet.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from statistics import mean
from typing import Any

from walktalk.explain.lettering import percent, width, wrapped
from walktalk.graph import Graph
from walktalk.graph.labels import spoken
from walktalk.walk import Flow

NAME, SMALL, LINE = 13, 11, 16  # font sizes, and the height of a name's line; static/graph.js has the same
PAD, SHARE = 10, 38  # inside a box: at each side, and for its percentage
WIDEST_NAME, WIDEST_LABEL = 132, 128
LANE, BEND, MARGIN = 24, 60, 12
GAP, WIDEST_GAP = 10, 56  # between two boxes of a column
TRICKLE = 0.1  # an edge shows as a trail of what it carried earlier, unless it now carries this much of that

Json = dict[str, Any]


@dataclass
class Link:
    """All the drawn facts between two entities. `far` is in the later column, or else is where the walk led."""

    near: int
    far: int
    relations: list[tuple[str, bool]] = field(default_factory=list)  # each with whether it points from near to far
    attention: list[float] = field(default_factory=list)  # at each step
    cited: bool = False
    labels: dict[str, str] = field(default_factory=dict)  # by relation


def links_of(
    graph: Graph, edges: Sequence[int], columns: dict[int, int], steps: Sequence[Flow], cited: Sequence[int]
) -> list[Link]:
    """The evidence's facts get links of their own, so that no other fact is marked with them."""
    links: dict[tuple[frozenset[int], bool], Link] = {}
    of_fact, stated = {}, set(map(graph.fact, cited))
    for edge in edges:
        near, far = sorted(graph.entities_on((edge,)), key=columns.__getitem__)
        head, relation, tail = fact = graph.fact(edge)
        new = Link(near, far, attention=[0.0] * len(steps), cited=fact in stated)
        of_fact[fact] = link = links.setdefault((frozenset((near, far)), new.cited), new)
        link.relations.append((graph.relations[relation], head == link.near))
        link.labels[graph.relations[relation]] = spoken(graph.relations[relation], link=graph.type_of[tail] >= 0)
    for hop, step in enumerate(steps):
        for edge, share in step.edges.items():
            if int(graph.edge_tail[edge]) in columns and (carrier := of_fact.get(graph.fact(edge))):
                carrier.attention[hop] += share
    return list(links.values())


def laid_out(
    graph: Graph, columns: dict[int, int], links: Sequence[Link], steps: Sequence[Flow], percentages: bool = True
) -> Json:
    """The nodes, edges and labels. An edge's `points` are a quadratic B-spline: its two ends, and controls between."""
    lanes: dict[int, dict[tuple[str, bool], list[Link]]] = {entity: defaultdict(list) for entity in columns}
    for link in links:
        lanes[link.far][_label(link), link.cited].append(link)
        if columns[link.near] == columns[link.far]:
            lanes[link.near]["", False].append(link)
    nodes = {entity: _node(graph, entity, len(lanes[entity]), steps, percentages) for entity in columns}
    stacks = [[e for e in columns if columns[e] == column] for column in sorted(set(columns.values()))]
    height = max((sum(nodes[e]["height"] + GAP for e in stack) - GAP for stack in stacks), default=0)

    right, lane_starts = MARGIN, {}
    for stack in stacks:
        labels = [label for entity in stack for label, _ in lanes[entity]]
        start = right + BEND * bool(labels)
        left = start + round(max((width(label, SMALL) + PAD for label in labels), default=0))
        right = left + round(max(width(line, NAME) for e in stack for line in nodes[e]["lines"])) + 2 * PAD
        right += SHARE if percentages else PAD
        stack.sort(key=lambda entity: _parent_height(entity, links, nodes))
        filled = sum(nodes[entity]["height"] for entity in stack)
        gap = min((height - filled) / max(len(stack) - 1, 1), WIDEST_GAP)
        top = MARGIN + (height - filled - gap * (len(stack) - 1)) / 2
        for entity in stack:
            nodes[entity] |= {"column": columns[entity], "x": left, "y": round(top), "width": right - left}
            top, lane_starts[entity] = top + nodes[entity]["height"] + gap, start

    written = []
    levels: dict[tuple[int, int], float] = {}  # of a link's lane at an entity
    for entity, own in lanes.items():
        order = sorted(own, key=lambda lane: mean(_middle(nodes[k.near + k.far - entity]) for k in own[lane]))
        for row, lane in enumerate(order):
            level = _middle(nodes[entity]) + LANE * (row - (len(order) - 1) / 2)
            levels |= {(id(link), entity): level for link in own[lane]}
            if lane[0]:
                place = {"x": nodes[entity]["x"] - PAD / 2, "y": level - 11}
                written.append({"text": lane[0], **place, "node": graph.ids[entity], "evidence": lane[1]})

    def edge(link: Link) -> Json:
        near, far, start, level = nodes[link.near], nodes[link.far], lane_starts[link.far], levels[id(link), link.far]
        sideways = near["column"] == far["column"]
        x, y = (near["x"], levels[id(link), link.near]) if sideways else (near["x"] + near["width"], _middle(near))
        bends = [(start, y), (start - 36, y), (start - 36, level)] if sideways else [(x + 20, y), (start - 22, level)]
        return {
            "source": near["id"],
            "target": far["id"],
            "relations": ["~" * (not forward) + name for name, forward in link.relations],
            "attention": link.attention,
            "carried": list(accumulate(link.attention, _carried)),
            "evidence": link.cited,
            "points": [[x, y], *map(list, bends), [start + 18, level], [far["x"], level]],
        }

    return {
        "width": right + MARGIN,
        "height": height + 2 * MARGIN,
        "nodes": [nodes[entity] for stack in stacks for entity in stack],
        "edges": [edge(link) for link in links],
        "labels": written,
    }


def _node(graph: Graph, entity: int, lanes: int, steps: Sequence[Flow], percentages: bool) -> Json:
    kind, lines = int(graph.type_of[entity]), wrapped(graph.names[entity], NAME, WIDEST_NAME, 2)
    attention = [step.nodes.get(entity, 0.0) for step in steps]
    return {
        "id": graph.ids[entity],
        "name": graph.names[entity],
        "type": graph.types[kind] if kind >= 0 else None,
        "attention": attention,
        "shares": [percent(share) if share and percentages else "" for share in attention],
        "lines": lines,
        "height": max(LINE * len(lines), LANE * (lanes - 1) + LINE) + 14,
    }


def _label(link: Link) -> str:
    """The first relation and the others that point its way. The arrow is the stored fact's."""
    forward = link.relations[0][1]
    names = [link.labels[name] or name for name, way in link.relations if way == forward]
    while names[1:] and width(", ".join(names), SMALL) > WIDEST_LABEL:
        names.pop()
    more = len(link.relations) - len(names)
    text = wrapped(", ".join(names), SMALL, WIDEST_LABEL, 1)[0] + f" +{more}" * bool(more)
    return f"{text} ▸" if forward else f"◂ {text}"


def _carried(before: float, now: float) -> float:
    return now if now > TRICKLE * before else before


def _middle(node: Json) -> float:
    return float(node["y"] + node["height"] / 2)


def _parent_height(entity: int, links: Sequence[Link], nodes: dict[int, Json]) -> float:
    """That of the entity from which it was first reached, so that few edges cross."""
    return next((_middle(nodes[k.near]) for k in links if k.far == entity and "y" in nodes[k.near]), 0.0)
