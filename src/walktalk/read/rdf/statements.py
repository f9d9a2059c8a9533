"""Facts about facts, in RDF's own spelling: a node that stands for a statement, and has properties of its own."""

from collections import defaultdict

from walktalk.read.rdf.terms import RDF, TYPE, Node, Quad, Term

Qualifiers = list[tuple[str, Term]]  # predicate and value
# For a subject, predicate and object, the qualifiers of each time that the fact is stated.
Statements = dict[tuple[Node, str, Term], list[Qualifiers]]

PARTS = (RDF + "subject", RDF + "predicate", RDF + "object")


def without_reification(quads: list[Quad]) -> tuple[list[Quad], Statements]:
    """Take out the nodes that describe one of the file's facts, and return what they say as qualifiers.

    To describe a statement is not to assert it. A node whose fact is not in the file stays, as does one that is
    itself the object of a fact.
    """
    parts: dict[Node, dict[str, Term]] = defaultdict(dict)
    for subject, predicate, target, _ in quads:
        if predicate in PARTS:
            parts[subject][predicate] = target
    if not parts:
        return quads, {}
    asserted: dict[tuple[Term | None, ...], tuple[Node, str, Term]] = {quad[:3]: quad[:3] for quad in quads}
    objects = {target for _, _, target, _ in quads}
    statements: Statements = defaultdict(list)
    qualifiers: dict[Node, Qualifiers] = {}
    for node, found in parts.items():
        if node not in objects and (fact := asserted.get(tuple(map(found.get, PARTS)))):
            statements[fact].append(qualifiers.setdefault(node, []))
    for subject, predicate, target, _ in quads:
        if subject in qualifiers and predicate not in (*PARTS, TYPE):
            qualifiers[subject].append((predicate, target))
    return [quad for quad in quads if quad[0] not in qualifiers], dict(statements)
