"""Labels that a dialogue's own text suggests."""

from collections.abc import Collection, Sequence

from walktalk.graph import Graph, Route
from walktalk.graph.routes import routes_between
from walktalk.link import CLEAR, Linker
from walktalk.read.dialogue import Label, Message, Turn

ROUTES = 8  # that may explain one target
STARTS = 12  # the latest named entities, from which a transcript's walks may start
AHEAD = 2  # messages after the reply, in which they may end


def mined_labels(turn: Turn, graph: Graph, linker: Linker) -> list[Label]:
    """The facts from an entity of the last two messages to one that the reply is the first to name."""
    recent, targets = _ends(turn, linker)
    found = {target: routes_between(graph, recent, [target], 1, ROUTES) for target in targets}
    return [Label((), (target,), tuple(routes)) for target, routes in found.items() if routes]


def text_labels(turn: Turn, later: Sequence[Message], graph: Graph, linker: Linker, hops: int) -> tuple[Label, ...]:
    """A transcript's only labels: walks from what was named to what the reply brings up, and on from there.

    A walk passes only through entities that the dialogue names, unless there is no such walk. It may end at one that
    the `later` messages bring up: a reply that names a film's director is often on its way to another film.
    """
    if turn.reply is None:
        return ()
    old = list(dict.fromkeys(m.entity for said in turn.history[::-1] for m in linker.read(said.content).sure))
    new = [entity for entity in _brought_up([turn.reply], linker) if entity not in old]
    ahead = [entity for entity in _brought_up(later[:AHEAD], linker) if entity not in (*old, *new)] if new else []

    def walks(targets: Sequence[int], through: Collection[int] | None, shortest: int = 1) -> dict[int, list[Route]]:
        found = {
            target: [
                route
                for route in routes_between(graph, old[:STARTS], [target], hops, ROUTES)
                if len(route) >= shortest and (through is None or {*graph.entities_on(route)[1:-1]} <= {*through})
            ]
            for target in targets
        }
        return {target: routes for target, routes in found.items() if routes}

    found = walks(new, [*old, *new]) or walks(new, None)
    found |= walks(ahead, found, shortest=2)
    labels = [Label(_heads(graph, routes), (target,), tuple(routes)) for target, routes in found.items()]
    taken_up = [entity for entity in _brought_up([turn.reply, turn.history[-1]], linker) if entity in old]
    return (*labels, *_dwelt_on(taken_up, old[:STARTS], graph)) if labels else ()


def _dwelt_on(targets: Sequence[int], starts: Sequence[int], graph: Graph) -> list[Label]:
    """One label for all the facts, between entities that were named already, that a turn takes up.

    Without it no label would end at a named entity, and the walker would learn never to return to one.
    """
    routes = [route for target in targets for route in routes_between(graph, starts, [target], 1, ROUTES)][:ROUTES]
    ends = tuple(dict.fromkeys(int(graph.edge_tail[route[-1]]) for route in routes))
    return [Label(_heads(graph, routes), ends, tuple(routes))] if routes else []


def _brought_up(messages: Sequence[Message], linker: Linker) -> list[int]:
    """The entities that they clearly name, one for each name."""
    mentions = (mention for message in messages for mention in linker.in_order(message.content))
    return list(dict.fromkeys(mention.entity for mention in mentions if mention.confidence >= CLEAR))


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
