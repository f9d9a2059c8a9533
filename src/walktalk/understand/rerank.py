"""An untrained walker's routes, put in order by what the question asks."""

import numpy as np

from walktalk.graph import Route
from walktalk.graph.arrays import is_in
from walktalk.talk.talker import Ranked
from walktalk.understand.options import Ways
from walktalk.understand.weigher import Weighed

OPTIONS = 12
BOLDNESS = 0.25  # the options take (their total chance) ** this of the score: paths are ranked even for `unknown`
FADING = 0.5  # an option's nth route has n ** -this of its share


def reranked(ranked: Ranked, weighed: Weighed, ways: Ways, most: int) -> Ranked:
    """All of `ranked`, and up to `most` routes of each likely option."""
    tail, total = ways.scope.graph.edge_tail, max(float(weighed.shares.sum()), 1e-30)
    trust, walked = min(total, 1.0) ** BOLDNESS, dict(ranked)
    scores: dict[Route, float] = {route: (1 - trust) * score for route, score in ranked}
    for at in np.argsort(-weighed.shares, kind="stable")[:OPTIONS].tolist():
        option = weighed.options[at]
        table = ways.reach(option[0].start, option[0].relations)
        table = table[is_in(tail[table[:, -1]], ways.ends(option))] if len(option) > 1 else table
        first = [route for route in walked if len(route) == table.shape[1] and (table == route).all(axis=1).any()]
        for place, route in enumerate(list(dict.fromkeys([*first, *map(tuple, table[:most].tolist())]))[:most], 1):
            scores[route] = scores.get(route, 0.0) + trust * float(weighed.shares[at]) / total * place**-FADING
    return sorted(scores.items(), key=lambda item: -item[1])
