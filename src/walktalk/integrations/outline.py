"""A schema cut down for a language model's context: what it needs to write a query, and nothing that is empty."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from walktalk.errors import WalktalkError
from walktalk.query.names import nearest, quoted

MOST_TYPES = 200
MOST_PROPERTIES = 300  # in one outline
LONGEST_EXAMPLE = 60  # characters


def outline(schema: Mapping[str, Any], names: Sequence[str] | None) -> dict[str, Any]:
    """The types with these names, or all. Of a large schema the types alone, with a note on how to see more."""
    types = {type_["name"]: type_ for type_ in schema["types"]}
    if unknown := [name for name in names or () if name not in types]:
        raise WalktalkError(f"types: unknown type {quoted(unknown[0])}; {nearest(unknown[0], types)}")
    chosen = [types[name] for name in dict.fromkeys(names or types)]
    notes = []
    if len(chosen) > MOST_TYPES:
        notes.append(f"These are the {MOST_TYPES} largest of {len(chosen):,} types.")
        chosen = sorted(chosen, key=lambda type_: -type_["count"])[:MOST_TYPES]
    is_large = len(chosen) > 1 and sum(len(type_["properties"]) for type_ in chosen) > MOST_PROPERTIES
    if is_large:
        notes.append("There are too many properties to list. Call `schema` again with a few `types` to see theirs.")
    elif chosen and (count := len(chosen[0]["properties"])) > MOST_PROPERTIES:
        notes.append(f"These are the {MOST_PROPERTIES} commonest of {count:,} properties.")
    shown = [_type(type_, with_properties=not is_large) for type_ in chosen]
    qualified = {own["name"].lstrip("~") for type_ in shown for own in type_.get("properties", ())}
    statements = [
        _filled(stated | {"qualifiers": [_property(own, 0) for own in stated["qualifiers"]]})
        for stated in schema["statements"]
        if stated["relation"] in qualified
    ]
    return {"types": shown, "statements": statements, "notes": notes}


def _type(type_: Mapping[str, Any], with_properties: bool) -> dict[str, Any]:
    properties = type_["properties"] if with_properties else []
    if len(properties) > MOST_PROPERTIES:
        properties = sorted(properties, key=lambda own: -own["owners"])[:MOST_PROPERTIES]
    described = [_property(own, type_["count"]) for own in properties]
    return _filled({**_named(type_), "count": type_["count"], "properties": described})


def _property(property_: Mapping[str, Any], members: int) -> dict[str, Any]:
    kept = {name: property_[name] for name in ("kind", "unit", "targets", "many", "qualifiers", "note", "doubt")}
    owners = {"owners": property_["owners"]} if property_["owners"] < members else {}
    examples = {"examples": None} if property_["backwards"] else {}  # the type that it leads to has them
    if len(targets := property_["targets"]) > 1 and property_["backwards"]:  # a count would add them all up
        step = json.dumps({"relation": property_["name"], "of": targets[0]}, ensure_ascii=False)
        kept["note"] = f"It reaches several types at once. For one, write the step as {step}. {kept['note']}".strip()
    return _filled(_named(property_) | kept | owners | examples)


def _named(part: Mapping[str, Any]) -> dict[str, Any]:
    """Its name and examples, and its label where that says more than the name."""
    name, label = ("".join(filter(str.isalnum, part[key])).casefold() for key in ("name", "label"))
    examples = [
        cell[: LONGEST_EXAMPLE - 1] + "…" if isinstance(cell, str) and len(cell) > LONGEST_EXAMPLE else cell
        for cell in part["examples"]
    ]
    return {"name": part["name"], "label": part["label"] if label != name else "", "examples": examples}


def _filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value or type(value) is int}
