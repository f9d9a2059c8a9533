"""AttnIO's metrics: recall at k of paths and of targets, and relation accuracy."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from walktalk.graph import Graph, Route
from walktalk.progress import track
from walktalk.read.dialogue import Label, Turn
from walktalk.walk import Walk

CUTOFFS = (1, 3, 5, 10, 25)
START_CUTOFFS = (1, 5, 20)

Scores = dict[str, float]
Walking = Callable[..., Walk]  # takes the arguments of `Walker.walk`


class Ranks(NamedTuple):
    """Where a ranking first has the label, from 1; 0 is nowhere. Only the best path's relations are looked at."""

    path: int
    tgt: int
    relation: int


def ranks(graph: Graph, labels: Sequence[Label], ranked: Sequence[Route]) -> Ranks:
    """A path is its entities, whatever joins them, and a repeated path or target takes no place. Any label counts."""
    paths = list(dict.fromkeys(map(graph.entities_on, ranked)))
    targets = list(dict.fromkeys(path[-1] for path in paths))
    routes = [route for label in labels for route in label.routes]
    relations = [graph.edge_relation[list(route)].tolist() for route in (*routes, *ranked[:1])]
    return Ranks(
        _place(paths, set(map(graph.entities_on, routes))),
        _place(targets, {target for label in labels for target in label.targets}),
        int(bool(ranked) and relations[-1] in relations[:-1]),
    )


def hits(graph: Graph, labels: Sequence[Label], ranked: Sequence[Route]) -> dict[str, bool]:
    """The path metrics are left out if no label is a whole path."""
    rank = ranks(graph, labels, ranked)
    found: dict[str, bool] = {}
    if any(label.routes for label in labels):
        found = {f"path@{k}": 0 < rank.path <= k for k in CUTOFFS} | {"relation@1": bool(rank.relation)}
    return found | {f"tgt@{k}": 0 < rank.tgt <= k for k in CUTOFFS}


def percentages(cases: Iterable[dict[str, bool]]) -> Scores:
    """Each metric over the cases that have it."""
    columns: dict[str, list[bool]] = defaultdict(list)
    count = 0
    for case in cases:
        count += 1
        for name, hit in case.items():
            columns[name].append(hit)
    return {"cases": count} | {name: round(100 * sum(column) / len(column), 1) for name, column in columns.items()}


def walked(walk: Walking, turns: Sequence[Turn]) -> Iterator[tuple[Turn, Walk, Walk | None]]:
    """Each labelled turn, its walk from the text alone, and its walk from the labelled starts if there are any."""
    for turn in track([turn for turn in turns if turn.labels], "evaluating"):
        starts, k = _starts(turn), max(CUTOFFS)
        linked = walk(turn.history, None, k, targets=True)
        yield turn, linked, walk(turn.history, starts, k, targets=True) if starts else None


def score_walker(graph: Graph, walk: Walking, turns: Sequence[Turn]) -> dict[str, Scores]:
    """Scores with the labelled starts given, where there are any, and with the text alone."""
    given, linked = [], []
    for turn, found, started in walked(walk, turns):
        linked.append(_hits(graph, turn, found))
        if started is not None:
            place = _place(found.starts, _starts(turn))
            linked[-1] |= {f"start@{k}": 0 < place <= k for k in START_CUTOFFS}
            given.append(_hits(graph, turn, started))
    return {"given": percentages(given), "linked": percentages(linked)}


def _starts(turn: Turn) -> list[int]:
    return sorted({start for label in turn.labels for start in label.starts})


def _place(ranked: Iterable[object], right: Container[object]) -> int:
    return next((place for place, one in enumerate(ranked, 1) if one in right), 0)


def _hits(graph: Graph, turn: Turn, walk: Walk) -> dict[str, bool]:
    return hits(graph, turn.labels, [route for route, _ in walk.routes])
