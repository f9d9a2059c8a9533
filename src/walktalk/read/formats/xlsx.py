"""The XML inside an xlsx file, read as a stream: only the cells that exist cost anything.

This is done here because each library lacks something that decides what a sheet says (number formats, merged ranges,
hidden columns, whether a formula has a result), or fills the whole rectangle around the cells that it finds.
"""

import posixpath
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from xml.parsers import expat

from walktalk.graph.memory import reserve
from walktalk.read.files import check_size
from walktalk.read.formats.cells import MAX_DEPTH, TOO_DEEP
from walktalk.read.formats.expansion import Allowance

Attributes = dict[str, str]
_PLACE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,9})")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")  # how Excel writes a character that XML cannot hold
_COUNTED = 10_000  # cells that are counted against the memory at a time
_YES = ("1", "true")


class Cell(NamedTuple):
    row: int  # from 1, like the column
    column: int
    type: str  # "n" a number, "s" text, "b" a truth value, "d" a date in ISO 8601, "e" an error
    value: str  # as saved; empty for a formula with no result
    number_format: str | int  # a code, or the number of a built-in format
    formula: bool


class Range(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


class Tab(NamedTuple):
    """A sheet's entry in the workbook."""

    name: str
    hidden: bool
    part: str  # its file in the archive


@dataclass
class Sheet:
    cells: list[Cell] = field(default_factory=list)
    merged: list[Range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)


class Workbook:
    """Raises `ValueError`, `LookupError` or `ExpatError` where the file is damaged."""

    def __init__(self, archive: zipfile.ZipFile, allowance: Allowance) -> None:
        self._archive, self._allowance = archive, allowance
        self._members = {info.filename.lower().replace("\\", "/").lstrip("/"): info for info in archive.infolist()}
        main = min((name for name in self._members if name.endswith("workbook.xml")), key=len)
        folder, name = posixpath.split(main)
        links = self._elements(posixpath.join(folder, "_rels", name + ".rels"), "Relationship")["Relationship"]
        parts = {link["Id"]: posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/") for link in links}
        by_type = {link["Type"].rpartition("/")[2]: parts[link["Id"]] for link in links}

        found = self._elements(main, "sheet", "workbookPr", "calcPr")
        self.tabs = [
            Tab(_unescaped(sheet["name"]), sheet.get("state", "visible") != "visible", parts[link])
            for sheet in found["sheet"]
            if (link := next((value for key, value in sheet.items() if key.endswith(":id")), ""))
        ]
        self.counts_from_1904 = any(settings.get("date1904") in _YES for settings in found["workbookPr"])
        # Set by programs that write formulas without working them out. Excel removes it when it saves.
        self.awaits_calculation = any(settings.get("fullCalcOnLoad") in _YES for settings in found["calcPr"])
        self._strings = self._shared_strings(by_type.get("sharedStrings", ""))
        self._formats = self._number_formats(by_type.get("styles", ""))

    def sheet(self, tab: Tab) -> Sheet:
        sheet, formats = Sheet(), self._formats
        row = column = 0
        cell: Attributes = {}
        value: list[str] = []
        formula = phonetic = False

        def start(tag: str, attributes: Attributes) -> None:
            nonlocal row, column, cell, formula, phonetic
            if tag == "c":
                cell, formula = attributes, False
                value.clear()
                row, column = _place(cell["r"]) if "r" in cell else (row, column + 1)
            elif tag == "row":
                row, column = int(attributes.get("r", row + 1)), 0
            elif tag == "f":
                formula = True
            elif tag == "rPh":
                phonetic = True
            elif tag == "mergeCell":
                corners = [_place(corner) for corner in attributes["ref"].split(":")]
                (top, bottom), (left, right) = (sorted(ends) for ends in zip(corners[0], corners[-1], strict=True))
                sheet.merged.append(Range(top, left, bottom, right))
            elif tag == "col" and (attributes.get("hidden") in _YES or float(attributes.get("width") or 1) == 0):
                sheet.hidden_columns.append(range(int(attributes["min"]), int(attributes["max"]) + 1))

        def end(tag: str, text: str) -> None:
            nonlocal phonetic
            if tag == "v" or (tag == "t" and not phonetic):
                value.append(text)
            elif tag == "rPh":
                phonetic = False
            elif tag == "c":
                kind, saved = cell.get("t", "n"), "".join(value)
                if kind == "s" and saved:
                    saved = self._strings[int(saved)]
                    self._allowance.count_bytes(len(saved))  # it is stored once, but each use becomes a copy
                elif kind in ("str", "inlineStr"):
                    kind, saved = "s", _unescaped(saved)
                # A formula may give an empty text, which is a result like any other.
                if saved.strip() or (formula and not (kind == "s" and value)):
                    sheet.cells.append(Cell(row, column, kind, saved, formats.get(cell.get("s", "0"), 0), formula))
                    if not len(sheet.cells) % _COUNTED:
                        reserve(_COUNTED, "cells of a workbook")

        self._parse(tab.part, start, end)
        return sheet

    def _shared_strings(self, part: str) -> list[str]:
        strings: list[str] = []
        runs: list[str] = []
        before_phonetic = 0

        def start(tag: str, attributes: Attributes) -> None:
            nonlocal before_phonetic
            if tag == "rPh":  # how to pronounce Japanese text, and no part of it
                before_phonetic = len(runs)

        def end(tag: str, text: str) -> None:
            if tag == "t":
                runs.append(text)
            elif tag == "rPh":
                del runs[before_phonetic:]
            elif tag == "si":
                strings.append(_unescaped("".join(runs)))
                runs.clear()

        if part.lower() in self._members:
            self._parse(part, start, end)
        return strings

    def _number_formats(self, part: str) -> dict[str, str | int]:
        """Each cell style's format, by the style's number as cells write it."""
        codes: dict[int, str] = {}
        styles: list[int] = []
        section = ""

        def start(tag: str, attributes: Attributes) -> None:
            nonlocal section
            if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
                section = tag
            elif (section, tag) == ("numFmts", "numFmt"):
                codes[int(attributes["numFmtId"])] = _unescaped(attributes.get("formatCode", ""))
            elif (section, tag) == ("cellXfs", "xf"):
                styles.append(int(attributes.get("numFmtId", 0)))

        if part.lower() in self._members:
            self._parse(part, start)
        return {str(style): codes.get(number, number) for style, number in enumerate(styles)}

    def _elements(self, part: str, *tags: str) -> dict[str, list[Attributes]]:
        found: dict[str, list[Attributes]] = {tag: [] for tag in tags}
        self._parse(part, lambda tag, attributes: found[tag].append(attributes) if tag in found else None)
        return found

    def _parse(
        self,
        part: str,
        start: Callable[[str, Attributes], None],
        end: Callable[[str, str], None] = lambda tag, text: None,
    ) -> None:
        """Call `start` and `end` for each element, with its tag's local name. `end` gets the element's text."""
        if (member := self._members.get(part.lower())) is None:
            raise ValueError(f"it lacks {part}")
        self._allowance.count_bytes(member.file_size)  # zipfile unpacks no more than is declared
        check_size(self._allowance.name, self._allowance.bytes)
        reserve(member.file_size, "bytes to parse at once")
        texts: list[str] = []
        depth = 0

        def opened(tag: str, attributes: Attributes) -> None:
            nonlocal depth
            if (depth := depth + 1) > MAX_DEPTH:
                raise ValueError(f"its XML is {TOO_DEEP}")
            texts.clear()
            start(tag.rpartition(":")[2] if ":" in tag else tag, attributes)

        def closed(tag: str) -> None:
            nonlocal depth
            depth -= 1
            end(tag.rpartition(":")[2] if ":" in tag else tag, "".join(texts))
            texts.clear()

        def refuse_doctype(*_: object) -> None:
            raise ValueError("its XML has a DOCTYPE, which no spreadsheet writes")

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = opened, closed, texts.append
        parser.StartDoctypeDeclHandler = refuse_doctype
        with self._archive.open(member) as file:
            while piece := file.read(1 << 22):
                parser.Parse(piece)
        parser.Parse(b"", True)


def _place(reference: str) -> tuple[int, int]:
    """
    >>> _place("AB12")
    (12, 28)
    """
    if not (found := _PLACE.fullmatch(reference)):
        raise ValueError(f"{reference[:20]!r} is no cell's address")
    return int(found[2]), _column_number(found[1])


@lru_cache(maxsize=4096)
def _column_number(letters: str) -> int:
    return sum(26**power * (ord(letter) - 64) for power, letter in enumerate(reversed(letters.upper())))


def column_letters(number: int) -> str:
    """
    >>> column_letters(28)
    'AB'
    """
    return column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number > 0 else ""


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text.replace("\r\n", "\n")
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text).replace("\r", "").replace("\0", "")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji is escaped in two halves
