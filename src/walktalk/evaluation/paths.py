"""AttnIO's metrics: recall at k of paths and of targets, and relation accuracy."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from walktalk.dialogue import Label, Turn
from walktalk.graph import Graph, Route
from walktalk.progress import track
from walktalk.walk import Walk

CUTOFFS = (1, 3, 5, 10, 25)
START_CUTOFFS = (1, 5, 20)

Scores = dict[str, float]
Walking = Callable[..., Walk]  # takes the arguments of `Walker.walk`


def hits(graph: Graph, labels: Sequence[Label], ranked: Sequence[Route]) -> dict[str, bool]:
    """A path is its entities, whatever joins them, and a repeated path or target takes no place. Any label counts."""
    paths = list(dict.fromkeys(map(graph.entities_on, ranked)))
    targets = list(dict.fromkeys(path[-1] for path in paths))
    found: dict[str, bool] = {}
    if routes := [route for label in labels for route in label.routes]:
        right = set(map(graph.entities_on, routes))
        found |= {f"path@{k}": not right.isdisjoint(paths[:k]) for k in CUTOFFS}
        relations = [graph.edge_relation[list(route)].tolist() for route in (*routes, *ranked[:1])]
        found["relation@1"] = bool(ranked) and relations[-1] in relations[:-1]
    wanted = {target for label in labels for target in label.targets}
    return found | {f"tgt@{k}": not wanted.isdisjoint(targets[:k]) for k in CUTOFFS}


def percentages(cases: Iterable[dict[str, bool]]) -> Scores:
    """Each metric over the cases that have it."""
    columns: dict[str, list[bool]] = defaultdict(list)
    count = 0
    for case in cases:
        count += 1
        for name, hit in case.items():
            columns[name].append(hit)
    return {"cases": count} | {name: round(100 * sum(column) / len(column), 1) for name, column in columns.items()}


def score_walker(graph: Graph, walk: Walking, turns: Sequence[Turn]) -> dict[str, Scores]:
    """Scores with the labelled starts given, where there are any, and with the text alone."""
    given, linked = [], []
    for turn in track([turn for turn in turns if turn.labels], "evaluating"):
        starts = sorted({start for label in turn.labels for start in label.starts})
        found = walk(turn.history, None, max(CUTOFFS), targets=True)
        linked.append(_hits(graph, turn, found))
        if starts:
            linked[-1] |= {f"start@{k}": not {*starts}.isdisjoint(list(found.starts)[:k]) for k in START_CUTOFFS}
            given.append(_hits(graph, turn, walk(turn.history, starts, max(CUTOFFS), targets=True)))
    return {"given": percentages(given), "linked": percentages(linked)}


def _hits(graph: Graph, turn: Turn, walk: Walk) -> dict[str, bool]:
    return hits(graph, turn.labels, [route for route, _ in walk.routes])
