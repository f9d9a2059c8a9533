"""From quads to a graph of named entities."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.graph.build import Conventions, Entity, Qualified, Statement, Value, build_graph
from walktalk.graph.graph import Graph
from walktalk.read.layout import Layout
from walktalk.read.rdf.classes import classes_of
from walktalk.read.rdf.middles import bridged
from walktalk.read.rdf.names import (
    Rank,
    addresses,
    blank_names,
    language_rank,
    predicate_name,
    relation_names,
    spaced,
    split_labels,
)
from walktalk.read.rdf.parse import read_quads
from walktalk.read.rdf.shape import CLASSES, SUBCLASS, about_the_world, flattened, plumbing, with_skos_reverses
from walktalk.read.rdf.statements import Qualifiers, Statements, without_reification
from walktalk.read.rdf.terms import TYPE, Literal, Node, Quad, Term, iri_name
from walktalk.read.rdf.wikibase import without_statement_nodes

log = logging.getLogger(__name__)


def read_rdf(path: Path, layout: Layout) -> Graph:
    quads = flattened(path, read_quads(path, layout.get("strict", False), layout.get("encoding")))
    rank = _languages(path, quads, layout.get("language", ""))
    quads, statements = without_reification(quads)
    names, labels, rest = split_labels(quads, rank)
    hidden = plumbing(quads) | {predicate for each in statements.values() for pairs in each for predicate, _ in pairs}
    rest, claims, records = without_statement_nodes(rest, names)
    hidden |= records
    facts = with_skos_reverses(_in_one_language(list(about_the_world(rest, hidden)), rank))
    if not facts:
        raise WalktalkError(f"{path} holds no facts" + ": only labels and declarations" * bool(quads))
    relations = relation_names(facts, quads, names)
    across = bridged(facts, names, relations)
    facts, relations = across.facts, relations | across.relations
    statements |= claims | across.statements

    classes: set[Term] = {s for s, predicate, o, _ in quads if predicate == SUBCLASS or o in CLASSES}
    classes |= {o for _, predicate, o, _ in quads if predicate in (TYPE, SUBCLASS)}
    terms = dict.fromkeys(term for subject, _, target, _ in facts for term in (subject, target))
    terms |= dict.fromkeys(node for node in labels if node not in hidden and node not in classes)
    names |= {link: link for link in addresses(facts, relations) if link not in names}
    for term in terms:
        if isinstance(term, str) and term not in names and term not in across.nameless:
            names[term] = spaced(iri_name(term)) if term in classes else iri_name(term)
    names |= blank_names(facts, names, relations)
    labels |= {node: (*labels.get(node, ()), iri_name(str(node))) for node in across.nameless}

    ids = _ids(list(terms), names)
    entities = _entities(ids, names, labels, classes_of(path, facts))
    conventions = Conventions(layout.get("dates"), layout.get("decimal"))
    return build_graph(_rows(facts, statements, ids, names, relations), entities, conventions)


def _entities(
    ids: dict[Term, str],
    names: dict[Node, str],
    labels: dict[Node, tuple[str, ...]],
    classes: dict[Node, tuple[Node, ...]],
) -> dict[str, Entity]:
    @cache
    def type_names(kinds: tuple[Node, ...]) -> tuple[str, tuple[str, ...]]:
        main, *further = dict.fromkeys(names[kind] for kind in kinds) or [""]
        return main, tuple(further)

    entities: dict[str, Entity] = {}
    for term, id_ in ids.items():
        if not isinstance(term, Literal):
            main, further = type_names(classes.get(term, ()))
            entities[id_] = Entity(names[term], main, labels.get(term, ()), value=False, types=further)
        elif term.typed or id_ not in entities:
            entities[id_] = Entity(term.text, value=term.typed or None)
    return entities


def _rows(
    facts: list[Quad], statements: Statements, ids: dict[Term, str], names: dict[Node, str], relations: dict[str, str]
) -> Iterator[Statement]:
    """The facts in ids, once for each of their statements. A fact that comes again only adds its source."""

    def named(qualifiers: Qualifiers) -> dict[str, list[Value]]:
        found: dict[str, list[Value]] = {}
        for predicate, term in qualifiers:
            if isinstance(term, Literal):
                value = Value(term.text, term.kind, term.exact)
            else:
                value = Value(names.get(term) or (iri_name(term) if isinstance(term, str) else ""))
            found.setdefault(predicate_name(predicate, names), []).append(value)
        return found

    stated = set()
    for subject, predicate, target, graph in facts:
        row, fact = (ids[subject], relations[predicate], ids[target], graph), (subject, predicate, target)
        kind, exact = (target.kind, target.exact) if isinstance(target, Literal) else ("", "")
        if fact in stated:
            yield row
        elif fact in statements:
            stated.add(fact)
            yield from (Qualified(*row, named(qualifiers), kind, exact) for qualifiers in statements[fact])
        else:
            yield Qualified(*row, kind=kind, exact=exact) if kind else row


def _languages(path: Path, quads: list[Quad], wanted: str) -> Rank:
    counts = Counter(target.language for _, _, target, _ in quads if isinstance(target, Literal) and target.language)
    rank = language_rank(counts, wanted.strip().lower().replace("_", "-") or "en")
    if wanted and counts and min(map(rank, counts)) > rank(""):
        found = ", ".join(tag for tag, _ in counts.most_common(10))
        log.warning("%s has no text in the language %r; it has %s", path, wanted, found)
    return rank


def _in_one_language(facts: list[Quad], rank: Rank) -> list[Quad]:
    """Texts of one subject and predicate are translations, so the best language's stay, and those with none."""
    best: dict[tuple[Node, str], str] = {}
    for subject, predicate, target, _ in facts:
        if isinstance(target, Literal) and not target.typed:
            best[subject, predicate] = min(target.language, best.get((subject, predicate), target.language), key=rank)
    return [(s, p, o, g) for s, p, o, g in facts if not isinstance(o, Literal) or o.language in ("", best.get((s, p)))]


def _ids(terms: list[Term], names: dict[Node, str]) -> dict[Term, str]:
    """A literal's id is its text, in quotes if that is an IRI here. A blank node's is its name in brackets."""
    iris = {term for term in terms if isinstance(term, str)}
    taken = iris | {term.text for term in terms if isinstance(term, Literal)}
    ids: dict[Term, str] = {}
    namesakes: Counter[str] = Counter()
    for term in terms:
        if isinstance(term, str):
            id_ = term
        elif isinstance(term, Literal):
            id_ = term.text
            while id_ in iris:
                id_ = f'"{id_}"'
        else:
            id_ = f"[{names[term]}]"
            while id_ in taken:
                namesakes[names[term]] += 1
                id_ = f"[{names[term]}] {namesakes[names[term]] + 1}"
            taken.add(id_)
        ids[term] = id_
    return ids
