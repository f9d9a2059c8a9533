"""Aliases and example questions: two tables with which a user mends a miss."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.edit import with_aliases
from walktalk.graph.relations import undirected
from walktalk.graph.routes import routes_between
from walktalk.read.dialogue import Message
from walktalk.read.table import heading
from walktalk.understand.anchors import anchors_of, masked, start_span
from walktalk.understand.examples import ExampleQuestion
from walktalk.understand.question import understand
from walktalk.understand.vocabulary import Vocabulary

log = logging.getLogger(__name__)

MOST_EXAMPLES = 2000
_ALIAS_COLUMNS = ({"entity", "id", "name"}, {"alias", "aliases", "synonym", "synonyms", "alsoknownas"})
_EXAMPLE_COLUMNS = ({"question", "questions"}, {"answer", "answers"}, {"relation"})


class Hints(BaseModel, frozen=True):
    """By id and by relation name, so that they outlast an update of the graph."""

    aliases: tuple[tuple[str, str], ...] = ()
    examples: tuple[ExampleQuestion, ...] = ()

    def naming(self, graph: Graph) -> Graph:
        """The graph with the aliases of those entities that it has."""
        pairs = (
            (entity, alias) for id_, alias in self.aliases for entity in graph.find(id_) if graph.ids[entity] == id_
        )
        return with_aliases(graph, pairs)

    def with_aliases(self, table: object, graph: Graph) -> "Hints":
        """Each row has an entity's id or name, and then one further name or several."""
        added = []
        for where, (entity, *aliases) in _rows(table, _ALIAS_COLUMNS):
            if not (found := graph.find(entity)):
                log.warning("%s: skipped, since no entity has the id or name %r", where, entity)
            added += [(graph.ids[one], alias) for one in found for alias in aliases if alias]
        if table is not None and not added:
            raise WalktalkError(f"{_name(table)} gives no alias: a row has an entity of the graph, and then its alias")
        return self.model_copy(update={"aliases": tuple(dict.fromkeys([*self.aliases, *added]))})

    def with_examples(self, table: object, graph: Graph, vocabulary: Vocabulary) -> "Hints":
        """Each row has a question, one right answer or none, and the relation if several lead there."""
        rows = list(_rows(table, _EXAMPLE_COLUMNS))
        if len(rows) > MOST_EXAMPLES:
            raise WalktalkError(f"{_name(table)} has {len(rows):,} examples: the limit is {MOST_EXAMPLES:,}")
        added = [_example(where, cells, graph, vocabulary) for where, cells in rows]
        latest = {example.question: example for example in (*self.examples, *added)}
        return self.model_copy(update={"examples": tuple(latest.values())})


def _example(where: str, cells: list[str], graph: Graph, vocabulary: Vocabulary) -> ExampleQuestion:
    text, answer, relation, *_ = (*cells, "", "")
    question = understand([Message(role="user", content=text)], vocabulary.read)
    if not (anchors := anchors_of(question)):
        raise WalktalkError(f"{where}: the question names no entity of the graph; give the name that it uses an alias")
    if not answer:
        return ExampleQuestion(masked(question, anchors[0].span), ())
    if not (targets := graph.find(answer)):
        raise WalktalkError(f"{where}: no entity has the id or name {answer!r}; give one answer to a row")
    routes = routes_between(graph, [entity for anchor in anchors for entity in anchor.entities], targets, 2, 200)
    named = {undirected(found) for found in graph.find_relation(relation)}
    routes = [
        route for route in routes if not relation or named & {*(undirected(graph.edge_relation[list(route)])).tolist()}
    ]
    if not routes:
        by = f" by {relation!r}" * bool(relation)
        raise WalktalkError(f"{where}: no walk of one or two hops leads from the question's names to {answer!r}{by}")
    start = graph.head(routes[0][0])
    shortest = (route for route in routes if len(route) == len(routes[0]) and graph.head(route[0]) == start)
    ways = list(dict.fromkeys(tuple(graph.triple(edge)[1] for edge in route) for route in shortest))
    if len(ways) > 1:
        choices = "; ".join(", then ".join(way) for way in ways[:5])
        raise WalktalkError(f"{where}: several walks lead to {answer!r} ({choices}); name one in a `relation` column")
    return ExampleQuestion(masked(question, start_span(question, anchors, start)), ways[0])


def _rows(table: object, columns: Sequence[set[str]]) -> Iterator[tuple[str, list[str]]]:
    """Where each row is, and its cells. A header, under a title or not, may put the columns in any order."""
    if table is None:
        return
    from walktalk.read.formats.sources import grids_of

    if isinstance(table, Mapping):
        table = [[key, *(value if isinstance(value, list | tuple) else [value])] for key, value in table.items()]
    for grid in grids_of(Path(table) if isinstance(table, str | os.PathLike) else table, {}, 2):
        rows: list[tuple[int, list[str]]] = grid.rows.select("line", "cells").rows()
        header: list[str] = []
        for at, (_, cells) in enumerate(rows[:5]):
            if all(not names.isdisjoint(map(heading, cells)) for names in columns[:2]):
                header, rows = cells, rows[at + 1 :]
                break
        order = [at for names in columns for at, cell in enumerate(header) if heading(cell) in names]
        order = order[:1] + [at for at in order[1:] if heading(header[at]) not in columns[0]]
        for line, cells in rows:
            if cells != header:
                yield grid.origin.at(line), [(*cells, *[""] * len(header))[at] for at in order] if header else cells


def _name(table: object) -> str:
    return str(table) if isinstance(table, str | os.PathLike) else "the table"
