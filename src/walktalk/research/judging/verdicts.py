"""Filled-in sheets, as people save them."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from walktalk.errors import WalktalkError
from walktalk.read.files import decode, lines, read_bytes
from walktalk.read.formats.grid import Origin
from walktalk.read.formats.sources import grids_of
from walktalk.read.table import PREAMBLE, SEPARATORS, Row, heading, split_rows
from walktalk.research.judging.key import Key, Result

log = logging.getLogger(__name__)

Verdicts = dict[str, Result]  # by row id

_COLUMNS = ("id", "verdict")
_SPELLINGS = {"a": "A", "patha": "A", "b": "B", "pathb": "B"} | dict.fromkeys(["tie", "draw", "equal", "same"], "Tie")
_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_sheets(paths: Sequence[Path], key: Key) -> dict[str, Verdicts]:
    """Each judge's verdicts. A judge is a file, or one sheet of a workbook."""
    judges: dict[str, Verdicts] = {}
    seen: dict[bytes, Path] = {}
    for path in paths:
        if (earlier := seen.get(data := read_bytes(path))) is not None:
            if path.samefile(earlier):
                raise WalktalkError(f"{path} is given twice; each judge counts once")
            raise WalktalkError(f"{path} is a copy of {earlier}. If it is another judge's, put a name in its Notes.")
        seen[data] = path
        found = {origin.name: _verdicts(origin, rows, key) for origin, rows in _tables(path, data)}
        if all(verdicts is None for verdicts in found.values()):
            raise WalktalkError(f"{path} has no header with the columns ID and Verdict, as `judge export` writes")
        if not any(found.values()):
            raise WalktalkError(f"{path} has no verdict: its Verdict column is blank")
        for name, verdicts in found.items():
            if twin := next((other for other in judges if judges[other] == verdicts), None):
                log.warning("%s has the very verdicts of %s; they count as two judges", name, twin)
            judges |= {name: verdicts} if verdicts else {}
    return judges


def _tables(path: Path, data: bytes) -> Iterator[tuple[Origin, list[Row]]]:
    """The header tells a text file's separator. Counting would not: most lines lie inside a conversation's cell."""
    if data.startswith(_OFFICE):
        yield from ((grid.origin, list(grid.numbered())) for grid in grids_of(path, {}, 2))
        return
    text = lines(decode(path, data))
    for separator in SEPARATORS:
        if any(_is_header(line.split(separator)) for line in text[: 10 * PREAMBLE]):
            yield Origin(str(path), "CSV"), list(split_rows(path, enumerate(text, start=1), separator, quoted=True))


def _is_header(cells: list[str]) -> bool:
    return {*map(heading, cells)}.issuperset(_COLUMNS)


def _verdicts(origin: Origin, rows: list[Row], key: Key) -> Verdicts | None:
    """The verdicts in a table, or None if it lacks the judging sheet's header."""
    ids, columns = {heading(id_): id_ for id_ in key.rows}, None
    verdicts: Verdicts = {}
    for line, cells in rows:
        where = origin.at(line)
        if _is_header(cells):
            names = list(map(heading, cells))
            if names.count("verdict") > 1:
                raise WalktalkError(f"{where}: several columns are named Verdict; give each judge a sheet")
            columns = [names.index(name) for name in _COLUMNS]
        elif columns:
            written, verdict = ("".join(cells[at : at + 1]).strip() for at in columns)
            if not verdict:
                continue
            if (id_ := ids.get(heading(written))) is None:
                raise WalktalkError(f"{where}: {_strange(written, key)}")
            if (side := _SPELLINGS.get(heading(normalize("NFKC", verdict)))) is None:
                raise WalktalkError(f"{where}: unknown verdict {verdict[:40]!r}; write A, B or Tie, or leave it blank")
            result: Result = "tie" if side == "Tie" else "win" if side == key.rows[id_].first else "loss"
            if verdicts.setdefault(id_, result) != result:
                raise WalktalkError(f"{where}: {id_} has another verdict further up; give each judge a sheet")
    return verdicts if columns else None


def _strange(id_: str, key: Key) -> str:
    if re.fullmatch(r"[a-z]{6}\d+", heading(id_)) and not heading(id_).startswith(key.export):
        return f"{id_} is of another export than this key, whose ids begin with {key.export}; use that export's key"
    cause = f"the id {id_[:40]!r} is not in the key" if id_ else "a verdict has no id"
    return f"{cause}; ids must stay as exported, such as {next(iter(key.rows))}"
