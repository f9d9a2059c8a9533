"""The vectors of one model's texts: its encoder, and what that has made of the graph's names and recent messages."""

from dataclasses import dataclass, replace
from pathlib import Path

from walktalk.graph.change import Change
from walktalk.graph.strings import Strings
from walktalk.settings import Settings
from walktalk.text.device import chosen_device
from walktalk.text.encoder import Encoder, stored_quantised
from walktalk.text.names import NameVectors
from walktalk.text.recent import RecentStates
from walktalk.text.store import user_store


@dataclass(frozen=True)
class Embeddings:
    exact: Encoder  # float32 on the CPU: for what is encoded once, such as the names of relations
    encoder: Encoder  # what a turn uses: the same model in int8, or on a GPU
    names: NameVectors
    messages: RecentStates

    @classmethod
    def of(
        cls, names: Strings, exact: Encoder, settings: Settings, *, cached: bool = False, converted: bytes | None = None
    ) -> "Embeddings":
        """With `cached`, the names that it encodes are kept on disk for a later run. `converted` is the int8 model."""
        device = chosen_device(settings.device)
        encoder = exact.quantised(converted) if settings.int8 and device == "cpu" else exact.on(device)
        store = user_store(encoder, settings.cache) if cached else None
        return cls(exact, encoder, NameVectors(names, encoder, store), RecentStates(encoder))

    def after(self, change: Change) -> "Embeddings":
        return replace(self, names=self.names.after(change))

    def save(self, parts: Path) -> None:
        self.exact.save(parts / "encoder")
        self.encoder.save_quantised(parts / "encoder")
        self.names.save(parts / "names")

    @classmethod
    def load(cls, parts: Path, names: Strings, exact: Encoder, settings: Settings) -> "Embeddings":
        embeddings = cls.of(names, exact, settings, converted=stored_quantised(parts / "encoder"))
        embeddings.names.load(parts / "names")
        return embeddings
