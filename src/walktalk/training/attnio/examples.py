"""Training examples: the choices along each right route, as features that are computed once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from walktalk.graph import Route
from walktalk.graph.arrays import Ints
from walktalk.graph.routes import routes_between
from walktalk.read.dialogue import Label
from walktalk.text.encoder import Floats
from walktalk.walk.attnio.choices import Choices
from walktalk.walk.attnio.context import SURE
from walktalk.walk.attnio.edges import among_rivals
from walktalk.walk.attnio.memory import NAMED
from walktalk.walk.attnio.scene import Scene
from walktalk.walk.attnio.settings import AttnIOSettings
from walktalk.walk.attnio.starts import start_candidates, start_features
from walktalk.walk.prefixes import STOP, Prefixes

MOST_ROUTES = 8  # that may explain one label's ends


@dataclass(frozen=True)
class WalkExample:
    """One turn. Its loss is the mean, over its labels, of minus the log of their routes' summed probability."""

    text: Floats
    flags: Floats
    weight: float
    starts: Ints  # the linker's candidates
    start_features: Floats
    choices: Choices
    stands_for: Floats  # [edges]: the log of how many edges each sampled one represents
    route_label: Ints  # [routes]
    route_start: Ints  # [routes]: a place in `starts`, or -1 for a labelled start that the linker missed
    hop_route: Ints  # [hops]
    hop_choice: Ints  # [hops]: a place in `choices`


def example(
    scene: Scene, labels: Sequence[Label], mined: bool, settings: AttnIOSettings, rng: np.random.Generator | None
) -> WalkExample | None:
    """None where no walk reaches a label. With `rng`, an entity with many edges gives a sample of them."""
    graph, starts = scene.graph, start_candidates(scene)
    place = {entity: at for at, entity in enumerate(starts.tolist())}
    named = [entity for entity in place if entity in scene.mentions]
    explained = []
    for label in labels:
        routes = label.routes or routes_between(graph, label.starts or named, label.targets, settings.hops, MOST_ROUTES)
        if routes := [route for route in routes if label.starts or graph.head(route[0]) in place]:
            explained.append(routes)
    if not explained:
        return None
    routes = [route for group in explained for route in group]
    choices, stands_for, hops = _along(scene, routes, settings, rng)
    return WalkExample(
        text=scene.text,
        flags=np.r_[scene.flags, np.float32(mined)],
        weight=settings.mined if mined else 1.0,
        starts=starts,
        start_features=start_features(scene, starts),
        choices=choices,
        stands_for=stands_for,
        route_label=np.repeat(np.arange(len(explained)), [len(group) for group in explained]),
        route_start=np.array([place.get(graph.head(route[0]), -1) for route in routes]),
        hop_route=np.array([route for route, _ in hops]),
        hop_choice=np.array([choice for _, choice in hops]),
    )


def _along(
    scene: Scene, routes: Sequence[Route], settings: AttnIOSettings, rng: np.random.Generator | None
) -> tuple[Choices, Floats, list[tuple[int, int]]]:
    """The choices at every point of the routes, and `(route, choice)` for each one taken."""
    graph = scene.graph
    parts, weights, hops, before = [], [], [], 0
    for hop in range(min(max(map(len, routes)) + 1, settings.hops)):
        taken = {
            number: ((graph.head(route[0]), *route[:hop]), route[hop] if hop < len(route) else STOP)
            for number, route in enumerate(routes)
            if hop <= len(route)
        }
        points = list(dict.fromkeys(point for point, _ in taken.values()))
        walks = Prefixes.of(graph, np.array(points))
        edges, owners = walks.choices(graph)
        among, _ = among_rivals(scene, edges, owners)
        right = {
            n: np.flatnonzero((owners == points.index(point)) & (edges == e))[0] for n, (point, e) in taken.items()
        }
        chance = np.ones(len(edges)) if rng is None else _chances(scene, edges, owners, settings.sampled)
        chance[list(right.values())] = 1
        kept = np.flatnonzero(chance >= (1 if rng is None else rng.random(len(edges))))
        parts.append(Choices.of(scene, walks, edges[kept], owners[kept], among[kept]))
        weights.append(-np.log(chance[kept]))
        hops += [(number, before + int(np.searchsorted(kept, choice))) for number, choice in right.items()]
        before += len(kept)
    return Choices.joined(parts), np.concatenate(weights).astype(np.float32), hops


def _chances(scene: Scene, edges: Ints, owners: Ints, sampled: int) -> np.ndarray:
    """Each edge's chance to be scored: high where its score may be, so that the estimated softmax is steady."""
    tails = scene.graph.edge_tail[edges]
    named = scene.context.about(tails)[:, SURE]
    merit = (np.exp(scene.memory.entities(tails)[:, NAMED]) + 30 * named) / np.sqrt(scene.graph.edge_fanout[edges])
    chance = np.minimum(sampled * merit / np.bincount(owners, merit)[owners], 1)
    return np.where((edges == STOP) | (np.bincount(owners)[owners] <= sampled), 1.0, chance)
