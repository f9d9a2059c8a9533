"""Putting together the JSON of paths and conditions, in their simplest form."""

from collections.abc import Iterable, Sequence
from typing import Any

from walktalk.training.sql.database import Json

_POSITIVE = {"is", "one_of", "above", "below", "at_least", "at_most", "between", "contains", "starts_with", "ends_with"}


def step(written: Json, where: Json | None = None) -> Json | str:
    """A step, as a bare name where that says it all."""
    written = written | ({"where": where} if where else {})
    return written if len(written) > 1 else str(written["relation"])


def joined(word: str, conditions: Iterable[Json | None]) -> Json | None:
    """`all` or `any` of some conditions, flattened and without repeats."""
    flat: list[Json] = []
    for condition in conditions:
        flat.extend(part for part in (condition.get(word, [condition]) if condition else []) if part not in flat)
    if word == "any" and len(flat) > 1 and all(_lists_constants(part, flat[0].get("path")) for part in flat):
        return {
            "path": flat[0]["path"],
            "one_of": [one for part in flat for one in part.get("one_of", [part.get("is")])],
        }
    return {word: flat} if len(flat) > 1 else flat[0] if flat else None


def _lists_constants(condition: Json, path: Any) -> bool:
    shaped = set(condition) in ({"path", "is"}, {"path", "one_of"})
    return shaped and condition["path"] == path and not isinstance(condition.get("is"), dict)


def negated(condition: Json) -> Json:
    rest = {name: value for name, value in condition.items() if name not in ("has", "is")}
    if "has" in condition:
        return rest | {"has": not condition["has"]}
    return rest | {"is_not": condition["is"]} if "is" in condition else {"not": condition}


def some(path: Sequence[Json | str], where: Json | None) -> Json:
    """That a path reaches something which meets a condition. One plain comparison goes at the end of the path."""
    if where is None:
        return {"path": list(path), "has": True}
    others = [value for name, value in where.items() if name != "path"]
    plain = len(others) == 1 and "path" in where and (set(where) & _POSITIVE or where.get("has"))
    if plain and (not isinstance(others[0], dict) or set(others[0]) == {"query"}):
        return where | {"path": [*path, *where["path"]]}
    last: Json = {"relation": path[-1]} if isinstance(path[-1], str) else path[-1]
    return {"path": [*path[:-1], step(last, joined("all", [last.get("where"), where]))], "has": True}


def subquery(query: Json, show: Json | None = None) -> Json:
    """A query as a value: with one column or, by default, its things."""
    rest = {name: value for name, value in query.items() if name not in ("show", "distinct")}
    if "limit" not in rest:
        rest.pop("order", None)
    elif query.get("distinct") and show:
        rest["distinct"] = True
    return {"query": rest | ({"show": [show]} if show else {})}


def restricted(query: Json, condition: Json | None, clause: str = "where") -> Json:
    both = joined("all", [query.get(clause), condition])
    return query | ({clause: both} if both else {})
