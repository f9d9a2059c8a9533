"""A profile of X: what X is and its most telling facts, a few at a time, with all of them in the table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np

from walktalk.answer import Answer, Cell, Entity, Table
from walktalk.converse.answering import ALL_TOLD
from walktalk.converse.decide import Setting
from walktalk.converse.lookups import answers_of, routes_of
from walktalk.converse.querying import cited
from walktalk.converse.response import Response
from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.property import Property
from walktalk.query import run
from walktalk.query.limits import MAX_ROWS
from walktalk.query.plan import paths_in
from walktalk.query.result import Evidence, Result
from walktalk.talk.answers import reading, sentence
from walktalk.talk.answers.cells import written
from walktalk.talk.answers.labels import is_plural_noun
from walktalk.talk.answers.phrase import coordinated, full_stop
from walktalk.talk.answers.vocabulary import Vocabulary
from walktalk.talk.english.inflect import indefinite
from walktalk.talk.english.lexicon import LABELS
from walktalk.talk.english.wording import listed
from walktalk.understand.parse import Parse

FACTS = 5  # relations that one reply states,
SENTENCES = 3  # in up to this many sentences
NAMED = 3  # values of one relation
THINGS = 3  # of several things, those that one reply describes
LONG = 60  # characters, from which a word is an address or data,
PROSE = 300  # and from which a value is too long to say
UNSAID = 1000.0  # the cost of a fact that is only in the table
ROLES = LABELS | {"title", "job", "position", "kind", "class"}  # relations that say what a thing is
VARIETY = 0.7  # how far each fact of a kind pushes back the next of that kind


Form = Literal["predicate", "value", "sentence"]


@dataclass(frozen=True)
class Fact:
    """A look-up of one relation. The lowest `cost` is told first."""

    relation: str
    result: Result
    cost: float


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
    facts = {thing: facts_of(setting, thing) for thing in things}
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
    return Response("answered", exact.text, routes, exact=exact, cited=edges)


def relations_of(graph: Graph, thing: int) -> list[str]:
    """The names of a thing's relations in both directions and of its key columns, in the order of the schema."""
    schema, types = graph.schema, graph.schema.types_of(thing)
    relations = np.unique(graph.edge_relation[graph.offsets[thing] : graph.offsets[thing + 1]]).tolist()
    names = [graph.relation_name(relation) for relation in relations]
    names += [own.name for type_ in types[:1] for own in schema.properties(type_).values() if not own.walked]
    columns = {name: at for at, name in enumerate(schema.properties(types[0]) if types else ())}
    return sorted(dict.fromkeys(names), key=lambda name: columns.get(name, len(columns)))


def facts_of(setting: Setting, thing: int) -> list[Fact]:
    """Each of a thing's relations, the most telling first. What has ended is left out."""
    graph, found, seen = setting.graph, [], Counter[float]()
    for name in relations_of(graph, thing):
        with suppress(WalktalkError):  # outside the scope
            query = {"entities": [graph.ids[thing]], "show": [{"path": [name]}], "at": "now"}
            result = run(graph, query, setting.scope, setting.now)
            column = paths_in(*result.plan.show)[0][0].column
            if column is not None and result.rows[:1] not in ([], [[None]], [[graph.names[thing]]]):
                in_name = result.total == 1 and graph.names[thing].endswith(f"({result.rows[0][0]})")
                kind = UNSAID if in_name else _dullness(column.property, result.rows[0][0])
                cost = kind + VARIETY * seen[kind] + (result.total > NAMED)  # a long list says little
                found.append(Fact(name, replace(result, plan=replace(result.plan, at=None)), cost))
                seen[kind] += 1
    return sorted(found, key=lambda fact: fact.cost)


def _dullness(about: Property, cell: Cell) -> float:
    """Its role, links and categories say most about a thing; then its dates, its numbers, and what identifies it."""
    if not about.walked or len(str(cell)) > PROSE or any(len(word) > LONG for word in str(cell).split()):
        return UNSAID
    if about.kind == "link":
        return 0 if not about.backwards else 1.1 if len(about.targets) == 1 else 3
    if about.kind != "text":
        return {"year": 1, "date": 1, "truth": 4}.get(about.kind, 1.5)
    is_category = about.distinct < 0.9 * about.facts and not re.search(r"[\d@]", str(cell))
    is_role = about.label.rpartition(" ")[2] in ROLES and len(str(cell)) <= LONG
    return -1 if is_role else 0.3 if is_category else 4


def _pages(setting: Setting, thing: int, facts: Sequence[Fact], most: int) -> Iterator[Page]:
    """Up to `most` sentences each. Facts that can be said as "was born in Oslo" share one, and so do "age is 40"."""
    graph, words = setting.graph, Vocabulary(setting.graph, setting.wording)
    name, noun = graph.names[thing], words.type_noun(graph.schema.types_of(thing)[:1], "")
    left = [fact.result for fact in facts if fact.cost < UNSAID]
    if not left:
        yield Page([f"{name} is {indefinite(noun)}." if noun else f"The graph has {name}."], [])
    if name.startswith(f"{noun} "):  # "order 7" says what it is
        noun = ""
    while left:
        parts: dict[Form, list[str]] = {"predicate": [], "value": [], "sentence": []}
        told: list[Result] = []
        for result in left[:FACTS]:
            form, text = _said(words, name, result)
            longer = parts | {form: [*parts[form], text]}
            leading = max(bool(noun), bool(longer["predicate"]) + bool(longer["value"]))
            if leading + len(longer["sentence"]) <= most:
                parts, told = longer, [*told, result]
        sentences = [f"{name} is {indefinite(noun)}"] if noun else []
        if parts["predicate"]:
            opening = f"{sentences[0]} {words.subject(noun).relative_pronoun}" if noun else name
            sentences = [f"{opening} {listed(coordinated(parts['predicate']))}"]
        if parts["value"] and noun and not parts["predicate"]:
            sentences = [f"{sentences[0]} {listed([f'whose {value}' for value in parts['value']])}"]
        elif parts["value"]:
            first, *others = parts["value"]
            first = re.sub(r" (?=(is|are) )", lambda _: f" of {name} ", first, count=1)
            sentences.append(listed([f"The {first}", *(f"the {value}" for value in others)]))
        yield Page([full_stop(text) for text in (*sentences, *parts["sentence"])], told)
        left, noun = [result for result in left if not any(result is own for own in told)], ""


def _said(words: Vocabulary, name: str, result: Result) -> tuple[Form, str]:
    hop = paths_in(*result.plan.show)[0][0]
    relation, is_plain = words.relation(hop), words.wording.override(hop.name) is None and hop.kind != "truth"
    if result.total == 1 and is_plain and relation.is_noun and not hop.backwards:
        verb = "are" if is_plural_noun(relation.noun) else "is"
        return "value", f"{relation.noun} {verb} {written(words.graph, result, 0, 0)}"
    text = sentence(words.graph, result, words.wording, NAMED)
    if result.total == 1 and text.startswith(f"{name} ") and not text.startswith(f"{name} ("):
        return "predicate", text.removeprefix(f"{name} ").removesuffix("." * (not str(result.rows[0][0]).endswith(".")))
    return "sentence", text


def _table(setting: Setting, facts: dict[int, list[Fact]], named: bool) -> Table:
    rows = [
        [*[setting.graph.names[thing]] * named, fact.relation, row[0]]
        for thing, own in facts.items()
        for fact in own
        for row in fact.result.rows
    ]
    total = sum(fact.result.total for own in facts.values() for fact in own)
    return Table([*["name"] * named, "relation", "value"], rows[:MAX_ROWS], total)
