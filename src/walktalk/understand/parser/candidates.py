"""The values that a query may use: names and cells in the message, numbers and dates, and what was said before."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial

import numpy as np

from walktalk.caching import cached_method
from walktalk.errors import WalktalkError
from walktalk.graph.arrays import Ints
from walktalk.graph.column import Column
from walktalk.graph.kinds.dates import seconds_of
from walktalk.graph.relations import inverse
from walktalk.link import Linker
from walktalk.link.index import Form as NameForm
from walktalk.link.mention import Mention
from walktalk.text.encoder import Floats
from walktalk.text.everyday import PERSONAL
from walktalk.text.names import NameVectors
from walktalk.understand.literals import Literal, literals
from walktalk.understand.parser.catalog import Catalog, Field
from walktalk.understand.parser.context import Referent
from walktalk.understand.parser.form import Known
from walktalk.understand.parser.keys import Codes, cells_in, codes_of, index_of
from walktalk.understand.parser.message import Message
from walktalk.understand.parser.prepared import Prepared

MOST_NAMES, MOST_NEAR, MOST_LITERALS = 8, 4, 8
FEW = 40  # a column with no more values than this has them matched by meaning: "drinks" for Beverages
ALL_FEW = 2000  # such values in all
LONGEST_FEW = 40  # characters of one
NEAR = 0.43  # the cosine from which one is a candidate
EDGES = 5000  # of an entity that are looked at for the fields that hold it
FEMININE = {"she", "her", "hers"}
APART = 0.2  # the difference in `NameVectors.femininity` from which two names are taken for a woman's and a man's
ORDERED = ("number", "year", "date", "duration")
_QUOTED = re.compile(r"(?<!\w)[\"'“‘]+([^\"“”]{1,80}?)[\"'”’]+(?!\w)")


@dataclass
class Candidate:
    value: Known | Literal
    span: tuple[int, int] = (0, 0)  # its words; none for a referent
    types: tuple[str, ...] = ()  # of its entities
    holders: frozenset[int] = frozenset()  # the fields that have it as a value
    fits: frozenset[int] = frozenset()  # the fields that could: it is of their type, or within their range
    traits: dict[str, float] = field(default_factory=dict)  # by the names in `features.py`

    @property
    def is_person(self) -> bool:
        """Whether it is one person who was spoken of."""
        return bool(self.traits.get("referent")) and not self.traits["several"] and self.traits["person"] > 0


class Candidates:
    def __init__(self, catalog: Catalog, linker: Linker, names: NameVectors, prepared: Prepared) -> None:
        self.catalog, self._linker, self._names, self._prepared = catalog, linker, names, prepared
        self._holders = cached_method(self._holders_of, 1 << 12)
        self._likeness = cached_method(self._likeness_to_few, 1 << 10)
        self._by_name: dict[str, list[Field]] = {}
        self._leading_to: dict[str, set[int]] = {head: set() for head in catalog.family.values()}
        for own in catalog.fields:
            self._by_name.setdefault(own.name, []).append(own)
            for target in own.targets:
                self._leading_to[catalog.family[target]].add(own.number)

    def of(self, message: Message, now: datetime, chosen: frozenset[int] = frozenset()) -> list[Candidate]:
        found = [*self._named(message, chosen), *self._keys_in(message)]
        keys = {own.number for own in self.catalog.identifiers}
        found = [one for one in found if not any(_is_part_of(one, other, keys) for other in found)]
        found += self._near(message, found)
        found += [self._literal(message, literal) for literal in literals(message.text, now)[:MOST_LITERALS]]
        for quoted in list(_QUOTED.finditer(message.text))[:3]:
            span = message.span(*quoted.span(1))
            if not any(other.span == span and other.traits.get("whole") for other in found):
                found.append(Candidate(Known(cells=(quoted[1],)), span, traits={"quoted": 1}))
        return [candidate for candidate in found if candidate.span[1] or candidate.traits.get("code")]

    def sure_names(self, message: Message) -> list[Known]:
        """The things that a message names beyond doubt. A name that goes on, as a sequel's does, is not one."""
        capitals = {at for at, word in enumerate(message.words) if at and message.text[word.start].isupper()}
        return [
            one.value
            for one in self._named(message, frozenset())
            if isinstance(one.value, Known) and one.types and one.traits["confidence"] >= 0.5
            if capitals.isdisjoint((one.span[0] - 1, one.span[1]))
        ]

    def referents(self, message: Message, referents: Sequence[Referent]) -> list[Candidate]:
        """Of two people who were spoken of, "she" does not mean the one whose name sounds far more like a man's."""
        found = list(map(self._referred, referents))
        signs = {1 if word in FEMININE else -1 for word in message.folded if word in PERSONAL}
        fits = {
            at: min(signs) * self._names.femininity(own.known.entities[0])
            for at, (one, own) in enumerate(zip(found, referents, strict=True))
            if len(signs) == 1 and one.is_person
        }
        families = {at: [self.catalog.family[name] for name in found[at].types[:1]] for at in fits}
        unfit = {at for at in fits for to in fits if families[at] == families[to] and fits[to] - fits[at] > APART}
        return [one for at, one in enumerate(found) if at not in unfit]

    def cell_vectors(self, values: Sequence[Known]) -> Floats:
        """Of the beginning of each one's first cell. An entity's name has its vector already, and is not encoded."""
        texts, names = [str(own.cells[0])[:LONGEST_FEW] for own in values], self.catalog.graph.names
        named = {
            at: own.entities[0]
            for at, own in enumerate(values)
            if own.entities and not self._names.is_static and names[own.entities[0]] == texts[at]
        }
        others = [at for at in range(len(values)) if at not in named]
        found = np.empty((len(values), self._prepared.vectors.encoder.dim), dtype=np.float32)
        found[list(named)] = self._names[np.array(list(named.values()), dtype=np.intp)]
        found[others] = self._prepared.vectors([texts[at] for at in others])
        return found

    def _referred(self, referent: Referent) -> Candidate:
        candidate = self.things(referent.known)
        count = len(referent.known.entities or referent.known.cells)
        candidate.traits = dict.fromkeys(referent.roles, 1.0) | {"referent": 1, "several": count > 1}
        candidate.traits["person"] = self._personhood(referent.known.entities)
        return candidate

    def _personhood(self, entities: Sequence[int]) -> float:
        return float(self._names.personhood(np.array(entities[:2])).mean()) if entities else 0.0

    def things(self, known: Known, span: tuple[int, int] = (0, 0)) -> Candidate:
        catalog, types = self.catalog, self.catalog.types_of(known.entities)
        holders = {number for entity in known.entities[:4] for number in self._holders(entity)}
        holders |= {catalog.itself[name].number for name in types}
        fits = set[int]().union(*(self._leading_to[head] for head in {catalog.family[name] for name in types}))
        return Candidate(known, span, types, frozenset(holders), frozenset(fits - holders))

    def _holders_of(self, entity: int) -> tuple[int, ...]:
        return tuple(self._find_holders(entity))

    def _find_holders(self, entity: int) -> Iterator[int]:
        """The fields that lead to an entity: each is the reverse of one of its own edges."""
        graph = self.catalog.graph
        first, stop = graph.offsets[entity : entity + 2].tolist()
        edges = np.arange(first, stop, (stop - first) // EDGES + 1)
        heads = graph.edge_tail[edges]
        kinds = graph.edge_relation[edges].astype(np.int64) * (len(graph.types) + 1) + graph.type_of[heads] + 1
        own = set(graph.schema.types_of(entity))
        for at in np.unique(kinds, return_index=True)[1].tolist():
            fields = self._by_name.get(graph.relation_name(inverse(int(graph.edge_relation[edges[at]]))), [])
            types = set(graph.schema.types_of(int(heads[at]))) if fields[1:] else None
            for one in fields:
                if types is None or (types & {*one.owners} and (not one.narrowed or own & {*one.targets})):
                    yield one.number

    def _named(self, message: Message, chosen: frozenset[int]) -> list[Candidate]:
        """Entities that the same words name equally well, and that are of one kind, make one candidate."""
        reading, graph = self._linker.read(message.text), self.catalog.graph
        offset, groups = len(message.text) - len(reading.utterance.text), dict[object, list[Mention]]()
        for mention in reading.mentions:
            types = graph.schema.types_of(mention.entity)
            kind = self.catalog.family[types[0]] if types else min(self._holders(mention.entity), default=-1)
            if isinstance(kind, str) or (kind >= 0 and self.catalog.fields[kind].kind in ("text", "link")):
                tier = mention.form if mention.form is not NameForm.PART else (mention.form, mention.spelling < 1)
                groups.setdefault((mention.span, kind, tier), []).append(mention)
        found = []
        for mentions in list(groups.values())[:MOST_NAMES]:
            best = mentions[0]
            entities = [mention.entity for mention in mentions if mention.confidence >= 0.6 * best.confidence]
            entities = [entity for entity in entities if entity in chosen] or entities
            ends = reading.utterance.words[best.first].start, reading.utterance.words[best.stop - 1].end
            known = Known(tuple(entities), tuple(graph.names[entity] for entity in entities))
            found.append(self.things(known, message.span(ends[0] + offset, ends[1] + offset)))
            found[-1].traits = {
                "confidence": best.confidence,
                "coverage": best.coverage,
                "misspelt": min(1.0, 4 * (1 - best.spelling)),
                "whole": best.form <= NameForm.SHORT and best.spelling == 1,
                "marked": best.marked,
                "verbatim": best.verbatim,
                "rarity": best.rarity,
                "nested": best.nested,
                "several": len(entities) > 1,
                "person": self._personhood(entities),
            }
        return found

    @cached_property
    def keys(self) -> list[tuple[Field, Codes]]:
        """The index of each field whose cells are no nodes of the graph: text keys and qualifiers."""
        found = []
        for own in self.catalog.fields:
            if own.about and own.kind == "text" and (own.qualifies or not own.about.walked):
                stored = self._prepared.keys.get(own.column_key)
                found.append((own, self.catalog.column(own).derived(index_of) if stored is None else stored))
        return found

    def _keys_in(self, message: Message) -> list[Candidate]:
        count = len(message.words) if self.keys else 0
        spans = [(first, stop) for first in range(count) for stop in range(first + 1, min(first + 4, count) + 1)]
        phrases = [" ".join(message.folded[first:stop]) for first, stop in spans]
        codes, held = codes_of(phrases), dict[tuple[int, int], dict[int, str]]()
        for own, index in self.keys:
            for at, cell in cells_in(index, partial(self.catalog.column, own), phrases, codes):
                held.setdefault(spans[at], {})[own.number] = cell
        found = []
        for span, cells in sorted(held.items()):
            traits = {"confidence": float(message.is_content[slice(*span)].any()), "coverage": 1, "whole": 1}
            known = Known(cells=(next(iter(cells.values())),))
            found.append(Candidate(known, span, holders=frozenset(cells), traits=traits))
        return sorted(found, key=lambda candidate: -candidate.traits["confidence"])[:MOST_NEAR]

    @cached_property
    def nodes(self) -> list[tuple[Field, Ints]]:
        """The values of the fields that have few, until there are `ALL_FEW` short ones."""
        names, found, short = self.catalog.graph.names, [], set[int]()
        for own in self.catalog.fields:
            about = own.about
            if about and own.kind in ("text", "link") and about.distinct <= FEW and len(short) < ALL_FEW:
                if about.backwards or (about.distinct == about.facts > 12):
                    continue
                if (nodes := self._prepared.nodes.get(own.column_key)) is None:
                    nodes = self.catalog.column(own).derived(_distinct_nodes)
                found.append((own, nodes))
                short.update(node for node in nodes.tolist() if len(names[node]) <= LONGEST_FEW)
        return found

    @cached_property
    def _few(self) -> tuple[Ints, Floats, dict[str, list[tuple[int, str]]], list[int]]:
        """The values of columns that have few; their vectors; the short ones by their letters; and one-letter codes."""
        graph, nodes, codes = self.catalog.graph, dict[int, None](), dict[int, None]()
        for values in (own.tolist() for _, own in self.nodes):
            nodes |= dict.fromkeys(node for node in values if len(graph.names[node]) <= LONGEST_FEW)
            if len(values) <= 3 and all(len(graph.names[node]) == 1 for node in values):
                codes |= dict.fromkeys(values)
        short: dict[str, list[tuple[int, str]]] = {}
        for at, node in enumerate(nodes):
            if len(name := graph.names[node].casefold()) <= 4 and name.isalpha():
                short.setdefault(name[0], []).append((at, name))
        entities = np.array(list(nodes), dtype=np.int32)
        return entities, self._names[entities], short, list(codes)[:4]

    def _likeness_to_few(self, word: str) -> Floats:
        found: Floats = np.vecdot(self._few[1], self._prepared.vectors([word])[0])
        return found

    def _near(self, message: Message, named: Sequence[Candidate]) -> list[Candidate]:
        graph, (entities, _, short, codes) = self.catalog.graph, self._few
        sure = {
            at for one in named if one.traits["whole"] and one.traits["confidence"] > 0.5 for at in range(*one.span)
        }
        best: dict[int, tuple[float, int, float, float]] = {}  # by place: a rank, minus its word, and their two traits
        for at, (word, is_content) in enumerate(zip(message.folded, message.is_content.tolist(), strict=True)):
            if at in sure:
                continue
            initials = "".join(later[0] for later in message.folded[at : at + 3])
            shortened = {
                place: 1.0 if name == word else 0.5
                for place, name in short.get(word[0], ())
                if name == word or (is_content and (word.startswith(name) or (name[1:] and initials.startswith(name))))
            }
            scores = self._likeness(word) if is_content else None
            for place in {*shortened, *(() if scores is None else np.flatnonzero(scores >= NEAR).tolist())}:
                score = 0.0 if scores is None else scores.item(place)
                rank = max(score, 0.45 + score / 2) if place in shortened else score
                best[place] = max(best.get(place, (0, 0, 0, 0)), (rank, -at, score, shortened.get(place, 0.0)))
        taken = {entity for one in named if isinstance(one.value, Known) for entity in one.value.entities}
        found: list[Candidate] = []
        for place in sorted(best, key=lambda place: (-best[place][0], place)):
            rank, back, score, share = best[place]
            if rank >= NEAR and len(found) < MOST_NEAR and (node := int(entities[place])) not in taken:
                found.append(self.things(Known((node,), (graph.names[node],)), (-back, 1 - back)))
                found[-1].traits = {"near": 1, "cosine": score, "shortened": share}
                taken.add(node)
        for node in codes:
            if node not in taken:
                found.append(self.things(Known((node,), (graph.names[node],))))
                found[-1].traits = {"code": 1}
        return found

    @cached_property
    def numbers(self) -> list[tuple[Field, np.ndarray]]:
        """The sorted values of each field that has an order."""
        found = []
        for own in self.catalog.fields:
            if own.kind in ORDERED:
                with suppress(WalktalkError):  # its cells cannot be compared
                    if (values := self._prepared.numbers.get(own.column_key)) is None:
                        values = self.catalog.column(own).distinct_numbers
                    found += [(own, values)] if len(values) else []
        return found

    def _literal(self, message: Message, literal: Literal) -> Candidate:
        holders, fits = set(), set()
        as_date = literal.days and seconds_of(datetime.combine(literal.days[0], datetime.min.time()))
        as_number = literal.number if literal.number is not None else literal.days and literal.days[0].year
        for own, values in self.numbers:
            kind = own.kind
            number = as_date if kind == "date" else as_number
            if kind == "date" and (number is not None or literal.kind == "month"):
                fits.add(own.number)
            if number is None or (literal.kind == "period" and kind not in ("year", "date")):
                continue
            at = int(values.searchsorted(number))
            if (at < len(values) and values[at] == number) or (kind == "date" and 0 < at < len(values)):
                holders.add(own.number)
            elif 0 < at < len(values) or (own.about and literal.unit and _same_measure(literal, own, self.catalog)):
                fits.add(own.number)
        traits = {literal.kind: 1.0, "unit": bool(literal.unit), "dated": literal.days is not None}
        traits["small"] = literal.number is not None and literal.number in range(1, 21)
        span = message.span(literal.start, literal.end)
        return Candidate(literal, span, (), frozenset(holders), frozenset(fits - holders), traits)


def _distinct_nodes(column: Column) -> Ints:
    return np.unique(column.nodes[column.nodes >= 0])


def _is_part_of(cell: Candidate, name: Candidate, keys: set[int]) -> bool:
    """A first name within a whole name says nothing more, and nor does a thing's own key that spells its name."""
    inside = name.span[0] <= cell.span[0] and cell.span[1] <= name.span[1]
    inside &= cell.span != name.span or (
        isinstance(cell.value, Known) and not cell.value.entities and cell.holders <= keys
    )
    return inside and not cell.types and bool(name.types and name.traits["whole"] and name.traits["confidence"] >= 0.5)


def _same_measure(literal: Literal, own: Field, catalog: Catalog) -> bool:
    if not (own.about and (own.about.unit or own.kind == "duration")):
        return False
    try:
        catalog.column(own).parse(f"{literal.number} {literal.unit}")
    except WalktalkError:
        return False
    return True
