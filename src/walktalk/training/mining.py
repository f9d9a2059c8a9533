"""Labels that a dialogue's own text suggests."""

from collections.abc import Sequence

from walktalk.graph import Graph, Route
from walktalk.graph.routes import routes_between
from walktalk.link import CLEAR, Linker
from walktalk.read.dialogue import Label, Turn

ROUTES = 8  # that may explain one target


def mined_labels(turn: Turn, graph: Graph, linker: Linker) -> list[Label]:
    """The facts from an entity of the last two messages to one that the reply is the first to name."""
    recent, targets = _ends(turn, linker)
    found = {target: routes_between(graph, recent, [target], 1, ROUTES) for target in targets}
    return [Label((), (target,), tuple(routes)) for target, routes in found.items() if routes]


def text_labels(turn: Turn, graph: Graph, linker: Linker, hops: int) -> tuple[Label, ...]:
    """A transcript's only labels: the same, with longer walks where the reply names no neighbour."""
    recent, targets = _ends(turn, linker)
    for length in range(1, hops + 1):
        found = {target: routes_between(graph, recent, [target], length, ROUTES) for target in targets}
        if labels := tuple(Label(_heads(graph, routes), (t,), tuple(routes)) for t, routes in found.items() if routes):
            return labels
    return ()


def _ends(turn: Turn, linker: Linker) -> tuple[list[int], list[int]]:
    """The entities of the last two messages, and the reply's new ones that no label has."""
    if turn.reply is None:
        return [], []
    named = [[mention.entity for mention in linker.read(message.content).sure] for message in turn.history]
    recent = list(dict.fromkeys(entity for entities in named[:-3:-1] for entity in entities))
    old = {entity for entities in named for entity in entities}
    old |= {target for label in turn.labels for target in label.targets}
    mentions = linker.read(turn.reply.content).mentions
    return recent, [m.entity for m in mentions if m.confidence >= CLEAR and m.entity not in old]


def _heads(graph: Graph, routes: Sequence[Route]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(graph.head(route[0]) for route in routes))
