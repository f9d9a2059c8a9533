"""Following one relation again and again, on graphs that may have cycles."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.column import Column
from walktalk.query.values import MISSING

RowsOf = Callable[[Ints], tuple[Ints, Ints]]  # for some entities: the relation's rows, and each row's place among them


def closure(starts: Ints, column: Column, rows_of: RowsOf) -> tuple[Ints, Ints, Ints]:
    """Breadth first from every start together. No start reaches anything twice, or itself.

    For each thing reached: the place of its start, the row that reached it, and the place of the thing before it.
    """
    frontier, origins, before = starts, np.arange(len(starts)), np.full(len(starts), MISSING)
    seen = set((frontier.astype(np.int64) * len(starts) + origins).tolist())
    levels: list[tuple[Ints, Ints, Ints]] = [(origins[:0], origins[:0], origins[:0])]
    count = 0
    while len(frontier):
        rows, places = rows_of(frontier)
        new = []
        for at, pair in enumerate((column.nodes[rows].astype(np.int64) * len(starts) + origins[places]).tolist()):
            if pair not in seen:
                seen.add(pair)
                new.append(at)
        rows, places = rows[new], places[new]
        frontier, origins = column.nodes[rows], origins[places]
        levels.append((origins, rows, before[places]))
        before, count = np.arange(count, count + len(rows)), count + len(rows)
    origins, rows, before = (np.concatenate(parts) for parts in zip(*levels, strict=True))
    return origins, rows, before


def all_rows_from(starts: Ints, column: Column, rows_of: RowsOf, entities: int) -> Ints:
    """Every row that any of the starts can get to, once."""
    seen, frontier = np.zeros(entities, bool), np.unique(starts[starts >= 0])
    found: list[Ints] = [np.zeros(0, np.int64)]
    while len(frontier):
        seen[frontier] = True
        found.append(rows_of(frontier)[0])
        tails = column.nodes[found[-1]]
        frontier = np.unique(tails[~seen[tails]])
    return np.concatenate(found)


def leading_to(targets: Ints, heads: Ints, tails: Ints) -> list[int]:
    """The entities from which some facts lead to a target other than themselves.

    Each entity passes back at most two targets, since one of any two is not the entity that they get to.

    >>> leading_to(np.array([1]), heads=np.array([0, 1, 2]), tails=np.array([1, 2, 1]))
    [0, 2]
    """
    heads_of = defaultdict(list)
    for head, tail in zip(heads.tolist(), tails.tolist(), strict=True):
        heads_of[tail].append(head)
    reaches: dict[int, set[int]] = defaultdict(set)
    queue = [(target, target) for target in targets.tolist()]
    for entity, target in queue:
        for head in heads_of.get(entity, ()):
            if head != target and target not in reaches[head] and len(reaches[head]) < 2:
                reaches[head].add(target)
                queue.append((head, target))
    return sorted(reaches)
