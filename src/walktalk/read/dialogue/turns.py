"""Dialogues cut into turns, with their labels looked up in a graph."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from walktalk.graph import Graph, Route, Triple
from walktalk.graph.routes import routes_between, spelled_routes
from walktalk.read.dialogue.messages import Dialogue, LabelledMessage, Message


@dataclass(frozen=True)
class Label:
    """One right answer. Each tuple lists alternatives, which shared names can cause; an empty one is unknown."""

    starts: tuple[int, ...]
    targets: tuple[int, ...]
    routes: tuple[Route, ...] = ()


@dataclass(frozen=True)
class Turn:
    """A history, and what came next."""

    dialogue: int
    history: tuple[Message, ...]
    reply: Message | None
    labels: tuple[Label, ...]


@dataclass
class LabelReport:
    used: int = 0
    skipped: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in self.skipped.most_common())
        return f"{self.used:,} labels used, {self.skipped.total():,} skipped" + (f" ({reasons})" if reasons else "")

    def as_json(self) -> dict[str, object]:
        return {"used": self.used, "skipped": dict(self.skipped)}


def cut_turns(
    dialogues: Sequence[Dialogue], graph: Graph, hops: int | None = None, ends_only: bool = False
) -> tuple[list[Turn], LabelReport]:
    """Every turn that has a history, labelled or not. A label is never added to the graph.

    With `hops`, labels that no walk of that length can satisfy are skipped too. With `ends_only`, nothing is read of
    a path but its first and last entity.
    """
    turns, report = [], LabelReport()
    for number, dialogue in enumerate(dialogues):
        messages = [message for message in dialogue.messages if message.role != "system"]
        history = tuple(Message(role=message.role, content=message.content) for message in messages)
        if dialogue.unspoken:
            messages.append(LabelledMessage(role="assistant", content="", paths=dialogue.unspoken))
        for at, message in enumerate(messages):
            labels = []
            for label in _labels(message, graph, ends_only):
                outcome = "come before any message" if at == 0 else _walkable(label, graph, hops)
                if isinstance(outcome, str):
                    report.skipped[outcome] += 1
                else:
                    labels.append(outcome)
            report.used += len(labels)
            if at:
                turns.append(Turn(number, history[:at], history[at] if at < len(history) else None, tuple(labels)))
    return turns, report


def _labels(message: LabelledMessage, graph: Graph, ends_only: bool) -> Iterator[Label | str]:
    """A message's labels, or for each the reason why it cannot be used."""
    for path in message.paths or ():
        yield _ends([path[0][0]], path[-1][2], graph) if ends_only else _path(path, graph)
    if not message.paths:
        if message.starts and not message.targets:
            yield "have starts but no targets"
        for target in message.targets or ():
            yield _ends(message.starts or [], target, graph)


def _path(triples: list[Triple], graph: Graph) -> Label | str:
    if not all(graph.find(head) and graph.find(tail) for head, _, tail in triples):
        return "name an entity that the graph lacks"
    if not all(set(graph.find(a[2])) & set(graph.find(b[0])) for a, b in pairwise(triples)):
        return "have triples that do not connect"
    if not (routes := spelled_routes(graph, triples)):
        return "use a fact that the graph lacks"
    visits = {route: graph.entities_on(route) for route in routes}
    visits = {route: entities for route, entities in visits.items() if len(set(entities)) == len(entities)}
    if not visits:
        return "visit an entity twice"
    starts, targets = (tuple(dict.fromkeys(entities[end] for entities in visits.values())) for end in (0, -1))
    return Label(starts, targets, tuple(visits))


def _ends(starts: list[str], target: str, graph: Graph) -> Label | str:
    found = [graph.find(name) for name in (target, *starts)]
    if not all(found):
        return "name an entity that the graph lacks"
    return Label(tuple(dict.fromkeys(entity for entities in found[1:] for entity in entities)), tuple(found[0]))


def _walkable(label: Label | str, graph: Graph, hops: int | None) -> Label | str:
    if isinstance(label, str) or hops is None:
        return label
    if label.routes and len(label.routes[0]) > hops:
        return f"are longer than hops = {hops}"
    if label.routes:
        routes = tuple(r for r in label.routes if graph.may_follow(np.array(r)[:-1], np.array(r)[1:]).all())
        return replace(label, routes=routes) if routes else "pass through a value"
    if label.starts and not routes_between(graph, label.starts, label.targets, hops, limit=1):
        return f"have ends that no walk joins within hops = {hops}"
    return label
