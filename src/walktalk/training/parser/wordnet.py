"""Write the parser's thesaurus from WordNet 3.0's database files, which Debian's `wordnet-base` has.

python -m walktalk.training.parser.wordnet /usr/share/wordnet
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from marisa_trie import Trie
from safetensors.numpy import save_file

from walktalk.text.everyday import FUNCTION
from walktalk.text.words import words
from walktalk.understand.parser.thesaurus import ADJECTIVE, NOUN, TABLES, VERB, Thesaurus

PARTS = {"noun": NOUN, "verb": VERB, "adj": ADJECTIVE, "adv": ADJECTIVE}
FILES = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}  # by a pointer's letter
POINTERS = dict.fromkeys("+=&\\<$>", "related") | {"@": "broader", "!": "opposite"}
MOST_SENSES, MOST_GLOSS = 6, 6  # of a lemma as one part of speech; the words of a definition
MOST_KINDS = 150  # a sense with more kinds than this, such as "person", says nothing of any

Synset = tuple[str, str]  # a file, and an offset in it
Lists = Mapping[int, list[int]]


def _lines(path: Path) -> Iterator[list[str]]:
    return (line.split() for line in path.read_text("ascii").splitlines() if not line.startswith(" "))


def _has(synset: list[str], lemma: str) -> bool:
    """In lower case. An adjective may have a note in brackets."""
    return any(word.partition("(")[0] == lemma for word in synset[4 : 4 + 2 * int(synset[3], 16) : 2])


def _packed(name: str, lists: Lists, size: int) -> dict[str, np.ndarray]:
    rows = [list(dict.fromkeys(lists.get(at, ()))) for at in range(size)]
    values = np.array([value for row in rows for value in row], dtype=np.int32)
    return {name: values, f"{name}.offsets": np.cumsum([0, *map(len, rows)], dtype=np.int32)}


def tables(folder: Path) -> dict[str, np.ndarray]:
    """Of single words in lower case: phrases and proper names are left out."""
    data = {(part, line[0]): line for part in PARTS for line in _lines(folder / f"data.{part}")}
    senses = {
        (lemma, part): own[:MOST_SENSES]
        for part in PARTS
        for lemma, _, count, *rest in _lines(folder / f"index.{part}")
        if lemma.isalpha()
        if (own := [(part, at) for at in rest[-int(count) :] if _has(data[part, at], lemma)])
    }
    forms = [(*line[:2], part) for part in PARTS for line in _lines(folder / f"{part}.exc") if line[0].isalpha()]
    forms = [(form, base, part) for form, base, part in forms if (base, part) in senses]
    lemmas, numbers = Trie([*(lemma for lemma, _ in senses), *(form for form, _, _ in forms)]), dict[Synset, int]()
    by_lemma, irregular = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
    for (lemma, part), own in senses.items():
        by_lemma[3 * lemmas[lemma] + PARTS[part]] += [numbers.setdefault(one, len(numbers)) for one in own]
    for form, base, part in forms:
        irregular[lemmas[form]].append(3 * lemmas[base] + PARTS[part])
    found = {"lemmas": np.frombuffer(lemmas.tobytes(), dtype=np.uint8)}
    found |= _packed("senses", by_lemma, 3 * len(lemmas)) | _packed("irregular", irregular, len(lemmas))

    thesaurus, by_synset = Thesaurus(found), defaultdict[str, dict[int, list[int]]](lambda: defaultdict(list))
    synsets = list(numbers)  # it grows by those that are pointed at
    for number, synset in enumerate(synsets):
        line = data[synset]
        end = line.index("|")
        first = 5 + 2 * int(line[3], 16)
        for at in range(first, first + 4 * int(line[first - 1]), 4):
            other = FILES[line[at + 2]], line[at + 1]
            if line[at] in POINTERS and (line[at] != "@" or data[other].count("~") <= MOST_KINDS):
                synsets += [other] * (other not in numbers)
                by_synset[POINTERS[line[at]]][number].append(numbers.setdefault(other, len(numbers)))
        definition = [word for word in words(" ".join(line[end:]).partition('"')[0]) if word not in FUNCTION]
        for word in definition[:MOST_GLOSS]:
            by_synset["gloss"][number] += [lemma for lemma, part in thesaurus.bases(word) if by_lemma[3 * lemma + part]]
    for name, lists in by_synset.items():
        found |= _packed(name, lists, len(numbers))
    return found


if __name__ == "__main__":
    save_file(tables(Path(sys.argv[1])), TABLES)
