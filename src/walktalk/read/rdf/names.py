"""Names for RDF's nodes and predicates, in the reader's language."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from rapidfuzz.fuzz import ratio

from walktalk.graph.graph import REVERSE
from walktalk.read.rdf.terms import (
    DCTERMS,
    FOAF,
    RDFS,
    SCHEMA,
    SKOS,
    TYPE,
    WIKIBASE,
    Literal,
    Node,
    Quad,
    Term,
    iri_name,
)

Rank = Callable[[str], tuple[int, int, str]]  # of a language tag; the least is the best

_LABELS = [SKOS + "prefLabel", RDFS + "label", SCHEMA + "name", FOAF + "name", DCTERMS + "title", SCHEMA + "headline"]
_ALIASES = {SKOS + "altLabel", SKOS + "hiddenLabel", SCHEMA + "alternateName", DCTERMS + "alternative"}
_OWN, _TITLE, _ALIAS = range(len(_LABELS), len(_LABELS) + 3)
_OWN_NAMES = {"name": _OWN, "label": _OWN, "fullname": _OWN, "hasname": _OWN, "title": _TITLE, "alias": _ALIAS}
_RELATIONS = {TYPE: "is a", RDFS + "subClassOf": "subclass of"}
_LINK = re.compile(r"\b(?:home ?page|web ?site|url|image|depiction|logo|thumbnail|same as|exact match)$")
_FILE = re.compile(r"\.(?:html?|php|aspx?|pdf|jpe?g|png|gif|svg|webp)(?:\?|$)", re.IGNORECASE)
_WORDS = re.compile(
    r"(?=.*[a-z]{2})(?=.{3})(?:(?=[A-Za-z]*[aeiouyAEIOUY])[A-Za-z]+|[A-Z]+)(?:[ ,.'()-]+[A-Za-z]+| \d{1,4})*[.)]?"
)
_OTHER_LANGUAGE = 4  # the first part of the rank of a language that is neither the wanted one nor English
_ALIKE = 80  # percent: an IRI this close to a label is that label without its accents
SHOWN = 3  # values in the name of a blank node
SHORT = 60  # characters in each


def language_rank(counts: Counter[str], wanted: str) -> Rank:
    """The wanted language, its variants, no language, English, and then the commonest."""

    @cache
    def rank(tag: str) -> tuple[int, int, str]:
        main = tag.partition("-")[0]
        fits = (tag == wanted, main == wanted.partition("-")[0], not tag, main == "en", True)
        return fits.index(True), -counts[tag], tag

    return rank


def split_labels(quads: list[Quad], rank: Rank) -> tuple[dict[Node, str], dict[Node, tuple[str, ...]], list[Quad]]:
    """Each labelled node's name, every label of each node, and the quads that are not labels."""
    found: dict[Node, list[tuple[int, Literal]]] = defaultdict(list)
    kind_of = cache(_label_kind)
    kinds = [kind_of(predicate) if isinstance(target, Literal) else None for _, predicate, target, _ in quads]
    labelled = {quad[0] for quad, kind in zip(quads, kinds, strict=True) if kind is not None and kind < _TITLE}
    # A home-made `title` may be a job title, so it names only if no node that has one has a name of another kind.
    titled = {quad[0] for quad, kind in zip(quads, kinds, strict=True) if kind == _TITLE}
    titles = titled.isdisjoint(labelled) and all(isinstance(n, int) or re.search(r"\d", iri_name(n)) for n in titled)
    rest = []
    for quad, kind in zip(quads, kinds, strict=True):
        if kind is not None and (titles or kind != _TITLE) and isinstance(quad[2], Literal):
            found[quad[0]].append((kind, quad[2]))
        else:
            rest.append(quad)
    names, labels = {}, {}
    for node, pairs in found.items():
        pairs.sort(key=lambda pair: (pair[0] == _ALIAS, rank(pair[1].language), pair[0]))
        labels[node] = tuple(dict.fromkeys(" ".join(label.text.split()) for _, label in pairs))
        foreign = rank(pairs[0][1].language)[0] == _OTHER_LANGUAGE
        if isinstance(node, int) or not (pairs[0][0] == _ALIAS or (foreign and _says_more(node, labels[node][0]))):
            names[node] = labels[node][0]
    return names, labels, rest


def _says_more(iri: str, foreign_label: str) -> bool:
    """Whether an IRI ends in words, which are presumably English, and not in a code or in the label itself.

    >>> [_says_more("http://x.org/" + end, "São Tomé") for end in ("SaintThomas", "Sao_Tome", "Q1039", "st")]
    [True, False, False, False]
    """

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))

    name = iri_name(iri)[:200]
    return bool(_WORDS.fullmatch(name)) and ratio(letters(name), letters(foreign_label)) < _ALIKE


def _label_kind(predicate: str) -> int | None:
    if predicate in _LABELS:
        return _LABELS.index(predicate)
    if predicate in _ALIASES:
        return _ALIAS
    return None if predicate == FOAF + "title" else _OWN_NAMES.get(iri_name(predicate).replace(" ", "").lower())


def predicate_name(predicate: str, names: dict[Node, str]) -> str:
    """Its label, or that of the Wikidata property that it stands for, or else the end of its IRI."""
    item = predicate.replace("/prop/direct/", "/entity/")
    return _RELATIONS.get(predicate) or names.get(predicate) or names.get(item) or iri_name(predicate)


def relation_names(facts: list[Quad], quads: list[Quad], names: dict[Node, str]) -> dict[str, str]:
    """Of predicates with one name the commonest keeps it, and the others say where they are from: `title (hr)`."""
    described = {target: subject for subject, predicate, target, _ in quads if predicate == WIKIBASE + "directClaim"}
    relations: dict[str, str] = {}
    taken: set[str] = set()
    for predicate, _ in Counter(predicate for _, predicate, _, _ in facts).most_common():
        local = iri_name(predicate)
        item = described.get(predicate, "") if predicate not in names else ""
        name = names.get(item) or predicate_name(predicate, names)
        name = name.lstrip(REVERSE + " ") or f"<{predicate}>"
        origin = local if local != name else iri_name(re.sub(r"[^/#:]+[/#]*$", "", predicate).rstrip("#") or predicate)
        spellings = (name, f"{name} ({origin})", f"{name} ({predicate})")
        relations[predicate] = next((found for found in spellings if found not in taken), spellings[-1])
        taken.add(relations[predicate])
    return relations


def addresses(facts: list[Quad], relations: dict[str, str]) -> set[str]:
    """The IRIs that are links to pages and files. Such a one is its own name: `index.html` would answer nothing."""
    links = {predicate for predicate, name in relations.items() if _LINK.search(spaced(name).lower())}
    found = {
        target
        for _, predicate, target, _ in facts
        if isinstance(target, str) and target.startswith("http") and (predicate in links or _FILE.search(target))
    }
    return found - {subject for subject, _, _, _ in facts}


def spaced(name: str) -> str:
    """
    >>> spaced("DwarfPlanet"), spaced("postalCode"), spaced("TVSeries")
    ('Dwarf Planet', 'postal Code', 'TV Series')
    """
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)


def blank_names(facts: Iterable[Quad], names: dict[Node, str], relations: dict[str, str]) -> dict[Node, str]:
    """A node that is not in `names` is called by its first values, or else by whose it is, or by its type."""

    def known(term: Term) -> str:
        return term.text if isinstance(term, Literal) else names.get(term, "")

    values: dict[Node, list[tuple[str, Term]]] = {}
    owners: dict[Node, str] = {}
    kinds: dict[Node, str] = {}
    for subject, predicate, target, _ in facts:
        for node in (subject, target):
            if not isinstance(node, Literal) and node not in names:
                values.setdefault(node, [])
        if subject not in values and target not in values:
            continue
        relation = spaced(relations[predicate]).lower()
        if not isinstance(target, Literal) and target in values and known(subject):
            owners.setdefault(target, f"{'kind' if predicate == TYPE else relation} of {known(subject)}")
        if subject in values and predicate == TYPE:
            kinds.setdefault(subject, known(target))
        elif subject in values and 0 < len(known(target)) <= SHORT:
            values[subject].append((relation, target))

    def by_values(pairs: list[tuple[str, Term]]) -> str:
        """A lone value would share its own entity's name, and a number says little: both follow their relation."""
        return (" " if pairs and pairs[0][0] == "value" else ", ").join(  # 12 kg
            f"{relation} {known(term)}"
            if len(pairs) == 1 or (relation != "value" and isinstance(term, Literal) and term.typed)
            else known(term)
            for relation, term in pairs
        )

    return {
        node: by_values(list(dict.fromkeys(pairs))[:SHOWN])
        or owners.get(node)
        or f"unnamed {kinds.get(node) or 'item'}"
        for node, pairs in values.items()
    }
