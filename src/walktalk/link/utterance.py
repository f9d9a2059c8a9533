"""One message as words, and what its capitals and punctuation say about a run of them."""

import re
from itertools import accumulate

from walktalk.text.everyday import EVERYDAY, INTERJECTIONS, PRONOUNS
from walktalk.text.words import split

_BREAK = re.compile(r"[.!?\n。！？]")
_QUOTES = "\"'“”‘’«»*_《》「」"
_TITLES = {"mr", "mrs", "ms", "dr", "st"}


class Utterance:
    """Spans are `(first, stop)` word positions."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = split(text)
        self.folded = [word.text for word in self.words]
        ends, starts = [0, *(word.end for word in self.words)], [*(word.start for word in self.words), len(text)]
        self._gaps = [text[end:start] for end, start in zip(ends, starts, strict=True)]
        self._opens = [self._opens_sentence(at) for at in range(len(self.words))]
        self.sentence = [number - 1 for number in accumulate(self._opens)]
        # Capitals mean something only in a sentence that also has words without them.
        self._mixed = {self.sentence[at] for at, word in enumerate(self.words) if text[word.start].islower()}
        self._telling = [text[word.start].isupper() and self._telling_capital(at) for at, word in enumerate(self.words)]

    def _opens_sentence(self, at: int) -> bool:
        if at == 0:
            return True
        if (gap := self._gaps[at]) == " ":
            return False
        before = self.folded[at - 1]
        abbreviated = gap.strip() == "." and (before in _TITLES or (len(before) == 1 and before not in "st"))
        return bool(_BREAK.search(gap)) and not abbreviated

    def gap(self, at: int) -> str:
        """What stands between a word and the one before it. `at` may be one past the last word."""
        return self._gaps[at]

    def surface(self, first: int, stop: int) -> str:
        return self.text[self.words[first].start : self.words[stop - 1].end]

    def capitalised(self, at: int) -> bool:
        return self.text[self.words[at].start].isupper()

    def opens_sentence(self, at: int) -> bool:
        return at == len(self.words) or self._opens[at]

    def quoted(self, first: int, stop: int) -> bool:
        before, after = self.gap(first), self.gap(stop).lstrip(".,!?")
        inside_word = first > 0 and len(before) == 1 and before.isascii()  # the apostrophe of "it's"
        return bool(before and after) and before[-1] in _QUOTES and after[0] in _QUOTES and not inside_word

    def marked(self, first: int, stop: int) -> bool:
        """Whether the writer set these words off as a name: by quotes, or by a capital that grammar did not need."""
        return True in self._telling[first:stop] or (self._gaps[first] != " " and self.quoted(first, stop))

    def _telling_capital(self, at: int) -> bool:
        word = self.folded[at]
        if self._opens[at] or self.sentence[at] not in self._mixed or word == "i":
            return False
        if word not in EVERYDAY:
            return True
        if at > 1 and all(len(self.folded[n]) > 1 and self.surface(n, n + 1).isupper() for n in (at - 1, at)):
            return False  # shouting
        # People capitalise after "Thank", "Oh," or a comma that should be a full stop; a list of names is different.
        in_list = at > 1 and self.capitalised(at - 1) and word not in INTERJECTIONS | PRONOUNS
        return self.folded[at - 1] not in INTERJECTIONS and (in_list or self.gap(at).strip() not in (",", ";", "-"))

    def asks(self, at: int) -> bool:
        """Whether a word's sentence ends in a question mark."""
        end = next(later for later in range(at + 1, len(self.words) + 1) if self.opens_sentence(later))
        return not {"?", "？", "؟"}.isdisjoint(self.gap(end))
