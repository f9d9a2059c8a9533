"""The conditions that a question's words could stand for, each with the rows that meet it."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import pairwise

from walktalk.training.parser.draft import quoted
from walktalk.training.parser.sqa.cues import PLACE, STOP, Question, stem
from walktalk.training.parser.sqa.sheet import Heading, Rows, tokens
from walktalk.understand.literals import Literal

_OPERATORS = {"=": operator.eq, ">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}
_FLIPPED = {">": "<", "<": ">", ">=": "<=", "<=": ">="}
_MORE = "more|greater|higher|larger|bigger|longer|taller|later|after|above|heavier|next|following"
_LESS = "less|fewer|lower|smaller|shorter|earlier|before|below|previous|prior|preceded"
_UNSIGNED = "better|worse|older|younger|faster|slower|ahead|behind"


@dataclass(frozen=True)
class Filter:
    form: str
    rows: Rows
    heading: Heading
    words: frozenset[str]  # of the question, that it accounts for
    sure: bool = True  # whether its words alone point to the column, as a name does and a small number does not
    names: tuple[str, ...] = ()  # if it only names rows
    negative: bool = False
    compares: bool = False
    then: str = ""  # the order in which the first row is "the next"
    cue: str = ""  # the word of order that it goes by


@dataclass(frozen=True)
class Mention:
    heading: Heading
    cells: tuple[str, ...]  # one, or all that contain the words
    words: tuple[str, ...]
    whole: bool

    @property
    def rows(self) -> Rows:
        return frozenset().union(*(self.heading.cells[cell] for cell in self.cells))


def mentions(question: Question) -> list[Mention]:
    """The cells that the question spells out, wholly or in part. A longer mention in a column hides those inside it."""
    said, found = f" {' '.join(question.words)} ", []
    headings = {stem(word) for word in question.heading_words} | {stem(question.sheet.label)}
    for heading in question.sheet.headings:
        if heading.kind not in ("text", "link", "name") or (heading.is_name and not question.sheet.named):
            continue
        runs: dict[tuple[str, ...], list[str]] = {}
        for cell, words in heading.words.items():
            for run in _shared_runs(words, said):
                telling = [word for word in run if word not in STOP and stem(word) not in headings]
                if (run == words and not STOP.issuperset(run)) or any(len(word) > 2 for word in telling):
                    runs.setdefault(run, []).append(cell)
        for run, cells in runs.items():
            if not any(other != run and f" {' '.join(run)} " in f" {' '.join(other)} " for other in runs):
                whole = [cell for cell in cells if heading.words[cell] == run]
                found += [Mention(heading, (whole[0],), run, True)] if whole else []
                found += [Mention(heading, tuple(cells), run, False)] if len(cells) > len(whole) else []
    return found


def _shared_runs(words: tuple[str, ...], said: str) -> set[tuple[str, ...]]:
    if words and f" {' '.join(words)} " in said:
        return {words}
    runs = set()
    for start, first in enumerate(words):
        if first not in STOP and f" {first} " in said:
            ends = range(start + 1, len(words) + 1)
            end = max(e for e in ends if words[e - 1] not in STOP and f" {' '.join(words[start:e])} " in said)
            runs.add(words[start:end])
    return runs


def by_cells(question: Question, found: list[Mention]) -> Iterator[Filter]:
    for own in found:
        heading, words, step = own.heading, frozenset(own.words), own.heading.step
        sure = not own.words[0].isdigit() or len(own.words) > 1 or len(own.words[0]) > 2
        short = len(heading.words[own.cells[0]]) <= len(own.words) + 3 and not re.search("[,(;/]", own.cells[0])
        if len(own.cells) == 1 and (own.whole or heading.is_name or short):
            test, denied = f"{step} = {quoted(own.cells[0])}", f"{step} != {quoted(own.cells[0])}"
            yield Filter(test, own.rows, heading, words, sure, own.cells if heading.is_name else ())
        elif spelled := re.search(r"\W+".join(map(re.escape, own.words)), question.lower):
            test = f"{step} CONTAINS {quoted(spelled[0])}"
            denied = f"NOT {test}"
            yield Filter(test, own.rows, heading, words, sure)
        else:
            continue
        if question.denies or question.has("other|else|another"):
            yield Filter(denied, heading.filled - own.rows, heading, words, sure, negative=True)
    for heading in question.sheet.headings:
        single = [own for own in found if own.heading is heading and len(own.cells) == 1]
        for several in ([own for own in single if own.whole], single):
            several.sort(key=lambda own: question.words.index(own.words[0]))
            if 1 < len(cells := tuple(dict.fromkeys(own.cells[0] for own in several))) < 6:
                rows = frozenset().union(*(own.rows for own in several))
                words = frozenset(word for own in several for word in own.words)
                tests = [f"{heading.step} = {quoted(cell)}" for cell in cells]
                yield Filter(" OR ".join(tests), rows, heading, words, names=cells if heading.is_name else ())
                if question.denies:
                    denied = " AND ".join(f"{heading.step} != {quoted(cell)}" for cell in cells)
                    yield Filter(denied, heading.filled - rows, heading, words, negative=True)


def _seconds(day: date) -> float:
    return (day - date(1970, 1, 1)).days * 86_400.0


def _meeting(heading: Heading, op: str, literal: Literal) -> Rows | None:
    """None if the literal is not of the column's kind."""
    if heading.kind == "date" and literal.kind == "month" and literal.number:
        months = {row: datetime.fromtimestamp(at, UTC).month for row, at in heading.numbers.items()}
        return frozenset(row for row, month in months.items() if _OPERATORS[op](month, literal.number))
    low: float
    high: float
    if heading.kind == "date" and literal.days:
        low, high = _seconds(literal.days[0]), _seconds(literal.days[1]) + 86_399
    elif heading.kind == "year" and literal.days:
        low, high = literal.days[0].year, literal.days[1].year
    elif heading.kind in ("number", "duration") and literal.number is not None and literal.kind != "month":
        low = high = literal.number
    else:
        return None
    return frozenset(row for row, at in heading.numbers.items() if _OPERATORS[op]((at > high) - (at < low), 0))


def by_numbers(question: Question) -> Iterator[Filter]:
    def said(literal: Literal) -> str:
        return question.text[literal.start : literal.end]

    for heading in (own for own in question.sheet.headings if own.numbers):
        step, placed = heading.step, bool(re.search(PLACE, heading.label))
        for literal in question.literals:
            op, words = question.comparison(literal), frozenset(tokens(said(literal)))
            sure = heading.kind in ("date", "year") or (literal.kind == "ordinal" and placed)
            flips = placed and op != "=" and question.has("higher|lower|above|below")
            for own in (op, _FLIPPED[op]) if flips else (op,):
                if rows := _meeting(heading, own, literal):
                    exact = own == "=" and len(said(literal)) > 2 and literal.kind == "number"
                    yield Filter(
                        f"{step} {own} {quoted(said(literal))}",
                        rows,
                        heading,
                        words,
                        sure or exact,
                        compares=own != "=",
                    )
                    if own == "=" and question.denies:
                        rest = frozenset(heading.numbers) - rows
                        yield Filter(f"{step} != {quoted(said(literal))}", rest, heading, words, sure, negative=True)
        for first, second in pairwise(question.literals):
            link, words = (
                question.lower[first.end : second.start].strip(),
                frozenset(tokens(f"{said(first)} {said(second)}")),
            )
            ranged = link in ("to", "through", "-") or question.lower[: first.start].endswith("between ")
            one, other = (
                _meeting(heading, ">=" if ranged else "=", first),
                _meeting(heading, "<=" if ranged else "=", second),
            )
            sure = heading.kind in ("date", "year")
            if one and other and ranged:
                yield Filter(
                    f"{step} BETWEEN {quoted(said(first))} {quoted(said(second))}",
                    one & other,
                    heading,
                    words,
                    sure,
                    compares=True,
                )
            elif one and other and link in ("and", "or"):
                yield Filter(
                    f"{step} = {quoted(said(first))} OR {step} = {quoted(said(second))}",
                    one | other,
                    heading,
                    words,
                    sure,
                )
        if not question.literals[1:] and question.denies and question.names(heading):
            none = frozenset(row for row, number in heading.numbers.items() if number == 0)
            yield Filter(f'{step} = "0"', none, heading, frozenset(), False, negative=True)


def by_presence(question: Question) -> Iterator[Filter]:
    for heading in question.sheet.headings:
        if question.names(heading) and heading.filled != question.sheet.rows:
            if question.denies or question.has("blank|missing|empty"):
                yield Filter(
                    f"NOT HAS {heading.step}", question.sheet.rows - heading.filled, heading, frozenset(), negative=True
                )
            elif question.has("(have|has|had|with) (an?|any)"):
                yield Filter(f"HAS {heading.step}", heading.filled, heading, frozenset())


def by_named_row(question: Question, found: list[Mention]) -> Iterator[Filter]:
    """More than, less than or the same as a row that the question names."""
    sheet, cue = question.sheet, question.has(f"{_MORE}|{_LESS}|{_UNSIGNED}")
    for own in (own for own in found if len(own.rows) == 1):
        (row,), words, test = own.rows, frozenset(own.words), f"{own.heading.step} = {quoted(own.cells[0])}"
        start = f"{sheet.start} {quoted(own.cells[0]) if own.heading.is_name else f'WHERE {test}'}"
        for heading in (other for other in sheet.headings if other is not own.heading and row in other.filled):
            value = f"({start} SHOW {heading.step})"
            if question.has("same|tied?|equal|shares?|shared|as many"):
                rows = next(rows for rows in heading.cells.values() if row in rows) - {row}
                form = f"{heading.step} = {value} AND {own.heading.step} != {quoted(own.cells[0])}"
                yield Filter(form, rows, heading, words, False, negative=question.denies, compares=True)
            if not cue or row not in heading.numbers:
                continue
            signed = not re.fullmatch(_UNSIGNED, cue) and not re.search(PLACE, heading.label)
            for op in (">" if re.fullmatch(_MORE, cue) else "<") if signed else "<>":
                beyond = {
                    other: at for other, at in heading.numbers.items() if _OPERATORS[op](at, heading.numbers[row])
                }
                form = f"{heading.step} {op} {value}"
                yield Filter(form, frozenset(beyond), heading, words, False, compares=True, cue=cue)
                if len(beyond) > 1 and question.has(
                    "after|before|next|previous|above|below|behind|ahead|following|prior"
                ):
                    nearest = (min if op == ">" else max)(beyond, key=beyond.__getitem__)
                    then = heading.step + " DESC" * (op == "<")
                    yield Filter(form, frozenset([nearest]), heading, words, False, compares=True, then=then, cue=cue)
