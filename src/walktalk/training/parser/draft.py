"""Writing a form in the notation of docs/worlds.md."""

import re
from dataclasses import dataclass

from walktalk.graph.graph import REVERSE


def identifier(name: str) -> str:
    """A type or a step. Keywords are in capitals, so a name in capitals is set apart too.

    >>> identifier("price"), identifier("~directed by"), identifier("COUNT")
    ('price', '~`directed by`', '`COUNT`')
    """
    bare = name.removeprefix(REVERSE)
    plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", bare) and not bare.isupper()
    return name if plain else f"{REVERSE * (bare != name)}`{bare}`"


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


@dataclass(frozen=True)
class Draft:
    """A query's clauses, each already in the notation."""

    start: str
    where: tuple[str, ...] = ()
    group: str = ""
    having: str = ""
    order: str = ""
    limit: str = ""  # with its keyword: "LIMIT 3" or "NTH 2"
    show: tuple[str, ...] = ()
    distinct: bool = False
    ask: str = ""

    def __str__(self) -> str:
        clauses = [
            self.start,
            self.where and "WHERE " + " AND ".join(self.where),
            self.group and f"GROUP {self.group}",
            self.having and f"HAVING {self.having}",
            self.order and f"ORDER {self.order}",
            self.limit,
            self.show and "SHOW " + ", ".join(self.show),
            self.distinct and "DISTINCT",
            self.ask and f"ASK {self.ask}",
        ]
        return " ".join(clause for clause in clauses if isinstance(clause, str) and clause)
