"""Checking the facts and texts that a caller gives to an edit."""

from collections.abc import Mapping

from walktalk.errors import WalktalkError
from walktalk.graph.build import Qualified, Value
from walktalk.graph.details import DECLARED_KINDS
from walktalk.graph.graph import REVERSE
from walktalk.graph.strings import tidy


def tidied(statement: object) -> Qualified:
    """A checked statement, with a `~` relation turned round, and a tuple of values for each qualifier."""
    cells = list(statement) if isinstance(statement, (tuple, list)) else []
    kind = exact = ""
    if isinstance(statement, Qualified):
        cells, kind, exact = cells[:5], statement.kind, statement.exact
    qualifiers = cells.pop() if cells and isinstance(cells[-1], Mapping) else {}
    plain = [*cells, *qualifiers, *(() if isinstance(statement, Qualified) else qualifiers.values())]
    if len(cells) not in (3, 4) or not all(isinstance(cell, (str, int, float)) and cell == cell for cell in plain):
        raise WalktalkError(
            f"a fact is (head, relation, tail), and then perhaps its source and a dict of qualifiers; not {statement!r}"
        )
    head, relation, tail, source = map(_text, (*cells, "")[:4])
    bare = relation.lstrip(REVERSE)
    if not (head and bare and tail):
        raise WalktalkError(f"the fact {statement!r} has an empty cell")
    head, tail = (tail, head) if (len(relation) - len(bare)) % 2 else (head, tail)
    named = {_text(name): values for name, given in qualifiers.items() if (values := _values(given))}
    for value in (Value(tail, kind, exact), *(value for values in named.values() for value in values)):
        check_texts(*value)
        if value.kind not in DECLARED_KINDS:
            raise WalktalkError(f"the fact {statement!r} has a value of the unknown kind {value.kind!r}")
    return Qualified(head, bare, tail, " ".join(source.split("\n")), named, kind, exact)


def _values(given: object) -> tuple[Value, ...]:
    several = given if isinstance(given, list | tuple) and not isinstance(given, Value) else [given]
    values = (one if isinstance(one, Value) else Value(_text(one)) for one in several)
    return tuple(value for value in values if value.text)


def _text(cell: object) -> str:
    return tidy(str(cell).lower() if isinstance(cell, bool) else str(cell)).encode(errors="replace").decode()


def check_texts(*texts: object) -> None:
    """Refuse now what could not be stored later, such as half of a surrogate pair."""
    for text in texts:
        if not isinstance(text, str) or text.encode(errors="replace").decode() != text:
            raise WalktalkError(f"{text!r} is not valid Unicode text")
