"""How to read a graph, where its file cannot say."""

from collections.abc import Sequence
from typing import TypedDict

CHOICES = {"dates": ("day-first", "month-first"), "decimal": ("point", "comma")}


class Layout(TypedDict, total=False):
    """Each key is a flag of the commands that read a graph. A column is a heading, or a number from 1; 0 is none."""

    head: str  # the columns of a table of triples
    relation: str
    tail: str
    source_column: str  # where each fact, or each row of a wide table, came from
    wide: bool  # one entity to a row, even with three columns
    id_column: str  # the columns that describe a wide table's or a node table's entity
    name_column: str
    type_column: str
    split: str  # what parts several values in one cell of a wide table
    sheet: str  # the one sheet of a workbook to read
    language: str  # of the labels and texts to prefer in RDF
    encoding: str  # of a text file, such as "cp1250"; by default it is detected
    dates: str  # "day-first" or "month-first", for a column in which 03/04/2020 could be either
    decimal: str  # "point" or "comma", for a column in which 1,200 could be either
    include: Sequence[str]  # the only tables, or `table.column`s, to read; `*` stands for any text
    exclude: Sequence[str]  # tables, columns or `table.column`s to leave out
    strict: bool  # a row that would be skipped is an error
