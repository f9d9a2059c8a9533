"""One property's facts as NumPy columns, on which a query filters, orders and computes."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from walktalk.errors import WalktalkError
from walktalk.graph.arrays import Ints, greatest, ranges, run_starts
from walktalk.graph.details import DECLARED_KINDS, Conventions
from walktalk.graph.facts import Facts
from walktalk.graph.kinds.constants import Constant, parse_constant, written
from walktalk.graph.kinds.dates import year_starts
from walktalk.graph.kinds.decide import parse_column, shows_text
from walktalk.graph.kinds.numbers import LARGEST_EXACT, PLAIN
from walktalk.graph.kinds.parsed import Floats, Format, Mask, Parsed, Span, Texts, floats, without_noise
from walktalk.graph.kinds.units import converted
from walktalk.graph.lazy import pl
from walktalk.graph.property import Property
from walktalk.graph.reparse import ParsedCells
from walktalk.graph.spill import slices

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
EXAMPLES = 3
LONGEST_EXAMPLE = 80  # characters
MANY_TEXTS = 2000  # from here on, a sample of the cells can show that a column is text, and an edit parses few
FEW_OWNERS = 16  # finding one owner's edges costs about as much as gathering so many rows
# What a column works out from its cells alone, and so can hand on to the same column of an edited graph.
_READINGS = ("texts", "format", "numbers", "distinct_numbers", "ranks", "_shown", "_lowered", "_cells")
T = TypeVar("T")


class Kept(NamedTuple):
    """What a column has worked out, for the same column of an edited graph. It holds no graph."""

    rows: Mapping[str, Any] = {}  # from `Facts.kept`
    readings: Mapping[str, Any] = {}  # the column's attributes, which are true as long as its cells are the same
    cells: ParsedCells | None = None  # as they were last parsed


@dataclass(frozen=True, eq=False)
class Column:
    """One row for each fact, sorted by owner. Each distinct cell is parsed once, when a value is first needed.

    A link that a saved schema describes does not even gather its rows until they are read.
    """

    gather: Callable[[], Facts]
    outline: Property  # what is known without reading the cells; its kind is "link", or "text" for undecided
    conventions: Conventions
    neighbours: Callable[[], Conventions] = Conventions  # what the table's other columns show of the conventions
    relation: int | None = None  # the directed relation, if every row is one of its edges
    gather_for: Callable[[Ints], Facts] | None = None  # the rows of some owners alone, from their own edges
    earlier: ParsedCells | None = None  # its cells before an edit
    _derived: dict[Callable[[Column], Any], Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, facts: Facts, outline: Property, conventions: Conventions, **others: Any) -> Column:
        """A column whose rows are gathered already."""
        column = cls(lambda: facts, outline, conventions, **others)
        vars(column)["facts"] = facts
        return column

    def __len__(self) -> int:
        return self.property.facts if "property" in vars(self) and not self.is_gathered() else len(self.facts.owners)

    @cached_property
    def facts(self) -> Facts:
        return self.gather()

    def is_gathered(self) -> bool:
        return "facts" in vars(self)

    def described(self, about: Property) -> Column:
        """This column, now that its `property` is known without reading it."""
        vars(self)["property"] = about
        return self

    def part_for(self, owners: Ints) -> Column:
        """A column with all the rows of these owners: this one, unless gathering it would cost far more than theirs."""
        if self.gather_for is None or self.is_gathered() or len(owners) * FEW_OWNERS > len(self):
            return self
        return Column.of(self.gather_for(owners), self.outline, self.conventions).described(self.property)

    def derived(self, function: Callable[[Column], T]) -> T:
        """`function(self)`, kept for as long as edits leave the column alone. It may read only the cells."""
        if function not in self._derived:
            self._derived[function] = function(self)
        found: T = self._derived[function]
        return found

    def kept(self) -> Kept:
        known = dict(vars(self))  # another thread may be adding to it
        readings = {name: known[name] for name in _READINGS if name in known} | {"_derived": dict(self._derived)}
        return Kept(known["facts"].kept() if "facts" in known else {}, readings, known.get("_cells", self.earlier))

    def with_readings(self, kept: Kept) -> Column:
        """This column, which has the cells of the one that `kept` is from."""
        vars(self).update(kept.readings, _derived=dict(kept.readings.get("_derived", {})))
        return self

    @cached_property
    def owners(self) -> Ints:
        """[rows]: the entity that has each fact, or the statement that has each qualifier."""
        return self.facts.owners

    @cached_property
    def nodes(self) -> Ints:
        """[rows]: the entity or value that each fact leads to, or -1 for a cell that is no node."""
        return self.facts.nodes

    @cached_property
    def edges(self) -> Ints:
        """[rows]: each fact's edge, in the property's direction, or -1."""
        return self.facts.edges

    @cached_property
    def codes(self) -> Ints:
        """[rows]: each row's place in `texts`."""
        return self.facts.codes

    @cached_property
    def texts(self) -> Sequence[str]:
        """The distinct cells as the source writes them; for a link, the names."""
        return self.facts.texts(self.facts.distinct.firsts)

    def text(self, row: int) -> str:
        return self.facts.text(row)

    def rows_of(self, owners: Ints) -> tuple[Ints, Ints]:
        """The rows of these owners, and each row's place in `owners`."""
        owners = np.asarray(owners, dtype=self.owners.dtype)
        return ranges(self.owners.searchsorted(owners, "left"), self.owners.searchsorted(owners, "right"))

    @cached_property
    def format(self) -> Format:
        return Format("link") if self.outline.kind == "link" else self._parsed.format

    @cached_property
    def factor(self) -> float:
        """What to multiply the numbers by inside a product: a discount of 15% counts as 0.15."""
        return 0.01 if self.format.unit == "%" else 1.0

    @cached_property
    def numbers(self) -> Floats:
        """[rows]: each cell's value, or NaN for a stray cell. A date is in seconds since 1970, and true is 1."""
        return self._comparable.numbers[self.codes]

    @cached_property
    def distinct_numbers(self) -> Floats:
        """The different `numbers`, sorted."""
        numbers = np.sort(self._comparable.numbers)
        return numbers[run_starts(numbers) & ~np.isnan(numbers)]

    @cached_property
    def period_ends(self) -> Floats:
        """[rows]: for dates and years, the second at which the day, month or year of each cell is over."""
        ends = self._comparable.ends
        return year_starts(self.numbers + 1) if ends is None else ends[self.codes]

    @cached_property
    def local_times(self) -> Floats:
        """[rows]: for dates, what the clock showed. Where a cell has a time zone, `numbers` has UTC instead."""
        local = self._comparable.local
        return self.numbers if local is None else local[self.codes]

    def numbers_like(self, other: Column) -> Floats:
        """`numbers` in another column's unit, so that the two can be compared."""
        mine, theirs, numbers = self.format, other.format, self.numbers
        found: Floats | None = numbers
        if (mine.kind, theirs.kind) == ("year", "date"):
            found = year_starts(numbers)
        elif (mine.kind, theirs.kind) == ("date", "year"):
            years = np.nan_to_num(self.local_times).astype("datetime64[s]").astype("datetime64[Y]").astype(float) + 1970
            found = np.where(np.isnan(numbers), np.nan, years)
        elif (mine.kind == "date") != (theirs.kind == "date"):
            found = None
        elif mine.unit != theirs.unit and ((mine.unit and theirs.unit) or mine.clock or theirs.clock):
            found = converted(numbers, mine.unit, theirs.unit)
        if found is None:
            raise WalktalkError(
                f"{self.outline.label} ({mine.unit or mine.kind}) cannot be compared with "
                f"{other.outline.label} ({theirs.unit or theirs.kind})"
            )
        shift = mine.magnitude - theirs.magnitude
        return without_noise(found * 10.0**shift) if shift else found

    @cached_property
    def ranks(self) -> Ints:
        """[rows]: each value's place in the order of the distinct values, or -1 for a stray cell."""
        if self.format.kind in ("link", "text"):
            return self._shown.rank("dense").to_numpy().astype(np.int64)[self.codes] - 1
        parsed = self._comparable
        # NumPy orders complex numbers by their real and then their imaginary part.
        keys = parsed.numbers if parsed.residuals is None else parsed.numbers + 1j * parsed.residuals
        return np.where(np.isnan(parsed.numbers), -1, np.unique(keys, return_inverse=True)[1])[self.codes]

    def parse(self, constant: Constant) -> Span:
        """What a constant stands for, in the terms of `numbers`."""
        form = self._comparable.format
        try:
            return parse_constant(constant, form)
        except WalktalkError as error:
            raise WalktalkError(f"{self.outline.label}: {error}") from None

    def compare(self, op: str, constant: Constant, rows: Ints | None = None, fold: bool | None = None) -> Mask:
        """Which rows, of all or of the given ones, stand in that relation to the constant.

        `op` is one of `OPERATORS`, or "contains". Texts are equal in any letter case if `fold`; by default, if no
        cell is spelled exactly as the constant. A stray cell is only ever equal to its own text.
        """
        codes = self.codes if rows is None else self.codes[rows]
        if op == "contains" or self.format.kind in ("link", "text"):
            return self._compare_texts(op, constant, fold)[codes]
        try:
            span = self.parse(constant)
        except WalktalkError:
            if op not in ("=", "!=") or not self._compare_texts("=", constant, fold).any():
                raise
            return self._compare_texts(op, constant, fold)[codes]
        parsed = self._parsed
        has_zone = re.search(r":\d\d.*(?:Z|UTC|[-+]\d\d:?\d\d)$", str(constant))
        numbers = parsed.numbers if parsed.local is None or has_zone else parsed.local
        at = codes if len(codes) < len(numbers) else slice(None)  # the fewer of the rows and the distinct cells
        found = _compared(numbers[at], None if parsed.residuals is None else parsed.residuals[at], op, span)
        return found if at is codes else found[codes]

    def cell(self, row: int) -> int | float | bool | str:
        """A row in an answer's table: a plain number as a number, true or false, or else the text as written."""
        text, form = self.text(row), self.format
        if form.kind == "truth" and text.lower() in ("true", "false"):
            return text.lower() == "true"
        declared_number = DECLARED_KINDS[self.facts.declared[row]] == "number"
        if form.kind == "link" or (form.kind in ("text", "date") and not declared_number):
            return text
        if len(text) > 300 or not re.fullmatch(PLAIN, text):
            return text
        if text.lstrip("-").isdigit():
            return int(text)
        may_group = (form.decimal == "comma" or form.doubt) and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text)
        return text if (may_group and not declared_number) or np.isinf(float(text)) else float(text)

    def written(self, number: float) -> str:
        """A computed number, with the column's unit, or as a date or a time if the column holds those."""
        return written(float(number), self.format)

    @cached_property
    def property(self) -> Property:
        """The column as the schema describes it."""
        form, distinct = self.format, self.facts.distinct
        commonest = greatest(distinct.counts[: 100 * MANY_TEXTS], EXAMPLES)
        cells = [self.cell(row) for row in distinct.firsts[commonest].tolist()]
        owners = int(np.count_nonzero(self.owners[1:] != self.owners[:-1])) + bool(len(self))
        return replace(
            self.outline,
            kind=form.kind,
            unit=form.unit,
            facts=len(self),
            owners=owners,
            distinct=len(distinct.counts),
            many=owners < len(self),
            examples=tuple(_shortened(cell) if isinstance(cell, str) else cell for cell in cells),
            note=form.note,
            doubt=form.doubt,
        )

    @cached_property
    def _shown(self) -> pl.Series:
        firsts, shown = self.facts.distinct.firsts, pl.Series(dtype=pl.String)
        for part in slices(len(firsts)):  # Python's own strings take five times the memory
            shown.append(pl.Series(self.facts.texts(firsts[part]), dtype=pl.String))
        return shown.rechunk()

    @cached_property
    def _lowered(self) -> pl.Series:
        return self._shown.str.to_lowercase()

    @cached_property
    def _parsed(self) -> Parsed:
        return self._cells.parsed

    @cached_property
    def _cells(self) -> ParsedCells:
        facts, (firsts, counts, _) = self.facts, self.facts.distinct

        def texts_at(at: Ints | None = None) -> Texts:
            rows, weights = (firsts, counts) if at is None else (firsts[at], counts[at])
            shown = self._shown if at is None else pl.Series(facts.texts(rows), dtype=pl.String)
            declared, exact = facts.declared[rows], facts.exact_values(rows)
            return Texts(self.outline.name, shown, weights, declared, exact, self.conventions, self.neighbours)

        keys, is_large = facts.keys(firsts), len(firsts) > MANY_TEXTS
        if is_large and self.earlier and (found := self.earlier.after(keys, counts, texts_at)):
            return found
        if is_large and shows_text(texts_at(np.arange(0, len(firsts), 1 + len(firsts) // 200))):
            return ParsedCells(keys, Parsed(Format("text"), np.full(len(firsts), np.nan)))
        return ParsedCells(keys, parse_column(texts_at()))

    @cached_property
    def _comparable(self) -> Parsed:
        """The parsed cells, if they can be compared as values."""
        if self.format.kind in ("link", "text") and len(self):
            holds = "names of things" if self.format.kind == "link" else "text"
            raise WalktalkError(f"{self.outline.label} holds {holds}, and not numbers or dates")
        if self.format.doubt:
            raise WalktalkError(f"{self.outline.label}: {self.format.doubt}")
        return self._parsed

    def _compare_texts(self, op: str, constant: Constant, fold: bool | None) -> Mask:
        """[distinct cells]"""
        text = str(constant).lower() if isinstance(constant, bool) else str(constant)
        text = text.removesuffix(".0") if isinstance(constant, float) else text.encode(errors="replace").decode()
        if op == "contains":
            found = self._lowered.str.contains(text.lower(), literal=True)
        elif op in ("=", "!="):
            found = self._shown == text
            if fold or (fold is None and not found.any()):
                found = self._lowered == text.lower()
            found = found if op == "=" else ~found
        elif isinstance(constant, str):
            found = OPERATORS[op](self._shown, text)
        elif np.isnan(numbers := floats(self._shown)).any():  # codes such as 007 can still be compared with a number
            raise WalktalkError(f"{self.outline.label} holds text, which cannot be compared with the number {text}")
        else:
            found = pl.Series(OPERATORS[op](numbers, constant))
        mask: Mask = found.to_numpy()
        return mask


def _compared(numbers: Floats, residuals: Floats | None, op: str, span: Span) -> Mask:
    """A period is compared whole: "after 2000" starts in 2001, and "at most 2000" takes in its December."""
    low, high = span
    if low != high:
        position = (numbers >= high).astype(np.int8) - (numbers < low)
        found = OPERATORS[op](position, 0) & ~np.isnan(numbers)
    elif abs(low) < LARGEST_EXACT:
        found = OPERATORS[op](numbers, low)
    else:
        beyond = (0 if residuals is None else residuals) - float(int(low) - int(float(low)))
        found = OPERATORS[op](np.where(numbers == float(low), beyond, np.sign(numbers - float(low))), 0)
    matches: Mask = found & ~np.isnan(numbers) if op == "!=" else found
    return matches


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_EXAMPLE else text[: LONGEST_EXAMPLE - 1] + "…"
