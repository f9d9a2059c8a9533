"""Text to vectors with a frozen pretrained model."""

import copy
import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from tokenizers import Tokenizer

from walktalk.compiled import dot, frozen, kernel
from walktalk.errors import WalktalkError
from walktalk.progress import track
from walktalk.text.bert import Bert
from walktalk.text.int8 import Int8Bert

FILES = ("config.json", "tokenizer.json", "model.safetensors")
MAX_TOKENS = 128
TILE = 128  # tokens in one forward pass when a vector must not depend on its batch
BULK = 1024  # tokens in one forward pass when throughput matters more

Pooling = Literal["mean", "cls"]
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Encoded:
    """One text after the encoder's last layer."""

    states: Floats  # [tokens, dim]
    offsets: NDArray[np.int32]  # [tokens, 2]: each token's characters; empty for [CLS] and [SEP]

    def pooled(self, pooling: Pooling = "mean") -> Floats:
        """The `[CLS]` state, or the mean of all states at unit length."""
        return self.states[0] if pooling == "cls" else unit(self.states.mean(axis=0))


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length one; zero stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
    return scaled


def products(rows: Floats, columns: Floats) -> Floats:
    """`rows @ columns.T` on the calling thread: a BLAS pool would fight the encoder's for the cores."""
    found = np.empty((len(rows), len(columns)), dtype=np.float32)
    _multiply(frozen(rows, np.float32), frozen(columns, np.float32), found)
    return found


@kernel
def _multiply(rows: Floats, columns: Floats, found: Floats) -> None:
    for column in range(len(columns)):
        for row in range(len(rows)):
            found[row, column] = dot(rows, row, columns, column)


class Encoder:
    """A BERT or ALBERT model in a folder. Of a text past `MAX_TOKENS` it reads the end."""

    def __init__(self, folder: Path, name: str, revision: str) -> None:
        self.folder, self.name, self.revision = folder, name, revision
        try:
            self._model = Bert(folder)
            self._files = {file: np.memmap(folder / file, mode="r") for file in FILES}  # a map outlives its file
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._model(torch.zeros(1, 1, dtype=torch.long))
        except (OSError, SafetensorError, KeyError, RuntimeError) as error:
            raise WalktalkError(f"the encoder in {folder} is incomplete or damaged: {error}") from error
        except Exception as error:  # tokenizers raises the bare class
            raise WalktalkError(
                f"the encoder in {folder} is damaged, or is not a BERT or ALBERT model with {', '.join(FILES)}"
            ) from error
        self._int8: Int8Bert | None = None
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(MAX_TOKENS, self._model.config.max_position_embeddings), direction="left")
        self.dim = self._model.config.hidden_size
        self._vocabulary = self._tokenizer.get_vocab_size()
        self.rarity = lru_cache(maxsize=1 << 15)(self._rarity)

    @classmethod
    def fetch(cls, name: str) -> "Encoder":
        """Open a local folder, or a Hugging Face model by name, downloading it once."""
        if Path(name).is_dir():
            return cls(Path(name), Path(name).resolve().name, "local")
        from huggingface_hub import snapshot_download, try_to_load_from_cache

        try:
            cached = [try_to_load_from_cache(name, file) for file in FILES]
            if all(isinstance(path, str) for path in cached):
                folder = Path(str(cached[0])).parent
            else:
                folder = Path(str(snapshot_download(name, allow_patterns=list(FILES))))
        except Exception as error:  # the hub's and its HTTP client's errors share no base class
            cause = str(error).strip().partition("\n")[0]
            raise WalktalkError(
                f"could not download the encoder {name!r}: {cause} "
                "Check the name and the network, or set `encoder` to a local folder."
            ) from error
        return cls(folder, name, folder.name)

    @cached_property
    def digest(self) -> str:
        """Of the weights."""
        return hashlib.sha256(self._files["model.safetensors"].data).hexdigest()

    @property
    def precision(self) -> str:
        return "int8" if self._int8 else "float32"

    @property
    def device(self) -> torch.device:
        return self._model.device

    def on(self, device: torch.device) -> "Encoder":
        """A copy that runs on another device. Its results are arrays all the same."""
        other = copy.copy(self)
        other._model = self._model.on(device)
        return other

    def quantised(self) -> "Encoder":
        """A copy that is several times quicker on a CPU, and whose vectors differ a little."""
        other = copy.copy(self)
        other._int8 = Int8Bert(self._model) if self.device.type == "cpu" else None
        return other

    def changed(self, changes: Mapping[str, torch.Tensor]) -> "Encoder":
        """A copy with changed linear layers, to run and not to store."""
        other = copy.copy(self)
        other._model = self._model.changed(changes)
        return other.quantised() if self._int8 else other

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [text.ids for text in self._tokenizer.encode_batch(list(texts))]

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for file, content in self._files.items():
            content.tofile(folder / file)

    def run(self, texts: Sequence[str], tile: int = TILE, label: str | None = None) -> Iterator[tuple[int, Encoded]]:
        """Encode texts in order of length, yielding each with its position. `tile=1` encodes them singly.

        A text's states are the same to the last bit whatever is encoded beside it. In float32 that takes batches
        whose shape depends on the token count and `tile` alone, so a short one is filled up.
        """
        tokens = self._tokenizer.encode_batch(list(texts)) if texts[2:] else list(map(self._tokenizer.encode, texts))
        by_length: dict[int, list[int]] = defaultdict(list)
        for position, text in enumerate(tokens):
            by_length[len(text.ids)].append(position)
        batches = [
            (rows, positions[at : at + rows])
            for length, positions in sorted(by_length.items())
            for rows in [max(1, tile // length)]
            for at in range(0, len(positions), rows)
        ]
        for rows, positions in track(batches, label):
            ids = [tokens[position].ids for position in positions]
            states = self._int8.states(ids) if self._int8 else self._model.states(ids + ids[:1] * (rows - len(ids)))
            for row, position in enumerate(positions):
                yield position, Encoded(states[row], np.array(tokens[position].offsets, dtype=np.int32))

    def vectors(
        self, texts: Sequence[str], pooling: Pooling = "mean", tile: int = TILE, label: str | None = None
    ) -> Floats:
        """One pooled vector a text: [texts, dim]."""
        vectors = np.empty((len(texts), self.dim), dtype=np.float32)
        for position, encoded in self.run(texts, tile, label):
            vectors[position] = encoded.pooled(pooling)
        return vectors

    def _rarity(self, word: str) -> float:
        """Low for a common word, and 1 for one outside the vocabulary, which is ordered by frequency."""
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        return math.sqrt(ids[0] / self._vocabulary) if len(ids) == 1 else 1.0
