"""Printing an answer."""

import shutil
import sys

from walktalk.answer import Answer, Table, with_arrows
from walktalk.cli.tables import aligned
from walktalk.cli.terminal import safe

MOST_PATHS = 8  # that are printed under a reply,
PATHS_ABOVE_TABLE = 3  # or on a terminal, where a table follows and has to fit on the screen
ROWS = 20  # that are printed under a reply by default


def print_answer(answer: Answer, prompt: str = "", rows: int = ROWS) -> None:
    """The reply on one line. Indented under it come its first paths, a table for several rows, and the reading."""
    print(prompt + safe(answer.text))
    indent = len(prompt) or 2
    table = _table_lines(answer.table, rows, indent) if answer.table and answer.table.total > 1 else []
    lines = _path_lines(answer, PATHS_ABOVE_TABLE if table and sys.stdout.isatty() else MOST_PATHS)
    lines += ["", *table, ""] if table else []
    lines += [f"Read as: {safe(answer.reading)}"] if answer.reading else []
    for line in lines:
        print(" " * indent + line if line else "")


def print_result(answer: Answer, rows: int) -> None:
    """A query's sentence, the first rows of its table, and how the query was read."""
    print(safe(answer.text))
    if answer.table and (lines := _table_lines(answer.table, rows)):
        print("", *lines, sep="\n")
    print(f"\nRead as: {safe(answer.reading)}")


def _table_lines(table: Table, rows: int, indent: int = 0) -> list[str]:
    """Fitted to the terminal, if there is one."""
    room = shutil.get_terminal_size().columns - indent if sys.stdout.isatty() else sys.maxsize
    return aligned(table, rows, room) if table.rows and rows else []


def _path_lines(answer: Answer, most: int) -> list[str]:
    """The first paths that a reply rests on, with their scores and sources."""
    left = list(answer.evidence)
    walks: list[tuple[list[list[str]], str]] = []
    for path in sorted(answer.answer_paths, key=lambda path: -len(path.triples)):
        if all(triple in answer.evidence for triple in path.triples) and path.triples[-1] in left:
            walks.append((path.triples, f"   {path.score:.2f}"))
            left = [triple for triple in left if triple not in path.triples]
    walks += [([triple], "") for triple in left]
    walks.sort(key=lambda walk: answer.evidence.index(walk[0][-1]))
    lines = []
    for triples, score in walks[:most]:
        sources = (
            [s for triple in triples for s in answer.sources[answer.evidence.index(triple)]] if answer.sources else []
        )
        cited = f"   [{safe('; '.join(dict.fromkeys(sources)))}]" * bool(sources)
        lines.append(safe(with_arrows(triples)) + score + cited)
    if len(walks) > most:
        lines.append("and more" if answer.sampled else f"and {len(walks) - most} more")
    return lines
