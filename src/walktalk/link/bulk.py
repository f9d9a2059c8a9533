"""The name index of a large graph, a batch of labels at a time.

Most labels are plain: ASCII, with no qualifier, subtitle, article or suffix. Polars gives those the rows that
`label_rows` would, several times quicker. The others go through `label_rows`.
"""

import numpy as np
import polars as pl

from walktalk.graph import Graph, spill
from walktalk.graph.arrays import Ints
from walktalk.graph.batches import Batches
from walktalk.graph.numbering import Numbering
from walktalk.link.index import LONGEST_NAME, SUFFIXES, Form, label_rows, word_weight
from walktalk.link.postings import Postings, Rows
from walktalk.progress import track
from walktalk.text.everyday import ARTICLES, EVERYDAY, FUNCTION

_ROWS = {"label": pl.Int32, "key": pl.String, "value": pl.Float32}
_UNPLAIN = r"[^ -~]|[,;:)&]| - "
_LIGHT = [word for word in {*FUNCTION, *"abcdefghijklmnopqrstuvwxyz"} if word_weight(word) < 1]
_LIGHT_WEIGHT = word_weight("a")


def bulk_postings(graph: Graph) -> tuple[Postings, Postings]:
    """The postings of the forms and of the words."""
    parts = [(graph.names, part, False) for part in spill.slices(graph.size)]
    parts += [(graph.aliases, part, True) for part in spill.slices(len(graph.aliases))]
    with spill.spilling():
        tables = Batches(), Batches()
        for strings, part, are_aliases in track(parts, "indexing names"):
            places = np.arange(part.start, part.stop, dtype=np.int32)
            found = _rows(graph, ~places if are_aliases else places, pl.Series(strings.take(places), dtype=pl.String))
            for table, rows in zip(tables, found, strict=True):
                table.append(rows.sort("label", descending=are_aliases))
        forms, words = (_postings(table, graph) for table in track(tables, "building the index"))
    return forms, words


def _postings(rows: Batches, graph: Graph) -> Postings:
    numbering, columns = Numbering(), [spill.ArrayWriter(dtype) for dtype in (np.int32, np.int32, np.float32)]
    for batch in rows:
        parts = numbering.of(batch["key"]), batch["label"].to_numpy(), batch["value"].to_numpy()
        for column, part in zip(columns, parts, strict=True):
            column.extend(part)
    keys = numbering.packed()
    del numbering
    spill.release_pages()
    key_of, labels, values = (column.finished() for column in columns)
    return Postings.of(keys, key_of, labels, values, graph)


def _rows(graph: Graph, labels: Ints, names: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of forms and of words, in any order."""
    spaced = names.str.to_lowercase().str.replace_all(r"[^a-z0-9 ][^a-z0-9]*| [^a-z0-9]+", " ").str.strip_chars(" ")
    table = pl.DataFrame({"label": labels, "name": names, "spaced": spaced, "words": spaced.str.split(" ")})
    words = pl.col("words").list
    is_plain = table.select(
        ~pl.col("name").str.contains(_UNPLAIN)
        & (pl.col("spaced") != "")
        & (words.len() <= LONGEST_NAME)
        & ~words.first().is_in(list(ARTICLES))
        & ~words.last().is_in(list(SUFFIXES))
    ).to_series()
    others = label_rows(graph, table["label"].filter(~is_plain).to_list())
    forms, shares = (
        pl.concat([plain.cast(pl.Schema(_ROWS)), _as_table(rows)])
        for plain, rows in zip(_plain_rows(table.filter(is_plain)), others, strict=True)
    )
    return forms, shares


def _plain_rows(table: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    full = table.select("label", key=_joined(pl.col("spaced")), value=pl.lit(int(Form.FULL)))
    owners = np.repeat(np.arange(table.height), table["words"].list.len().to_numpy())
    each = pl.DataFrame({"owner": owners, "key": table["words"].explode().head(len(owners))})

    content = each.filter(~pl.col("key").is_in(list(FUNCTION)))
    counts = np.bincount(content["owner"].to_numpy(), minlength=table.height)
    has_initials = (counts >= 3) & (counts <= 5) & table["name"].str.contains("^[A-Z]").to_numpy()
    initials = content.filter(has_initials[content["owner"].to_numpy()]).with_columns(pl.col("key").str.head(1))
    initials = initials.group_by("owner").agg(pl.col("key").str.join(" ")).with_columns(_joined(pl.col("key")))
    initials = initials.filter(initials["key"] != full["key"].gather(initials["owner"]))
    initials = initials.select(table["label"].gather(initials["owner"]), "key", value=pl.lit(int(Form.INITIALS)))

    weights = np.where(each["key"].is_in(_LIGHT).to_numpy(), _LIGHT_WEIGHT, 1.0)
    shares = each.with_columns(value=weights / np.bincount(owners, weights)[owners])
    shares = shares.filter(~pl.col("key").is_in(list(EVERYDAY)), pl.struct("owner", "key").is_first_distinct())
    return pl.concat([full, initials]), shares.select(table["label"].gather(shares["owner"]), "key", "value")


def _joined(spaced: pl.Expr) -> pl.Expr:
    """Words without their spaces, but with a dot between numbers, as `pieces` has it."""
    for _ in range(2):  # matches cannot overlap, as they would in "1 2 3"
        spaced = spaced.str.replace_all("([0-9]) ([0-9])", "${1}.${2}")
    return spaced.str.replace_all(" ", "", literal=True)


def _as_table(rows: Rows) -> pl.DataFrame:
    return pl.DataFrame({"label": np.array(rows.labels), "key": rows.keys, "value": np.array(rows.values)}, _ROWS)
