"""Graph files: a table of triples, and an optional table of entities."""

import logging
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.graph.build import Entity, build_graph
from walktalk.graph.graph import REVERSE, Graph, Triple
from walktalk.graph.layout import Layout
from walktalk.graph.table import PREAMBLE, Row, filled, heading, read_rows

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
_NAME_COLUMNS = "If that is wrong, make the first line `head,relation,tail`."


def holds_graph_files(folder: Path) -> bool:
    return any(folder.glob("*.csv"))


def read_graph(source: object, entities: object = None, layout: Layout | None = None) -> Graph:
    path, entities = Path(str(source)), Path(str(entities)) if entities else None
    graph = build_graph(_read_triples(path), _read_entities(entities) if entities else None)
    if not len(graph.edge_tail):
        raise WalktalkError(f"{path} holds no facts: each row needs a head, a relation and a tail")
    return graph


def _read_triples(path: Path) -> Iterator[Triple]:
    rows = read_rows(path, width=3)
    top = list(islice(rows, PREAMBLE))
    below, columns, width = _triple_header(path, top)
    header = top[below - 1][1] if below else None
    skipped: list[int] = []
    short: list[int] = []
    kept = 0
    odd = _odd_first_row(top) if header is None else None
    for line, cells in chain(top[below:], rows):
        if cells == header:  # files joined end to end
            continue
        if len(cells) > width and filled(cells) > width:
            raise WalktalkError(
                f"{path}, line {line}: {filled(cells)} cells where {width} were expected. Put quotes around a cell "
                "that holds the separator, or name the columns head, relation and tail in a header."
            )
        if len(cells) < 3:
            short.append(line)
        cells += [""] * (width - len(cells))
        head, relation, tail = cells[columns[0]], cells[columns[1]], cells[columns[2]]
        if head and tail and relation.lstrip(REVERSE):
            kept += 1
            if odd and line > odd[0] and not {head, relation, tail}.isdisjoint(odd[1]):
                odd = None
            yield head, relation, tail
        else:
            skipped.append(line)
    if skipped and not kept:
        raise WalktalkError(f"{path}, line {skipped[0]}: expected three cells (head, relation, tail); no row has them")
    if header is None and len(short) > kept:
        raise WalktalkError(f"{path}, line {short[0]}: expected three cells (head, relation, tail); few rows have them")
    if odd:
        log.warning("%s, line %d: taking `%s` for a fact. %s", path, odd[0], ", ".join(odd[1][:3]), _NAME_COLUMNS)
    _warn_skipped(path, skipped)


def _triple_header(path: Path, top: list[Row]) -> tuple[int, list[int], int]:
    """Where the facts begin, the columns of head, relation and tail, and how many cells a row may have.

    The header is the first full row, or the second under a title that holds separators.
    """
    full = [at for at, (_, cells) in enumerate(top) if sum(map(bool, cells)) >= 3]
    for at in full[:2]:
        cells = top[at][1]
        named = [column for column in _columns(cells, _TRIPLE_COLUMNS) if column is not None]
        if len(named) == 3 and not _is_fact(top, at) and (at == full[0] or _is_title(top, full[0], cells, named[1])):
            if unused := [cell for column, cell in enumerate(cells) if cell and column not in named]:
                log.warning("%s: not reading the columns %s", path, ", ".join(unused))
            return at + 1, named, filled(cells)
    if not full or _is_fact(top, first := full[0]):
        return 0, [0, 1, 2], 3
    line, cells = top[first]
    used = [column for column, cell in enumerate(cells) if cell]
    if len(used) == 3 and _is_numbering([heading(cells[column]) for column in used]):
        return first + 1, used, filled(cells)
    others = [top[at][1] for at in full[1:]]
    if len(used) == 3 and not {cells[used[0]], cells[used[2]]} & {cell for row in others for cell in row}:
        roles = [_columns([cells[column]], _TRIPLE_COLUMNS)[role] == 0 for role, column in enumerate(used)]
        relations = [row[used[1]] for row in others if len(row) > used[1]]
        if cells[used[1]] not in relations:
            shown = ", ".join(cells[column] for column in used)
            if sum(roles) >= 2 or (others and heading(cells[used[1]]) in _RELATION):
                log.warning("%s, line %d: taking `%s` for a header. %s", path, line, shown, _NAME_COLUMNS)
                return first + 1, used, filled(cells)
    return 0, [0, 1, 2], 3


def _odd_first_row(top: list[Row]) -> Row | None:
    """The first fact, where later ones repeat their relations so much that one unlike them all may be a header."""
    facts = [(line, cells[:3]) for line, cells in top if len(cells) >= 3 and all(cells[:3])]
    relations = [cells[1] for _, cells in facts[1:]]
    return facts[0] if len(relations) >= 3 * len(set(relations)) > 0 else None


def _is_fact(top: list[Row], at: int) -> bool:
    """Whether another row has this one's middle cell as its relation, and one of its ends too."""
    cells = top[at][1]
    others = [row for _, row in top if len(row) >= 3 and row != cells]
    ends = {end for row in others for end in (row[0], row[2])}
    return any(row[1] == cells[1] for row in others) and not ends.isdisjoint((cells[0], cells[2]))


def _is_title(top: list[Row], at: int, header: list[str], relation: int) -> bool:
    """Whether a full row above a likely header is a title, and not the first of two facts."""
    cells = top[at][1]
    ends = {cell for _, row in top[at + 1 :] for cell in row}
    plain = heading(header[relation]) in _RELATION or filled(cells) != filled(header)
    return plain and ends.isdisjoint(filter(None, cells[:3]))


def _is_numbering(headings: list[str]) -> bool:
    """Whether headings are a program's own, such as `0, 1, 2` or `Column1, Column2, Column3`."""
    stems = ("", "column", "col", "field", "v", "x")
    return any(
        headings == [f"{stem}{n + base}" for n in range(3)] for stem in stems for base in (0, 1) if stem or not base
    )


def _read_entities(path: Path) -> dict[str, Entity]:
    rows = list(read_rows(path, width=2))
    below, columns, width = _entity_header(rows[:PREAMBLE])
    header = rows[below - 1][1] if below else None
    entities: dict[str, Entity] = {}
    skipped = []
    for line, cells in rows[below:]:
        if cells == header:
            continue
        if filled(cells) > width:
            raise WalktalkError(
                f"{path}, line {line}: {filled(cells)} cells where {width} were expected. Put quotes around a cell "
                "that holds the separator, or name the columns id, name and type in a header."
            )
        id_, name, type_ = (cells[at] if at is not None and at < len(cells) else "" for at in columns)
        if not id_ or not (name or type_):
            skipped.append(line)
        elif entities.setdefault(id_, Entity(name, type_)) != Entity(name, type_):
            raise WalktalkError(f"{path}, line {line}: the id {id_!r} already has another name or type")
    if not entities:
        raise WalktalkError(f"{path} describes no entity: each row needs an id, and a name or a type")
    _warn_skipped(path, skipped)
    return entities


def _entity_header(top: list[Row]) -> tuple[int, list[int | None], int]:
    """Where the entities begin, the columns of id, name and type, and how many cells a row may have."""
    full = [at for at, (_, cells) in enumerate(top) if sum(map(bool, cells)) >= 2]
    for at in full[:2]:
        cells = top[at][1]
        id_, name, type_ = found = _columns(cells, _ENTITY_COLUMNS)
        if len({*found} - {None}) >= 2 and (at == full[0] or (id_ is not None and heading(cells[id_]).endswith("id"))):
            if type_ is None:  # beside a name, a label is what property graphs call a type
                labels = (n for n, cell in enumerate(cells) if n != name and heading(cell) in ("label", "labels"))
                type_ = next(labels, None)
            return at + 1, [name if id_ is None else id_, name, type_], filled(cells)
    return (full[0] + 1 if full and heading(top[full[0]][1][0]) == "id" else 0), [0, 1, 2], 3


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
