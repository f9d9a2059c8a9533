"""The rows that a query is working on, and how they multiply when a path has several values."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.query.evidence import no_proof
from walktalk.query.plan import Aggregate, Hops
from walktalk.query.traversal import STATEMENTS, Traversal, with_statements
from walktalk.query.values import MISSING, Flags, Values, pick


@dataclass(frozen=True)
class Groups:
    """The rows that aggregates run across, and the group of each."""

    members: "Rows"
    group_of: Ints
    count: int
    keys: tuple[Hops, ...] = ()  # the paths that were grouped by
    computed: dict[Aggregate, Values] = field(default_factory=dict)


@dataclass(frozen=True)
class Rows:
    """Each row has one value of every path that is `bound`. The empty path is the row's thing."""

    origins: Ints  # the place of each row's thing (or group) before any rows were dropped or multiplied
    bound: dict[Hops, Values]
    groups: Groups | None = None  # where the rows stand for groups

    @classmethod
    def of(cls, things: Values) -> "Rows":
        return cls(np.arange(len(things)), {(): replace(things, proof=no_proof)})

    def __len__(self) -> int:
        return len(self.origins)

    def take(self, index: Ints) -> "Rows":
        return Rows(self.origins[index], {hops: values.take(index) for hops, values in self.bound.items()}, self.groups)

    def nearest(self, hops: Hops) -> tuple[Values, Hops]:
        """The values of the longest bound beginning of a path, and the hops that remain."""
        length = next(length for length in range(len(hops), -1, -1) if hops[:length] in self.bound)
        return self.bound[hops[:length]], hops[length:]


def shared(paths: Iterable[Hops], others: Iterable[Hops]) -> list[Hops]:
    """The beginning that each of some paths has in common with each of some others."""
    others = [with_statements(other) for other in others]
    found = []
    for path in map(with_statements, paths):
        for other in others:
            length = 0
            while length < min(len(path), len(other)) and path[length] == other[length]:
                length += 1
            found.append(path[:length])
    return found


def bind(traversal: Traversal, rows: Rows, paths: Iterable[Hops], later: Iterable[Hops] = ()) -> tuple[Rows, Ints]:
    """Give each row one value of each path, and return also the old row that each new one came from.

    As in a left join, a row is repeated for several values, and kept where there is none. Paths that begin alike go
    through the same related thing, and so will the paths to be bound `later`.
    """
    paths = list(dict.fromkeys(paths))
    everything = [*paths, *later]
    sources = np.arange(len(rows))
    for hops in sorted(dict.fromkeys(shared(paths, everything)), key=len):
        if hops in rows.bound:
            continue
        starts, rest = rows.nearest(hops)
        each_fact = any(with_statements(path)[: len(hops) + 1] == (*hops, STATEMENTS) for path in everything)
        reached = traversal.follow(starts, rest, each_fact)
        counts = np.bincount(reached.owners, minlength=len(rows))
        values = reached.values
        if (counts != 1).any():
            owners = np.repeat(np.arange(len(rows)), np.maximum(counts, 1))
            index = np.full(len(owners), MISSING)
            index[counts[owners] > 0] = np.arange(len(reached.owners))
            values = values.take(index)
            if len(owners) > len(rows):
                traversal.spend(len(owners))
                traversal.work += len(owners) * len(rows.bound)
                rows, sources = rows.take(owners), sources[owners]
        rows = replace(rows, bound={**rows.bound, hops: values})
    return rows, sources


def sort_keys(traversal: Traversal, values: Values, descending: bool = False) -> tuple[np.ndarray, Flags]:
    """Numbers that sort as the values should, with missing values and stray cells last; and which rows have neither."""
    if values.numbers is not None:
        keys, known = values.identity(), values.present()
    else:
        column, rows = named(traversal, values).cells()
        keys = pick(column.ranks, rows)
        known = keys >= 0
    return np.where(known, -keys if descending else keys, np.inf), known


def named(traversal: Traversal, values: Values) -> Values:
    """As cells of a column, which for things that no link led to is the column of all names."""
    if values.rows is not None or values.entities is None:
        return values
    names = traversal.schema.names(None)
    rows, places = traversal.rows_of(names, values.entities)
    every = np.full(len(values), MISSING)
    every[places] = rows
    return replace(values, column=names, rows=every)
