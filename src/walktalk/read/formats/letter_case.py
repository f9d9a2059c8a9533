"""Cells that differ only in letter case, as they do in a table that several people keep."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
import polars as pl

from walktalk.graph.graph import REVERSE, Graph, relation_key
from walktalk.graph.numbering import repeated_hashes
from walktalk.graph.spill import slices
from walktalk.graph.values import looks_like_value

log = logging.getLogger(__name__)


def usual_spellings(relations: Mapping[str, int], headings: list[str]) -> dict[str, str]:
    """How to respell each relation that is more often written another way. `headings` may have no facts."""
    cells = [*relations.items(), *((name, 0) for name in headings)]
    counts: Counter[str] = Counter()
    for cell, count in cells:
        counts[cell.lstrip(REVERSE)] += count
    usual: dict[str, str] = {}
    for name, _ in counts.most_common():
        usual.setdefault(relation_key(name), name)
    bare = {cell: cell.lstrip(REVERSE) for cell, _ in cells}
    spelled = {cell: cell.removesuffix(name) + usual[relation_key(name)] for cell, name in bare.items()}
    return {cell: usual for cell, usual in spelled.items() if cell != usual}


def warn_of_twins(source: str, graph: Graph) -> None:
    """Two such names may be two things, as `Up` and `UP` are, so they stay apart."""
    hashes = np.zeros(graph.size, dtype=np.int64)
    for part in slices(graph.size):
        ids = pl.Series(graph.ids.take(np.arange(part.start, part.stop)), dtype=pl.String)
        hashes[part] = ids.str.to_lowercase().hash().to_numpy().view(np.int64)
    alike = np.flatnonzero(repeated_hashes(hashes))
    twins = defaultdict(list)
    for entity, id_ in zip(alike.tolist(), graph.ids.take(alike), strict=True):
        if graph.names[entity] == id_ and not looks_like_value(id_):
            twins[id_.lower()].append(id_)
    if sets := [spellings for spellings in twins.values() if len(spellings) > 1]:
        shown = ", ".join(" and ".join(map(repr, spellings[:2])) for spellings in sets[:3]) + ", ..." * (len(sets) > 3)
        log.warning(
            "%s: names that differ only in letter case are different entities (%d): %s", source, len(sets), shown
        )
