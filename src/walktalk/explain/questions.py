"""First questions for a visitor, made from the graph's own facts."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import islice

import numpy as np

from walktalk.bot import Bot
from walktalk.converse.asking import question_for
from walktalk.converse.decide import Setting
from walktalk.converse.model import Model
from walktalk.converse.response import Response
from walktalk.converse.samples import Samples
from walktalk.converse.turn import take_turn
from walktalk.explain.lettering import printable
from walktalk.graph import Route
from walktalk.graph.scope import Scope
from walktalk.read.dialogue import Message
from walktalk.walk.attnio.memory import STARTED
from walktalk.walk.attnio.walker import AttnIO

QUESTIONS = 6  # and a profile, and a wish for suggestions
LOOKUPS = 4  # at most, where the graph offers too few questions of other kinds
SUBJECTS = 12
TRIES = 2  # questions about one subject
SAMPLED = 20_000  # edges, whose heads may become subjects
HUB = 150  # edges: an entity with more is likely to be a category
LONGEST = 40  # characters of a subject's name
LINKED = 4  # relations to other things, from which a thing is worth finding the like of
FEW = 12  # answers


def first_questions(bot: Bot) -> list[str]:
    """A few questions of different kinds. Each was put to the bot, which gave the right answer."""
    model = bot.model
    graph, subjects = model.graph, _subjects(model)
    samples = Samples(Setting(model, Scope.of(graph), datetime.combine(date.today(), time())))
    kinds = samples.counts(), samples.filters(), samples.rankings(), samples.tallies(), samples.averages()
    others = [text for text in samples.understood(*kinds) if printable(text) == text]
    asked: dict[int, str] = {}  # by relation
    used: set[int] = set()
    for subject in subjects:
        edges = (edge for edge in _worth_asking(model, subject) if graph.fact(edge)[1] not in asked)
        worded = (
            (edge, question) for edge in edges if (question := question_for(model.graph, model.embeddings.names, edge))
        )
        for edge, question in islice(worded, TRIES):
            if (edge,) in _answers(model, question):
                asked[graph.fact(edge)[1]] = question
                used.add(subject)
                break
        if len(asked) == min(LOOKUPS, QUESTIONS - len(others)):
            break
    names = (graph.names[subject].rstrip(".") for subject in sorted(subjects, key=used.__contains__)[:TRIES])
    requests = (text for name in names if _answers(model, text := f"Tell me about {name}."))
    return [*asked.values(), *others, *islice(requests, 1), *islice(_wishes(model, subjects[:TRIES]), 1)]


def _wishes(model: Model, subjects: Sequence[int]) -> Iterator[str]:
    """Only for a thing with links of many kinds, such as a film. Nobody wants another invoice like this one."""
    schema = model.graph.schema
    for subject in subjects:
        properties = [own for type_ in schema.types_of(subject)[:1] for own in schema.properties(type_).values()]
        if len({own.label for own in properties if own.kind == "link"}) < LINKED:
            continue
        text = f"Recommend something like {model.graph.names[subject].rstrip('.')}."
        response = _response(model, text)
        if response.is_offer and response.status == "answered" and response.routes:
            yield text


def _answers(model: Model, text: str) -> list[Route]:
    return list(_response(model, text).routes)


def _response(model: Model, text: str) -> Response:
    return take_turn(model, [Message(role="user", content=text)], None, talk=False).response


def _subjects(model: Model) -> list[int]:
    """The entities that dialogues dwelt on, or else those with the most kinds of fact, with their types mixed."""
    graph, walker = model.graph, model.walker
    count = len(graph.edge_tail)
    sample = np.arange(count) if count <= SAMPLED else np.random.default_rng(0).integers(count, size=SAMPLED)
    entities = np.unique(graph.offsets.searchsorted(sample, "right") - 1)
    entities = entities[small] if (small := graph.degree(entities) <= HUB).any() else entities[:SUBJECTS]
    edges, owners = graph.edges(entities)
    kinds = np.bincount(owners, 1 / graph.edge_fanout[edges], len(entities)).round()
    fame = walker.memory.entities(entities)[:, STARTED] if isinstance(walker, AttnIO) else np.zeros(len(entities))
    best = entities[np.lexsort((-graph.degree(entities), -kinds, -fame))[:200]].tolist()
    best.sort(key=lambda entity: not _is_handy(graph.names[entity]))
    seen: dict[int, int] = {}
    turns = {}
    for entity in best[: 3 * SUBJECTS]:  # two of each type in turn
        kind = int(graph.type_of[entity])
        turns[entity], seen[kind] = seen.get(kind, 0) // 2, seen.get(kind, 0) + 1
    fit = (entity for entity in turns if printable(name := graph.names[entity]) == name and len(name) <= 3 * LONGEST)
    return sorted(fit, key=turns.__getitem__)[:SUBJECTS]


def _is_handy(name: str) -> bool:
    return len(name) <= LONGEST and "(" not in name and any(map(str.isalpha, name))


def _worth_asking(model: Model, subject: int) -> list[int]:
    """An edge for each of its relations that has few answers, in the walker's order."""
    graph = model.graph
    walk = model.walker.walk([Message(role="user", content=graph.names[subject])], [subject], 25)
    firsts: dict[int, int] = {}
    for edge in (*(route[0] for route, _ in walk.routes), *graph.edges(np.array([subject]))[0][:HUB].tolist()):
        is_given_away = graph.names[graph.edge_tail[edge]] in graph.names[subject]  # "the last name of Ann Lee"
        if graph.edge_fanout[edge] <= FEW and not is_given_away:
            firsts.setdefault(int(graph.edge_relation[edge]), edge)
    return list(firsts.values())
