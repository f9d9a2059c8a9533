"""A folder of tables. neo4j-admin and APOC may keep a table's header in a file of its own."""

import re
from dataclasses import dataclass
from pathlib import Path

from walktalk.read.files import lines, read_text

_HEADER = re.compile(r"[-_. ]headers?(?![a-z])|^headers?[-_. ]", re.IGNORECASE)


@dataclass(frozen=True)
class Folder:
    path: Path
    files: list[Path]

    def __str__(self) -> str:
        return str(self.path)

    def tables(self, encoding: str | None = None) -> list[tuple[Path, str, str]]:
        """Each table's file, title and header apart. `movies-header.csv` heads `movies.csv` and `movies-part2.csv`."""
        named = (path for path in self.files if _HEADER.search(path.name) and path.suffix.lower() != ".parquet")
        texts = {path: lines(read_text(path, encoding).strip("\r\n")) for path in named}
        headers = {path: text[0] for path, text in texts.items() if len(text) == 1}
        found = []
        for path in (path for path in self.files if path not in headers):
            fitting = (header for header in headers if _letters(path).startswith(_letters(header)))
            header = max(fitting, key=lambda header: len(_letters(header)), default=path)
            found.append((path, title_of(header), headers.get(header, "")))
        return found


def title_of(path: Path) -> str:
    return Path(_HEADER.sub("", re.sub(r"\.gz$", "", path.name, flags=re.IGNORECASE))).stem


def _letters(path: Path) -> str:
    return re.sub(r"[\W_]", "", title_of(path).lower())
