"""Text to word numbers, and back to text that is spaced and cased."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

PAD, UNKNOWN, END, USER, ASSISTANT = range(5)
SPECIAL = ("<pad>", "<unk>", "<end>", "<user>", "<assistant>")
SPEAKERS = {"user": USER, "assistant": ASSISTANT}
FEWEST_WORDS = 1000  # kept however rare they are, or a small corpus would have none

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han: each character is a word
_LETTERS = rf"[^\W_{_UNSPACED}]{{1,30}}"
_TOKEN = re.compile(rf"[{_UNSPACED}]|{_LETTERS}(?:['-]{_LETTERS}){{0,3}}|'s\b|[.,!?;:&%$。，！？]")
_REPEATED_STOP = re.compile(r"(?<=[.!?])[.!?]+")
_NO_SPACE = re.compile(rf"[.,!?;:%。，！？]$|'s$|(?<=\$)|(?<=[{_UNSPACED}。，！？])[{_UNSPACED}]")
_STOPS = frozenset(".!?")


def tokenise(text: str) -> list[str]:
    """Words and punctuation, without the quotes and brackets that a decoder would leave unpaired.

    >>> tokenise('It’s "sci-fi"!!')
    ["It's", 'sci-fi', '!']
    """
    return _TOKEN.findall(_REPEATED_STOP.sub("", text.replace("’", "'")))


def detokenise(tokens: Iterable[tuple[str, bool]]) -> str:
    """Join tokens, each with whether it is a name, which keeps its own letter case.

    >>> detokenise([("yes", False), (".", False), ("eBay", True), ("'s", False), ("site", False), ("!", False)])
    "Yes. eBay's site!"
    """
    text, opens = "", True
    for token, is_name in tokens:
        if token == "." and text[-1:] in _STOPS:  # after a name such as "Jr."
            opens = True
            continue
        joined = not text or (not is_name and _NO_SPACE.match(text[-1] + token, 1))
        text += " " * (not joined) + (token[0].upper() + token[1:] if opens and not is_name else token)
        opens = token in _STOPS
    return text


class Vocabulary:
    """Words that differ only in letter case share a number, and are written as they mostly were inside a sentence."""

    def __init__(self, words: Sequence[str] = ()) -> None:
        self.words = list(words)
        self._spellings = [*SPECIAL, *words]
        self._numbers = {word.lower(): number for number, word in enumerate(self._spellings)}

    @classmethod
    def count(cls, texts: Iterable[str], most: int, min_count: int) -> "Vocabulary":
        counts: Counter[str] = Counter()
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for text in texts:
            tokens = tokenise(text)
            for before, token in zip([".", *tokens], tokens, strict=False):
                counts[token.lower()] += 1
                spellings[token.lower()][token] += before not in _STOPS
        ranked = enumerate(counts.most_common(most))
        kept = [word for rank, (word, count) in ranked if count >= min_count or rank < FEWEST_WORDS]
        return cls([spellings[word].most_common(1)[0][0] for word in kept])

    def __len__(self) -> int:
        return len(self._spellings)

    def __getitem__(self, number: int) -> str:
        return self._spellings[number]

    def encode(self, text: str) -> list[int]:
        return [self._numbers.get(token.lower(), UNKNOWN) for token in tokenise(text)]

    def save(self, folder: Path) -> None:
        (folder / "vocabulary.json").write_text(json.dumps(self.words), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(json.loads((folder / "vocabulary.json").read_bytes()))
