"""The export format of Wikidata and other Wikibase sites, which puts a node between an item and each of its values."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from walktalk.read.rdf.statements import Qualifiers, Statements
from walktalk.read.rdf.terms import SCHEMA, TYPE, WIKIBASE, Literal, Node, Quad, Term

# A property has a predicate for each of its roles: .../prop/P26, .../prop/statement/P26, .../prop/qualifier/P26.
_PREDICATE = re.compile(r"(.+/prop/)(?:([a-z/-]+)/)?(P\d+)")
_DERIVED_FROM = "http://www.w3.org/ns/prov#wasDerivedFrom"
_END_TIME = "http://www.wikidata.org/prop/direct/P582"
_REFERENCE_URL = "http://www.wikidata.org/prop/reference/P854"
_NO_UNIT = "http://www.wikidata.org/entity/Q199"
_YEAR, _MONTH = 9, 10  # precisions of a time

Properties = dict[Term, list[tuple[str, Term]]]


def without_statement_nodes(quads: list[Quad], names: Mapping[Node, str]) -> tuple[list[Quad], Statements, set[Node]]:
    """Each statement as a direct fact with qualifiers; and the site's records of wiki pages, to be left out.

    The statements that count are those of the best rank, as in the site's direct facts, and others that have ended.
    """
    if not any(_role(predicate)[0] == "statement" for predicate in {quad[1] for quad in quads}):
        return quads, {}, set()
    said: Properties = defaultdict(list)
    for subject, predicate, target, _ in quads:
        said[subject].append((predicate, target))
    claims = [quad for quad in quads if _role(quad[1])[0] == "claim"]
    outranked = {quad[:2] for quad in claims if (TYPE, WIKIBASE + "BestRank") in said[quad[2]]}

    facts: list[Quad] = []
    statements: Statements = defaultdict(list)
    for item, claim, node, graph in claims:
        qualifiers = _values(said, node, "qualifier", names)
        best = (TYPE, WIKIBASE + "BestRank") in said[node] or (item, claim) not in outranked
        if (WIKIBASE + "rank", WIKIBASE + "DeprecatedRank") in said[node] or not (
            best or _END_TIME in dict(qualifiers)
        ):
            continue
        references = [target for predicate, target in said[node] if predicate == _DERIVED_FROM]
        urls = [url for ref in references for p, url in said[ref] if p == _REFERENCE_URL and isinstance(url, str)]
        for predicate, value in _values(said, node, "statement", names):
            facts += [(item, predicate, value, source) for source in urls or [graph]]
            statements[item, predicate, value].append(qualifiers)

    nodes = {quad[2] for quad in claims}
    nodes |= {target for node in nodes for predicate, target in said[node] if predicate == _DERIVED_FROM}
    sites = {subject for subject, predicate, _, _ in quads if predicate == WIKIBASE + "wikiGroup"}
    pages = {subject for subject, predicate, _, _ in quads if predicate == SCHEMA + "about"}
    pages = {page for page in pages if any(p == WIKIBASE + "statements" or o in sites for p, o in said[page])}
    stated = {(item, _role(claim)[1]) for item, claim, node, _ in claims if said[node]}
    rest = [
        (subject, predicate, target, graph)
        for subject, predicate, target, graph in quads
        if subject not in nodes
        and _role(predicate)[0] in ("", "direct")
        and (subject, predicate) not in stated
        and not (isinstance(target, str) and "/prop/novalue/" in target and predicate == TYPE)
    ]
    return facts + rest, dict(statements), pages


@lru_cache(maxsize=100_000)
def _role(predicate: str) -> tuple[str, str]:
    """A predicate's role, and the predicate of its property's direct facts. Both are empty for other vocabularies."""
    found = _PREDICATE.fullmatch(predicate)
    return (found[2] or "claim", f"{found[1]}direct/{found[3]}") if found else ("", "")


def _values(said: Properties, node: Term, role: str, names: Mapping[Node, str]) -> Qualifiers:
    """A statement's values in one role, by their direct predicates. A blank node means that a value is unknown."""
    roles = [(*_role(predicate), target) for predicate, target in said[node]]
    details: dict[str, list[dict[str, Term]]] = defaultdict(list)
    for found, direct, target in roles:
        if found == role + "/value":
            details[direct].append(dict(said[target]))
    return [
        (direct, _in_full(target, details[direct], names))
        for found, direct, target in roles
        if found == role and not isinstance(target, int)
    ]


def _in_full(value: Term, details: list[dict[str, Term]], names: Mapping[Node, str]) -> Term:
    """An amount with its unit, and a time only as exact as it is known: a year is written as its 1 January."""
    if not isinstance(value, Literal):
        return value
    for detail in details:
        unit, precision = detail.get(WIKIBASE + "quantityUnit"), detail.get(WIKIBASE + "timePrecision")
        if detail.get(WIKIBASE + "quantityAmount") == value and isinstance(unit, str) and unit != _NO_UNIT:
            return Literal(f"{value.text} {names[unit]}", typed=True) if unit in names else value
        day = re.fullmatch(r"(-?\d+)(-\d\d)-\d\d", value.text)
        if day and detail.get(WIKIBASE + "timeValue") == value and isinstance(precision, Literal):
            if precision.text == str(_MONTH):
                return Literal(day[1] + day[2], typed=True)
            if precision.text in map(str, range(_YEAR + 1)):
                return Literal(day[1], typed=True)
    return value
