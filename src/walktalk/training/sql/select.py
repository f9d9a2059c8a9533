"""One SELECT as a query. The main choice is which table's rows the query is about."""

from collections.abc import Callable

from sqlglot import exp

from walktalk.training.sql.clauses import joined, restricted
from walktalk.training.sql.database import Database, Json, Unconvertible
from walktalk.training.sql.joins import Joins, Ref, conjuncts, own_nodes
from walktalk.training.sql.tree import Read, Tree

AGGREGATES: dict[type, str] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "average",
    exp.Min: "minimum",
    exp.Max: "maximum",
}


def limited(query: Json, node: exp.Expr) -> Json:
    for name in ("limit", "offset"):
        if (clause := node.args.get(name)) is not None:
            if not clause.expression.is_int:
                raise Unconvertible(f"has a {name} that is not a number")
            query = query | {name: int(clause.expression.to_py())}
    return query


class Select:
    def __init__(self, database: Database, select: exp.Select, convert: Callable[[exp.Expr], Json]) -> None:
        self.database, self.select, self.convert = database, select, convert
        self.joins = joins = Joins(database, select)
        self.shown = [column for node in select.expressions for column in self._columns(node)]
        self.having = [self._unaliased(node) for node in conjuncts(select.args.get("having"))]
        order, group = select.args.get("order"), select.args.get("group")
        self.order = [(self._key(key.this), bool(key.args.get("desc"))) for key in (order.expressions if order else [])]
        self.group = [self._key(key) for key in (group.expressions if group else [])]
        if not self.group and any(isinstance(part, exp.AggFunc) for node in self.shown for part in own_nodes(node)):
            self.order = []  # of one row
        used = [*self.shown, *self.having, *(key for key, _ in self.order)]
        self.aggregates = [part for node in used for part in own_nodes(node) if isinstance(part, exp.AggFunc)]
        inside = {id(part) for aggregate in self.aggregates for part in aggregate.walk()}
        self.bare = [
            ref for node in used for part in own_nodes(node) if id(part) not in inside and (ref := joins.ref(part))
        ]

    def _columns(self, node: exp.Expr) -> list[exp.Expr]:
        if not isinstance(node, exp.Star) and not (isinstance(node, exp.Column) and node.is_star):
            return [node.unalias()]
        aliases = [node.table.lower()] if isinstance(node, exp.Column) else self.joins.written
        return [
            exp.column(name, alias) for alias in aliases for name in self.database.columns[self.joins.tables[alias]]
        ]

    def _key(self, node: exp.Expr) -> exp.Expr:
        """ORDER BY and GROUP BY may name a shown column by its number."""
        return self.shown[int(node.to_py()) - 1] if node.is_int else self._unaliased(node).unnest()

    def _unaliased(self, node: exp.Expr) -> exp.Expr:
        named = {part.alias.lower(): part.this for part in self.select.expressions if isinstance(part, exp.Alias)}
        return (
            node.transform(
                lambda part: (
                    named.get(part.name.lower(), part).copy()
                    if isinstance(part, exp.Column) and not part.table
                    else part
                )
            )
            if named
            else node
        )

    def query(self) -> Json:
        if self.aggregates and self.group:
            query = self._for_each_thing() or self._grouped()
        elif self.aggregates:
            query = self._extreme_row() or self._grouped()
        else:
            query = self._things()
        if self.select.args.get("distinct") or (self.group and not self.aggregates):
            query["distinct"] = True
        return limited(query, self.select)

    def _sees(self, alias: str, refs: list[Ref]) -> bool:
        """Whether each row of a table has one value of each of these columns."""
        return all(any(self.joins.sees_one(alias, [own]) for own, _ in self.joins.equals(ref)) for ref in refs)

    def _root(self, refs: list[Ref], every_row: bool) -> str:
        """The table that sees one value of each column and, where repeats count, has a row for each joined row."""
        joins = self.joins

        def faults(alias: str) -> tuple[int, ...]:
            routes = joins.routes(alias)
            across = [
                ref
                for ref in refs
                if not any(own in routes and all(edge.link for edge in routes[own]) for own, _ in joins.equals(ref))
            ]
            repeats = every_row and not joins.sees_one(alias, joins.tables, by_links=False)
            return len(across), repeats, not self._sees(alias, refs)

        return min(dict.fromkeys([*(alias for alias, _ in refs), *joins.tables]), key=faults)

    def _start(self, root: str) -> tuple[Tree, Json]:
        tree = Tree(self.joins, root, self.convert)
        return tree, restricted({"of": self.database.types[self.joins.tables[root]]}, tree.where(root))

    def _finish(self, query: Json, read: Read) -> Json:
        query["show"] = [read(node) for node in self.shown]
        order = [(read(key), descending) for key, descending in self.order]
        if order := [(key, descending) for key, descending in order if isinstance(key, dict)]:
            query["order"] = [key | ({"descending": True} if descending else {}) for key, descending in order]
        if not all(isinstance(value, dict) for value in query["show"]):
            raise Unconvertible("shows a constant")
        return query

    def _things(self) -> Json:
        limit = self.select.args.get("limit")
        every_row = limit is not None and limit.expression.name != "1" and not self.group
        tree, query = self._start(self._root(self.bare, every_row and not self.select.args.get("distinct")))

        def read(node: exp.Expr) -> Json:
            return tree.value(node, tree.root)  # type: ignore[no-any-return]

        return self._finish(
            restricted(query, joined("all", [tree.condition(node, read) for node in self.having])), read
        )

    def _extreme_row(self) -> Json | None:
        """Beside a lone MIN or MAX, SQLite shows the other columns of the row that has it."""
        extreme = self.aggregates[0]
        if not self.bare or len(self.aggregates) > 1 or not isinstance(extreme, exp.Min | exp.Max):
            return None
        tree, query = self._start(self._root([*self.bare, *self.joins.refs([extreme])], every_row=False))
        self.order = [(extreme.this, isinstance(extreme, exp.Max))]
        query = self._finish(
            query, lambda node: tree.value(node, tree.root, lambda own: tree.value(own.this, tree.root))
        )
        return query | {"limit": 1}

    def _counts_repeats(self) -> bool:
        return any(not isinstance(node, exp.Min | exp.Max) and not node.find(exp.Distinct) for node in self.aggregates)

    def _aggregate(self, node: exp.Expr, tree: Tree, alias: str) -> Json:
        """Across the rows of one table."""
        if type(node) not in AGGREGATES:
            raise Unconvertible(f"has no form for {node.key}")
        name, inner = AGGREGATES[type(node)], node.this
        if name == "count" and (inner is None or isinstance(inner, exp.Star | exp.Literal)):
            return {"aggregate": name}
        distinct = isinstance(inner, exp.Distinct)
        if distinct and name in ("sum", "average"):
            raise Unconvertible(f"has no form for the {name} of distinct values")
        value = tree.value(inner.expressions[0] if distinct else inner, alias)
        if not isinstance(value, dict):
            return {"aggregate": name}
        if name != "count" or distinct:
            return {"aggregate": name} | value
        ref = self.joins.ref(inner.unnest())
        filled = ref is not None and self.database.is_filled(self.joins.tables[ref[0]], self.joins.relation(ref))
        return {"aggregate": name} | ({} if filled else {"where": value | {"has": True}})

    def _grouped_things(self) -> list[str]:
        """The tables of which each group is one row."""
        keys = [self.joins.ref(key) for key in self.group]
        equal = [own for key in keys if key for own in self.joins.equals(key)]
        return [
            alias
            for alias, table in self.joins.tables.items()
            if self.database.identify(table, {column for own, column in equal if own == alias})
        ]

    def _for_each_thing(self) -> Json | None:
        """Groups that are the rows of one table become those things, with aggregates along a path."""
        joins = self.joins
        rows = self._root(joins.refs(self.aggregates), self._counts_repeats())
        for alias in self._grouped_things():
            route = joins.routes(alias).get(rows)
            leads_down = route and all(edge.backwards for edge in route) and joins.sees_one(rows, [alias])
            if leads_down and self._sees(alias, [*self.bare, *joins.refs(self.group)]):
                break
        else:
            return None
        tree, query = self._start(alias)
        over = tree.path(alias, rows)

        def read(node: exp.Expr) -> Json:
            return tree.value(node, alias, lambda own: self._aggregate(own, tree, rows) | {"over": over})  # type: ignore[no-any-return]

        return self._finish(
            restricted(query, joined("all", [tree.condition(node, read) for node in self.having])), read
        )

    def _grouped(self) -> Json:
        refs = [*self.joins.refs(self.aggregates), *self.joins.refs(self.group), *self.bare]
        tree, query = self._start(self._root(refs, self._counts_repeats()))

        def read(node: exp.Expr) -> Json:
            return tree.value(node, tree.root, lambda own: self._aggregate(own, tree, tree.root))  # type: ignore[no-any-return]

        # A column that is neither grouped nor aggregated means something only if the group settles it: as a key, then.
        keys = [*(read(key) for key in self.group), *(tree.column(ref, tree.root) for ref in self.bare)]
        if keys := [key for at, key in enumerate(keys) if key not in keys[:at]]:
            query["group"] = keys
        query = restricted(query, joined("all", [tree.condition(node, read) for node in self.having]), "having")
        return self._finish(query, read)
