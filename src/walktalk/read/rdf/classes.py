"""Each node's classes, and those above them."""

from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.read.rdf.shape import SUBCLASS
from walktalk.read.rdf.terms import OWL, TYPE, Literal, Node, Quad

MAX_GROWTH = 100  # memberships for each statement, beyond a million
_IS_A = (TYPE, "http://www.wikidata.org/prop/direct/P31")
_IS_A_KIND_OF = (SUBCLASS, "http://www.wikidata.org/prop/direct/P279")


def classes_of(path: Path, facts: list[Quad]) -> dict[Node, tuple[Node, ...]]:
    """Every class that each node is a member of, through subclasses and equivalent classes too.

    The first is its narrowest: one that is above none of its others, and of those the one with fewest members.
    """
    stated: dict[Node, dict[Node, None]] = defaultdict(dict)
    parents: dict[Node, list[Node]] = defaultdict(list)
    for subject, predicate, target, _ in facts:
        if isinstance(target, Literal):
            continue
        if predicate in _IS_A:
            stated[subject][target] = None
        elif predicate in _IS_A_KIND_OF and target != subject:
            parents[subject].append(target)
        elif predicate == OWL + "equivalentClass":
            parents[subject].append(target)
            parents[target].append(subject)
    members = Counter(kind for kinds in stated.values() for kind in kinds)

    @cache
    def closure(kinds: tuple[Node, ...]) -> tuple[Node, ...]:
        above: dict[Node, None] = {}  # nearest first; no class is visited twice, so a cycle ends
        level = list(kinds)
        while level := list(dict.fromkeys(p for kind in level for p in parents.get(kind, ()) if p not in above)):
            above |= dict.fromkeys(level)
        narrowest = min(kinds, key=lambda kind: (kind in above, members[kind]))
        return tuple(dict.fromkeys([narrowest, *kinds, *above]))

    found, left = {}, MAX_GROWTH * len(facts) + 1_000_000
    for node, kinds in stated.items():
        found[node] = closure(tuple(kinds))
        if (left := left - len(found[node])) < 0:
            raise WalktalkError(f"{path}: its classes give over {MAX_GROWTH} memberships for each statement, the limit")
    return found
