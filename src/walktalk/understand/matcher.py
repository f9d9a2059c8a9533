"""Which of a graph's relations a question asks for, as the reader has it."""

import json
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from walktalk.graph.arrays import load_arrays, save_arrays
from walktalk.graph.relations import inverse, is_backwards, is_forwards, undirected
from walktalk.text.encoder import Encoder, Floats, products, stored_quantised
from walktalk.understand.profile import Profile
from walktalk.understand.reader import NONE, SCALE, STOP, Reader, Weights, key_text, shipped_weights

RIVALS = 48  # directed relations that every question is held against, the commonest


@dataclass(frozen=True)
class Match:
    """Logits [hops, keys]. The keys are `NONE`, `STOP`, and then the directed relations at their `places`."""

    logits: Floats
    places: dict[int, int]

    def logit(self, hop: int, relation: int | None) -> float:
        """No relation is `STOP`."""
        return float(self.logits[hop, STOP if relation is None else self.places[relation]])

    def over_none(self, hop: int, relation: int | None) -> float:
        return self.logit(hop, relation) - float(self.logits[hop, NONE])

    def total(self, hop: int, among: Collection[int] | None = None) -> float:
        """The log of a softmax's denominator, over `NONE`, a second hop's `STOP`, and all or some relations."""
        return self._totals[hop] if among is None else self._total(hop, sorted(self.places[r] for r in among))

    @cached_property
    def _totals(self) -> list[float]:
        return [self._total(hop, self.places.values()) for hop in range(len(self.logits))]

    def _total(self, hop: int, places: Collection[int]) -> float:
        return float(np.logaddexp.reduce(self.logits[hop, [NONE, *[STOP] * hop, *places]]))


class Keys:
    """The reader, and the vectors of the key texts that it has read. It outlives changes of the graph."""

    def __init__(self, encoder: Encoder, weights: Weights | None = None, converted: bytes | None = None) -> None:
        self._encoder, self._weights, self._lock = encoder, weights, threading.Lock()
        self._converted = converted
        self._known: dict[str, Floats] = {}
        self.question = lru_cache(maxsize=256)(self._question)

    @cached_property
    def reader(self) -> Reader | None:
        weights = self._weights or shipped_weights(self._encoder)
        return Reader(self._encoder, weights, self._converted) if weights else None

    def vectors(self, texts: Sequence[str]) -> Floats:
        assert self.reader
        with self._lock:
            new = [text for text in dict.fromkeys(texts) if text not in self._known]
            self._known |= dict(zip(new, self.reader.keys(new).astype(np.float16), strict=True))
            return np.concatenate([self.reader.others, [self._known[text] for text in texts]], dtype=np.float32)

    def save(self, folder: Path) -> None:
        """The weights go with their keys, so that a later release's reader cannot be mixed with either."""
        if self.reader:
            folder.mkdir()
            save_file(self.reader.weights, folder / "weights.safetensors")
            self.reader.encoder.save_quantised(folder)
            save_arrays(folder, {"keys": np.stack(list(self._known.values()))})
            (folder / "texts.json").write_text(json.dumps(list(self._known)), "utf-8")

    @classmethod
    def load(cls, encoder: Encoder, folder: Path) -> "Keys":
        if not folder.exists():
            return cls(encoder)
        keys = cls(encoder, load_file(folder / "weights.safetensors"), stored_quantised(folder))
        texts = json.loads((folder / "texts.json").read_bytes())
        keys._known = dict(zip(texts, np.array(load_arrays(folder)["keys"]), strict=True))
        return keys

    def _question(self, text: str) -> Floats:
        assert self.reader
        return self.reader.question(text)


class Matcher:
    def __init__(self, profile: Profile, keys: Keys) -> None:
        self._profile, self.keys = profile, keys
        self._text = lru_cache(maxsize=None)(self._key_text)

    def match(self, text: str, relations: Collection[int]) -> Match:
        """A question against these relations, their reverses and the graph's commonest."""
        compared = sorted({*relations, *(inverse(r) for r in relations), *self._profile.commonest[:RIVALS]})
        logits = SCALE * products(self.keys.question(text), self.keys.vectors(list(map(self._text, compared))))
        places = {relation: STOP + 1 + at for at, relation in enumerate(compared)}
        for relation in compared:
            if is_forwards(relation) and self._profile.mutual(relation):
                both = [places[relation], places[inverse(relation)]]
                logits[:, both] = logits[:, both].max(axis=1, keepdims=True)
        return Match(logits, places)

    def fill(self) -> None:
        """Read every relation now."""
        if self.keys.reader:
            self.keys.vectors(list(map(self._text, self._profile.commonest)))

    def _key_text(self, relation: int) -> str:
        name = self._profile.graph.relations[undirected(relation)]
        return key_text(name, is_backwards(relation), *self._profile.leads_to(relation))
