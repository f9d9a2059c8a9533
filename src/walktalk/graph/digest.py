"""A 64-bit digest of a graph: the sum of a hash of each entity, alias, fact, statement and cell.

A sum needs no order, so an edit subtracts the hashes of what it removes and adds those of what it brings. Texts are
hashed by their bytes, and not by their places in a table. The hash is not a cryptographic one.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints, ranges
from walktalk.graph.details import Cells, Details
from walktalk.graph.relations import directed, is_forwards
from walktalk.graph.spill import release_pages, slices, slices_by_size
from walktalk.graph.strings import Strings

if TYPE_CHECKING:
    from walktalk.graph.graph import Graph

Hashes = NDArray[np.uint64]
_ENTITY, _ALIAS, _TYPE, _FACT, _STATEMENT, _CELL, _TEXT, _EXACT = range(1, 9)  # keep the sorts of row apart
_MODULUS = 1 << 64


def digest_of(graph: "Graph") -> int:
    total = _headings(graph) + _entities(graph) + _attributes(graph.details.attributes)
    for part in slices_by_size(np.diff(graph.offsets)):
        offsets = graph.offsets[part.start : part.stop + 1]
        heads = np.repeat(np.arange(part.start, part.stop), np.diff(offsets))
        stored = np.flatnonzero(is_forwards(graph.edge_relation[offsets[0] : offsets[-1]]))
        total += _edges(graph, heads[stored], offsets[0] + stored)
        release_pages()
    total += sum(_statements(graph.details, at) for at in _batches(0, len(graph.details.stated_head)))
    return total % _MODULUS


def digest_after(old: "Graph", new: "Graph", facts: Ints) -> int:
    """The digest of `new`, which is `old` with further entities, and with these distinct `facts` [n, 3] changed."""
    total = old.digest + _entities(new, old.size, len(old.aliases), len(old.details.typed))
    for graph, sign in ((old, -1), (new, 1)):
        total += sign * (_headings(graph) + _facts(graph, facts))
        if new.details.attributes is not old.details.attributes:
            total += sign * _attributes(graph.details.attributes)
    return total % _MODULUS


def _headings(graph: "Graph") -> int:
    details = graph.details
    named = graph.relations, graph.types, details.further_types, details.tables, details.attributes.names
    return int.from_bytes(hashlib.sha256(json.dumps([*named, details.conventions]).encode()).digest()[:8])


def _entities(graph: "Graph", first: int = 0, first_alias: int = 0, first_typed: int = 0) -> int:
    """The entities, aliases and further types, each from the given one on."""
    total, details = 0, graph.details
    for at in _batches(first, graph.size):
        total += _sum(_hashed(_ENTITY, at, _texts(graph.ids, at), _texts(graph.names, at), graph.type_of[at]))
    for at in _batches(first_alias, len(graph.aliases)):
        total += _sum(_hashed(_ALIAS, graph.alias_of[at], _texts(graph.aliases, at)))
    for at in _batches(first_typed, len(details.typed)):
        total += _sum(_hashed(_TYPE, details.typed[at], details.further_type_of[at]))
    return total


def _facts(graph: "Graph", facts: Ints) -> int:
    """Those of the facts that the graph has, with their statements."""
    places = [(head, *graph.find_edge(head, directed(relation), tail)) for head, relation, tail in facts.tolist()]
    heads, edges = np.array([(head, at) for head, at, found in places if found], dtype=np.int64).reshape(-1, 2).T
    statements = [at for fact in facts.tolist() for at in graph.details.statements_of(*fact)]
    return _edges(graph, heads, edges) + _statements(graph.details, np.array(statements, dtype=np.int64))


def _edges(graph: "Graph", heads: Ints, edges: Ints) -> int:
    details = graph.details
    labels = graph.edge_relation[edges].astype(np.int64) << 8 | graph.edge_value[edges]
    texts = _texts(graph.sources, graph.edge_source[edges])
    if len(details.edge_kind):  # an undeclared kind and an empty text are both 0
        labels |= details.edge_kind[edges] << 1
        texts += _texts(details.exacts, details.edge_exact[edges], _EXACT)
    return _sum(_hashed(_FACT, heads << 32 | graph.edge_tail[edges], labels, texts))


def _statements(details: Details, statements: Ints) -> int:
    cells, said = details.qualifiers, np.zeros(len(statements), dtype=np.uint64)
    for name in range(len(cells.names)):
        places, positions = ranges(*cells.runs(name, statements, statements + 1))
        np.add.at(said, positions, _cells(cells, places))
    fact = (column[statements] for column in (details.stated_head, details.stated_relation, details.stated_tail))
    return _sum(_hashed(_STATEMENT, *fact, said))


def _attributes(cells: Cells) -> int:
    return sum(_sum(_hashed(_CELL, cells.owners[at], _cells(cells, at))) for at in _batches(0, len(cells.owners)))


def _cells(cells: Cells, places: Ints) -> Hashes:
    names = _texts(Strings.pack(cells.names), cells.name_of[places])
    text, exact = (_texts(cells.texts, numbers[places]) for numbers in (cells.text_of, cells.exact_of))
    return _hashed(_CELL, names, text, exact, cells.kind_of[places])


def _texts(strings: Strings, numbers: Ints, sort: int = _TEXT) -> Hashes:
    """A hash of each text: the sum of its bytes, each times a pseudo-random number for its position."""
    if len(numbers) > len(strings):
        return _texts(strings, np.arange(len(strings)), sort).take(numbers)
    starts, found = strings.offsets.take(numbers), np.zeros(len(numbers), dtype=np.uint64)
    lengths = strings.offsets.take(numbers + 1) - starts
    weights, filled = _hashed(sort, np.arange(lengths.max(initial=0))), np.flatnonzero(lengths)
    for part in slices_by_size(lengths[filled]) if len(filled) else ():
        own = filled[part]
        sizes = lengths[own]
        firsts = sizes.cumsum() - sizes
        positions = np.arange(sizes.sum()) - firsts.repeat(sizes)
        terms = weights.take(positions)
        terms *= strings.data.take(positions + starts[own].repeat(sizes)) + np.uint8(1)  # UTF-8 has no byte 255
        found[own] = np.add.reduceat(terms, firsts)
    return found


def _hashed(sort: int, *columns: NDArray[Any]) -> Hashes:
    """A hash of each row. Each column is stirred in with the finalizer of SplitMix64."""
    state = np.full(len(columns[0]), sort * 0x9E3779B97F4A7C15 % _MODULUS, dtype=np.uint64)
    for column in columns:
        state += column.astype(np.uint64, copy=False)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            state ^= state >> shift
            state *= factor
        state ^= state >> 31
    return state


def _sum(hashes: Hashes) -> int:
    return int(hashes.sum())


def _batches(first: int, stop: int) -> Iterator[Ints]:
    for part in slices(stop - first):
        yield np.arange(first + part.start, first + part.stop)
        release_pages()
