"""Text to vectors with a frozen pretrained model."""

import copy
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from tokenizers import Encoding, Tokenizer

from walktalk.errors import WalktalkError
from walktalk.progress import track
from walktalk.text.checkpoint import Checkpoint
from walktalk.text.download import FILES, downloaded
from walktalk.text.runtime import CONVERSION, OnnxBert

QUANTISED = f"int8-{CONVERSION}.onnx"  # in a model folder, beside the weights that it was made from
MAX_TOKENS = 128
TILE = 128  # tokens in one forward pass when a vector must not depend on its batch
BULK = 1024  # tokens in one forward pass when throughput matters more
TOKENIZED_TOGETHER = 16

Pooling = Literal["mean", "cls"]
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Encoded:
    """One text after the encoder's last layer."""

    states: Floats  # [tokens, dim]
    offsets: NDArray[np.int32]  # [tokens, 2]: each token's characters; empty for [CLS] and [SEP]
    inner: tuple[Floats, ...] = ()  # the states a third and two thirds of the way up, which keep more of the syntax

    def pooled(self, pooling: Pooling = "mean") -> Floats:
        """The `[CLS]` state, or the mean of all states at unit length."""
        return self.states[0] if pooling == "cls" else unit(self.states.mean(axis=0))


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length one; zero stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
    return scaled


def products(rows: Floats, columns: Floats) -> Floats:
    """`rows @ columns.T` on the calling thread: a BLAS pool would fight the encoder's for the cores."""
    found: Floats = np.vecdot(rows[:, None], columns)
    return found


class ForwardPass(Protocol):
    def layers(self, ids: list[list[int]]) -> list[Floats]:
        """Token ids of texts of one length, to each layer's states [texts, tokens, dim]."""


class Encoder:
    """A BERT or ALBERT model in a folder, in float32 on the CPU. Of a text past `MAX_TOKENS` it reads the end."""

    def __init__(self, folder: Path, name: str, revision: str) -> None:
        self.folder, self.name, self.revision = folder, name, revision
        try:
            self.checkpoint = Checkpoint(folder)
            self._tokenizer_json = (folder / "tokenizer.json").read_bytes()
            self._tokenizer = Tokenizer.from_buffer(self._tokenizer_json)
        except (OSError, SafetensorError, KeyError) as error:
            raise WalktalkError(f"the encoder in {folder} is incomplete or damaged: {error}") from error
        except Exception as error:  # tokenizers raises the bare class
            raise WalktalkError(
                f"the encoder in {folder} is damaged, or is not a BERT or ALBERT model with {', '.join(FILES)}"
            ) from error
        config = self.checkpoint.config
        self.dim, self.device, self._int8 = config.hidden_size, "cpu", False
        self._forward: ForwardPass = OnnxBert(self.checkpoint, {}, int8=False)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(MAX_TOKENS, config.max_position_embeddings), direction="left")
        self._vocabulary = self._tokenizer.get_vocab_size()
        self.rarity = lru_cache(maxsize=1 << 15)(self._rarity)

    @classmethod
    def fetch(cls, name: str) -> "Encoder":
        """Open a local folder, or a Hugging Face model by name, downloading it once."""
        if Path(name).is_dir():
            return cls(Path(name), Path(name).resolve().name, "local")
        folder = downloaded(name)
        return cls(folder, name, folder.name)

    @property
    def digest(self) -> str:
        """SHA-256 of the pretrained weights."""
        return self.checkpoint.digest

    @property
    def precision(self) -> str:
        return "int8" if self._int8 else "float32"

    @property
    def turn_tile(self) -> int:
        """The `tile` for a turn's few texts. A float32 batch is filled up, which on a CPU costs more than it saves."""
        return 1 if (self._int8, self.device) == (False, "cpu") else TILE

    def on(self, device: str) -> "Encoder":
        """This encoder on a device, in float32. Its results are NumPy arrays all the same."""
        return self if (device, False) == (self.device, self._int8) else self._variant(device, False, {}, None)

    def quantised(self, converted: bytes | None = None) -> "Encoder":
        """A copy that is several times quicker on a CPU, and whose vectors differ a little.

        `converted` is what `save_quantised` wrote for it, and saves converting it again.
        """
        return self._variant("cpu", True, {}, converted)

    def adapted(self, adapter: Mapping[str, Floats], converted: bytes | None = None) -> "Encoder":
        """A copy with a low-rank change of its linear layers (LoRA), on the same device and at the same precision."""
        return self._variant(self.device, self._int8, adapter, converted if self._int8 else None)

    def _variant(self, device: str, int8: bool, adapter: Mapping[str, Floats], converted: bytes | None) -> "Encoder":
        other = copy.copy(self)
        other.device, other._int8 = device, int8
        if device == "cpu":
            other._forward = OnnxBert(self.checkpoint, adapter, int8, converted)
        else:  # by name, since only a GPU needs torch
            other._forward = resolve_name("walktalk.training.nn.bert:Bert")(self.checkpoint, adapter, device)
        return other

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [text.ids for text in self._tokens(texts)]

    def _tokens(self, texts: Sequence[str]) -> list[Encoding]:
        """A batch wakes the tokenizer's threads, which only many texts repay."""
        many = len(texts) >= TOKENIZED_TOGETHER
        return self._tokenizer.encode_batch(list(texts)) if many else list(map(self._tokenizer.encode, texts))

    @property
    def token_embeddings(self) -> Floats:
        """The first layer's input for each token: [vocabulary, embedding]."""
        return self.checkpoint.weights["embeddings.word_embeddings.weight"]

    def embedded(self, texts: Sequence[str]) -> list[Encoded]:
        """Each text's token embeddings in the place of its states. That takes no forward pass."""
        table = self.token_embeddings
        return [Encoded(table[text.ids], np.array(text.offsets, dtype=np.int32)) for text in self._tokens(texts)]

    def known_words(self) -> list[str]:
        """The tokenizer's vocabulary, the commonest first."""
        ids = self._tokenizer.get_vocab()
        return sorted(ids, key=ids.__getitem__)

    def save(self, folder: Path) -> None:
        """Write the pretrained model into a new folder."""
        folder.mkdir()
        self.checkpoint.save(folder)
        (folder / "tokenizer.json").write_bytes(self._tokenizer_json)

    def save_quantised(self, folder: Path) -> None:
        """Write the ONNX model that it runs, if that is in int8."""
        if self._int8 and isinstance(self._forward, OnnxBert):
            (folder / QUANTISED).write_bytes(self._forward.onnx_model())

    def run(self, texts: Sequence[str], tile: int = TILE, label: str | None = None) -> Iterator[tuple[int, Encoded]]:
        """Encode texts in order of length, yielding each with its position. `tile=1` encodes them singly.

        A text's states are the same to the last bit whatever is encoded beside it. In float32 that takes batches
        whose shape depends on the token count and `tile` alone, so a short one is filled up.
        """
        tokens = self._tokens(texts)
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
            layers = self._forward.layers(ids if self._int8 else ids + ids[:1] * (rows - len(ids)))
            inner = [layers[max(thirds * len(layers) // 3 - 1, 0)] for thirds in (1, 2)]
            for row, position in enumerate(positions):
                offsets = np.array(tokens[position].offsets, dtype=np.int32)
                yield position, Encoded(layers[-1][row], offsets, tuple(states[row] for states in inner))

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


def stored_quantised(folder: Path) -> bytes | None:
    """What `Encoder.save_quantised` wrote in a folder, if anything."""
    return (folder / QUANTISED).read_bytes() if (folder / QUANTISED).exists() else None
