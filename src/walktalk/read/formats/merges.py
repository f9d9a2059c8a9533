"""What a sheet's merged cells mean: a value that rows share, a title, or a heading over several columns."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from walktalk.read.formats.expansion import Allowance
from walktalk.read.formats.number_formats import Shown
from walktalk.read.formats.xlsx import Range
from walktalk.read.table import PREAMBLE

Rows = dict[int, dict[int, Shown]]  # the cells that hold anything, by row and then column; rows are in order


def unmerge(rows: Rows, ranges: list[Range], allowance: Allowance) -> list[int]:
    """Give each range's value to the cells that it covers, in place. Returns the banners' rows, which are removed.

    A range counts only where its rows and columns hold cells of their own. So merges that merely make cells larger
    change nothing, and one over the whole sheet costs no more than the table.
    """
    lines, columns = list(rows), sorted({column for cells in rows.values() for column in cells})
    merges = []
    for top, left, bottom, right in sorted(set(ranges)):
        if left in rows.get(top, ()):
            down, across = _within(lines, top, bottom), _within(columns, left, right)
            allowance.count_cells(len(down) * len(across) - 1)
            if len(down) * len(across) > 1:
                merges.append(Range(top, left, lines[down[-1]], columns[across[-1]]))
    if not merges:
        return []
    wide = {(merge.top, merge.left): merge for merge in merges if merge.right > merge.left}
    spanned = {lines[at] for m in merges if m.bottom > m.top for at in _within(lines, m.top, m.bottom)}
    header, groups, titles = _find_header(rows, wide, spanned, columns)
    banners = [
        top for top, left in wide if top > header and left == columns[0] and len(rows[top]) == 1 and top not in spanned
    ]

    for top, left, bottom, right in merges:
        value = rows[top][left]
        covered = [columns[at] for at in _within(columns, left, right)]
        if left == columns[0] and top > header:  # text that starts a row and runs on, such as "Total", labels the row
            covered = [left]
        for at in _within(lines, top, bottom):
            allowance.count_bytes(len(covered) * len(value.text))
            rows[lines[at]].update(dict.fromkeys(covered, value))
    if groups:
        rows[header] = _joined_headings([rows[line] for line in groups], rows[header], columns[0])
    for line in (*titles, *groups, *banners):
        del rows[line]
    return banners


def _within(numbers: list[int], first: int, last: int) -> range:
    """The places of those sorted numbers that lie from `first` to `last`."""
    return range(bisect_left(numbers, first), bisect_right(numbers, last))


def _find_header(
    rows: Rows, wide: dict[tuple[int, int], Range], spanned: set[int], columns: list[int]
) -> tuple[int, list[int], list[int]]:
    """The row of the columns' own headings, the rows of headings that group them, and the rows of merged titles."""
    groups: list[int] = []
    titles: list[int] = []
    for line, cells in islice(rows.items(), PREAMBLE):
        merged = [column for column in cells if (line, column) in wide]
        below = rows.get(line + 1, {})
        if not merged:
            if groups or len(cells) > 1:
                return line, groups, titles
        elif len(cells) == 1 and (merged == columns[:1] or len({cell.text for cell in below.values()}) == len(columns)):
            titles.append(line)
        elif _heads_the_next_row(line, cells, merged, below, spanned, columns):
            groups.append(line)
        elif groups or 2 * len(cells) > len(columns) or (len(cells) > 1 and merged[0] != columns[0]):
            return line, groups, titles
        else:  # a title with a remark beside it
            titles.append(line)
    return 0, [], []


def _heads_the_next_row(
    line: int,
    cells: dict[int, Shown],
    merged: list[int],
    below: dict[int, Shown],
    spanned: set[int],
    columns: list[int],
) -> bool:
    """Whether a row with cells merged across columns has more headings under it, and not the first row of data."""
    if not any(column in below for column in merged):
        return False
    if columns[0] not in cells or columns[0] not in below:  # the corner's heading is in only one of the two rows
        return True
    return columns[0] in merged and (len(merged) == len(cells) or (len(merged) > 1 and line in spanned))


def _joined_headings(groups: list[dict[int, Shown]], header: dict[int, Shown], first: int) -> dict[int, Shown]:
    """`2023` over `revenue` is `2023 revenue`.

    The group over the first column says what the rows are, as `Employee` over `name` does. It is added only to a
    heading that another column has too.
    """
    uses = Counter(cell.text for cell in header.values())

    def parts(column: int) -> Iterator[str]:
        own = header.get(column)
        for group in groups:
            above = group.get(column)
            if above and (above is not group.get(first) or not own or uses[own.text] > 1):
                yield above.text.strip()
        if own:
            yield own.text.strip()

    columns = sorted({column for cells in (*groups, header) for column in cells})
    return {column: Shown(" ".join(dict.fromkeys(parts(column)))) for column in columns}
