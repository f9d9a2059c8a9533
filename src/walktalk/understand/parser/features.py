"""The network's input for one message: nodes for its words, the schema and the candidates, and their relations.

This follows RAT-SQL (Wang and others, ACL 2020): what two nodes have to do with each other is given, and not learned.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from walktalk.text.encoder import Floats
from walktalk.understand.parser.candidates import Candidate
from walktalk.understand.parser.catalog import IDENTIFIERS, Catalog, Field
from walktalk.understand.parser.context import TURNS, Context
from walktalk.understand.parser.form import Form, Known
from walktalk.understand.parser.lexicon import (
    IN_CONTEXT,
    MATCHES,
    MEANING,
    RELATED,
    SPELLING,
    TARGET,
    VALUES,
    WHOLE,
    WORD_MEANING,
    Lexicon,
)
from walktalk.understand.parser.message import Message, TextVectors

MOST_TYPES = 14

TRAITS = (
    *("word", "type", "field", "candidate", "history"),
    *("first", "last", "capital", "digits", "content", "rarity", "named"),  # of a word
    *("induced", "only"),  # of a type
    *("name", "link", "numeric", "year", "date", "duration", "truth", "text", "backwards", "many", "unique", "key"),
    *("few", "measured", "qualifier", "recursive", "held"),  # of a field
    *("verbal", "owner_acts", "target_acts"),  # of a link
    *("was_start", "was_shown", "was_tested", "was_grouped", "was_ordered"),  # in the last form
    *(
        "confidence",
        "coverage",
        "misspelt",
        "whole",
        "marked",
        "verbatim",
        "nested",
        "several",
        "person",
        "typed",
    ),  # a candidate
    *(
        "near",
        "cosine",
        "shortened",
        "code",
        "quoted",
        "number",
        "ordinal",
        "period",
        "month",
        "unit",
        "dated",
        "small",
    ),
    "referent",
    *(f"{role}{back}" for role in ("things", "answer", "name") for back in range(TURNS)),
    *("declined", "had_total", "had_group", "had_order", "had_descending", "had_limit", "had_ask", "had_where"),
    *("had_show", "had_rows", "suggested"),
    *(f"best{at}" for at in range(MATCHES)),  # a word's or a candidate's best match, and an item's
    "alike",  # an item's cosine with the whole message
)
_TRAIT = {name: at for at, name in enumerate(TRAITS)}


class Relation(IntEnum):
    NONE = 0
    NEXT, SECOND_NEXT, LATER, PREVIOUS, SECOND_PREVIOUS, EARLIER = range(1, 7)  # in the message
    SAME = 7  # a node and itself; a candidate and its words
    OWNS = 8  # a type and its field or member; two fields of one type
    TARGET = 9  # a link and the type that it leads to; a link and that type's fields
    HOLDS = 10  # a field and its value, or that value's words
    FITS = 11
    REVERSE = 12  # a link and its reverse
    HAS = 13  # an entity and the fields of its type


PAIR = len(Relation) - 1 + MATCHES  # numbers that describe a pair of nodes


@dataclass(frozen=True)
class Scene:
    """Nodes in this order: words, types, fields, candidates, and last the earlier message."""

    message: Message
    types: list[str]
    fields: list[Field]
    candidates: list[Candidate]
    context: Context
    vectors: Floats  # [nodes, 2, dim]
    traits: Floats  # [nodes, TRAITS]
    relations: NDArray[np.uint8]  # [nodes, nodes]
    matches: Floats  # [words, types + fields, MATCHES]

    @property
    def first_type(self) -> int:
        return len(self.message.words)

    @property
    def first_field(self) -> int:
        return self.first_type + len(self.types)

    @property
    def first_candidate(self) -> int:
        return self.first_field + len(self.fields)


def fill_pairs(pairs: Floats, relations: NDArray[np.uint8], matches: Floats) -> None:
    """Write into zeros [nodes, nodes, PAIR] each pair's relation, one-hot, and how well a word matches an item."""
    rows, columns = np.nonzero(relations)
    pairs[rows, columns, relations[rows, columns] - 1] = 1
    words, items = matches.shape[:2]
    pairs[:words, words : words + items, -MATCHES:] = matches
    pairs[words : words + items, :words, -MATCHES:] = matches.transpose(1, 0, 2)


def scene_of(
    message: Message,
    candidates: Sequence[Candidate],
    context: Context,
    lexicon: Lexicon,
    vectors: TextVectors,
    earlier: Floats | None,
    most_fields: int,
    hidden: Collection[int] = (),
    needed: Collection[int] = (),
) -> Scene:
    """`earlier` is the last message's vector. `hidden` and `needed` are fields, by number, to leave out and to keep."""
    catalog, matches = lexicon.catalog, lexicon.matches(message)
    marks = _marks(context.form, catalog)
    is_type = matches[:, : len(catalog.types), WHOLE].max(axis=1, initial=0) == 1
    candidates = [one for one in candidates if not (one.traits.get("near") and is_type[one.span[0]])]
    hidden = {*hidden, *(unasked_keys(catalog, message, candidates, context) - {*needed})}
    types, fields = _relevant(catalog, matches, message, candidates, marks, most_fields, hidden, needed)
    items = [*map(catalog.type_number.__getitem__, types), *(len(catalog.types) + field.number for field in fields)]
    matches, examples = _matches(catalog, matches, items), lexicon.example_vectors(items)
    matches[..., VALUES] = (message.vectors @ examples.T).clip(0, 1)
    words, first_candidate = len(message.words), len(message.words) + len(items)
    size = first_candidate + len(candidates) + 1

    own = np.zeros((size, 2, message.states.shape[1]), dtype=np.float32)
    own[:words, 0], own[:words, 1] = message.vectors, message.states
    own[words:first_candidate, 0] = lexicon.label_vectors[items]
    own[words:first_candidate, 1] = examples
    for at, candidate in enumerate(candidates, first_candidate):
        if candidate.span[1]:
            own[at, 1] = message.states[slice(*candidate.span)].mean(axis=0)
        if isinstance(candidate.value, Known) and candidate.value.cells and not candidate.traits.get("whole"):
            own[at, 0] = vectors([str(candidate.value.cells[0])[:40]])[0]
    own[-1, 0] = message.whole
    own[-1, 1] = 0 if earlier is None else earlier

    held = {number for candidate in candidates if candidate.span[1] for number in candidate.holders}
    described = [
        *(_word_traits(message, at, candidates, vectors) for at in range(words)),
        *(
            {"type": 1, "induced": catalog.schema.types[name].induced, "only": len(types) == 1} | marks.get(name, {})
            for name in types
        ),
        *(_field_traits(field, lexicon) | {"held": field.number in held} | marks.get(field, {}) for field in fields),
        *(candidate.traits | {"candidate": 1, "typed": bool(candidate.types)} for candidate in candidates),
        _history_traits(context),
    ]
    traits = np.zeros((size, len(TRAITS)), dtype=np.float32)
    rows, columns, values = zip(
        *((at, _TRAIT[name], value) for at, one in enumerate(described) for name, value in one.items()), strict=True
    )
    traits[rows, columns] = values
    best = slice(_TRAIT["best0"], _TRAIT["best0"] + MATCHES)
    traits[:words, best] = matches.max(axis=1, initial=0)
    for at, candidate in enumerate(candidates, first_candidate):
        if candidate.span[1]:
            traits[at, best] = traits[slice(*candidate.span), best].min(axis=0)
    traits[words:first_candidate, best] = (matches * message.is_content[:, None, None]).max(axis=0)
    traits[words:first_candidate, _TRAIT["alike"]] = 2 * lexicon.label_vectors[items] @ message.whole
    relations = _relations(catalog, words, types, fields, candidates)
    return Scene(message, types, fields, list(candidates), context, own, traits, relations, matches)


def _matches(catalog: Catalog, matches: Floats, items: Sequence[int]) -> Floats:
    """Those of some items, each link also with those of the type that it leads to."""
    found, types = np.ascontiguousarray(matches[:, items]), len(catalog.types)
    of_type = matches[:, :types][..., [WHOLE, MEANING, RELATED]].max(axis=-1)
    links = {
        at: own for at, item in enumerate(items) if item >= types and (own := catalog.fields[item - types].targets)
    }
    if links:  # each has its first three targets, with the first repeated if it has fewer
        targets = [[catalog.type_number[name] for name in (*own, own[0], own[0])[:3]] for own in links.values()]
        found[:, list(links), TARGET] = of_type[:, targets].max(axis=-1)
    return found


def unasked_keys(catalog: Catalog, message: Message, candidates: Sequence[Candidate], context: Context) -> set[int]:
    """A thing is shown by its name, so its identifier counts only where the message speaks of one or has one."""
    if not IDENTIFIERS.isdisjoint(message.folded):
        return set()
    held = {number for one in candidates if one.span[1] for number in one.holders}
    marks = _marks(context.form, catalog)
    return {field.number for field in catalog.identifiers if field.number not in held and field not in marks}


def _marks(form: Form | None, catalog: Catalog) -> dict[object, dict[str, float]]:
    """What the last form did with each type and field."""
    if form is None:
        return {}
    marks: dict[object, dict[str, float]] = {form.start: {"was_start": 1}}
    tested = [test.term for clause in (*form.where, *form.having, *form.ask) for test in clause]
    used = {"was_shown": form.show, "was_tested": tested, "was_grouped": form.group}
    for mark, terms in (used | {"was_ordered": [term for term, _ in form.order]}).items():
        for term in terms:
            for part in term.operands or (term,):
                marks.setdefault(part.field or catalog.itself[form.start], {})[mark] = 1
    return marks


def _relevant(
    catalog: Catalog,
    matches: Floats,
    message: Message,
    candidates: Sequence[Candidate],
    marks: dict[object, dict[str, float]],
    most_fields: int,
    hidden: Collection[int],
    needed: Collection[int],
) -> tuple[list[str], list[Field]]:
    """Of a large schema, what the words match, what holds a candidate, and what belongs to the types of those."""
    is_shown = np.ones(len(catalog.fields), dtype=bool)
    is_shown[list(hidden)] = False
    shown = np.flatnonzero(is_shown)
    if len(shown) <= most_fields and len(catalog.types) <= MOST_TYPES:
        return catalog.types, [catalog.fields[number] for number in shown.tolist()]
    alike = np.maximum(np.maximum(matches[..., WORD_MEANING], matches[..., SPELLING]), matches[..., RELATED])
    by_word = (
        np.maximum(matches[..., MEANING], 0.8 * alike) + 0.3 * matches[..., WHOLE] + 0.3 * matches[..., IN_CONTEXT]
    )
    scores = by_word[message.is_content].max(axis=0, initial=0).astype(np.float64)
    own, of_types = scores[len(catalog.types) :], scores[: len(catalog.types)].tolist()
    of_type = {name: score + 0.8 * (name in marks) for name, score in zip(catalog.types, of_types, strict=True)}
    for candidate in candidates:
        weight = candidate.traits.get("confidence", 0.6 if candidate.traits.get("referent") else 0.3)
        own[list(candidate.holders)] += 0.6 * weight
        for name in candidate.types:
            of_type[name] = max(of_type[name], 0.4 + weight)
    of_family = np.zeros(len(catalog.types) + 1)  # the last stays 0, for the fields that lead to no family
    np.maximum.at(of_family, list(catalog.family_number.values()), list(of_type.values()))
    np.maximum.at(of_family, catalog.owner_families[shown], 0.7 * own[shown])
    given = np.zeros(len(own))
    given[list({*needed})] += 9
    given[[marked.number for marked in marks if isinstance(marked, Field)]] += 1
    given[list({itself.number for itself in catalog.itself.values()})] += 0.4
    relevance = (
        np.maximum(own, 0.8 * of_family[catalog.target_families]) + 0.7 * of_family[catalog.owner_families] + given
    )
    fields = [catalog.fields[at] for at in shown[np.argsort(-relevance[shown], kind="stable")[:most_fields]].tolist()]
    heads = list(dict.fromkeys(catalog.family[field.owners[0]] for field in fields))
    types = sorted(catalog.types, key=lambda name: -of_type[name])[:4] + heads
    types = list(dict.fromkeys(types))[:MOST_TYPES]
    return types, sorted({*fields, *(catalog.itself[name] for name in types)}, key=lambda field: field.number)


def _word_traits(message: Message, at: int, candidates: Sequence[Candidate], vectors: TextVectors) -> dict[str, float]:
    word = message.words[at]
    around = [one.traits.get("confidence", 0.0) for one in candidates if one.span[0] <= at < one.span[1]]
    return {
        "word": 1,
        "first": at == 0,
        "last": at == len(message.words) - 1,
        "capital": at > 0 and message.text[word.start].isupper(),
        "digits": word.text[0].isdigit(),
        "content": message.is_content[at],
        "rarity": vectors.encoder.rarity(word.text),
        "named": max(around, default=0),
    }


def _field_traits(field: Field, lexicon: Lexicon) -> dict[str, float]:
    traits: dict[str, float] = {"field": 1, "numeric" if field.kind == "number" else field.kind: 1}
    if (about := field.about) is None:
        return traits
    traits |= lexicon.voice(field) if field.is_link else {}
    return traits | {
        "backwards": about.backwards,
        "many": about.many,
        "unique": about.distinct == about.facts,
        "key": not about.walked,
        "few": about.distinct <= 3,
        "measured": bool(about.unit),
        "qualifier": bool(field.qualifies),
        "recursive": not set(field.owners).isdisjoint(field.targets),
    }


def _history_traits(context: Context) -> dict[str, float]:
    traits: dict[str, float] = {"history": 1, "declined": context.declined, "suggested": context.suggested}
    if (form := context.form) is None:
        return traits
    return traits | {
        "referent": 1,
        "had_total": any(term.is_total for term in form.show),
        "had_group": bool(form.group),
        "had_order": bool(form.order),
        "had_descending": any(descending for _, descending in form.order),
        "had_limit": form.is_cut,
        "had_ask": bool(form.ask),
        "had_where": bool(form.where),
        "had_show": bool(form.show),
        "had_rows": context.rows > 1,
    }


def _relations(
    catalog: Catalog, words: int, types: Sequence[str], fields: Sequence[Field], candidates: Sequence[Candidate]
) -> NDArray[np.uint8]:
    first_field, first_candidate = words + len(types), words + len(types) + len(fields)
    size = first_candidate + len(candidates) + 1
    relations = np.zeros((size, size), dtype=np.uint8)

    spans = [(at, at + 1) for at in range(words)] + [one.span for one in candidates if one.span[1]]
    placed = np.array([*range(words), *(at for at, one in enumerate(candidates, first_candidate) if one.span[1])])
    first, stop = np.array(spans).T
    after = first[None] - stop[:, None]  # words between a node and a later one
    order = np.where(after >= 0, Relation.NEXT + after.clip(0, 2), Relation.PREVIOUS + after.T.clip(0, 2))
    relations[np.ix_(placed, placed)] = np.where((after < 0) & (after.T < 0), Relation.SAME, order)

    number = catalog.family_number
    owner = np.array([number[name] for name in (*types, *(field.owners[0] for field in fields))], dtype=int)
    target = np.array([-1] * len(types) + [number[f.targets[0]] if f.targets else -1 for f in fields], dtype=int)
    schema = np.where(target[:, None] == owner, Relation.TARGET, Relation.NONE)
    schema[: len(types)] = np.maximum(schema[: len(types)], schema.T[: len(types)])
    schema[owner[:, None] == owner] = Relation.OWNS
    names = np.array([""] * len(types) + [field.name.lstrip("~") * field.is_link for field in fields])
    schema[(names[:, None] == names) & (names != "") & (target[:, None] == owner)] = Relation.REVERSE
    for at, field in enumerate(fields, len(types)):
        if field.qualifies:
            schema[at, names == field.qualifies] = schema[names == field.qualifies, at] = Relation.REVERSE
    relations[words:first_candidate, words:first_candidate] = schema

    place = {field.number: at for at, field in enumerate(fields, first_field)}
    for at, candidate in sorted(enumerate(candidates, first_candidate), key=lambda c: c[1].traits.get("confidence", 0)):
        row = relations[at]
        if candidate.types:
            row[words:first_candidate][owner == number[candidate.types[0]]] = Relation.HAS
            row[[own for own, name in enumerate(types, words) if name in candidate.types]] = Relation.OWNS
        row[[place[own] for own in candidate.fits if own in place]] = Relation.FITS
        row[holders := [place[own] for own in candidate.holders if own in place]] = Relation.HOLDS
        relations[words:first_candidate, at] = row[words:first_candidate]
        sure = Relation.HOLDS if candidate.traits.get("confidence", 0) >= 0.5 else Relation.FITS
        relations[slice(*candidate.span), holders] = relations[holders, slice(*candidate.span)] = sure
    np.fill_diagonal(relations, Relation.SAME)
    return relations
