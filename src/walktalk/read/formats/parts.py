"""What tables give, and the one graph that they make."""

import logging
import re
from collections import defaultdict
from typing import Any, NamedTuple

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.build import Entity, from_columns
from walktalk.graph.graph import Graph
from walktalk.graph.values import looks_like_value
from walktalk.read.formats.cells import SEVERAL
from walktalk.read.formats.grid import Origin
from walktalk.read.formats.headings import stem, words
from walktalk.read.formats.letter_case import with_one_spelling

log = logging.getLogger(__name__)

FACT = ("head", "relation", "tail", "source")
_REFERRING = re.compile(  # a word of a heading whose cells name other rows
    "by|to|with|manager|boss|supervisor|lead|mentor|parents?|child|children|father|mother|spouse|partner|siblings?"
    "|friends?|sequel|prequel|predecessor|successor|next|previous|depends|requires|prerequisites?|replaces|related"
)


class Links(NamedTuple):
    origin: Origin
    note: dict[str, Any]  # for `inspect`
    facts: pl.DataFrame  # of ids
    spaces: tuple[str, str] | None = None  # of the heads and tails, where each should have a node


class Nodes(NamedTuple):
    origin: Origin
    note: dict[str, Any]
    entities: pl.DataFrame  # line, id, name, type, aliases
    properties: list[pl.DataFrame]  # the facts of each column; a tail is a cell's text
    space: str = ""  # within which an id is unique
    rows_refer: bool = False  # whether a cell may give another row's id


def assemble(parts: list[Links | Nodes]) -> Graph:
    tables = [part for part in parts if isinstance(part, Nodes)]
    described = _described(tables)
    clash = len({id_ for space in described.values() for id_ in space}) < sum(map(len, described.values()))
    prefix = defaultdict(str, {space: f"{space}/" for space in described if space and clash})
    entities = {prefix[space] + id_: entity for space, found in described.items() for id_, entity in found.items()}
    if clash:
        names = {prefix[space] + id_: id_ for space, found in described.items() for id_ in found}
        entities = {key: entity._replace(name=entity.name or names[key]) for key, entity in entities.items()}

    facts = [pl.DataFrame(schema=dict.fromkeys(FACT, pl.String))]
    for links in (part for part in parts if isinstance(part, Links)):
        ends = dict(zip(("head", "tail"), links.spaces or (), strict=False))
        facts.append(links.facts.with_columns((prefix[space] + pl.col(end)).alias(end) for end, space in ends.items()))
        if ends and tables:
            _warn_of_strangers(links.origin, facts[-1], entities)
    if any(table.properties for table in tables):
        cells = _Cells(described, prefix, entities)
        facts += [cells.resolved(table, column) for table in tables for column in table.properties]
    return from_columns(with_one_spelling(pl.concat(frame.select(FACT) for frame in facts)), entities)


def _described(tables: list[Nodes]) -> dict[str, dict[str, Entity]]:
    """The entities of each space. Rows with one id are one entity."""
    spaces: dict[str, dict[str, Entity]] = defaultdict(dict)
    for table in tables:
        found = spaces[table.space]
        for line, id_, name, type_, aliases in table.entities.iter_rows():
            entity = Entity(
                name, type_, tuple(filter(None, aliases.split(SEVERAL))), False if table.rows_refer else None
            )
            if old := found.get(id_):
                if (name and old.name not in ("", name)) or (
                    type_ and old.type not in ("", type_) and not table.rows_refer
                ):
                    raise WalktalkError(f"{table.origin.at(line)}: the id {id_!r} already has another name or type")
                entity = Entity(old.name or name, old.type or type_, old.aliases + entity.aliases, old.value)
            found[id_] = entity
    return dict(spaces)


def _warn_of_strangers(origin: Origin, facts: pl.DataFrame, entities: dict[str, Entity]) -> None:
    ends = pl.concat([facts["head"], facts["tail"]]).unique(maintain_order=True)
    if len(strangers := ends.filter(~ends.is_in(list(entities)))):
        shown = ", ".join(strangers[:5]) + ", ..." * (len(strangers) > 5)
        log.warning("%s: no node has these ids, so they stand as names (%d): %s", origin.name, len(strangers), shown)


class _Cells:
    """Gives a cell the id of the entity that it names, or else an id that no entity has."""

    def __init__(self, spaces: dict[str, dict[str, Entity]], prefix: dict[str, str], entities: dict[str, Entity]):
        self.prefix, self.entities = prefix, entities
        rows = [
            (space, id_, e.name or id_, prefix[space] + id_) for space in spaces for id_, e in spaces[space].items()
        ]
        known = pl.DataFrame(rows, dict.fromkeys(("space", "id", "name", "key"), pl.String), orient="row")
        self.by_space = {space: known.filter(space=space).select("key", tail="id") for space in spaces}
        self.by_name = known.select("key", tail="name").unique("tail", keep="none")
        codes = (
            known.filter(~pl.col("id").str.contains(r"^[\d.]+$")).select("key", tail="id").unique("tail", keep="none")
        )
        self.by_code_or_name = pl.concat([codes, self.by_name]).unique("tail", keep="first")
        self.shared = known.filter(pl.col("name").is_duplicated()).select(tail="name").unique()
        self.taken = known.select(tail="key")
        self.rows = set(entities)

    def resolved(self, table: Nodes, facts: pl.DataFrame) -> pl.DataFrame:
        """One column's facts. Numbers name rows only under a heading such as `manager` or `department_id`."""
        heading, texts = facts["relation"][0], facts.select("tail").unique(maintain_order=True)
        sample = texts["tail"].head(200)
        numeric = 2 * sum(map(looks_like_value, sample)) > len(sample)
        refers = any(map(_REFERRING.fullmatch, words(heading)))
        space = stem(heading) if stem(heading) and stem(heading) in self.by_space else table.space if refers else None
        found = []
        if space is not None and table.rows_refer and heading != table.note["columns"].get("id"):
            whole = pl.col("tail").str.replace(r"^(\d+)\.0$", "$1")  # pandas writes 1.0 in a column with gaps
            ids = self.by_space[space].select("key", id=whole).unique("id", keep="none")
            found.append(texts.with_columns(id=whole).join(ids, on="id"))
            found = found * (2 * found[0].height >= texts.height)
        if (refers or not numeric) and heading != table.note["columns"].get("id"):
            found.append(texts.join(self.by_code_or_name if table.rows_refer else self.by_name, on="tail"))
        keys = {text: key for frame in reversed(found) for text, key in frame.select("tail", "key").iter_rows()}
        if (refers or not numeric) and (
            unsure := sorted(set(texts.join(self.shared, on="tail")["tail"]) - keys.keys())
        ):
            log.warning(
                "%s: several rows are called %s, so `%s` links to none of them there. Give an id in its place.",
                table.origin.name,
                ", ".join(unsure[:5]) + ", ..." * (len(unsure) > 5),
                heading,
            )
        for text in texts.join(self.taken, on="tail", how="semi")["tail"].sort():
            if text not in keys:
                key = text
                while key in self.rows:
                    key = f'"{key}"'
                keys[text] = key
                self.entities[key] = Entity(text, value=looks_like_value(text))
        tail = pl.col("tail").replace(keys) if keys else pl.col("tail")
        return facts.with_columns(tail, head=self.prefix[table.space] + pl.col("head"))
