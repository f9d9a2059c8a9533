"""The tables of one SELECT as a tree of foreign keys, which gives the path from any of them to any other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sqlglot import exp

from walktalk.training.sql.database import Database, Json, Link, Unconvertible

Ref = tuple[str, str]  # an alias and a column


@dataclass(frozen=True)
class Edge:
    """A join, as seen from one of its ends. With no link, it is on equal values, and no path crosses it."""

    start: str
    end: str
    link: Link | None
    backwards: bool = False
    many: bool = False  # a row at the start may join several at the end
    columns: tuple[str, str] = ("", "")  # at the start and the end, where there is no link


def conjuncts(node: exp.Expr | None) -> Iterator[exp.Expr]:
    if isinstance(node, exp.And):
        yield from conjuncts(node.left)
        yield from conjuncts(node.right)
    elif isinstance(node, exp.Paren | exp.Where | exp.Having):
        yield from conjuncts(node.this)
    elif node is not None and node != exp.true():
        yield node


def own_nodes(node: exp.Expr) -> Iterator[exp.Expr]:
    """An expression's parts, without those of its sub-queries."""
    return node.walk(prune=lambda part: isinstance(part, exp.Subquery | exp.Select))


class Joins:
    def __init__(self, database: Database, select: exp.Select) -> None:
        self.database = database
        self.tables: dict[str, str] = {}  # by alias
        self.edges: dict[str, list[Edge]] = {}
        joins = select.args.get("joins") or []
        source = select.args.get("from_") or select.args.get("from")
        if source is None or any(join.side or join.method or join.args.get("using") for join in joins):
            raise Unconvertible("only inner joins with ON are converted")
        for table in (source.this, *(join.this for join in joins)):
            if not isinstance(table, exp.Table) or table.name.lower() not in database.types:
                raise Unconvertible(f"{table.sql()[:40]} is not a table")
            self._add(table.alias_or_name.lower(), table.name.lower())
        self.written = list(self.tables)
        clauses = (*(join.args.get("on") for join in joins), select.args.get("where"))
        self.filters = self._join([part for clause in clauses for part in conjuncts(clause)])

    def _add(self, alias: str, table: str) -> None:
        self.tables[alias], self.edges[alias] = table, []

    def ref(self, node: exp.Expr) -> Ref | None:
        """None for what is not a column. To SQLite, a name in double quotes that no column has is a text."""
        if not isinstance(node, exp.Column) or node.is_star:
            return None
        aliases = [node.table.lower()] if node.table else self.written
        for alias in aliases:
            if alias in self.tables and node.name.lower() in self.database.columns[self.tables[alias]]:
                return alias, node.name.lower()
        if node.table or not node.this.quoted:
            raise Unconvertible(f"{node.sql()} is not a column of the tables in FROM")
        return None

    def refs(self, nodes: Iterable[exp.Expr]) -> list[Ref]:
        return [ref for node in nodes for part in own_nodes(node) if (ref := self.ref(part))]

    def _join(self, conditions: list[exp.Expr]) -> list[exp.Expr]:
        """Make edges of the equalities that join tables, foreign keys first, and return the other conditions."""
        pairs: dict[tuple[Ref, Ref], exp.Expr] = {}
        for node in conditions:
            if isinstance(node, exp.EQ) and (a := self.ref(node.left)) and (b := self.ref(node.right)) and a[0] != b[0]:
                pairs[a, b] = pairs[b, a] = node
        used: list[exp.Expr] = []
        for (start, _), (end, _) in pairs:
            for link in self.database.links:
                needed = [((start, own), (end, to)) for own, to in zip(link.columns, link.to, strict=True)]
                fits = (link.table, link.target) == (self.tables[start], self.tables[end])
                if fits and all(pair in pairs for pair in needed) and end not in self.routes(start):
                    self._connect(start, end, link)
                    used.extend(pairs[pair] for pair in needed)
        for (a, b), node in pairs.items():
            if b[0] not in self.routes(a[0]):
                self._join_on_values(a, b)
                used.append(node)
        return [node for node in conditions if node not in used]

    def _connect(self, start: str, end: str, link: Link) -> None:
        self.edges[start].append(Edge(start, end, link, many=not self.database.identify(link.target, set(link.to))))
        self.edges[end].append(Edge(end, start, link, True, not self.database.identify(link.table, set(link.columns))))

    def _join_on_values(self, a: Ref, b: Ref) -> None:
        """Two keys to the same table join through it, even where the SQL leaves it out."""
        ours, theirs = (self.database.link_of(self.tables[alias], column) for alias, column in (a, b))
        if ours and theirs and (ours.target, ours.to) == (theirs.target, theirs.to):
            for (own, _), link, (other, _), other_link in ((a, ours, b, theirs), (b, theirs, a, ours)):
                if there := next(
                    (edge.end for edge in self.edges[own] if edge.link == link and not edge.backwards), None
                ):
                    return self._connect(other, there, other_link)
            self._add(middle := f"{a[0]} {b[0]}", ours.target)
            self._connect(a[0], middle, ours)
            return self._connect(b[0], middle, theirs)
        for (start, own), (end, other) in ((a, b), (b, a)):
            many = not self.database.identify(self.tables[end], {other})
            self.edges[start].append(Edge(start, end, None, many=many, columns=(own, other)))
        return None

    def routes(self, start: str) -> dict[str, list[Edge]]:
        """The edges from one alias to each that is joined to it."""
        found: dict[str, list[Edge]] = {start: []}
        queue = [start]
        for alias in queue:
            for edge in self.edges[alias]:
                if edge.end not in found:
                    found[edge.end] = [*found[alias], edge]
                    queue.append(edge.end)
        return found

    def sees_one(self, start: str, aliases: Iterable[str], by_links: bool = True) -> bool:
        """Whether a row of `start` joins at most one row of each of these."""
        routes = self.routes(start)
        return all(
            alias in routes and not any(edge.many or (by_links and edge.link is None) for edge in routes[alias])
            for alias in aliases
        )

    def equals(self, ref: Ref) -> list[Ref]:
        """A column, and those that the joins make equal to it."""
        found = [ref]
        for alias, column in found:
            for edge in self.edges[alias]:
                link = edge.link
                pairs = (
                    [edge.columns]
                    if link is None
                    else zip(*((link.to, link.columns) if edge.backwards else (link.columns, link.to)), strict=True)
                )
                found.extend(
                    (edge.end, other) for own, other in pairs if own == column and (edge.end, other) not in found
                )
        return found

    def step(self, edge: Edge) -> Json:
        if edge.link is None:
            raise Unconvertible("reads across a join that is not on a key")
        return self.database.step(edge.link, edge.backwards)

    def relation(self, ref: Ref) -> str:
        return self.database.columns[self.tables[ref[0]]][ref[1]]
