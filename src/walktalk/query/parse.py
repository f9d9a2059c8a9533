"""JSON to a `Query`, or an error that names the field."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from walktalk.query.limits import MAX_DEPTH, MAX_SIZE, MAX_TEXT
from walktalk.query.names import nearest, problem, quoted
from walktalk.query.types import ARITHMETIC, COMPARISONS, OBJECT, SCALAR, Condition, Order, Query, Step, Value

_MODEL_OF: dict[str, Any] = {
    **dict.fromkeys(("where", "having", "ask", "all", "any", "not"), Condition),
    **dict.fromkeys(("show", "group", "value", *ARITHMETIC, *COMPARISONS), Value),
    **dict.fromkeys(("path", "over"), Step),
    "order": Order,
    "query": Query,
}
_TOO_DEEP = f"is nested more than {MAX_DEPTH} deep"


def parse(query: Query | Mapping[str, Any] | str) -> Query:
    """Check the shape and size of a query, given as JSON text, as plain values or as a model."""
    given: Any = query.to_json() if isinstance(query, Query) else query
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except RecursionError:
            raise problem("", _TOO_DEEP) from None
        except ValueError as error:
            raise problem("", f"is not JSON ({error})") from None
    if not isinstance(given, Mapping):
        raise problem("", 'must be a JSON object, such as {"of": "film"}')
    _check_size(given)
    try:
        return Query.model_validate(dict(given))
    except ValidationError as error:
        raise _explained(error) from None


def _check_size(query: Mapping[str, Any]) -> None:
    level: list[Any] = [query]
    size = 0
    for _ in range(MAX_DEPTH + 1):
        below: list[Any] = []
        for item in level:
            if isinstance(item, str):
                if len(item) > MAX_TEXT:
                    raise problem("", f"has a text of more than {MAX_TEXT:,} characters")
                if not item.isascii() and item.encode(errors="replace").decode() != item:
                    raise problem("", f"has a text that is not Unicode: {quoted(item)}")
            elif isinstance(item, list | tuple | Mapping):
                size += len(item)
                if size > MAX_SIZE:
                    raise problem("", f"has more than {MAX_SIZE:,} values")
                below.extend(item.values() if isinstance(item, Mapping) else item)
        if not below:
            return
        level = below
    raise problem("", _TOO_DEEP)


def _explained(error: ValidationError) -> Exception:
    first = error.errors()[0]
    place = list(first["loc"])
    if SCALAR in place:
        place = place[: place.index(SCALAR)]
        is_step = len(place) > 1 and place[-2] in ("path", "over")
        message = "must be a relation's name or an object" if is_step else "must be a constant or an object"
    elif "one_of" in place[-3:-2]:
        place, message = place[:-1], "must be a text, a finite number, true or false"
    elif first["type"] == "extra_forbidden":
        name = str(place.pop())
        model = next((_MODEL_OF[part] for part in reversed(place) if isinstance(part, str) and part != OBJECT), Query)
        fields = [field.alias or own for own, field in model.model_fields.items()]
        message = f"unknown field {quoted(name)}; {nearest(name, fields)}"
    elif first["type"] == "model_type":
        message = "must be an object"
    else:
        message = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return problem(".".join(str(part) for part in place if part != OBJECT), message)
