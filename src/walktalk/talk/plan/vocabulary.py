"""How well a word fits each relation and type of a graph."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from walktalk.dialogue import Turn
from walktalk.graph.arrays import map_arrays, save_arrays
from walktalk.link import Linker
from walktalk.talk.english.inflect import past_base
from walktalk.talk.plan.question import understand
from walktalk.text.encoder import Floats, products
from walktalk.text.everyday import FUNCTION
from walktalk.text.words import readable, stem

FEWEST = 2  # turns in which a word must have led to a relation, to be taken as asking for it
SMALLEST_SHARE = 0.08  # of the turns that have the word


@lru_cache(maxsize=1 << 14)
def root(word: str) -> str:
    """
    >>> {root(word) for word in ("wrote", "written", "writer", "writes")}
    {'writ'}
    """
    return stem(past_base(word) or word)


def roots(name: str) -> set[str]:
    """The roots of a relation's or type's content words."""
    return {root(word) for word in readable(name).split() if word not in FUNCTION}


class Vocabulary:
    """Columns are the graph's relations, then its types, then one of zeros for "no type"."""

    def __init__(self, linker: Linker) -> None:
        self._linker, self._names = linker, (*linker.graph.relations, *linker.graph.types)
        self.taught: dict[str, dict[int, float]] = {}  # by dialogues: a root, and each directed relation's share of it
        self.between_peers = cache(self._between_peers)
        self.vector = lru_cache(maxsize=4096)(self._vector)

    @cached_property
    def vectors(self) -> Floats:
        return self._linker.encoder.vectors([readable(name) for name in self._names])

    @cached_property
    def spelled(self) -> dict[str, list[int]]:
        """The columns whose name has each root."""
        columns: dict[str, list[int]] = {}
        for column, name in enumerate(self._names):
            for part in sorted(roots(name)):
                columns.setdefault(part, []).append(column)
        return columns

    def likeness(self, texts: Sequence[str]) -> Floats:
        """Cosines with the names: [texts, columns]."""
        found = np.zeros((len(texts), len(self._names) + 1), dtype=np.float32)
        if texts:
            found[:, :-1] = products(np.stack([self.vector(text) for text in texts]), self.vectors)
        return found

    def fit(self, words: Sequence[str]) -> Floats:
        """`likeness`, but 1 where a name has the word itself."""
        found = self.likeness(words)
        for row, word in enumerate(words):
            found[row, self.spelled.get(root(word), [])] = 1
        return found

    def learn(self, turns: Iterable[Turn]) -> None:
        """Note which relations the labelled replies walked after each word."""
        graph = self._linker.graph
        seen: Counter[str] = Counter()
        led: Counter[tuple[str, int]] = Counter()
        for turn in turns:
            walked = {int(graph.edge_relation[e]) for label in turn.labels for route in label.routes for e in route}
            if walked and (question := understand(turn.history, self._linker)).requests:
                parts = sorted({root(word) for word in question.words})
                seen.update(parts)
                led.update((part, relation) for part in parts for relation in sorted(walked))
        for (part, relation), count in led.items():
            if count >= FEWEST and count >= SMALLEST_SHARE * seen[part]:
                self.taught.setdefault(part, {})[relation] = round(count / seen[part], 3)

    def save(self, folder: Path) -> None:
        save_arrays(folder, {"vectors": self.vectors})
        (folder / "taught.json").write_text(json.dumps(self.taught), "utf-8")

    def load(self, folder: Path) -> None:
        self.vectors = np.array(map_arrays(folder)["vectors"])
        stored = json.loads((folder / "taught.json").read_bytes())
        self.taught = {part: {int(r): share for r, share in shares.items()} for part, shares in stored.items()}

    def _between_peers(self, relation: int) -> bool:
        """Whether a relation joins entities of one kind, so that only word order tells its direction."""
        graph = self._linker.graph
        tails, heads = (graph.edge_tail[graph.edge_relation == 2 * relation + back][:5000] for back in (0, 1))
        near = [set(graph.edge_relation[graph.edges(np.unique(ends)[:50])[0]].tolist()) for ends in (heads, tails)]
        own = {2 * relation, 2 * relation + 1}
        return (
            len(near[0] & near[1] - own) >= len(near[0] | near[1]) / 4
            or len(np.intersect1d(heads, tails)) > len(tails) / 10
        )

    def _vector(self, text: str) -> Floats:
        vector: Floats = self._linker.encoder.vectors([text], tile=1)[0]
        return vector
