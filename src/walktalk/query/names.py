"""Errors about a part of a query, with the nearest valid names."""

from collections.abc import Iterable

from rapidfuzz import fuzz, process, utils

from walktalk.errors import WalktalkError

SUGGESTED = 5
QUOTED = 60  # characters of the user's text that a message repeats


def problem(field: str, message: str) -> WalktalkError:
    """An error that begins with the field that it is about, such as `where.all.0.path.1`."""
    return WalktalkError(f"{field.strip('.') or 'query'}: {message}")


def quoted(text: object) -> str:
    return repr(text[:QUOTED] + "…" if isinstance(text, str) and len(text) > QUOTED else text)


def nearest(name: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name.

    >>> nearest("yaer", ["title", "year"])
    "the nearest are 'year', 'title'"
    """
    found = process.extract(
        name[:QUOTED], sorted(set(choices)), scorer=fuzz.WRatio, processor=utils.default_process, limit=SUGGESTED
    )
    listed = ", ".join(quoted(choice) for choice, _, _ in found)
    return f"the nearest {'is' if len(found) == 1 else 'are'} {listed}" if found else "there are none"
