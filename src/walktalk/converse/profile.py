""" "Tell me about X": what X is and its most telling facts, a few at a time, with all of them in the table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from walktalk.answer import Answer, Cell, Entity, Table
from walktalk.converse.answering import ALL_TOLD
from walktalk.converse.decide import Setting
from walktalk.converse.lookups import answers_of, routes_of
from walktalk.converse.querying import cited
from walktalk.converse.response import Response
from walktalk.errors import WalktalkError
from walktalk.graph.property import Property
from walktalk.query import run
from walktalk.query.limits import MAX_ROWS
from walktalk.query.result import Evidence, Result
from walktalk.talk.answers import reading, sentence
from walktalk.talk.answers.cells import shortened
from walktalk.talk.answers.phrase import with_apostrophe
from walktalk.talk.answers.vocabulary import Vocabulary, marked
from walktalk.talk.english.inflect import indefinite
from walktalk.talk.english.wording import listed
from walktalk.understand.parse import Parse

FACTS = 5  # relations that one reply states,
SENTENCES = 3  # in up to this many sentences
NAMED = 3  # values of one relation
THINGS = 3  # of several things, those that one reply describes
LONG = 80  # characters, from which a value is prose or an address and no telling fact
VARIETY = 0.7  # how far each fact of a kind pushes back the next of that kind


@dataclass(frozen=True)
class Page:
    sentences: list[str]
    facts: list[Result]


def profile(setting: Setting, parse: Parse, page: int = 0) -> Response:
    """One page about one thing, or the first sentences about the next few of several."""
    assert parse.result is not None
    graph, everything = setting.graph, parse.result.entities.tolist()
    is_one = len(everything) == 1
    things = everything if is_one else everything[page * THINGS : (page + 1) * THINGS]
    facts = {thing: _facts(setting, thing) for thing in things}
    pages = [
        found
        for thing, own in facts.items()
        for found in islice(_pages(setting, thing, own, SENTENCES if is_one else 1), page * is_one, page * is_one + 1)
    ]
    if not pages:
        return ALL_TOLD
    sentences = [text for own in pages for text in own.sentences]
    if not is_one and (left := len(everything) - (page + 1) * THINGS) > 0:
        sentences.append(f"There {'is' if left == 1 else 'are'} {left:,} more.")
    told = [fact for own in pages for fact in own.facts]
    edges = tuple(edge for fact in told for edge in fact.evidence.edges[: NAMED + 1])
    evidence, sources = cited(graph, Evidence(edges, tuple(d for f in told for d in f.evidence.details), False))
    exact = Answer(
        text=" ".join(sentences),
        status="answered",
        answers=[Entity(graph.ids[thing], graph.names[thing]) for thing in everything[:MAX_ROWS]],
        total=len(everything),
        paths=[],
        evidence=evidence,
        sources=sources,
        graph_version=graph.version,
        table=_table(setting, facts, named=not is_one),
        query=parse.result.query.to_json(),
        reading=reading(graph, parse.result.plan, setting.wording),
        sampled=any(len(fact.evidence.edges) > NAMED + 1 for fact in told),
    )
    routes = [route for fact in told for route in routes_of(graph, fact, answers_of(graph, fact))[0][: NAMED + 1]]
    return Response("answered", exact.text, routes, exact=exact)


def _facts(setting: Setting, thing: int) -> list[tuple[Property, Result]]:
    """The result of looking up each of a thing's relations, the most telling first. What has ended is left out."""
    graph, schema = setting.graph, setting.graph.schema
    types: Sequence[str | None] = schema.types_of(thing)
    relations = np.unique(graph.edge_relation[graph.offsets[thing] : graph.offsets[thing + 1]]).tolist()
    names = [graph.relation_name(relation) for relation in relations]
    names += [own.name for type_ in types[:1] for own in schema.properties(type_).values() if not own.walked]
    found = []
    for name in dict.fromkeys(names):
        with suppress(WalktalkError):  # outside the scope
            query = {"entities": [graph.ids[thing]], "show": [{"path": [name]}], "at": "now"}
            result = run(graph, query, setting.scope, setting.now)
            column = result.plan.show[0].column
            if column is not None and result.rows[:1] not in ([], [[None]], [[graph.names[thing]]]):
                found.append((column.property, replace(result, plan=replace(result.plan, at=None))))
    seen, costs = Counter[int](), []
    for about, result in found:
        kind = _dullness(about, result.rows[0][0])
        costs.append(kind + VARIETY * seen[kind])
        seen[kind] += 1
    return [found[at] for at in np.argsort(costs, kind="stable")]


def _dullness(about: Property, cell: Cell) -> int:
    """Links and categories say most about a thing; then its dates, its numbers, and what only identifies it."""
    if not about.walked or len(str(cell)) > LONG or "://" in str(cell):
        return 6
    if about.kind == "link":
        return int(about.backwards)
    if about.kind == "text":
        return 0 if about.distinct < 0.9 * about.facts and not re.search(r"[\d@]", str(cell)) else 4
    return {"year": 1, "date": 1, "truth": 4}.get(about.kind, 2)


def _pages(setting: Setting, thing: int, facts: list[tuple[Property, Result]], most: int) -> Iterator[Page]:
    """Facts that begin with the name are joined into one sentence, and so are those that say "The age of X is"."""
    graph, words = setting.graph, Vocabulary(setting.graph, setting.wording)
    name, noun = graph.names[thing], words.type_noun(graph.schema.types_of(thing)[:1], "")
    either = f"(?:{re.escape(name)}|{re.escape(marked(name))})(?: \\(id .*?\\))?"
    left = [result for _, result in facts]
    if not left:
        yield Page([f"{name} is {indefinite(noun)}." if noun else f"The graph has {name}, and no facts about it."], [])
    while left:
        predicates, values, others, told = list[str](), list[str](), list[str](), list[Result]()
        for result in left[:FACTS]:
            text = sentence(graph, result, setting.wording, NAMED).removesuffix(".")
            if result.total == 1 and (match := re.fullmatch(rf"{either} (?!')(.+)", text, re.DOTALL)):
                group, part = predicates, match[1]
            elif result.total == 1 and (match := re.fullmatch(rf"The (.+?) of {either} (is .+)", text, re.DOTALL)):
                group, part = values, f"{match[1]} {match[2]}"
            else:
                group, part = others, text
            count = bool(noun or predicates) + bool(values) + len(others)
            is_new = group is others or not (group or (group is predicates and noun))
            if count + is_new <= most or not (told or noun):
                group.append(shortened(part) if result.total == 1 else part)
                told.append(result)
        opening = f"{name} is {indefinite(noun)}" if noun else name
        joint = f" {words.subject(noun).relative_pronoun} " if noun else " "
        sentences = [opening + joint + listed(predicates)] if predicates else [opening] * bool(noun)
        sentences += [f"{with_apostrophe(name)} {listed(values)}"] * bool(values) + others
        yield Page([text if text.endswith((".", "!", "?", "…")) else f"{text}." for text in sentences], told)
        left, noun = [result for result in left if not any(result is own for own in told)], ""


def _table(setting: Setting, facts: dict[int, list[tuple[Property, Result]]], named: bool) -> Table:
    rows = [
        [*[setting.graph.names[thing]] * named, about.name, row[0]]
        for thing, own in facts.items()
        for about, result in own
        for row in result.rows
    ]
    total = sum(result.total for own in facts.values() for _, result in own)
    return Table([*["name"] * named, "relation", "value"], rows[:MAX_ROWS], total)
