"""The words of the graph's names that a typed word may stand for."""

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from walktalk.caching import cached_method
from walktalk.link.postings import Layers

ALTERNATIVES = 4
PLURAL = 0.97  # a likeness that no misspelling reaches


class Speller:
    def __init__(self, vocabulary: Layers) -> None:
        self._vocabulary = vocabulary
        self.readings = cached_method(self._readings, 1 << 15)

    def _readings(self, word: str) -> dict[str, float]:
        """Each vocabulary word with its likeness: the word itself, its singular, and those an edit or two away.

        A misspelling must begin with the word's first or second letter. Numbers are never corrected.
        """
        found: dict[str, float] = {}
        if 4 <= len(word) <= 40 and word.isalpha():
            most = 1 + (len(word) >= 8)
            pool = [
                other for letter in dict.fromkeys(word[:2]) for other in self._vocabulary.within(most, word, letter)
            ]
            near = extract(word, pool, scorer=OSA.distance, score_cutoff=most, limit=ALTERNATIVES)
            found = {other: 1 - edits / max(len(word), len(other)) for other, edits, _ in near if len(other) >= 4}
            found |= {one: PLURAL for one in singulars(word) if one in self._vocabulary}
        if word in self._vocabulary:
            found[word] = 1.0
        return found


def singulars(word: str) -> list[str]:
    """
    >>> singulars("comedies")
    ['comedie', 'comedi', 'comedy']
    """
    endings = (("s", ""), ("es", ""), ("ies", "y"))
    return [word.removesuffix(plural) + one for plural, one in endings if word.endswith(plural) and len(word) > 3]
