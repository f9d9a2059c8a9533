"""A whole SQL statement as a query: a SELECT, a set operation on two, or a SELECT from another."""

import re
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from walktalk.query import Query, parse
from walktalk.training.sql import clauses
from walktalk.training.sql.clauses import joined, negated, restricted, subquery
from walktalk.training.sql.database import Database, Json, Unconvertible
from walktalk.training.sql.select import AGGREGATES, Select, limited

_TEXT_OR_SPLIT_OPERATOR = re.compile(r"""('[^']*'|"[^"]*")|([<>!]) +(=)""")
_PLAIN = {"of", "where", "show", "distinct", "order"}  # the fields of a query that only filters


def mended(sql: str) -> str:
    """Undo a word tokeniser's splitting of operators, which SQLite refuses.

    >>> mended("a < = 1 AND b ! = '< ='")
    "a <= 1 AND b != '< ='"
    """
    return _TEXT_OR_SPLIT_OPERATOR.sub(lambda found: found[1] or found[2] + found[3], sql)


def convert(sql: str, database: Database) -> Query:
    """The query that means what some SQLite SQL does, or `Unconvertible`.

    The schema's counts are used, such as that a column has no repeats, so the query is for this data. Where SQL and
    queries differ (letter case, ties, missing values), so may the rows: compare them before using it as a label.
    """
    try:
        statement = sqlglot.parse_one(mended(sql), read="sqlite")
    except SqlglotError as error:
        raise Unconvertible(f"is not SQL: {str(error).splitlines()[0]}") from None
    return parse(_Converter(database).convert(statement))


class _Converter:
    def __init__(self, database: Database) -> None:
        self.database = database

    def convert(self, node: exp.Expr) -> Json:
        node = node.unnest()
        if isinstance(node, exp.SetOperation):
            return self._set_operation(node)
        if not isinstance(node, exp.Select):
            raise Unconvertible("is not a SELECT")
        source = node.args.get("from_") or node.args.get("from")
        if source is not None and isinstance(source.this, exp.Subquery) and not node.args.get("joins"):
            return self._from_select(node, source.this.unnest())
        return Select(self.database, node, self.convert).query()

    def _table(self, query: Json) -> str:
        return next(table for table, name in self.database.types.items() if name == query["of"])

    def _shown_columns(self, query: Json) -> set[str]:
        """Those of the query's own table."""
        columns = self.database.columns[self._table(query)]
        return {column for column, relation in columns.items() if {"path": [relation]} in query["show"]}

    def _about_target(self, query: Json) -> Json:
        """A query that shows only a foreign key, as one about the things that the key refers to."""
        database, columns = self.database, self._shown_columns(query)
        if (
            len(query["show"]) != 1
            or not columns
            or (link := database.link_of(self._table(query), columns.pop())) is None
        ):
            return query
        if set(query) <= _PLAIN:
            where = clauses.some([clauses.step(database.step(link, backwards=True))], query.get("where"))
        else:
            where = {"path": [database.columns[link.target][link.to[0]]], "is": subquery(query, query["show"][0])}
        return {
            "of": database.types[link.target],
            "where": where,
            "show": [{"path": [database.columns[link.target][link.to[0]]]}],
        }

    def _set_operation(self, node: exp.SetOperation) -> Json:
        left, right = self.convert(node.left), self.convert(node.right)
        if len(left["show"]) != len(right["show"]):
            raise Unconvertible("combines different numbers of columns")
        query = (
            self._union(left, right)
            if isinstance(node, exp.Union)
            else self._within(left, right, isinstance(node, exp.Except))
        )
        if (order := node.args.get("order")) is not None:
            keys = [(self._shown(key.this, node, query), key.args.get("desc")) for key in order.expressions]
            query["order"] = [key | ({"descending": True} if descending else {}) for key, descending in keys]
        return limited(query, node)

    def _union(self, left: Json, right: Json) -> Json:
        for ours in (left, self._about_target(left)):
            for theirs in (right, self._about_target(right)):
                if (ours["of"], ours["show"]) == (theirs["of"], theirs["show"]):
                    sides = [self._membership(side) for side in (ours, theirs)]
                    query = {"of": ours["of"], "show": ours["show"], "distinct": True}
                    return restricted(query, joined("any", sides) if all(sides) else None)
        raise Unconvertible("is a union of different things")

    def _membership(self, query: Json) -> Json | None:
        """The condition that a thing is behind one of a query's rows."""
        if set(query) <= _PLAIN:
            return query.get("where")
        if "group" not in query:
            return {"path": [], "is": subquery(query)}
        if len(query["group"]) > 1:
            raise Unconvertible("takes the things of groups with several keys")
        return dict(query["group"][0]) | {"is": subquery(query, query["group"][0])}

    def _within(self, left: Json, right: Json, excepted: bool) -> Json:
        """INTERSECT or EXCEPT: by the things where the columns tell them apart, and otherwise by the values."""
        for theirs in (right, self._about_target(right)):
            alike = (left["of"], left["show"]) == (theirs["of"], theirs["show"]) and "group" not in left | theirs
            if alike and self.database.identify(self._table(left), self._shown_columns(left)):
                where = theirs.get("where") or {"path": [], "has": True}
                if excepted and "has" not in where:  # `not` would leave out the things that lack the value too
                    where = {"path": [], "is": subquery(theirs)}
                return restricted(left, negated(where) if excepted else where)
        pairs = zip(left["show"], right["show"], strict=True)
        where = joined("all", [ours | {"is": subquery(right, theirs)} for ours, theirs in pairs]) or {}
        query = restricted(left, negated(where) if excepted else where, "having" if "group" in left else "where")
        return query | {"distinct": True}

    @staticmethod
    def _shown(node: exp.Expr, select: Any, query: Json) -> Json:
        """The value of a column that an inner SELECT shows."""
        names = (
            [name.lower() for name in select.named_selects] if len(select.named_selects) == len(query["show"]) else []
        )
        if not isinstance(node, exp.Column) or node.name.lower() not in names:
            raise Unconvertible(f"reads {node.sql()[:40]} from another SELECT")
        return dict(query["show"][names.index(node.name.lower())])

    def _from_select(self, outer: exp.Select, source: exp.Expr) -> Json:
        if any(outer.args.get(name) for name in ("where", "group", "having")):
            raise Unconvertible("filters or groups the rows of another SELECT")
        only_counts = all(isinstance(node, exp.Count) and node.this.is_star for node in outer.expressions)
        if only_counts and source.args.get("group") and not source.args.get("distinct"):  # whatever the groups show
            source = source.select(*source.args["group"].expressions, "count(*)", append=False)  # type: ignore[attr-defined]
        inner = self.convert(source)
        query = restricted({"of": inner["of"]}, self._membership(inner))
        keys = inner.get("group") or (inner["show"] if inner.get("distinct") else [])
        if "group" not in inner and self.database.identify(self._table(inner), self._shown_columns(inner)):
            keys = []  # each row is a different thing

        def read(node: exp.Expr) -> Json:
            node = node.unalias()
            if type(node) not in AGGREGATES:
                return self._shown(node, source, inner)
            if isinstance(node.this, exp.Distinct):
                return {"aggregate": AGGREGATES[type(node)]} | self._shown(node.this.expressions[0], source, inner)
            if isinstance(node, exp.Count):
                if len(keys) > 1:
                    raise Unconvertible("counts the different rows of several columns")
                return _aggregate("count", keys[0] if keys else {})
            return _aggregate(AGGREGATES[type(node)], self._shown(node.this, source, inner))

        show = inner["show"] if outer.is_star else [read(node) for node in outer.expressions]
        aggregates = any(node.find(exp.AggFunc) for node in outer.expressions)
        query = (query if aggregates else inner) | {"show": show}
        if (order := outer.args.get("order")) is not None:
            if "limit" in query:
                query = restricted({"of": inner["of"], "show": show}, self._membership(inner))
            query["order"] = [
                read(key.this) | ({"descending": True} if key.args.get("desc") else {}) for key in order.expressions
            ]
        return limited(query | ({"distinct": True} if outer.args.get("distinct") else {}), outer)


def _aggregate(function: str, value: Json) -> Json:
    return {"aggregate": function} | ({"value": value} if "aggregate" in value else value)
