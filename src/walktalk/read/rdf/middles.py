"""Nodes with no name that stand between two things, such as the marriage between a person and a spouse."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from walktalk.graph.values import DATE, looks_like_value
from walktalk.read.rdf.shape import SUBCLASS
from walktalk.read.rdf.statements import Qualifiers, Statements
from walktalk.read.rdf.terms import RDF, SCHEMA, TYPE, Literal, Node, Quad, Term, iri_name

MAX_PARTS = 50  # a node with more facts than this is a thing in its own right
_WORD_AND_NUMBER = re.compile(r"([^\W\d]{3,})[ -]?\d{1,9}")  # marriage1
_HASH = re.compile(r"(?=.*\d)[\da-f-]{16,}$", re.IGNORECASE)


@dataclass
class Bridged:
    facts: list[Quad]
    statements: Statements = field(default_factory=dict)
    relations: dict[str, str] = field(default_factory=dict)  # the names of the predicates that were made
    nameless: set[Node] = field(default_factory=set)  # middle nodes that stay, and whose IRI is no name for them


def bridged(facts: list[Quad], names: Mapping[Node, str], relations: Mapping[str, str]) -> Bridged:
    """Link across middle nodes: `Ida marriage [spouse Tom; from 1999]` is `Ida marriage spouse Tom`, from 1999.

    The relation keeps both names, because either alone can be false: the city of Ida's office is not Ida's city.
    The node itself goes, unless it has a class, whose members can be counted, or links to another middle node.
    """
    middles = _middle_nodes(facts, names)
    said: dict[Term, Qualifiers] = {node: [] for node in middles}
    for subject, predicate, target, _ in facts:
        if subject in said:
            said[subject].append((predicate, target))
    entries = [
        fact for fact in facts if fact[2] in middles and fact[0] not in middles and fact[1] not in (TYPE, SUBCLASS)
    ]
    descriptions = _descriptions(entries, said)

    result, gone = Bridged([]), set()
    for owner, outer, node, graph in entries:
        if len(said[node]) > MAX_PARTS:
            continue
        classes = [target for predicate, target in said[node] if predicate == TYPE]
        pairs = [pair for pair in said[node] if pair[0] != TYPE and pair[1] != owner]
        named = [pair for pair in pairs if pair[1] not in middles]
        # schema.org's Role repeats the predicate that leads to it.
        role = any(isinstance(kind, str) and kind.startswith(SCHEMA) and kind.endswith("Role") for kind in classes)
        ends = [pair for pair in named if pair[0] == outer] if role else []
        if not ends and outer not in descriptions:
            ends = [pair for pair in named if pair[0] != outer and not isinstance(pair[1], Literal)]
            ends = [pair for pair in ends if pair[0] == RDF + "value"] or ends
        qualifiers = {inner: [pair for pair in named if pair[0] != inner] for inner in dict(ends)}
        for inner, end in ends:
            predicate = outer if inner in (outer, RDF + "value") else f"{outer} {inner}"
            if predicate != outer:
                result.relations[predicate] = f"{relations[outer]} {relations[inner]}"
            result.facts.append((owner, predicate, end, graph))
            result.statements.setdefault((owner, predicate, end), []).append(qualifiers[inner])
        if ends and named == pairs and (role or not classes) and (role or outer not in dict(pairs)):
            gone.add(node)
    gone -= {target for subject, _, target, _ in facts if subject in middles}
    result.facts[:0] = [fact for fact in facts if fact[0] not in gone and fact[2] not in gone]
    result.nameless = {n for n in middles - gone if isinstance(n, str) and not _WORD_AND_NUMBER.fullmatch(iri_name(n))}
    return result


def _middle_nodes(facts: list[Quad], names: Mapping[Node, str]) -> set[Node]:
    """The nodes with no name that have facts, and belong to one thing or to those that they link to.

    An IRI is often a name, even with digits (`U2`), so it counts only if its predicate leads to such nodes alone.
    """
    subjects = {subject for subject, _, _, _ in facts}
    owners: dict[Node, set[Node]] = defaultdict(set)
    for subject, predicate, target, _ in facts:
        if isinstance(target, Literal) or target in names or target not in subjects:
            continue
        if isinstance(target, int) or _is_code(target, predicate, subject in names):
            owners[target].add(subject)
    linked = {(subject, target) for subject, _, target, _ in facts if subject in owners}
    found = {node for node, its in owners.items() if len(its) == 1 or all((node, owner) in linked for owner in its)}
    to_things = {p for _, p, target, _ in facts if target not in found} | {TYPE, SUBCLASS}
    return found - {target for _, p, target, _ in facts if isinstance(target, str) and p in to_things}


def _is_code(iri: str, predicate: str, owner_has_label: bool) -> bool:
    """Whether an IRI ends in a code and not a name. Where things have no labels, only a hash or `marriage1` is one."""
    name = iri_name(iri)
    if not any(map(str.isdecimal, name)):
        return False
    if _HASH.search(name[-40:]) or (
        (found := _WORD_AND_NUMBER.fullmatch(name)) and found[1].lower() in predicate.lower()
    ):
        return True
    return owner_has_label and not re.search(r"(?:^| )[A-Z][^\W\d]{2,}(?: |$)", name)  # as in Apollo 13


def _descriptions(entries: list[Quad], said: dict[Term, Qualifiers]) -> set[str]:
    """The predicates whose middle nodes describe one value in parts, as an address does: with text, and no date."""
    with_text, with_date, with_amount = set(), set(), set()
    for _, outer, node, _ in entries:
        for inner, value in said[node]:
            if not isinstance(value, Literal):
                continue
            if inner in (RDF + "value", SCHEMA + "value"):  # 12, beside a link to its unit
                with_amount.add(outer)
            elif value.kind == "date" or (DATE.fullmatch(value.text) and (value.typed or len(value.text) > 4)):
                with_date.add(outer)
            elif not value.typed and not looks_like_value(value.text):
                with_text.add(outer)
    return (with_text - with_date) | with_amount
