"""A schema as lines of a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

LONGEST_EXAMPLE = 30  # characters
WIDEST_COLUMN = 32


def schema_in_words(schema: Mapping[str, Any]) -> dict[str, list[str]]:
    """A heading for each type, with a line for each property; then the same for the qualifiers of each relation.

    A link is shown at the type that it leaves, unless a type has nothing else.
    """
    labels = {type_["name"]: type_["label"] for type_ in schema["types"]}
    found = {}
    for type_ in schema["types"]:
        own = [one for one in type_["properties"] if not one["backwards"]] or type_["properties"]
        heading = f"{type_['label']} ({type_['count']:,}{', induced' * type_['induced']})"
        named = [f"e.g. {_examples(type_['examples'])}"] if type_["examples"] else []
        found[heading] = [*named, *_aligned([_row(one, labels, type_["count"]) for one in own])] or ["empty"]
    for stated in schema["statements"]:
        ends = [f"{word} {stated[key]}" for word, key in (("from", "start"), ("until", "end")) if stated[key]]
        heading = f"facts about {stated['relation']}" + f" (holds {', '.join(ends)})" * bool(ends)
        found[heading] = _aligned([_row(one, labels, 0) for one in stated["qualifiers"]])
    return found


def _row(property_: Mapping[str, Any], labels: Mapping[str, str], members: int) -> list[str]:
    """The label, what the property holds, how many of the members have it, and examples."""
    holds = property_["kind"] + f" in {property_['unit']}" * bool(property_["unit"])
    if property_["targets"]:
        holds = "<- " if property_["backwards"] else "-> "
        holds += ", ".join(labels[name] for name in property_["targets"][:3])
    counts = [f"{property_['owners']:,} of {members:,}"] * (property_["owners"] < members) + ["several"] * property_[
        "many"
    ]
    label = "~" * property_["backwards"] + property_["label"]
    return [
        label,
        holds + " (see notes)" * bool(property_["doubt"]),
        ", ".join(counts),
        _examples(property_["examples"]),
    ]


def _examples(cells: Sequence[Any]) -> str:
    texts = [str(cell).lower() if isinstance(cell, bool) else " ".join(str(cell).split()) for cell in cells]
    return " | ".join(text if len(text) <= LONGEST_EXAMPLE else text[: LONGEST_EXAMPLE - 3] + "..." for text in texts)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    return [
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width).rstrip() for row in rows
    ]
