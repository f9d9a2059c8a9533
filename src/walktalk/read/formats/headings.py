"""What a column's heading, or a table's name, says that it holds."""

import re

from walktalk.graph.nouns import singular
from walktalk.read.table import heading

RELATED = "related to"  # the relation of an edge that has none

RELATION = {"relation", "relationship", "predicate", "property", "attribute", "edge", "rel"}
TRIPLE = (
    {"head", "subject", "source", "src", "from", "start", "entity", "entity1", "node1", "subj", "h", "s"},
    RELATION | {"type", "label", "link", "verb", "pred", "r", "p"},
    {"tail", "object", "target", "dst", "to", "end", "value", "entity2", "node2", "obj", "t", "o"},
)
ENTITY = (
    {"id", "identifier", "key", "iri", "uri", "entity", "node"},
    {"name", "label", "title", "displayname"},
    {"type", "class", "kind", "category"},
)
ID = {"id", "identifier", "iri", "uri", "uuid"}
NAME = {"name", "title", "displayname", "fullname"}
ALIASES = {"alias", "aliases", "aka", "alsoknownas", "synonym", "synonyms"}
ROW_SOURCE = ("source", "sources", "sourceurl", "provenance", "citation")
FACT_SOURCE = (*ROW_SOURCE, "reference", "references", "ref", "evidence", "origin", "document", "doc", "url")
KEY_WORDS = {"id", "ids", "code", "key", "no", "nr", "num", "number", "ref", "fk", "uuid", "sku", "isbn"}
NAME_WORDS = {"name", "title", "label"}

# Words of a file's or a sheet's name that say nothing about what its rows are.
_PACKAGING = re.compile(
    r"\d+|v\d+|\w|(?:sheet|table|tabelle|feuil|hoja|book|part)\d*|tbl|data|dataset|export|list|copy|final|file|graph"
    r"|untitled|csv|tsv|output|input|tmp|temp|all|my"
)
_SUFFIXES = ("", "id", "name", "type", "label", "entity", "node")
_INDEX = re.compile(r"|Unnamed: \d+|__index_level_\d+__|index")


def columns_for(cells: list[str], roles: tuple[set[str], ...]) -> list[int | None]:
    """For each role, the column whose heading names it, or None. `head` beats `head id`, and that `head name`.

    Beside `head` or `subject`, a column called `source` is where the fact came from.
    """
    headings = [heading(cell) for cell in cells]
    found: list[int | None] = []
    for role, names in enumerate(roles):
        others = set().union(*roles[:role], *roles[role + 1 :])
        spellings = [names & RELATION] + [
            {name + suffix for name in names if len(name) > 1 or not suffix} - others for suffix in _SUFFIXES
        ]
        spellings.append({f"{owner}{name}" for owner in ("entity", "node") for name in names})
        free = [(at, name) for at, name in enumerate(headings) if at not in found]
        fitting = [at for spelled in spellings for at, name in free if name in spelled]
        if "target" not in headings or {"head", "subject"} & {*headings}:
            fitting.sort(key=lambda at: headings[at] in ROW_SOURCE)
        found.append(fitting[0] if fitting else None)
    return found


def words(text: str) -> list[str]:
    """
    >>> words("managerID"), words("Reports_to")
    (['manager', 'id'], ['reports', 'to'])
    """
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


def stem(text: str) -> str:
    """What a heading or a sheet's name is about.

    >>> stem("company_id"), stem("Companies"), stem("ID")
    ('company', 'company', '')
    """
    return re.sub(r"ies$", "y", "".join(word for word in words(text) if word not in ("id", "ids"))).removesuffix("s")


def is_index(text: str) -> bool:
    """Whether a heading is that of a data frame's row numbers."""
    return bool(_INDEX.fullmatch(text))


def noun(text: str) -> str:
    """A name as people say it, for one thing.

    >>> noun("OrderDetails"), noun("Has_Pet")
    ('order detail', 'has pet')
    """
    *first, last = words(text) or [text]
    return " ".join([*first, singular(last)])


def noun_of_title(title: str) -> str:
    """What the rows of a file or a sheet are, or "" if its name does not say.

    >>> [noun_of_title(title) for title in ("customers_export_2024", "Sheet1", "200_14")]
    ['customer', '', '']
    """
    kept = [word for word in words(title) if not _PACKAGING.fullmatch(word)]
    return noun(" ".join(kept)) if kept else ""


def subject(heading: str) -> list[str]:
    """The singular words of a heading, less those that only mark it as a key or a name.

    >>> subject("SupportRepId"), subject("id_customers"), subject("dept_name"), subject("ID")
    (['support', 'rep'], ['customer'], ['dept'], [])
    """
    found = words(heading)
    while found and found[-1] in KEY_WORDS | NAME_WORDS:
        found.pop()
    return [singular(word) for at, word in enumerate(found) if at or word not in ("id", "fk")]


def marks_key(heading: str) -> bool:
    """Whether a heading says that its cells are keys, as `customer_id` and `Order No` do."""
    found = words(heading) or [""]
    return found[-1] in KEY_WORDS or found[0] in ("id", "fk")
