"""Directed relations. `graph.relations[r]` is numbered `2r` when walked as stored, and `2r + 1` when walked backwards.

Each function takes a number or an array of them. Kernels compile these same functions (see `walk/relations.py`).
"""

from typing import TYPE_CHECKING, Any, TypeVar

from walktalk.graph.arrays import Ints

if TYPE_CHECKING:
    from walktalk.graph.graph import Graph

Numbers = TypeVar("Numbers", int, Ints)


def directed(relation: Numbers, backwards: bool = False) -> Numbers:
    """The directed number of a place in `graph.relations`.

    >>> directed(3), directed(3, backwards=True)
    (6, 7)
    """
    return 2 * relation + backwards


def undirected(relation: Numbers) -> Numbers:
    """The place in `graph.relations` of a directed relation.

    >>> undirected(6), undirected(7)
    (3, 3)
    """
    return relation >> 1


def inverse(relation: Numbers) -> Numbers:
    """The same relation, walked the other way.

    >>> inverse(6), inverse(7)
    (7, 6)
    """
    return relation ^ 1


def is_backwards(relation: Numbers) -> Any:
    """Whether a directed relation runs against the stored fact: a truth value, or an array of them."""
    return relation & 1 == 1


def is_forwards(relation: Numbers) -> Any:
    """Whether a directed relation runs as the fact is stored: a truth value, or an array of them."""
    return relation & 1 == 0


def directed_count(graph: "Graph") -> int:
    """How many directed relations a graph has. The models also use this number for "no relation"."""
    return 2 * len(graph.relations)
