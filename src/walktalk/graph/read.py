"""Graph files: a table of triples, and an optional table of entities."""

import logging
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.graph.build import Entity, build_graph
from walktalk.graph.graph import REVERSE, Graph, Triple
from walktalk.graph.table import PREAMBLE, Row, heading, read_rows

log = logging.getLogger(__name__)

_RELATION = {"relation", "relationship", "predicate", "property", "attribute", "edge", "rel"}
_TRIPLE_COLUMNS = (
    {"head", "subject", "source", "src", "from", "start", "entity", "entity1", "node1", "subj", "h", "s"},
    _RELATION | {"type", "label", "link", "verb", "pred", "r", "p"},
    {"tail", "object", "target", "dst", "to", "end", "value", "entity2", "node2", "obj", "t", "o"},
)
_ENTITY_COLUMNS = (
    {"id", "identifier", "key", "iri", "uri", "entity", "node"},
    {"name", "label", "title", "displayname"},
    {"type", "class", "kind", "category"},
)
_SUFFIXES = ("", "id", "name", "type", "label", "entity", "node")


def read_graph(path: Path, entities: Path | None = None) -> Graph:
    graph = build_graph(_read_triples(path), _read_entities(entities) if entities else None)
    if not len(graph.edge_tail):
        raise WalktalkError(f"{path} holds no facts: each row needs a head, a relation and a tail")
    return graph


def _read_triples(path: Path) -> Iterator[Triple]:
    rows = read_rows(path, width=3)
    top = list(islice(rows, PREAMBLE))
    if top and top[0][1][0].startswith(("{", "[")) and top[0][1][-1].endswith(("}", "]", "{", "[", '"')):
        raise WalktalkError(f"{path} looks like JSON; a graph is a CSV or TSV table of head, relation and tail")
    below, columns, width = _triple_header(path, top)
    skipped: list[int] = []
    kept = 0
    for line, cells in chain(top[below:], rows):
        if len(cells) > width:
            raise WalktalkError(
                f"{path}, line {line}: {len(cells)} cells where {width} were expected. Put quotes around a cell that "
                "holds the separator, or name the columns head, relation and tail in a header."
            )
        cells += [""] * (width - len(cells))
        head, relation, tail = cells[columns[0]], cells[columns[1]], cells[columns[2]]
        if head and tail and relation.lstrip(REVERSE):
            kept += 1
            yield head, relation, tail
        else:
            skipped.append(line)
    if skipped and not kept:
        raise WalktalkError(f"{path}, line {skipped[0]}: expected three cells (head, relation, tail); no row has them")
    _warn_skipped(path, skipped)


def _triple_header(path: Path, top: list[Row]) -> tuple[int, list[int], int]:
    """Where the facts begin, the columns of head, relation and tail, and how many cells a row may have.

    Only the first full row can be the header, unless a later one names all three columns. Rows above it are a title.
    """
    for at, (_, cells) in enumerate(top):
        named = [column for column in _columns(cells, _TRIPLE_COLUMNS) if column is not None]
        is_fact = at > 0 and len(top[at - 1][1]) >= 3 and min(map(len, cells)) == 1  # such as `s, r, t`
        if len(set(named)) == 3 and not is_fact:
            if unused := [cell for column, cell in enumerate(cells) if cell and column not in named]:
                log.warning("%s: not reading the columns %s", path, ", ".join(unused))
            return at + 1, named, len(cells)
    full = [at for at, (_, cells) in enumerate(top) if len(cells) >= 3]
    if full:
        middles = [top[at][1][1] for at in full]
        if heading(middles[0]) in _RELATION and middles.count(middles[0]) == 1:
            return full[0] + 1, [0, 1, 2], 3
    return 0, [0, 1, 2], 3


def _read_entities(path: Path) -> dict[str, Entity]:
    rows = list(read_rows(path, width=2))
    columns: list[int | None] = [0, 1, 2]
    width = 3
    for at, (_, cells) in enumerate(rows[:PREAMBLE]):
        id_column, name_column, type_column = found = _columns(cells, _ENTITY_COLUMNS)
        if len({*found} - {None}) >= 2:
            columns = [name_column if id_column is None else id_column, name_column, type_column]
            rows, width = rows[at + 1 :], len(cells)
            break
    entities: dict[str, Entity] = {}
    skipped = []
    for line, cells in rows:
        if len(cells) > width:
            raise WalktalkError(f"{path}, line {line}: {len(cells)} cells where {width} were expected (id, name, type)")
        id_, name, type_ = (cells[at] if at is not None and at < len(cells) else "" for at in columns)
        if not id_ or not (name or type_):
            skipped.append(line)
        elif entities.setdefault(id_, Entity(name, type_)) != (name, type_):
            raise WalktalkError(f"{path}, line {line}: the id {id_!r} already has another name or type")
    if not entities:
        raise WalktalkError(f"{path} describes no entity: each row needs an id, and a name or a type")
    _warn_skipped(path, skipped)
    return entities


def _columns(cells: list[str], roles: tuple[set[str], ...]) -> list[int | None]:
    """For each role, the column whose heading names it, or None. `head` beats `head id`, and that `head name`."""
    headings = [heading(cell) for cell in cells]
    found: list[int | None] = []
    for role, names in enumerate(roles):
        others = set().union(*roles[:role], *roles[role + 1 :])
        spellings = [names & _RELATION] + [
            {name + suffix for name in names if len(name) > 1 or not suffix} - others for suffix in _SUFFIXES
        ]
        spellings.append({f"{owner}{name}" for owner in ("entity", "node") for name in names})
        free = [(at, name) for at, name in enumerate(headings) if at not in found]
        found.append(next((at for spelled in spellings for at, name in free if name in spelled), None))
    return found


def _warn_skipped(path: Path, lines: list[int]) -> None:
    if lines:
        listed = ", ".join(map(str, lines[:5])) + (", ..." if len(lines) > 5 else "")
        plural = "s" * (len(lines) > 1)
        log.warning("%s: skipped %d row%s with an empty cell (line%s %s)", path, len(lines), plural, plural, listed)
