"""RDF's own machinery taken out of quads: lists, and the plumbing of ontologies."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.read.rdf.terms import OWL, RDF, RDFS, SCHEMA, SKOS, TYPE, WIKIBASE, Literal, Node, Quad, Term

MAX_GROWTH = 10  # times that shared lists may multiply the statements, beyond a million
MEMBER = RDFS + "member"
SUBCLASS = RDFS + "subClassOf"
_ITEM = re.compile(re.escape(RDF) + r"(?:first|rest|_\d+)")
_LISTS = {RDF + name for name in ("List", "Bag", "Seq", "Alt")}
_OF_PROPERTIES = {RDFS + "domain", RDFS + "range", RDFS + "subPropertyOf", OWL + "inverseOf", OWL + "onProperty"}
_OF_PROPERTIES |= {SCHEMA + "domainIncludes", SCHEMA + "rangeIncludes", WIKIBASE + "directClaim"}
_USEFUL = {OWL + "sameAs", OWL + "equivalentClass", OWL + "deprecated"}
_MACHINERY = (RDF, RDFS, OWL, WIKIBASE, "http://www.w3.org/ns/shacl#", "http://www.w3.org/2003/11/swrl#")
_THINGS = {OWL + "Thing", OWL + "NamedIndividual", RDFS + "Resource", WIKIBASE + "Item", RDF + "Statement", *_LISTS}
_REVERSES = {"broader": "narrower", "broaderTransitive": "narrowerTransitive", "broadMatch": "narrowMatch"}
_REVERSES |= {back: forth for forth, back in _REVERSES.items()} | {"related": "related"}
CLASSES = {OWL + "Class", RDFS + "Class"}


def flattened(path: Path, quads: list[Quad]) -> list[Quad]:
    """A fact that ends in a list becomes a fact for each item. A list with a name or facts of its own has members."""
    is_item = cache(_ITEM.fullmatch)
    items: dict[Term, list[Term]] = defaultdict(list, {RDF + "nil": []})
    described: set[Term] = set()
    for subject, predicate, target, _ in quads:
        if is_item(predicate):
            items[subject].append(target)
        elif not (predicate == TYPE and target in _LISTS):
            described.add(subject)
    owned = {target for _, _, target, _ in quads if isinstance(target, int)} | {RDF + "nil"}
    lists = {node: found for node, found in items.items() if node in owned and node not in described}
    left = MAX_GROWTH * len(quads) + 1_000_000

    def leaves(term: Term) -> Iterator[Term]:
        nonlocal left
        stack, seen = [term], set()
        while stack:
            if (left := left - 1) < 0:
                raise WalktalkError(f"{path}: its shared lists stand for over {MAX_GROWTH} times its statements")
            if (term := stack.pop()) not in lists:
                yield term
            elif term not in seen:
                seen.add(term)
                stack += reversed(lists[term])

    return [
        (subject, MEMBER if is_item(predicate) else predicate, leaf, graph)
        for subject, predicate, target, graph in quads
        if subject not in lists
        for leaf in (leaves(target) if target in lists else (target,))
    ]


def with_skos_reverses(facts: list[Quad]) -> list[Quad]:
    """SKOS defines `narrower` as the reverse of `broader`, so a thesaurus often states only one of them."""
    reverses = {SKOS + forth: SKOS + back for forth, back in _REVERSES.items()}
    return facts + [
        (o, reverses[p], s, graph) for s, p, o, graph in facts if p in reverses and not isinstance(o, Literal)
    ]


def plumbing(quads: list[Quad]) -> set[Node]:
    """The nodes that describe the vocabulary and not the world: properties, ontology headers, class expressions."""
    predicates = {predicate for _, predicate, _, _ in quads}
    found: set[Node] = {*predicates, *(p.replace("/prop/direct/", "/entity/") for p in predicates)}  # Wikidata's twins
    found -= {target for _, _, target, _ in quads}
    for subject, predicate, target, _ in quads:
        declared = predicate == TYPE and isinstance(target, str) and target.startswith(_MACHINERY)
        if (
            predicate in _OF_PROPERTIES
            or (declared and target not in _THINGS and (target not in CLASSES or isinstance(subject, int)))
            or (isinstance(subject, int) and predicate.startswith(OWL) and predicate not in _USEFUL)
        ):
            found.add(subject)
    return found


def about_the_world(quads: list[Quad], hidden: set[Node]) -> Iterator[Quad]:
    """All but the plumbing. "Every pizza has some base" is a restriction in OWL, and a plain fact here."""
    on = {subject: target for subject, predicate, target, _ in quads if predicate == OWL + "onProperty"}
    some: dict[Term, list[tuple[str, Term]]] = defaultdict(list)
    for subject, predicate, target, _ in quads:
        if predicate in (OWL + "someValuesFrom", OWL + "hasValue") and isinstance(relation := on.get(subject), str):
            some[subject].append((relation, target))
    for subject, said, end, graph in quads:
        for predicate, target in some[end] if said in (SUBCLASS, TYPE) and end in some else [(said, end)]:
            if subject in hidden or target in hidden or predicate == RDFS + "isDefinedBy":
                continue
            if predicate.startswith((OWL, WIKIBASE)) and predicate not in _USEFUL:
                continue
            if predicate not in (TYPE, SUBCLASS) or not (target in _THINGS or target in CLASSES):
                yield subject, predicate, target, graph
