"""The headings of neo4j-admin and of apoc.export.csv, such as `movieId:ID(Movie){label:Film}`."""

import re
from typing import NamedTuple

_FIELD = re.compile(
    r"(?P<name>.*?)(?::(?P<kind>[A-Za-z_]+)(?P<array>\[\])?"
    r"(?P<before>\{[^{}]*\})?(?:\((?P<space>[^()]*)\))?(?P<after>\{[^{}]*\})?)?",
    re.DOTALL,
)
_LABEL_OPTION = re.compile(r"""[{,]\s*label\s*:\s*['"]?([^,}'"]*)""", re.IGNORECASE)
_APOC = {"_id": "ID", "_labels": "LABEL", "_start": "START_ID", "_end": "END_ID", "_type": "TYPE"}

# The kind of value that each of Neo4j's types declares. A string often holds a number or a date, so its cells decide.
VALUE_KINDS = {
    **dict.fromkeys(("INT", "INTEGER", "LONG", "FLOAT", "DOUBLE", "BYTE", "SHORT"), "number"),
    **dict.fromkeys(("DATE", "DATETIME", "LOCALDATETIME"), "date"),
    **dict.fromkeys(("CHAR", "POINT", "TIME", "LOCALTIME"), "text"),
    "BOOLEAN": "truth",
    "DURATION": "duration",
}
_KINDS = {*_APOC.values(), *VALUE_KINDS, "IGNORE", "STRING", "VECTOR"}


class Field(NamedTuple):
    name: str
    kind: str = ""
    array: bool = False
    space: str = ""  # within which an id is unique
    label: str = ""  # that an id column gives every node

    @property
    def is_apoc(self) -> bool:
        return self.name.lower() in _APOC


def parse_field(text: str) -> Field:
    """
    >>> [tuple(parse_field(text)) for text in ("id:ID(Movie){label:Film}", "genres:string[]", "dc:title")]
    [('id', 'ID', False, 'Movie', 'Film'), ('genres', 'STRING', True, '', ''), ('dc:title', '', False, '', '')]
    """
    found = _FIELD.fullmatch(text) if len(text) < 500 else None
    if found and found["name"].lower() in _APOC:
        return Field(found["name"], _APOC[found["name"].lower()])
    if not found or (kind := (found["kind"] or "").upper()) not in _KINDS:
        return Field(text)
    label = _LABEL_OPTION.search(found["before"] or found["after"] or "")
    return Field(
        found["name"] or f":{kind}", kind, bool(found["array"]), found["space"] or "", label[1].strip() if label else ""
    )


def places(fields: list[Field], kind: str) -> list[int]:
    """The columns of one kind. Beside neo4j-admin's `:ID`, APOC's `_id` is an ordinary property, and so on."""
    found = [at for at, field in enumerate(fields) if field.kind == kind]
    return [at for at in found if not fields[at].is_apoc] or found[:1]


def holds_nodes(fields: list[Field]) -> bool:
    """MongoDB has an `_id` too, but no labels."""
    ids = places(fields, "ID")
    return bool(ids) and (not fields[ids[0]].is_apoc or bool(places(fields, "LABEL")))


def holds_relationships(fields: list[Field]) -> bool:
    return bool(places(fields, "START_ID") and places(fields, "END_ID"))
