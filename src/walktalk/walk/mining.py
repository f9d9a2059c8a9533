"""Labels that a dialogue's own text suggests."""

from walktalk.dialogue import Label, Turn
from walktalk.graph.routes import routes_between
from walktalk.link import Linker

CLEAR = 0.7  # the confidence from which a mention in the reply is taken for a target


def mined_labels(turn: Turn, linker: Linker) -> list[Label]:
    """The facts from an entity of the last two messages to one that the reply is the first to name."""
    if turn.reply is None:
        return []
    named = [[mention.entity for mention in linker.read(message.content).sure] for message in turn.history]
    recent = list(dict.fromkeys(entity for entities in named[:-3:-1] for entity in entities))
    old = {entity for entities in named for entity in entities}
    old |= {target for label in turn.labels for target in label.targets}
    new = [m.entity for m in linker.read(turn.reply.content).mentions if m.confidence >= CLEAR and m.entity not in old]
    found = {target: routes_between(linker.graph, recent, [target], hops=1, limit=8) for target in new}
    return [Label((), (target,), tuple(routes)) for target, routes in found.items() if routes]
