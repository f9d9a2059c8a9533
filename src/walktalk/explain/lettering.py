"""Fitting text with no font at hand. Widths are a little over Arial's, in pixels."""

import re
import unicodedata

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_EMS = {
    **dict.fromkeys(" !'(),./:;I[\\]fijlrt|-", 0.32),
    **dict.fromkeys("ABCDEFGHKNOPQRSTUVXYZw&", 0.74),
    **dict.fromkeys("MWm%@…←→", 0.98),
}


def printable(text: str) -> str:
    r"""One line, with control characters spelled out: XML cannot hold them, and some would turn a label round.

    >>> print(printable("a\x00b\n c"))
    a\x00b c
    """
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], re.sub("[ \t\r\n]+", " ", text))


def width(text: str, size: float) -> float:
    return size * sum(map(_em, text))


def wrapped(text: str, size: float, room: float, most: int) -> list[str]:
    """At most `most` lines that fit the room. A line breaks at a space if that leaves it a fifth full.

    >>> wrapped("Nausicaä of the Valley of the Wind", 10, 74, 2)
    ['Nausicaä of', 'the Valley of…']
    """
    lines: list[str] = []
    rest = printable(text[:5000]).strip()
    while len(lines) < most - 1 and (cut := _fitting(rest, size, room)) < len(rest):
        space = rest.rfind(" ", cut // 5, cut + 1)
        cut = space if space > 0 else cut
        lines, rest = [*lines, rest[:cut]], rest[cut:].lstrip()
    fits = _fitting(rest, size, room) == len(rest)
    return [*lines, rest if fits else rest[: _fitting(rest, size, room - size)].rstrip() + "…"]


def percent(share: float) -> str:
    """
    >>> [percent(share) for share in (0, 0.0004, 0.004, 0.126, 1)]
    ['0%', '<0.1%', '0.4%', '13%', '100%']
    """
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}" if 0 < share < 0.0095 else f"{share:.0%}"


def _fitting(text: str, size: float, room: float) -> int:
    used = 0.0
    for at, character in enumerate(text):
        if (used := used + size * _em(character)) > room + 1e-6:
            return max(at, 1)
    return len(text)


def _em(character: str) -> float:
    if unicodedata.combining(character):
        return 0.0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0 if ord(character) < 0x1F000 else 1.25
    return _EMS.get(character, 0.57 if ord(character) < 0x250 else 0.66)
