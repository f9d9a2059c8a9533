"""A human reply as words and candidates, without the sentences that the graph cannot back."""

import re
from collections.abc import Collection, Sequence

from walktalk.graph import Graph, Route
from walktalk.graph.routes import routes_between
from walktalk.link import Linker, Mention
from walktalk.talk.mocha.candidates import Candidates
from walktalk.talk.mocha.story import ENDS, Story
from walktalk.text.everyday import EVERYDAY
from walktalk.training.learners import Lesson

_TOKEN = re.compile(r"[^\W_]+(?:['-][^\W_]+)*|'s\b|[.!?,:]")

Sentence = list[str | int]  # words, and entities
_UNUSABLE = ""  # in place of a word: a name or number that is not one of the entities


def spoken_routes(lesson: Lesson, graph: Graph, linker: Linker, common: Collection[int]) -> list[Route]:
    """The labelled routes, and a fact for each other entity that the reply brings up, where the graph has one."""
    routes = [label.routes[0] for label in lesson.labels if label.routes]
    known = [m.entity for message in lesson.history[:-3:-1] for m in linker.read(message.content).sure]
    known += [entity for route in routes for entity in graph.entities_on(route)]
    for mention in sorted(linker.read(lesson.reply.content).sure, key=lambda mention: mention.first):
        if mention.entity not in known and mention.entity not in common:
            heads = [entity for entity in dict.fromkeys(known) if entity not in common]
            if heads and (found := routes_between(graph, heads, [mention.entity], hops=1, limit=1)):
                routes += found
                known.append(mention.entity)
    return routes


def sentences(text: str, table: Candidates, linker: Linker, common: Collection[int]) -> list[Sentence]:
    """The sentences in which every name is a candidate."""
    reading = linker.read(text)
    utterance = reading.utterance
    names: list[Mention] = []
    usable = [m for m in reading.sure if m.entity not in common or m.marked]
    for mention in sorted(usable, key=lambda m: (m.first - m.stop, m.entity not in table.place)):
        if all(mention.stop <= other.first or other.stop <= mention.first for other in names):
            names.append(mention)
    strange = {
        w.start for at, w in enumerate(utterance.words) if w.text not in EVERYDAY and utterance.marked(at, at + 1)
    }
    text = utterance.text.replace("’", "'")

    def words_in(start: int, stop: int) -> list[str]:
        found = _TOKEN.finditer(text, start, stop)
        return [_UNUSABLE if m.start() in strange or re.search(r"\d", m[0]) else m[0].lower() for m in found]

    tokens: Sentence = []
    at = 0
    for name in sorted(names, key=lambda mention: mention.first):
        tokens += words_in(at, utterance.words[name.first].start)
        tokens.append(name.entity if name.entity in table.place else _UNUSABLE)
        at = utterance.words[name.stop - 1].end
    found: list[Sentence] = [[]]
    for token in [*tokens, *words_in(at, len(text)), "."]:
        if found[-1] or token not in (*ENDS, ",", ":"):
            found[-1].append(token)
            found += [[]] * (token in ENDS)
    return [sentence for sentence in found if sentence and _UNUSABLE not in sentence]


def retold(parts: Sequence[Sentence], table: Candidates, words: Collection[str], longest: int) -> list[Story] | None:
    """The story after each token of the sentences that can be said, or None if they bring up nothing new."""
    news = [table.place[t] for part in parts for t in part if isinstance(t, int) and not table.old[table.place[t]]]
    if not news:
        return None
    steps = [Story(table.place.get(table.graph.head(table.routes[news[0]][-1])))]
    for part in parts:
        longer = list(steps)
        for token in part:
            story = longer[-1]
            if isinstance(token, str) and token in words:
                longer.append(story.with_word(token))
            elif isinstance(token, int) and (candidate := table.place[token]) not in story.said:
                edges = story.readings(table).get(candidate, ())
                own = [edge for edge in edges if table.routes[candidate][-1:] == (edge,)]
                longer.append(story.with_name(candidate, next(iter(own or edges), None)))
            else:
                break
        else:
            steps = longer if len(longer) <= longest else steps
    return None if all(table.old[candidate] for candidate in steps[-1].said) else steps
