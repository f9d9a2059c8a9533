"""How one graph became another: where each entity and relation went, and what was gained and lost."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints
from walktalk.graph.graph import Fact, Graph
from walktalk.graph.relations import directed, is_forwards, undirected

EXAMPLES = 5
T = TypeVar("T")


@dataclass(frozen=True)
class Change:
    """Entities are matched by id, and relations by name."""

    old: Graph
    new: Graph
    entities: Ints  # [old entities]: each one's new number, or -1
    relations: Ints  # [old relations]: each one's new place in `relations`, or -1
    appended: bool = False  # the new graph's entities and aliases begin with the old one's, unchanged
    # For an `appended` change, [n, 3]: the head, relation and tail of each fact that came, went or changed.
    facts: Ints = field(default_factory=lambda: np.zeros((0, 3), dtype=np.int64))

    @classmethod
    def between(cls, old: Graph, new: Graph) -> "Change":
        return cls(old, new, _places(old.ids, new.ids), _places(old.relations, new.relations))

    @classmethod
    def by_edit(cls, old: Graph, new: Graph, facts: Sequence[Fact] = ()) -> "Change":
        edited = np.array(facts, dtype=np.int64).reshape(-1, 3)
        return cls(old, new, np.arange(old.size), np.arange(len(old.relations)), appended=True, facts=edited)

    @property
    def keeps_relations(self) -> bool:
        """Whether no relation came, went or got another number."""
        return self.new.relations == self.old.relations

    @cached_property
    def directed(self) -> Ints:
        """[2 · old relations]: each directed relation's new number, or -1."""
        both_ways = np.c_[directed(self.relations), directed(self.relations, backwards=True)]
        numbers: Ints = np.maximum(both_ways, -1).ravel()
        return numbers

    def by_relation(self, table: Mapping[int, T]) -> dict[int, T]:
        """A table by directed relation, under the new numbers. The number past the last stands for none."""
        none = len(self.directed)
        numbers = (2 * len(self.new.relations) if old == none else self.directed.item(old) for old in table)
        return {number: value for number, value in zip(numbers, table.values(), strict=True) if number >= 0}

    def by_entity(self, rows: NDArray[Any], onto: NDArray[Any], same_name: bool = False) -> NDArray[Any]:
        """Write each old entity's row at its new place; with `same_name`, only if it was not renamed."""
        if not self.appended:
            return carried(rows, self._with_same_name() if same_name else self.entities, onto)
        onto[: len(rows)] = rows
        return onto

    def survivors(self, entities: Collection[int]) -> frozenset[int]:
        """The new numbers of those of these old entities that the new graph still has."""
        return frozenset(self.entities[list(entities)].tolist()) - {-1}

    def _with_same_name(self) -> Ints:
        """`entities`, with -1 also for one whose name changed."""
        names = self.new.names
        same = [
            new >= 0 and names[new] == name for name, new in zip(self.old.names, self.entities.tolist(), strict=True)
        ]
        return np.where(same, self.entities, -1)

    def report(self) -> dict[str, Any]:
        """Counts, and a few of the facts that came and went."""
        old, new = self.old, self.new
        (old_edges, before), (new_edges, after) = _facts(old), _facts(new)
        before = np.c_[self.entities[before[:, 0]], self.relations[before[:, 1]], self.entities[before[:, 2]]]
        removed, added = old_edges[~_among(before, after)], new_edges[~_among(after, before)]
        kept, still = int((self.entities >= 0).sum()), int((self.relations >= 0).sum())
        return {
            "graph_version": {"old": old.version, "new": new.version},
            "facts": {"added": len(added), "removed": len(removed), "kept": len(old_edges) - len(removed)},
            "entities": {
                "added": new.size - kept,
                "removed": old.size - kept,
                "kept": kept,
                "renamed": kept - int((self._with_same_name() >= 0).sum()),
            },
            "relations": {"added": len(new.relations) - still, "removed": len(old.relations) - still, "kept": still},
            "some_added": [list(new.triple(edge)) for edge in added[:EXAMPLES].tolist()],
            "some_removed": [list(old.triple(edge)) for edge in removed[:EXAMPLES].tolist()],
        }


def carried(rows: NDArray[Any], places: Ints, onto: NDArray[Any]) -> NDArray[Any]:
    """Write each row at its new place, unless that is -1.

    >>> carried(np.array([7, 8, 9]), np.array([1, -1, 0]), np.zeros(3, dtype=int)).tolist()
    [9, 7, 0]
    """
    onto[places[places >= 0]] = rows[places >= 0]
    return onto


def _places(old: Iterable[str], new: Iterable[str]) -> Ints:
    numbers = {text: number for number, text in enumerate(new)}
    return np.array([numbers.get(text, -1) for text in old], dtype=np.int64)


def _facts(graph: Graph) -> tuple[Ints, Ints]:
    """The edges in the stored direction, and their rows of head, relation and tail."""
    edges = np.flatnonzero(is_forwards(graph.edge_relation))
    heads = np.searchsorted(graph.offsets, edges, side="right") - 1
    return edges, np.c_[heads, undirected(graph.edge_relation[edges]), graph.edge_tail[edges]]


def _among(rows: Ints, others: Ints) -> NDArray[np.bool_]:
    import polars as pl

    mine, theirs = (pl.DataFrame(table, ["h", "r", "t"], orient="row") for table in (rows, others))
    found = np.zeros(len(rows), dtype=bool)
    found[mine.with_row_index().join(theirs, ["h", "r", "t"], how="semi")["index"].to_numpy()] = True
    return found
