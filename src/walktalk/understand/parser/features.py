"""The network's input for one message: nodes for its words, the schema and the candidates, and their relations.

This follows RAT-SQL (Wang and others, ACL 2020): what two nodes have to do with each other is given, and not learned.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints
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
    STEM,
    TARGET,
    VALUES,
    WHOLE,
    WORD_MEANING,
    Lexicon,
)
from walktalk.understand.parser.message import Message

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

    @cached_property
    def same_stems(self) -> list[tuple[int, int]]:
        """Each word, by its place, with each item whose label has its stem."""
        words, items = self.matches[..., STEM].nonzero()
        return list(zip(words.tolist(), items.tolist(), strict=True))

    def item_of(self, field: Field) -> int | None:
        """A field's place among the items of `matches`, if the scene has it."""
        return len(self.types) + self.fields.index(field) if field in self.fields else None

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
    cell_vectors: Callable[[Sequence[Known]], Floats],
    earlier: Floats | None,
    most_fields: int,
    hidden: Collection[int] = (),
    needed: Collection[int] = (),
) -> Scene:
    """`earlier` is the last message's vector. `hidden` and `needed` are fields, by number, to leave out and to keep."""
    catalog, matches = lexicon.catalog, lexicon.matches(message)
    marks = _marks(context.form, catalog)
    if near := [one.span[0] for one in candidates if one.traits.get("near")]:
        is_type = matches[near, WHOLE].take(lexicon.entry_of[: len(catalog.types)], axis=1).max(axis=1, initial=0) == 1
        of_types = {at for at, own in zip(near, is_type.tolist(), strict=True) if own}
        candidates = [one for one in candidates if not (one.traits.get("near") and one.span[0] in of_types)]
    hidden = {*hidden, *(unasked_keys(catalog, message, candidates, context) - {*needed})}
    types, fields = _relevant(lexicon, matches, message, candidates, marks, most_fields, hidden, needed)
    items = [*map(catalog.type_number.__getitem__, types), *(len(catalog.types) + field.number for field in fields)]
    matches, examples = _matches(lexicon, matches, items), lexicon.example_vectors(items)
    matches[..., VALUES] = (message.vectors @ examples.T).clip(0, 1)
    words, first_candidate = len(message.words), len(message.words) + len(items)
    size = first_candidate + len(candidates) + 1

    own = np.zeros((size, 2, message.states.shape[1]), dtype=np.float32)
    own[:words, 0], own[:words, 1] = message.vectors, message.states
    own[words:first_candidate, 0], own[words:first_candidate, 1] = lexicon.label_vectors[items], examples
    spans = np.zeros((len(candidates), words), dtype=bool)  # each candidate's words
    for row, candidate in zip(spans, candidates, strict=True):
        row[slice(*candidate.span)] = True
    lengths = spans.sum(axis=1, keepdims=True, dtype=np.float32)
    own[first_candidate:-1, 1] = spans / lengths.clip(min=1) @ message.states
    unsaid = {
        at: one.value
        for at, one in enumerate(candidates, first_candidate)
        if isinstance(one.value, Known) and one.value.cells and not one.traits.get("whole")
    }
    own[list(unsaid), 0] = cell_vectors(list(unsaid.values()))
    own[-1, 0] = message.whole
    own[-1, 1] = 0 if earlier is None else earlier

    traits = np.zeros((size, len(TRAITS)), dtype=np.float32)
    named = np.array([one.traits.get("confidence", 0.0) for one in candidates], dtype=np.float32)
    _fill_words(traits[:words], message, (spans * named[:, None]).max(axis=0, initial=0))
    if items:
        traits[words:first_candidate] = [_item_traits(lexicon, item) for item in items]
    traits[words : words + len(types), _TRAIT["only"]] = len(types) == 1
    held = {number for candidate in candidates if candidate.span[1] for number in candidate.holders}
    traits[words + len(types) : first_candidate, _TRAIT["held"]] = [field.number in held for field in fields]
    for at, item in enumerate((*types, *fields), words) if marks else ():
        _fill(traits[at], marks.get(item, {}))
    for at, candidate in enumerate(candidates, first_candidate):
        _fill(traits[at], candidate.traits | {"candidate": 1, "typed": bool(candidate.types)})
    _fill(traits[-1], _history_traits(context))
    best = slice(_TRAIT["best0"], _TRAIT["best0"] + MATCHES)
    traits[:words, best] = by_word = matches.max(axis=1, initial=0)
    traits[first_candidate:-1, best] = np.where(spans[..., None], by_word, 1).min(axis=1) * (lengths > 0)
    traits[words:first_candidate, best] = matches[message.is_content].max(axis=0, initial=0)
    traits[words:first_candidate, _TRAIT["alike"]] = 2 * own[words:first_candidate, 0] @ message.whole
    relations = _relations(catalog, words, types, fields, candidates)
    return Scene(message, types, fields, list(candidates), context, own, traits, relations, matches)


def _matches(lexicon: Lexicon, matches: Floats, items: Sequence[int]) -> Floats:
    """[words, items, MATCHES] for some items, each link also with those of the type that it leads to."""
    catalog, types = lexicon.catalog, len(lexicon.catalog.types)
    found = np.ascontiguousarray(matches.take(lexicon.entry_of[items], axis=2).transpose(0, 2, 1))
    links = {
        at: own for at, item in enumerate(items) if item >= types and (own := catalog.fields[item - types].targets)
    }
    if links:  # each has its first three targets, with the first repeated if it has fewer
        targets = [catalog.type_number[name] for own in links.values() for name in (*own, own[0], own[0])[:3]]
        of_entry = np.maximum(np.maximum(matches[:, WHOLE], matches[:, MEANING]), matches[:, RELATED])
        found[:, list(links), TARGET] = of_entry.take(lexicon.entry_of[targets].reshape(-1, 3).T, axis=1).max(axis=1)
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
    lexicon: Lexicon,
    matches: Floats,
    message: Message,
    candidates: Sequence[Candidate],
    marks: dict[object, dict[str, float]],
    most_fields: int,
    hidden: Collection[int],
    needed: Collection[int],
) -> tuple[list[str], list[Field]]:
    """Of a large schema, what the words match, what holds a candidate, and what belongs to the types of those."""
    catalog = lexicon.catalog
    is_shown = np.ones(len(catalog.fields), dtype=bool)
    is_shown[list(hidden)] = False
    shown = np.flatnonzero(is_shown)
    if len(shown) <= most_fields and len(catalog.types) <= MOST_TYPES:
        return catalog.types, [catalog.fields[number] for number in shown.tolist()]
    content = matches[message.is_content].transpose(1, 0, 2)
    alike = np.maximum(np.maximum(content[WORD_MEANING], content[SPELLING]), content[RELATED])
    by_word = np.maximum(content[MEANING], 0.8 * alike) + 0.3 * content[WHOLE] + 0.3 * content[IN_CONTEXT]
    scores = by_word.max(axis=0, initial=0).astype(np.float64)[lexicon.entry_of]
    of_type, own = scores[: len(catalog.types)], scores[len(catalog.types) :]
    of_type[[catalog.type_number[marked] for marked in marks if isinstance(marked, str)]] += 0.8
    for candidate in candidates:
        weight = candidate.traits.get("confidence", 0.6 if candidate.traits.get("referent") else 0.3)
        own[list(candidate.holders)] += 0.6 * weight
        for number in map(catalog.type_number.__getitem__, candidate.types):
            of_type[number] = max(of_type[number], 0.4 + weight)
    of_family = np.zeros(len(catalog.types) + 1)  # the last stays 0, for the fields that lead to no family
    np.maximum.at(of_family, catalog.type_families, of_type)
    np.maximum.at(of_family, catalog.owner_families[shown], 0.7 * own[shown])
    given = np.zeros(len(own))
    given[list({*needed})] += 9
    given[[marked.number for marked in marks if isinstance(marked, Field)]] += 1
    given[catalog.itself_numbers] += 0.4
    relevance = (
        np.maximum(own, 0.8 * of_family[catalog.target_families]) + 0.7 * of_family[catalog.owner_families] + given
    )
    fields = [catalog.fields[at] for at in shown[np.argsort(-relevance[shown], kind="stable")[:most_fields]].tolist()]
    heads = list(dict.fromkeys(catalog.family[field.owners[0]] for field in fields))
    types = [catalog.types[at] for at in np.argsort(-of_type, kind="stable")[:4].tolist()] + heads
    types = list(dict.fromkeys(types))[:MOST_TYPES]
    return types, sorted({*fields, *(catalog.itself[name] for name in types)}, key=lambda field: field.number)


def _fill(row: Floats, traits: Mapping[str, float]) -> None:
    for name, value in traits.items():
        row[_TRAIT[name]] = value


def _fill_words(rows: Floats, message: Message, named: Floats) -> None:
    """`named` is each word's greatest confidence as a part of a name."""
    rows[:, _TRAIT["word"]] = rows[0, _TRAIT["first"]] = rows[-1, _TRAIT["last"]] = 1
    rows[1:, _TRAIT["capital"]] = [message.text[word.start].isupper() for word in message.words[1:]]
    rows[:, _TRAIT["digits"]] = [word[0].isdigit() for word in message.folded]
    rows[:, _TRAIT["content"]] = message.is_content
    rows[:, _TRAIT["rarity"]] = message.rarities
    rows[:, _TRAIT["named"]] = named


def _item_traits(lexicon: Lexicon, item: int) -> Floats:
    """Those of a type or a field that no message affects."""
    if (row := lexicon.traits.get(item)) is None:
        catalog, row = lexicon.catalog, np.zeros(len(TRAITS), dtype=np.float32)
        if item < len(catalog.types):
            _fill(row, {"type": 1, "induced": catalog.schema.types[catalog.types[item]].induced})
        else:
            _fill(row, _field_traits(catalog.fields[item - len(catalog.types)], lexicon))
        lexicon.traits[item] = row
    return row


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
    first_candidate = words + len(types) + len(fields)
    size, items = first_candidate + len(candidates) + 1, slice(words, first_candidate)
    relations = np.zeros((size, size), dtype=np.uint8)

    spans = [(at, at + 1) for at in range(words)] + [one.span for one in candidates if one.span[1]]
    placed = np.array([*range(words), *(at for at, one in enumerate(candidates, first_candidate) if one.span[1])])
    first, stop = np.array(spans).T
    after = np.minimum(first[None] - stop[:, None], 2)  # words between a node and a later one
    order = np.where(after.T >= 0, after.T + Relation.PREVIOUS.value, Relation.SAME.value)
    relations[placed[:, None], placed] = np.where(after >= 0, after + Relation.NEXT.value, order)

    number, numbers = catalog.family_number, [field.number for field in fields]
    owner = np.array([number[name] for name in types] + catalog.owner_families[numbers].tolist())
    leads_to = np.array([-1] * len(types) + catalog.target_families[numbers].tolist())[:, None] == owner
    relations[items, items] = _among_items(len(types), fields, owner, leads_to)

    place = {item: at for at, item in enumerate((*types, *numbers))}
    for at, candidate in sorted(enumerate(candidates, first_candidate), key=lambda c: c[1].traits.get("confidence", 0)):
        row, holders = relations[at, items], [place[own] for own in candidate.holders if own in place]
        if candidate.types:
            row[owner == number[candidate.types[0]]] = Relation.HAS.value
            row.put([place[name] for name in candidate.types if name in place], Relation.OWNS.value)
        row.put([place[own] for own in candidate.fits.intersection(numbers)], Relation.FITS.value)
        row.put(holders, Relation.HOLDS.value)
        sure = Relation.HOLDS if candidate.traits.get("confidence", 0) >= 0.5 else Relation.FITS
        for word in range(*candidate.span):
            relations[word, items].put(holders, sure.value)
    relations[items, :words] = relations[:words, items].T
    relations[items, first_candidate:] = relations[first_candidate:, items].T
    np.fill_diagonal(relations, Relation.SAME.value)
    return relations


def _among_items(types: int, fields: Sequence[Field], owner: Ints, leads_to: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """`owner` is each item's family, and `leads_to` [items, items] says which link leads to which item's family."""
    found = leads_to * np.uint8(Relation.TARGET)
    found[:types] = found.T[:types]
    found[owner[:, None] == owner] = Relation.OWNS.value
    numbers = {"": 0}  # of the links' relations
    links = [numbers.setdefault(field.name.lstrip("~") * field.is_link, len(numbers)) for field in fields]
    names = np.array([0] * types + links)
    found[(names[:, None] == names) & (names > 0) & leads_to] = Relation.REVERSE.value
    for at, field in enumerate(fields, types):
        if field.qualifies:
            is_link = names == numbers.get(field.qualifies, -1)
            found[at, is_link] = found[is_link, at] = Relation.REVERSE.value
    return found
