"""The one graph that a source's tables make."""

import logging
from collections import defaultdict

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.build import Conventions, Entity, from_columns
from walktalk.graph.graph import Graph, relation_key
from walktalk.graph.labels import spoken
from walktalk.graph.values import looks_like_value
from walktalk.read.formats.cells import SEVERAL
from walktalk.read.formats.grid import Origin
from walktalk.read.formats.junctions import direct_link, ends_of
from walktalk.read.formats.keys import link_tables
from walktalk.read.formats.letter_case import usual_spellings
from walktalk.read.formats.parts import Links, Nodes, Reference
from walktalk.read.formats.rows import identify_rows
from walktalk.read.layout import Layout

log = logging.getLogger(__name__)

_NO_FACTS = pl.DataFrame(schema=dict.fromkeys(("head", "relation", "tail", "source"), pl.String))
_STATEMENTS_PER_TABLE = 2**32


def assemble(parts: list[Links | Nodes], layout: Layout) -> Graph:
    """Link the tables, and index their facts. Each table's note gains its type, relations and links."""
    tables = [part for part in parts if isinstance(part, Nodes)]
    link_tables(tables)
    identify_rows(tables)
    prefix = _prefixes(tables)
    for table in tables:
        if start := f"{table.space}/" if table.prefixed else prefix[table.space]:
            name = pl.col("name").replace("", None).fill_null(pl.col("id"))
            table.entities = table.entities.with_columns(id=start + pl.col("id"), name=name)
    made = _Facts(_described(tables))
    for number, part in enumerate(parts):
        if isinstance(part, Links):
            made.add_links(part, number, prefix, bool(tables))
    for table in tables:
        made.add_columns(table)
    for table in tables:
        made.add_direct_link(table)

    facts = pl.concat(made.facts, how="diagonal")
    attributes = pl.concat(made.attributes, how="diagonal")
    spelled = usual_spellings(pl.concat([facts["relation"], attributes["relation"]]), made.headings())
    respell = pl.col("relation").replace(spelled) if spelled else pl.col("relation")
    declared: dict[str, dict[str, None]] = defaultdict(dict)  # so that an empty table or column is known too
    for table in tables:
        if table.wide:
            declared[table.type] |= dict.fromkeys(spelled.get(name, name) for name in made.relations[table])
        note = table.note
        note["relations"] = {name: spelled.get(relation, relation) for name, relation in note["relations"].items()}
        for link in note["links"]:
            link["relation"] = spelled.get(link["relation"], link["relation"])
    return from_columns(
        facts.with_columns(respell),
        made.entities,
        attributes=attributes.with_columns(respell),
        qualifiers=pl.concat(made.qualifiers) if made.qualifiers else None,
        declared={type_: list(names) for type_, names in declared.items()},
        conventions=Conventions(layout.get("dates"), layout.get("decimal")),
    )


def _prefixes(tables: list[Nodes]) -> dict[str, str]:
    """What the ids of each space start with: its name if two spaces use one id, and else nothing."""
    ids = [table.entities.select("id", space=pl.lit(table.space)) for table in tables if not table.prefixed]
    clash = len(ids) > 1 and not pl.concat(ids).unique()["id"].is_unique().all()
    return defaultdict(str, {table.space: f"{table.space}/" for table in tables if table.space and clash})


def _described(tables: list[Nodes]) -> dict[str, Entity]:
    """The entities by id. A table of entities may say more about a row of another table."""
    found: dict[str, Entity] = {}
    for table in tables:
        value = False if table.wide else None
        rows = table.entities.select("line", "id", "name", "type", "types", "aliases")
        further = {text: tuple(filter(None, text.split(SEVERAL))) for text in rows["types"].unique()}
        for line, id_, name, type_, types, aliases in rows.iter_rows():
            others = tuple(filter(None, aliases.split(SEVERAL))) if aliases else ()
            entity = Entity(name, type_, others, value, further[types])
            if old := found.get(id_):
                retyped = type_ and old.type not in ("", type_) and not table.wide and old.value is None
                if (name and old.name not in ("", name, id_)) or retyped:
                    raise WalktalkError(f"{table.origin.at(line)}: the id {id_!r} already has another name or type")
                main = old.type if table.wide else type_ or old.type
                every = tuple(dict.fromkeys(old.types + entity.types))
                entity = Entity(name or old.name, main or type_, old.aliases + others, old.value, every)
            found[id_] = entity
    return found


class _Facts:
    """Collects the facts, attributes and qualifiers of each table."""

    def __init__(self, entities: dict[str, Entity]):
        self.entities = entities
        self.rows = set(entities)
        self.facts, self.attributes = [_NO_FACTS], [_NO_FACTS.drop("source")]
        self.qualifiers: list[pl.DataFrame] = []
        self.relations: dict[Nodes, list[str]] = defaultdict(list)

    def headings(self) -> list[str]:
        return [name for names in self.relations.values() for name in names]

    def add_links(self, links: Links, number: int, prefix: dict[str, str], described: bool) -> None:
        ends = dict(zip(("head", "tail"), links.spaces or (), strict=False))
        facts = links.facts.with_columns((prefix[space] + pl.col(end)).alias(end) for end, space in ends.items())
        if ends and described:
            _warn_of_strangers(links.origin, facts, self.entities)
        if links.qualifiers is not None:
            statement = pl.col("statement") + number * _STATEMENTS_PER_TABLE
            facts = facts.with_columns(statement)
            self.qualifiers.append(links.qualifiers.with_columns(statement))
        self.facts.append(facts)

    def add_columns(self, table: Nodes) -> None:
        """A column's values are facts, or attributes if they only identify, name or refer to a row."""
        taken = {relation_key(name) for name in table.columns}
        relations: dict[str, str] = {}
        linked: dict[str, Reference] = {}  # by the relation's name: a column's heading names its first link
        for link in table.links:
            name = link.columns[0]
            if len(link.columns) > 1 or name in linked:
                name = _unused(link.target.type if len(link.columns) > 1 else f"{name} {link.target.type}", taken)
            linked[name] = link
        for name, (cells, walked) in table.columns.items():
            relations[name] = name
            if found := linked.get(name):
                self._add_link(table, name, found)
                if table.in_database or not found.by_name:
                    relations[name] = _unused(f"{spoken(name, link=True)} key", taken)  # the heading names the link
                    self._add(self.attributes, table, relations[name], cells)
                if not table.in_database:  # a cell that stands for no row still says something
                    strays = cells.join(found.pairs, on=["row", "text"], how="anti", maintain_order="left")
                    self._add(self.facts, table, name, self._as_nodes(strays))
            elif walked:
                self._add(self.facts, table, name, self._as_nodes(cells))
            else:
                self._add(self.attributes, table, name, cells)
        for name in [name for name in linked if name not in table.columns]:
            self._add_link(table, name, linked[name])
        notes = [_note_of(table, link, name) for name, link in linked.items()]
        table.note |= {"type": table.type} if table.wide else {}
        table.note |= {"relations": relations, "links": notes}

    def add_direct_link(self, table: Nodes) -> None:
        if not (ends := ends_of(table)):
            return
        first, second = ends
        taken = {spoken(name, link=True) for name in self.relations[first.target]}
        if found := direct_link(table, first, second, taken):
            name, pairs = found
            tails = second.target.entities["id"].gather(pairs["tail"])
            facts = pairs.select(row="head", text=tails, source=table.entities["source"].gather(pairs["row"]))
            self._add(self.facts, first.target, name, facts)
            table.note["direct_link"] = f"{first.target.type}, {name}, {second.target.type}"

    def _add_link(self, table: Nodes, relation: str, link: Reference) -> None:
        targets = link.target.entities["id"].gather(link.pairs["target"])
        self._add(self.facts, table, relation, link.pairs.select("row", text=targets))

    def _add(self, frames: list[pl.DataFrame], table: Nodes, relation: str, cells: pl.DataFrame) -> None:
        self.relations[table].append(relation)
        if cells.height:
            rows = table.entities.select("id", "source")[cells["row"]]
            if frames is self.facts and "source" not in cells.columns:
                cells = cells.with_columns(rows["source"])
            cells = cells.with_columns(head=rows["id"], relation=pl.lit(relation))
            frames.append(cells.rename({"text": "tail"}).drop("row"))

    def _as_nodes(self, cells: pl.DataFrame) -> pl.DataFrame:
        """A value's id is its text, in quotes if a row has that id: an age of 2 is not row 2."""
        quoted = {}
        for text in self.rows.intersection(cells["text"].unique().to_list()):
            key = text
            while key in self.rows:
                key = f'"{key}"'
            quoted[text] = key
            self.entities[key] = Entity(text, value=looks_like_value(text))
        return cells.with_columns(pl.col("text").replace(quoted)) if quoted else cells


def _unused(name: str, taken: set[str]) -> str:
    """`name`, or else it with a number, which is then taken too."""
    names = (f"{name} {n}" if n > 1 else name for n in range(1, len(taken) + 2))
    found = next(name for name in names if relation_key(name) not in taken)
    taken.add(relation_key(found))
    return found


def _note_of(table: Nodes, link: Reference, relation: str) -> dict[str, object]:
    filled = min(table.columns[name].cells["row"].n_unique() for name in link.columns)
    return {
        "columns": list(link.columns),
        "table": link.target.origin.title,
        "to": list(link.to),
        "relation": relation,
        "declared": link.declared,
        "dangling": filled - link.pairs["row"].n_unique(),
    }


def _warn_of_strangers(origin: Origin, facts: pl.DataFrame, entities: dict[str, Entity]) -> None:
    ends = pl.concat([facts["head"], facts["tail"]]).unique(maintain_order=True)
    if len(strangers := ends.filter(~ends.is_in(list(entities)))):
        shown = ", ".join(strangers[:5]) + ", ..." * (len(strangers) > 5)
        log.warning("%s: no node has these ids, so they stand as names (%d): %s", origin.name, len(strangers), shown)
