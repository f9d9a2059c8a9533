"""What a column's heading says about the table that its cells refer to."""

from enum import IntEnum

from walktalk.graph.nouns import singular
from walktalk.read.formats.headings import marks_key, subject, words
from walktalk.read.formats.parts import Nodes
from walktalk.read.table import heading


class Hint(IntEnum):
    """From the weakest to the strongest."""

    NONE = 0
    ABBREVIATED = 1  # `dept_id` and departments
    SAME_KIND = 2  # `parent` and the column's own table
    ROLE = 3  # `SupportRepId` and employees
    SAME_HEADING = 4  # `StuID` and the table whose key that is
    NAMED = 5  # `billing_customer_id` and customers


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_STAFF = _set("employee staff user person agent worker personnel member")  # tables of people who fill roles
_SUPERIORS = _set("manager mgr boss supervisor lead mentor coach report")
_ROLES = _SUPERIORS | _set("rep representative agent owner assignee salesperson head approver creator reviewer")
_SAME_KIND = _SUPERIORS | _set(
    "parent child father mother spouse married partner sibling friend sequel prequel predecessor successor next"
    " previous depend require prerequisite replace replaced related"
)
_ATTRIBUTES = _set("city town county state country birthplace colour color flavour flavor month day season")
_PREPOSITIONS = _set("to by on of with via from")
_COUNTING = _set("num number no nr count total sum max min avg average how")


def hint(table: Nodes, name: str, target: Nodes, to: str, numeric: bool, tables: list[Nodes]) -> Hint | None:
    """How strongly the heading `name` points at `target`, by its column `to` or else its names. None rules it out."""
    said, keyed = subject(name), marks_key(name)
    linking = bool(said) and said[-1] in _PREPOSITIONS
    last = said[-2] if linking and len(said) > 1 else "".join(said[-1:])
    own = (name,) == table.key or name in table.names
    if numeric and not keyed and not linking and _counts(table, name):
        return None
    if own and _names(name, table.type):
        return Hint.NONE
    if to and (to,) != target.key:  # a second column of codes is referred to only by its own heading
        named = heading(name).endswith(heading(to)) and _names(name, target.type)
        return Hint.NAMED if named and target is not table else None

    if _names(name, target.type or target.space) and (target is not table or len(said) > len(words(table.type))):
        if numeric and not (bool(to) and (keyed or heading(name).endswith("id") or _is_lookup(table, name, target))):
            return None
        return Hint.NAMED
    if to and target is not table and heading(name) == heading(to) and said:
        code = keyed or heading(name).endswith("id") or not numeric
        if code and not own:
            return Hint.SAME_HEADING
    if own:
        return Hint.NONE
    if numeric and not to and target.key:
        return None
    if keyed and any(_names(name, other.type) for other in tables if other is not table and other is not target):
        return Hint.NONE  # the key of that table, even if it lacks these rows
    if said[-1:] == ["report"] or (keyed and said == ["lead"]):  # things, unlike "reports to" and "team lead"
        return Hint.NONE
    if (last in _ROLES or said[-1:] == ["by"]) and _is_staff(target) and (target is not table or last in _SUPERIORS):
        return Hint.ROLE
    own_words = [word for text in (table.type, *table.key) for word in subject(text)]
    own_noun = any(last == word or _abbreviates(last, word) for word in own_words)
    qualified = keyed and not _SAME_KIND.isdisjoint(said) and (own_noun or said[0] == "parent")  # `next_stage_id`
    same_kind = last in _SAME_KIND or qualified
    staff_elsewhere = last in _SUPERIORS and not _is_staff(table) and any(map(_is_staff, tables))
    if target is table and same_kind and not staff_elsewhere:  # a department's manager is no department
        return Hint.SAME_KIND
    if target is not table and to and (keyed or linking) and _abbreviates(last, target.type.rpartition(" ")[2]):
        return Hint.ABBREVIATED
    return Hint.NONE


def names_attribute(name: str) -> bool:
    """Whether a heading is one whose values are often also names of people or products, as Paris and Orange are."""
    return not _ATTRIBUTES.isdisjoint(subject(name)[-1:])


def _names(name: str, type_: str) -> bool:
    """Whether a heading ends with a type's name, or a key's heading with that name's last word."""
    said, kind = subject(name), [singular(word) for word in words(type_)]
    endings = {"".join(said[at:]) for at in range(len(said))}
    endings |= {ending.removesuffix("id") for ending in endings}  # customerid
    return bool(kind) and ("".join(kind) in endings or (marks_key(name) and said == kind[-1:] and len(kind) == 2))


def _counts(table: Nodes, name: str) -> bool:
    """Whether a column of numbers says how many, as `rooms` and `num_child` do. A list under a plural refers."""
    found = words(name) or [""]
    plural = singular(found[-1]) != found[-1] and table.columns[name].cells.series("row").is_unique().all()
    return plural or not _COUNTING.isdisjoint(found)


def _is_lookup(table: Nodes, name: str, target: Nodes) -> bool:
    """Whether numbers under a bare noun pick a table's rows: `department` does, and a `rating` of 1 to 5 does not."""
    return bool(target.names) or 2 * len(table.columns[name].distinct()) >= target.entities.height


def _is_staff(table: Nodes) -> bool:
    return table.type.rpartition(" ")[2] in _STAFF


def _abbreviates(short: str, word: str) -> bool:
    """
    >>> _abbreviates("dept", "department"), _abbreviates("ship", "shipper"), _abbreviates("store", "story")
    (True, True, False)
    """
    letters = iter(word)
    return 3 <= len(short) < len(word) and short[:3] == word[:3] and all(letter in letters for letter in short)
