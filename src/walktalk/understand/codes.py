"""Aliases of coded cells, which are spelled out in a message before it is parsed.

The parser reads a number or a flag only as the message has it, and could take a text for another column's.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from walktalk.graph.labels import spoken


class Code(NamedTuple):
    alias: str
    relation: str  # empty if several columns hold the cell
    cell: str


def spelled_out(text: str, codes: Sequence[Code]) -> str:
    """The message with each alias replaced by its cell, after its column's name unless the message has that.

    >>> spelled_out("Any shipped orders?", [Code("shipped", "OrderStatus", "2")])
    'Any order status 2 orders?'
    """
    for code in sorted(codes, key=lambda code: -len(code.alias)):
        if code.alias.casefold() in text.casefold():
            label = spoken(code.relation)
            cell = code.cell if label in text.lower() else f"{label} {code.cell}"
            text = cell.join(re.split(rf"(?<!\w){re.escape(code.alias)}s?(?!\w)", text, flags=re.IGNORECASE))
    return text
