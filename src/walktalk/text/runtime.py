"""The encoder's forward pass in ONNX Runtime. A checkpoint is converted once, and the result is kept."""

import hashlib
import os
import threading
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np

from walktalk.text.cache import user_cache
from walktalk.text.checkpoint import Checkpoint, Floats, digest_of

CONVERSION = 2  # raise it when `to_onnx` changes, so that the models in users' caches are made again
KEPT = 12  # converted models in the user's cache; the oldest go
MOST_THREADS = 8  # a turn's short texts gain nothing from more


class OnnxBert:
    """`converted` is the ONNX model, if a model folder has it. Else it comes from the user's cache, or is made."""

    def __init__(
        self, checkpoint: Checkpoint, adapter: Mapping[str, Floats], int8: bool, converted: bytes | None = None
    ) -> None:
        self._checkpoint, self._adapter, self._int8, self._converted = checkpoint, adapter, int8, converted
        words, positions, kinds = (
            checkpoint.weights[f"embeddings.{table}_embeddings.weight"] for table in ("word", "position", "token_type")
        )
        self._words, self._positions = words, positions + kinds[0]
        self._session: Any = None  # opened on first use: many models never need their float32 pass
        self._opening = threading.Lock()

    def layers(self, ids: list[list[int]]) -> list[Floats]:
        """Token ids of texts of one length, to each layer's states [texts, tokens, hidden]."""
        with self._opening:
            self._session = self._session or open_session(self.onnx_model(), _threads())
        embedded = self._words[np.array(ids)] + self._positions[: len(ids[0])]
        found: list[Floats] = self._session.run(None, {"x": embedded})
        return found

    def onnx_model(self) -> bytes:
        if self._converted is not None:
            return self._converted
        checkpoint, folder = self._checkpoint, user_cache()
        inputs = CONVERSION, checkpoint.config, checkpoint.digest, digest_of(self._adapter), self._int8
        key = hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]
        if folder and (cached := _read_cached(folder, key)):
            return cached
        from walktalk.text.convert import to_onnx

        converted = to_onnx(checkpoint, self._adapter, self._int8)
        if folder:
            _write_cached(folder, key, converted)
        return converted


def _cached_name(key: str, model: bytes) -> str:
    """It has the model's checksum, so that a damaged file is passed over."""
    return f"encoder-{key}-{zlib.crc32(model):08x}.onnx"


def _read_cached(folder: Path, key: str) -> bytes | None:
    for file in folder.glob(f"encoder-{key}-*.onnx"):
        with suppress(OSError):
            if file.name == _cached_name(key, model := file.read_bytes()):
                return model
    return None


def _write_cached(folder: Path, key: str, model: bytes) -> None:
    """A cache that cannot be written costs time, and no answer."""
    with suppress(OSError):
        partial = NamedTemporaryFile(dir=folder, prefix="encoder-", delete=False)  # noqa: SIM115 (closed below)
        try:
            with partial:
                partial.write(model)
            os.replace(partial.name, folder / _cached_name(key, model))
        finally:
            Path(partial.name).unlink(missing_ok=True)
        for file in sorted(folder.glob("encoder-*"), key=lambda file: -file.stat().st_mtime)[KEPT:]:
            file.unlink()


def open_session(model: bytes, threads: int, weights: Mapping[str, Floats] | None = None) -> Any:
    """`weights` are those that the model declares as external."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read on import; by default it reports to its makers
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    options.add_session_config_entry("session.force_spinning_stop", "1")  # leave the cores free between runs
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(value) for value in (weights or {}).values()]
    if weights:
        options.add_external_initializers(list(weights), values)
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    session.weights = values  # they must live as long as it does
    return session


def _threads() -> int:
    """ONNX Runtime does not read `OMP_NUM_THREADS`, which is how users and the server share out the cores."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(asked) if asked.isdecimal() and int(asked) else min(cores, MOST_THREADS)
