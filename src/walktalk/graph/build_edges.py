"""From numbered facts to sorted edges, by a distribution sort: one range of heads is in memory at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from walktalk.graph import spill
from walktalk.graph.arrays import Ints, run_starts
from walktalk.graph.details import DECLARED_KINDS
from walktalk.graph.numbering import Numbering, packed
from walktalk.graph.relations import directed, is_backwards, is_forwards, undirected
from walktalk.graph.spill import Columns
from walktalk.graph.strings import Strings

BUCKET = 8  # batches of edges that are sorted at a time
_BIN_BITS = 16  # heads are counted in up to so many bits' worth of bins, to choose the buckets
_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Edges:
    """As in `Graph` and `Details`."""

    offsets: Ints
    relation: Ints
    tail: Ints
    fanout: Ints
    source: Ints
    sources: Strings
    kind: Ints
    exact: Ints


def sorted_edges(
    facts: Callable[[], Iterable[Columns]], size: int, relations: int, sources: Numbering | None, declared: bool
) -> Edges:
    """Each distinct fact both ways. `facts` is called twice.

    They have `h`, `r` and `t`; `source` and `row` if there are `sources`; and `kind` and `exact` if `declared`.
    """
    tail_bits, relation_bits = size.bit_length(), (2 * relations).bit_length()
    head_shift = tail_bits + relation_bits
    types = dict.fromkeys(("relation", "tail", "fanout", "source", "exact"), np.int32) | {"kind": np.int8}
    arrays = {name: spill.ArrayWriter(dtype) for name, dtype in types.items()}
    merged = None if sources is None else _Sources(sources)
    offsets = np.zeros(size + 1, dtype=np.int64)
    for first, rows in _buckets(facts, size, tail_bits, head_shift):
        if len(rows) == 1:
            rows["key"].sort()
        else:  # a fact's repeats stay in the order of the file
            order = np.argsort(rows["key"], kind="stable")
            for name in rows:
                rows[name] = rows[name][order]
        opens = run_starts(rows["key"])
        keys = rows["key"][opens]
        degrees = np.bincount(keys >> head_shift)
        offsets[first + 1 : first + 1 + len(degrees)] = degrees
        runs = np.diff(np.flatnonzero(run_starts(keys >> tail_bits)), append=len(keys)).astype(np.int32)
        arrays["relation"].extend(keys >> tail_bits & (1 << relation_bits) - 1)
        arrays["tail"].extend(keys & (1 << tail_bits) - 1)
        arrays["fanout"].extend(np.repeat(runs, runs))
        if merged:
            merged.extend(opens, rows["source"], rows["row"])
        else:
            arrays["source"].extend(np.zeros(len(keys), dtype=np.int32))
        if declared:  # the first row that declares anything decides
            at = np.flatnonzero(rows["kind"])
            edges = opens.cumsum()[at] - 1
            for name in ("kind", "exact"):
                column = np.zeros(len(keys), dtype=types[name])
                column[edges[run_starts(edges)]] = rows[name][at[run_starts(edges)]]
                arrays[name].extend(column)
    offsets = spill.stowed(offsets.cumsum(out=offsets))
    finished, texts = {name: array.finished() for name, array in arrays.items()}, Strings.pack([""])
    if merged:
        finished["source"], texts = merged.finished()
    return Edges(offsets, sources=texts, **finished)


def _buckets(
    facts: Callable[[], Iterable[Columns]], size: int, tail_bits: int, head_shift: int
) -> Iterator[tuple[int, Columns]]:
    """For each range of heads in order, its first head and its edges.

    An edge's `key` is its head within the range, its directed relation and its tail, as the bits of one number.
    """
    head_bits = 63 - head_shift  # what a key has left, which limits how many heads a bucket can have
    bin_bits = min(max(0, tail_bits - _BIN_BITS), head_bits)
    counts = np.zeros((size >> bin_bits) + 1, dtype=np.int64)
    for batch in facts():
        counts += np.bincount(np.r_[batch["h"], batch["t"]] >> bin_bits, minlength=len(counts))
    starts = {part.start << bin_bits for part in spill.slices_by_size(counts, BUCKET)}
    firsts = np.array(sorted(starts.union(range(0, size, 1 << head_bits))))
    bucket_of = firsts.searchsorted(np.arange(len(counts)) << bin_bits, "right") - 1

    buckets = spill.Buckets()
    for batch in facts():
        heads, tails = np.r_[batch["h"], batch["t"]], np.r_[batch["t"], batch["h"]]
        relation = np.r_[directed(batch["r"]), directed(batch["r"], backwards=True)].astype(np.int64)
        bucket = bucket_of[heads >> bin_bits]
        rows = {name: np.r_[column, column] for name, column in batch.items() if name not in ("h", "r", "t")}
        rows["key"] = (heads - firsts[bucket]) << head_shift | relation << tail_bits | tails
        buckets.deal(rows, bucket)
    for number, rows in buckets.drained("sorting facts" if len(firsts) > 1 else None):
        yield int(firsts[number]), rows


class _Sources:
    """Gives each edge one text, which has its fact's distinct sources, one a line."""

    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self._lines = numbering.texts().str.replace_all(r"\s*\n\s*", " ")
        self._alone = numbering.of(self._lines)
        self._edges = spill.ArrayWriter(np.int32)
        self._first_rows = np.zeros(0, dtype=np.int64)  # of each text: where the first fact that has it is given

    def extend(self, opens: NDArray[np.bool_], sources: Ints, rows: Ints) -> None:
        """For sorted rows, of which those that `opens` marks are the first of their edge."""
        given = pl.DataFrame({"edge": opens.cumsum() - 1, "source": sources}).filter(pl.col("source") > 0)
        edges, texts = given["edge"].to_numpy(), np.zeros(np.count_nonzero(opens), dtype=np.int32)
        texts[edges] = self._alone[given["source"].to_numpy()]
        several = given.filter(np.bincount(edges)[edges] > 1).unique(maintain_order=True)
        joined = several.with_columns(source=self._lines.gather(several["source"]))
        joined = joined.group_by("edge").agg(pl.col("source").str.join("\n"))
        texts[joined["edge"].to_numpy()] = self._numbering.of(joined["source"])
        self._edges.extend(texts)
        unseen = np.full(len(self._numbering) - len(self._first_rows), _NEVER)
        self._first_rows = np.r_[self._first_rows, unseen] if len(unseen) else self._first_rows
        np.minimum.at(self._first_rows, texts, rows[opens])

    def finished(self) -> tuple[Ints, Strings]:
        """Each edge's place among the texts; and those, the empty one first and then in the order of the file."""
        self._first_rows[0] = -1
        used = np.argsort(self._first_rows)[: np.count_nonzero(self._first_rows != _NEVER)]
        places = np.zeros(len(self._first_rows), dtype=np.int32)
        places[used] = np.arange(len(used))
        edges, renumbered = self._edges.finished(), spill.ArrayWriter(np.int32)
        for part in spill.slices(len(edges), BUCKET):
            renumbered.extend(places[edges[part]])
        return renumbered.finished(), packed(self._numbering.texts().gather(used))


def value_edges(edges: Edges, relations: int, declared: Ints, shaped: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which edges' facts end in a value. For each entity, `declared` is 1 or 0, or -1 for unsaid.

    An unsaid tail is a value if it is `shaped` like one, and at least half of its relation's facts end in such a tail
    with no facts of its own. So 1984 is a value as a release year, and an entity as something that Orwell wrote.
    """
    if not shaped.any() and not len(edges.kind):
        return np.zeros(len(edges.tail), dtype=bool)
    bare, balance = shaped.copy(), np.zeros(relations)
    for part in spill.slices(len(edges.tail), BUCKET):
        bare[edges.tail[part][is_backwards(edges.relation[part])]] = False
    for part in spill.slices(len(edges.tail), BUCKET):
        forwards = is_forwards(edges.relation[part])
        votes = 2.0 * bare[edges.tail[part][forwards]] - 1
        balance += np.bincount(undirected(edges.relation[part][forwards]), votes, relations)
    found, degrees = spill.ArrayWriter(bool), np.diff(edges.offsets)
    for heads in spill.slices_by_size(degrees, BUCKET):
        part = slice(edges.offsets[heads.start], edges.offsets[heads.stop])
        relation, head = edges.relation[part], np.repeat(np.arange(heads.start, heads.stop), degrees[heads])
        end = np.where(is_backwards(relation), head, edges.tail[part])
        said = declared[end]
        is_value = (said == 1) | (shaped[end] & (balance >= 0)[undirected(relation)])
        if len(kind := edges.kind[part]):
            is_value |= (kind > 0) & (kind != DECLARED_KINDS.index("text")) & (said != 0)
        found.extend(is_value)
    return found.finished()
