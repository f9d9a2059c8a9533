"""JSON, JSON Lines, and the same shapes as Python objects."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from walktalk.errors import WalktalkError
from walktalk.read.formats.cells import TOO_DEEP, TooDeep, cell
from walktalk.read.formats.grid import Grid, NoTable, Origin
from walktalk.read.formats.headings import TRIPLE, columns_for
from walktalk.read.formats.networks import (
    from_apoc,
    from_elements,
    from_node_link,
    holds_apoc,
    holds_elements,
    holds_node_link,
)
from walktalk.read.formats.records import JsonNumber, holds_vector, records_grid
from walktalk.read.formats.vectors import report
from walktalk.read.kdconv import holds_kdconv, kdconv_facts
from walktalk.read.layout import Layout
from walktalk.read.table import heading

_START = re.compile(r'\s*(?:[\[{]\s*)*(?:[\[{]\s*(?:[\r\n]|\Z|[\]}]\s*\Z)|[\[{]\s*"|\[\s*\[\s*-?\d|\[\s*-?[\d.]+\s*,)')
_GAP = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(parse_int=JsonNumber, parse_float=JsonNumber, parse_constant=lambda _: None)
_HEADERS = (["head", "relation", "tail"], ["subject", "predicate", "object"], ["source", "relation", "target"])
_LISTS = ("triples", "facts", "statements", "edges", "links", "relations", "relationships", "entities", "nodes")
_WRAPPERS = ("data", "items", "results", "result", "records", "rows", "value", "values", "entries", "list", "docs")
_EXPECTED = "expected [head, relation, tail] lists, objects, or nodes and links"


def holds_json(path: Path, text: str) -> bool:
    named = path.name.lower().removesuffix(".gz").endswith((".json", ".jsonl", ".ndjson", ".cyjs"))
    return bool(_START.match(text, 0, 10_000)) or (named and bool(re.search(r'[\[{]\s*["\']', text[:10_000])))


def read_json(path: Path, text: str, layout: Layout, title: str = "") -> list[Grid]:
    """One value, or one after another. `title` names the type of records that are in no named list."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    values: list[Any] = []
    lines, line, last, at = [], 1, 0, 0
    while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, last = line + text.count("\n", last, at), at
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            where = line if values and not text[last + 1 : last + 2].isspace() else error.lineno
            raise WalktalkError(f"{path}, line {where}: not valid JSON: {error.msg.removesuffix(' at')}") from error
        except RecursionError:
            raise WalktalkError(f"{path}, line {line}: {TOO_DEEP}") from None
        values.append(value)
        lines.append(line)
    try:
        if len(values) == 1:
            return from_value(Origin(str(path), "JSON", "item", title), values[0], layout)
        return _from_items(Origin(str(path), "JSON Lines", title=title), values, lines, layout)
    except TooDeep as error:
        raise WalktalkError(f"{path}: {error}") from error


def from_value(origin: Origin, value: Any, layout: Layout) -> list[Grid]:
    if isinstance(value, list):
        alone = origin.format == "JSON" and value and not isinstance(value[0], list | dict | None)
        return _from_items(origin, [value] if alone else value, None, layout)
    if not isinstance(value, Mapping) or not value:
        raise NoTable(f"{origin.name} holds no facts: {_EXPECTED}")
    for inner in (value, value.get("elements"), value.get("graph")):
        if holds_node_link(inner):
            return from_node_link(origin, inner, layout, directed=value.get("directed") is not False)
    if holds_elements(value.get("elements")):
        return from_elements(origin, value["elements"], layout)
    if holds_kdconv(value):
        try:
            facts = list(kdconv_facts(value, layout.get("strict", False)))
        except WalktalkError as error:
            raise WalktalkError(f"{origin.name}: {error}") from error
        return _from_items(replace(origin, format="KdConv's JSON"), facts, None, {})
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [_from_lists(origin, [value["columns"], *value["data"]], range(len(value["data"]) + 1), headed=True)]
    tables = {key: rows for key, rows in value.items() if isinstance(rows, list) and rows and _is_row(rows[0])}
    if tables and not holds_apoc([value]) and "messages" not in tables:
        tables = {key: rows for key, rows in tables.items() if key in _LISTS} or tables
        parts = ((_origin_of_list(origin, key, alone=len(tables) == 1), rows) for key, rows in tables.items())
        return [grid for part, rows in parts for grid in _from_items(part, rows, None, layout)]
    if all(isinstance(item, list) for item in value.values()) and len(set(map(len, value.values()))) == 1 < len(value):
        rows = [list(value), *zip(*value.values(), strict=True)]
        return [_from_lists(origin, rows, range(len(rows)), headed=True)]
    if all(isinstance(item, Mapping) for item in value.values()):
        columns = list(value.values())
        if len(columns) > 1 and all(list(map(str, keys)) == list(map(str, range(len(keys)))) for keys in columns):
            return from_value(origin, {key: list(cells.values()) for key, cells in value.items()}, layout)  # by pandas
        if None in columns_for([cell(key) for key in value], TRIPLE):
            return [records_grid(origin, [{":ID": key, **record} for key, record in value.items()])]
    return _from_items(origin, [value], None, layout)


def _origin_of_list(origin: Origin, key: object, alone: bool) -> Origin:
    """A list's name is its records' type. One that is only a wrapper, as `data`, leaves that to the file's name."""
    title = origin.title if alone and cell(key).lower() in _WRAPPERS else cell(key)
    return replace(origin, name=f"{origin.name}, {key!r}", title=title)


def _is_row(item: object) -> bool:
    return isinstance(item, list | tuple | Mapping | np.ndarray)


def _from_items(origin: Origin, items: Sequence[Any], lines: Sequence[int] | None, layout: Layout) -> list[Grid]:
    if not items:
        raise NoTable(f"{origin.name} holds no facts: {_EXPECTED}")
    lines, keyed = lines or range(1, len(items) + 1), isinstance(items[0], Mapping)
    for line, item in zip(lines, items, strict=True):
        if not _is_row(item) or isinstance(item, Mapping) != keyed:
            like = "an object, like the first" if keyed else "a list of head, relation and tail"
            raise WalktalkError(f"{origin.at(line)}: expected {like}")
    if not keyed:
        header = [heading(text) if isinstance(text, str) else "" for text in items[0][:3]] in _HEADERS
        named = any(not str(layout.get(key, 0)).isdecimal() for key in ("head", "relation", "tail", "name_column"))
        return [_from_lists(origin, items, lines, header or named or layout.get("wide", False))]
    if isinstance(items[0].get("messages"), list):
        raise WalktalkError(f"{origin.name} holds dialogues, and not a graph")
    if holds_elements(items):
        return from_elements(origin, items, layout)
    return from_apoc(origin, items, lines) if holds_apoc(items) else [records_grid(origin, items, lines)]


def _from_lists(origin: Origin, rows: Sequence[Any], lines: Sequence[int], headed: bool) -> Grid:
    if not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        raise WalktalkError(f"{origin.name}: every row must be a list")
    origin.check_size(len(rows), width := max(map(len, rows)))
    columns, vectors = [], []
    for at in range(width):
        values = [row[at] if at < len(row) else None for row in rows]
        long = [holds_vector(value) for value in values]
        columns.append(["" if drop else cell(value) for value, drop in zip(values, long, strict=True)])
        vectors += [columns[-1][0] if headed else f"lists in column {at + 1}"] * any(long)
    frame = pl.DataFrame([pl.Series(str(at), texts, pl.String) for at, texts in enumerate(columns)])
    return replace(Grid.of_columns(origin, None, frame, lines), headed=headed, note=report(origin.name, vectors))
