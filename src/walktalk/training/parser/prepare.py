"""Each source's examples, made once and kept in a work folder."""

import logging
import pickle
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.link import Linker
from walktalk.progress import track
from walktalk.settings import Settings
from walktalk.text.embeddings import Embeddings
from walktalk.text.encoder import BULK, Encoded, Encoder
from walktalk.text.names import NameVectors
from walktalk.text.recent import RecentStates
from walktalk.text.words import words
from walktalk.training.parser.examples import Examples, Shard
from walktalk.training.parser.sources import Opener, Source, kind_of
from walktalk.understand.glossary import Glossary
from walktalk.understand.parser.message import TextVectors
from walktalk.understand.parser.prepared import Prepared
from walktalk.understand.parser.stage import Stage

log = logging.getLogger(__name__)

PASSES = {"world": 2}  # by a source's kind; the others get one


class _AllStates(RecentStates):
    """Keeps every message of one source, which are encoded together and so more quickly."""

    def __init__(self, encoder: Encoder, texts: Sequence[str]) -> None:
        super().__init__(encoder)
        self._all = {texts[at]: encoded for at, encoded in encoder.run(texts, BULK)}

    def __call__(self, texts: Sequence[str]) -> list[Encoded]:
        return [self._all.get(text) or super(_AllStates, self).__call__([text])[0] for text in texts]


class Workshop:
    """One encoder, and the words that it has encoded, for many graphs."""

    def __init__(self, exact: Encoder | None = None) -> None:
        self.exact = exact or Encoder.fetch(Settings().encoder)
        self.encoder = self.exact.quantised()
        self.vectors = TextVectors(self.encoder)
        self._person = NameVectors((), self.encoder).person  # type: ignore[arg-type]

    def parts(self, source: Source) -> tuple[Linker, Embeddings]:
        catalog, texts = source.catalog, {turn.text: None for turns in source.conversations for turn in turns}
        names = NameVectors(catalog.graph.names, self.encoder)
        names.person = self._person
        embeddings = Embeddings(self.exact, self.encoder, names, _AllStates(self.encoder, list(texts)))
        return Linker(catalog.graph, embeddings), embeddings

    def stage(self, source: Source) -> Stage:
        stage = Stage(source.catalog, *self.parts(source), Glossary(), Prepared(self.vectors))
        self.vectors([word for turns in source.conversations for turn in turns for word in words(turn.text)])
        return stage


def prepare(sources: Iterable[tuple[str, Opener]], folder: Path, workshop: Workshop) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, opened in track(list(sources), "preparing"):
        if (path := folder / f"{name}.pickle").exists():
            continue
        try:
            source = opened()
        except WalktalkError as error:
            log.warning("%s is left out: %s", name, error)
            continue
        examples = Examples(source, workshop.stage(source), zlib.crc32(name.encode()))
        shard = examples.shard(source.conversations, PASSES.get(kind_of(name), 1))
        path.with_suffix(".part").write_bytes(pickle.dumps(shard))
        path.with_suffix(".part").replace(path)


def prepared(folder: Path) -> dict[str, Shard]:
    """These files are this program's own, in the folder that its user named."""
    return {path.stem: pickle.loads(path.read_bytes()) for path in sorted(folder.glob("*.pickle"))}
