"""Aliases and example questions: two tables with which a user mends a miss."""

import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.relations import undirected
from walktalk.graph.routes import routes_between
from walktalk.graph.splice import with_aliases
from walktalk.link import Reading
from walktalk.query import Query, check, parse
from walktalk.read.table import heading
from walktalk.understand.clauses import asking_part, names_in
from walktalk.understand.codes import Code
from walktalk.understand.examples import ExampleQuestion, along, example_of
from walktalk.understand.glossary import Glossary
from walktalk.understand.vocabulary import Vocabulary

log = logging.getLogger(__name__)

MOST_EXAMPLES = 2000
_NAMED = ("entity", "id", "name", "relation", "column", "type", "value")  # a row's first filled one counts
_ALIASES = ("alias", "aliases", "synonym", "synonyms", "alsoknownas")
_QUESTIONS, _ANSWERS = ("question", "questions"), ("query", "answer", "answers")

Pairs = tuple[tuple[str, str], ...]


class Hints(BaseModel, frozen=True):
    """By id and by stored name, so that they outlast an update of the graph."""

    aliases: Pairs = ()  # of entities and values
    relation_aliases: Pairs = ()
    type_aliases: Pairs = ()
    codes: tuple[Code, ...] = ()  # those of `aliases` that stand for a number or a flag
    examples: tuple[ExampleQuestion, ...] = ()

    def naming(self, graph: Graph) -> Graph:
        """The graph with the aliases of those entities that it has."""
        pairs = (
            (entity, alias) for id_, alias in self.aliases for entity in graph.find(id_) if graph.ids[entity] == id_
        )
        return with_aliases(graph, pairs)

    def glossary(self) -> Glossary:
        return Glossary(_grouped(self.relation_aliases), _grouped(self.type_aliases))

    def with_aliases(self, table: object, graph: Graph) -> "Hints":
        """Each row has an entity, a value, a relation or a type, and then one further name or several."""
        if table is None:
            return self
        added: dict[str, list[tuple[str, str]]] = {"aliases": [], "relation_aliases": [], "type_aliases": []}
        codes = list(self.codes)
        for where, header, cells in _rows(table, _NAMED, _ALIASES):
            name, *aliases = [_first(header, cells, _NAMED), *_under(header, cells, _ALIASES)] if header else cells
            entities = graph.find(name) or _coded(graph, name)
            codes += [code for entity in entities for code in _codes(graph, entity, name, aliases)]
            found = {
                "aliases": [graph.ids[entity] for entity in entities],
                "relation_aliases": graph.relation_finder.matches(name),
                "type_aliases": graph.schema.type_finder.matches(name),
            }
            if not any(found.values()):
                log.warning("%s: skipped, since the graph has no entity, value, relation or type %r", where, name)
            for kind, names in found.items():
                added[kind] += [(one, alias) for one in names for alias in aliases if alias]
        if not any(added.values()):
            raise WalktalkError(
                f"{_name(table)} gives no alias: a row has an entity, value, relation or type of the graph, "
                "and then its alias"
            )
        merged = {kind: tuple(dict.fromkeys([*getattr(self, kind), *pairs])) for kind, pairs in added.items()}
        return self.model_copy(update=merged | {"codes": tuple(dict.fromkeys(codes))})

    def with_examples(self, table: object, graph: Graph, vocabulary: Vocabulary) -> "Hints":
        """Each row has a question, then its query, one right answer or nothing, and perhaps the relation."""
        rows = list(_rows(_with_queries_as_text(table), _QUESTIONS, _ANSWERS))
        if len(rows) > MOST_EXAMPLES:
            raise WalktalkError(f"{_name(table)} has {len(rows):,} examples: the limit is {MOST_EXAMPLES:,}")
        added = []
        for where, header, cells in rows:
            if header:
                cells = [_first(header, cells, names) for names in (_QUESTIONS, _ANSWERS, ["relation"])]
            text, answer, relation, *_ = (*cells, "", "")
            reading = vocabulary.read(text)
            try:
                added.append(example_of(reading, _query(reading, answer, relation, graph), graph))
            except WalktalkError as error:
                raise WalktalkError(f"{where}: {error}") from error
        latest = {example.wording: example for example in (*self.examples, *added)}
        return self.model_copy(update={"examples": tuple(latest.values())})


def _coded(graph: Graph, name: str) -> list[int]:
    """The values that `column=cell` names. An id may be spelled like a cell, so the cell alone may not say enough."""
    relation, _, cell = (part.strip() for part in name.partition("="))
    with suppress(WalktalkError):
        if cell:
            nodes = set(graph.schema.column(None, relation).nodes.tolist())
            return [entity for entity in graph.find_any_case(cell) if entity in nodes]
    return []


def _codes(graph: Graph, entity: int, name: str, aliases: Sequence[str]) -> list[Code]:
    """Nothing, unless the entity is a number, a date or a flag, or a text that is meant in one of its columns only."""
    edges = slice(graph.offsets[entity], graph.offsets[entity + 1])
    columns = [graph.relations[at] for at in np.unique(undirected(graph.edge_relation[edges])).tolist()]
    given = graph.relation_finder.matches(name.partition("=")[0].strip())
    if not columns or not (graph.edge_value[edges].all() or ("=" in name and given and len(columns) > 1)):
        return []
    columns = given or columns
    return [Code(alias, columns[0] * (len(columns) == 1), graph.names[entity]) for alias in aliases if alias]


def _query(reading: Reading, answer: str, relation: str, graph: Graph) -> Query | None:
    """An example's own query, or that of the shortest walk from its names to its answer."""
    if not reading.utterance.words:
        raise WalktalkError("the question is empty")
    if not answer:
        return None
    if answer.lstrip().startswith("{") and not graph.find(answer):
        check(graph, query := parse(answer))
        return query
    names = names_in(reading, asking_part(reading), doubtful=True).values()
    if not (starts := [entity for name in names for entity in name.entities]):
        raise WalktalkError(
            "the question names no entity of the graph; give it a query, or give the name that it uses an alias"
        )
    if not (targets := graph.find(answer)):
        raise WalktalkError(f"no entity has the id or name {answer!r}; give one answer to a row, or a query")
    named = {undirected(found) for found in graph.find_relation(relation)}
    routes = [
        route
        for route in routes_between(graph, starts, targets, 2, 200)
        if not relation or named & {*(undirected(graph.edge_relation[list(route)])).tolist()}
    ]
    if not routes:
        by = f" by {relation!r}" * bool(relation)
        raise WalktalkError(f"no walk of one or two hops leads from the question's names to {answer!r}{by}")
    start = graph.head(routes[0][0])
    shortest = (route for route in routes if len(route) == len(routes[0]) and graph.head(route[0]) == start)
    ways = list(dict.fromkeys(tuple(graph.triple(edge)[1] for edge in route) for route in shortest))
    if len(ways) > 1:
        choices = "; ".join(", then ".join(way) for way in ways[:5])
        raise WalktalkError(f"several walks lead to {answer!r} ({choices}); name one in a `relation` column")
    return parse(along(graph.ids[start], ways[0]))


def _with_queries_as_text(table: object) -> object:
    """The table readers take an object within a row for more columns, so a query becomes a cell of JSON first."""

    def cell(value: object) -> object:
        return (
            json.dumps(value.to_json() if isinstance(value, Query) else value)
            if isinstance(value, dict | Query)
            else value
        )

    rows = table
    if isinstance(table, str | os.PathLike) and Path(table).suffix.lower() in (".json", ".jsonl"):
        with suppress(OSError, ValueError):  # the table readers say what is wrong with it
            text = Path(table).read_text("utf-8-sig")
            is_lines = Path(table).suffix.lower() == ".jsonl"
            rows = [json.loads(line) for line in text.splitlines() if line.strip()] if is_lines else json.loads(text)
    written = rows
    if isinstance(rows, dict):
        written = {question: cell(answer) for question, answer in rows.items()}
    elif isinstance(rows, list | tuple):
        written = [
            {key: cell(value) for key, value in row.items()}
            if isinstance(row, dict)
            else type(row)(map(cell, row))
            if type(row) in (list, tuple)
            else row
            for row in rows
        ]
    return table if written == rows else written


def _rows(table: object, first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[str, list[str], list[str]]]:
    """Where each row is, the header if there is one, and the cells. A header has one of `first` and of `second`."""
    from walktalk.read.formats.sources import grids_of

    if isinstance(table, Mapping):
        table = [[key, *(value if isinstance(value, list | tuple) else [value])] for key, value in table.items()]
    for grid in grids_of(Path(table) if isinstance(table, str | os.PathLike) else table, {}, 2):
        rows = list(grid.numbered())
        header: list[str] = []
        for at, (_, cells) in enumerate(rows[:5]):  # there may be a title above it
            if all(not set(names).isdisjoint(map(heading, cells)) for names in (first, second)):
                header, rows = cells, rows[at + 1 :]
                break
        for line, cells in rows:
            if cells != header:
                yield grid.origin.at(line), list(map(heading, header)), cells


def _under(header: list[str], cells: list[str], names: Sequence[str]) -> list[str]:
    """The filled cells under these headings, in their order."""
    return [cell for name in names for own, cell in zip(header, cells, strict=False) if own == name and cell]


def _first(header: list[str], cells: list[str], names: Sequence[str]) -> str:
    return next(iter(_under(header, cells, names)), "")


def _grouped(pairs: Pairs) -> dict[str, tuple[str, ...]]:
    groups: dict[str, tuple[str, ...]] = {}
    for name, alias in pairs:
        groups[name] = (*groups.get(name, ()), alias)
    return groups


def _name(table: object) -> str:
    return str(table) if isinstance(table, str | os.PathLike) else "the table"
