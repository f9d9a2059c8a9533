"""From quads to a graph of named entities."""

import logging
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.graph.build import Entity, build_graph
from walktalk.graph.graph import Graph
from walktalk.read.layout import Layout
from walktalk.read.rdf.names import Rank, addresses, blank_names, language_rank, relation_names, spaced, split_labels
from walktalk.read.rdf.parse import read_quads
from walktalk.read.rdf.shape import CLASSES, SUBCLASS, about_the_world, flattened, plumbing
from walktalk.read.rdf.terms import TYPE, Literal, Node, Quad, Term, iri_name

log = logging.getLogger(__name__)

_IS_A = (TYPE, "http://www.wikidata.org/prop/direct/P31")
_IS_A_KIND_OF = (SUBCLASS, "http://www.wikidata.org/prop/direct/P279")


def read_rdf(path: Path, layout: Layout) -> Graph:
    quads = flattened(path, read_quads(path, layout.get("strict", False)))
    rank = _languages(path, quads, layout.get("language", ""))
    names, labels, rest = split_labels(quads, rank)
    hidden = plumbing(quads)
    facts = _in_one_language(list(about_the_world(rest, hidden)), rank)
    if not facts:
        raise WalktalkError(f"{path} holds no facts" + ": only labels and declarations" * bool(quads))
    relations = relation_names(facts, quads, names)

    classes: set[Term] = {s for s, predicate, o, _ in quads if predicate == SUBCLASS or o in CLASSES}
    classes |= {o for _, predicate, o, _ in quads if predicate in (TYPE, SUBCLASS)}
    terms = dict.fromkeys(term for subject, _, target, _ in facts for term in (subject, target))
    terms |= dict.fromkeys(node for node in labels if node not in hidden and node not in classes)
    names |= {link: link for link in addresses(facts, relations) if link not in names}
    for term in terms:
        if isinstance(term, str) and term not in names:
            names[term] = spaced(iri_name(term)) if term in classes else iri_name(term)
    names |= blank_names(facts, names, relations)

    ids, types = _ids(list(terms), names), _types(facts)
    entities: dict[str, Entity] = {}
    for term, id_ in ids.items():
        if not isinstance(term, Literal):
            kind = names[types[term]] if term in types else ""
            entities[id_] = Entity(names[term], kind, labels.get(term, ()), value=False)
        elif term.typed or id_ not in entities:
            entities[id_] = Entity(term.text, value=term.typed or None)
    return build_graph(((ids[s], relations[p], ids[o], graph) for s, p, o, graph in facts), entities)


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


def _types(facts: list[Quad]) -> dict[Node, Node]:
    """Each node's narrowest class: one that is above none of its others, and of those the one with fewest members."""
    classes: dict[Node, dict[Node, None]] = defaultdict(dict)
    parents: dict[Node, list[Node]] = defaultdict(list)
    for subject, predicate, target, _ in facts:
        if predicate in _IS_A and not isinstance(target, Literal):
            classes[subject][target] = None
        elif predicate in _IS_A_KIND_OF and not isinstance(target, Literal):
            parents[subject].append(target)
    members = Counter(kind for kinds in classes.values() for kind in kinds)

    @cache
    def narrowest(kinds: tuple[Node, ...]) -> Node:
        above: set[Node] = set()
        level = set(kinds) if len(kinds) > 1 else set()
        while level := {parent for kind in level for parent in parents.get(kind, ()) if parent != kind} - above:
            above |= level
        return min(kinds, key=lambda kind: (kind in above, members[kind]))

    return {node: narrowest(tuple(kinds)) for node, kinds in classes.items()}
