"""A SELECT's joins and filters as seen from one table: its values as paths, and its conditions."""

from collections.abc import Callable
from typing import Any

from sqlglot import exp

from walktalk.training.sql import clauses
from walktalk.training.sql.clauses import joined, negated, some
from walktalk.training.sql.database import Json, Unconvertible
from walktalk.training.sql.joins import Edge, Joins, Ref

_ARITHMETIC: dict[type, str] = {exp.Add: "add", exp.Sub: "subtract", exp.Mul: "multiply", exp.Div: "divide"}
_COMPARISONS: dict[type, str] = {
    exp.EQ: "is",
    exp.NEQ: "is_not",
    exp.GT: "above",
    exp.LT: "below",
    exp.GTE: "at_least",
    exp.LTE: "at_most",
}
_MIRRORED = {"above": "below", "below": "above", "at_least": "at_most", "at_most": "at_least"}

Read = Callable[[exp.Expr], Any]  # an expression as a constant or a value's JSON


class Tree:
    """Each filter is applied at the table nearest the leaves that still sees all of the filter's columns."""

    def __init__(self, joins: Joins, root: str, convert: Callable[[exp.Expr], Json]) -> None:
        self.joins, self.database, self.root, self.convert = joins, joins.database, root, convert
        self.routes = joins.routes(root)
        if len(self.routes) < len(joins.tables):
            raise Unconvertible("has tables that nothing joins")
        self.filters: dict[str, list[exp.Expr]] = {}
        for node in joins.filters:
            routes = [self.routes[alias] for alias, _ in joins.refs([node])]
            common = [edges[0].end for edges in zip(*routes, strict=False) if len(set(edges)) == 1]
            self.filters.setdefault(common[-1] if common else root, []).append(node)

    def children(self, alias: str) -> list[Edge]:
        return [route[-1] for route in self.routes.values() if route and route[-1].start == alias]

    def path(self, start: str, end: str, filtered: bool = True) -> list[Json | str]:
        """A step that reaches several rows keeps only those that the SQL's filters keep."""
        return [
            clauses.step(
                self.joins.step(edge),
                self.where(edge.end) if filtered and edge.many and edge in self.routes[edge.end] else None,
            )
            for edge in self.joins.routes(start)[end]
        ]

    def column(self, ref: Ref, start: str) -> Json:
        """By the shortest path to it, or to a column that is joined on it."""
        routes = self.joins.routes(start)

        def distance(own: Ref) -> tuple[int, int]:
            return sum(edge.link is None for edge in routes[own[0]]), len(routes[own[0]])

        ref = min(self.joins.equals(ref), key=distance)
        return {"path": [*self.path(start, ref[0]), self.joins.relation(ref)]}

    def where(self, alias: str, start: str | None = None) -> Json | None:
        """What a row of this table must meet: its filters, and a partner in each table that is joined below it.

        Paths begin at `start`, which sees one row of this table.
        """
        start = start or alias
        parts: list[Json | None] = [
            self.condition(node, lambda part: self.value(part, start)) for node in self.filters.get(alias, [])
        ]
        for edge in self.children(alias):
            if edge.link is None:
                own, other = (edge.start, edge.columns[0]), (edge.end, edge.columns[1])
                inner = clauses.restricted(
                    {"of": self.database.types[self.joins.tables[edge.end]]}, self.where(edge.end)
                )
                parts.append(
                    self.column(own, start) | {"is": clauses.subquery(inner, {"path": [self.joins.relation(other)]})}
                )
            elif edge.many or edge.backwards:
                parts.append(some(self.path(start, edge.end, filtered=False), self.where(edge.end)))
            else:
                inner_where = self.where(edge.end, start)
                lone = inner_where is None or "any" in inner_where or inner_where.get("has") is False
                if lone and not self.database.is_filled(edge.link.table, edge.link.relation):
                    parts.append(some(self.path(start, edge.end, filtered=False), None))
                parts.append(inner_where)
        return joined("all", parts)

    def value(self, node: exp.Expr, start: str, aggregate: Read | None = None) -> Any:
        node = node.unalias()
        if isinstance(node, exp.Subquery | exp.Select):
            query = self.convert(node)
            return clauses.subquery(query, query["show"][0])
        if isinstance(node, exp.Paren):
            return self.value(node.this, start, aggregate)
        if isinstance(node, exp.Column):
            ref = self.joins.ref(node)
            return node.name if ref is None else self.column(ref, start)
        if isinstance(node, exp.Literal) or (isinstance(node, exp.Neg) and node.is_number):
            return node.name if node.is_string else int(node.to_py()) if node.is_int else float(node.to_py())
        if isinstance(node, exp.Boolean):
            return int(node.this)
        if type(node) in _ARITHMETIC:
            return {
                _ARITHMETIC[type(node)]: [self.value(side, start, aggregate) for side in (node.this, node.expression)]
            }
        if isinstance(node, exp.AggFunc) and aggregate is not None:
            return aggregate(node)
        raise Unconvertible(f"has no form for {node.key}")

    def condition(self, node: exp.Expr, read: Read) -> Json:
        if isinstance(node, exp.Paren):
            return self.condition(node.this, read)
        if isinstance(node, exp.And | exp.Or):
            sides = [self.condition(side, read) for side in (node.left, node.right)]
            return joined("all" if isinstance(node, exp.And) else "any", sides) or {}
        if isinstance(node, exp.Not):
            return negated(self.condition(node.this, read))
        if not isinstance(node, exp.Predicate):
            raise Unconvertible(f"has no condition for {node.key}")
        left = read(node.this)
        if (name := _COMPARISONS.get(type(node))) is not None:
            right = read(node.expression)
            if not isinstance(left, dict) or ("query" in left and isinstance(right, dict)):
                left, right, name = right, left, _MIRRORED.get(name, name)
            if right == "" and name in ("is", "is_not"):  # an empty cell is no fact
                return _subject(left) | {"has": name == "is_not"}
            return _subject(left) | {name: right}
        found = self._predicate(node, _subject(left), read)
        return negated(found) if node.args.get("negate") else found

    def _predicate(self, node: exp.Expr, left: Json, read: Read) -> Json:
        if isinstance(node, exp.Between):
            return left | {"between": [read(node.args["low"]), read(node.args["high"])]}
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            return left | {"has": False}
        if isinstance(node, exp.Is):
            return left | {"is": read(node.expression)}
        if isinstance(node, exp.Like) and not isinstance(pattern := read(node.expression), dict):
            return _like(left, str(pattern))
        if isinstance(node, exp.In) and node.args.get("query"):
            ref = self.joins.ref(node.this)
            inner = self.convert(node.args["query"])
            return (ref and self._along_key(ref, left, inner)) or left | {
                "is": clauses.subquery(inner, inner["show"][0])
            }
        if isinstance(node, exp.In):
            return joined("any", [left | {"is": read(item)} for item in node.expressions]) or {}
        raise Unconvertible(f"has no condition for {node.key}")

    def _along_key(self, ref: Ref, left: Json, inner: Json) -> Json | None:
        """`id IN (SELECT key FROM other WHERE …)` says that some row of the other table points here."""
        if set(inner) - {"of", "where", "show", "distinct"} or left["path"][-1] != self.joins.relation(ref):
            return None
        database = self.database
        for link in database.links:
            shown = [{"path": [database.columns[link.table][link.columns[0]]]}]
            points_here = (link.target, link.to) == (self.joins.tables[ref[0]], (ref[1],))
            if points_here and database.types[link.table] == inner["of"] and inner["show"] == shown:
                return some([*left["path"][:-1], clauses.step(database.step(link, backwards=True))], inner.get("where"))
        return None


def _subject(value: Any) -> Json:
    if not isinstance(value, dict):
        raise Unconvertible("compares two constants")
    return value


def _like(left: Json, pattern: str) -> Json:
    first, *middle = pattern.split("%")
    if not middle:
        return left | {"is": first}
    tests = [("starts_with", first), *(("contains", part) for part in middle[:-1]), ("ends_with", middle[-1])]
    return joined("all", [left | {name: part} for name, part in tests if part]) or left | {"has": True}
