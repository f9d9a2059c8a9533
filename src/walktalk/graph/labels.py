"""Names of relations and types as people say them, and finding a name from how someone wrote it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache

from walktalk.errors import WalktalkError

LISTED = 8  # valid names that an error offers
_HUMP = re.compile(r"(?<=\w[a-zà-ÿ])(?=[A-ZÀ-Þ])|(?<=\d)(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-z])(?=ID\b)")
_BRACKETED = re.compile(r"(\([^()]*\)|\[[^\[\]]*\])")
_KEY_WORDS = {"id", "ids", "fk", "uuid"}


@lru_cache(maxsize=16_384)
def spoken(name: str, link: bool = False) -> str:
    """A name as lower-case words. A link leads to a thing and not to its key, so it loses a last word such as "id".

    >>> spoken("SupportRepId"), spoken("SupportRepId", link=True), spoken("directed_by"), spoken("Energy (kWh)")
    ('support rep id', 'support rep', 'directed by', 'energy (kWh)')
    """
    parts = _BRACKETED.split(name)
    parts[::2] = [_HUMP.sub(" ", part).replace("_", " ").lower() for part in parts[::2]]
    words = "".join(parts).split()
    if link and len(words) > 1 and words[-1] in _KEY_WORDS:
        words.pop()
    return " ".join(words) or name


def heading_words(name: str) -> list[str]:
    """
    >>> heading_words("validFrom (UTC)")
    ['valid', 'from', 'utc']
    """
    return re.findall(r"[^\W_]+", spoken(name).lower())


@lru_cache(maxsize=16_384)
def loose_key(name: str) -> str:
    """What spellings of one name share, whatever their letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def distinct_labels(labels: Mapping[str, str]) -> dict[str, str]:
    """The label of each name. Where a label would stand for two names, each falls back to a fuller one."""
    found = dict(labels)
    for fuller in (spoken, str):
        sharing = defaultdict(list)
        for name, label in found.items():
            sharing[label].append(name)
        found |= {name: fuller(name) for names in sharing.values() if len(names) > 1 for name in names}
    return found


class NameFinder:
    """Finds a stored name from itself, from its label, or from another spelling of either."""

    def __init__(self, names: Iterable[str], links: bool = False) -> None:
        self.names = dict.fromkeys(names)
        self._spellings: list[dict[str, list[str]]] = [defaultdict(list), defaultdict(list)]
        for name in self.names:
            self._spellings[0][loose_key(name)].append(name)
            if links:
                self._spellings[1][loose_key(spoken(name, link=True))].append(name)

    def matches(self, name: str) -> list[str]:
        """The name itself if it is stored, and else every stored name that it could be a spelling of."""
        if name in self.names:
            return [name]
        key = loose_key(name)
        found = next((spellings[key] for spellings in self._spellings if key in spellings), [])
        return [stored for stored in found if spoken(stored) == name] or found

    def find(self, name: str, what: str) -> str:
        """The one stored name. `what` says what is looked for, in an error: "type", "property of film"."""
        found = self.matches(name)
        if len(found) > 1:
            raise WalktalkError(f"the {what} {name!r} could be {' or '.join(map(repr, found))}; give one exactly")
        if not found:
            raise WalktalkError(f"unknown {what} {name!r}; {self._offer(name)}")
        return found[0]

    def _offer(self, name: str) -> str:
        spellings = self._spellings[0]
        if near := get_close_matches(loose_key(name)[:200], list(spellings), n=3):
            return "did you mean " + " or ".join(repr(spellings[key][0]) for key in near) + "?"
        listed = ", ".join(list(self.names)[:LISTED]) + ", ..." * (len(self.names) > LISTED)
        return f"the graph has {listed or 'none'}"
