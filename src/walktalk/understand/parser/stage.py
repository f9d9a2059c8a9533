"""All that is worked out once for a graph, and that turns a message into the network's input."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from walktalk.link import Linker
from walktalk.text.embeddings import Embeddings
from walktalk.understand.glossary import Glossary
from walktalk.understand.parse import Exchange
from walktalk.understand.parser.candidates import Candidate, Candidates
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.context import Context, context_of
from walktalk.understand.parser.features import Scene, scene_of
from walktalk.understand.parser.lexicon import Lexicon
from walktalk.understand.parser.message import Message, TextVectors
from walktalk.understand.parser.prepared import Prepared

MOST_FIELDS = 48  # of a schema, in one scene


class Stage:
    def __init__(
        self,
        catalog: Catalog,
        linker: Linker,
        embeddings: Embeddings,
        glossary: Glossary,
        prepared: Prepared | None = None,
    ) -> None:
        self.catalog, self._messages, self._glossary = catalog, embeddings.messages, glossary
        prepared = prepared or Prepared(TextVectors(embeddings.encoder))
        self._vectors = prepared.vectors
        self.values = Candidates(catalog, linker, embeddings.names, prepared)
        self.lexicon = self.relabelled({})

    def prepare(self) -> Prepared:
        """Do now the work on the schema that would be left to the first message that needs it."""
        self._vectors(self.lexicon.texts())
        parts = self.values.numbers, self.values.nodes, self.values.keys
        return Prepared(self._vectors, *({own.column_key: array for own, array in part} for part in parts))

    def save(self, folder: Path) -> None:
        self.prepare().save(folder, self.lexicon.texts())

    def relabelled(self, labels: Mapping[int, str]) -> Lexicon:
        return Lexicon(self.catalog, self._vectors, self._glossary, labels)

    def message(self, text: str) -> Message:
        return Message(text, self._messages([text])[0], self._vectors)

    def context(self, history: Sequence[Exchange]) -> Context:
        return context_of(history, self.catalog, lambda text: self.values.sure_names(self.message(text)))

    def candidates(
        self, message: Message, context: Context, now: datetime, chosen: frozenset[int] = frozenset()
    ) -> list[Candidate]:
        return [*self.values.of(message, now, chosen), *self.values.referents(message, context.referents)]

    def scene(
        self,
        message: Message,
        candidates: list[Candidate],
        context: Context,
        hidden: Collection[int] = (),
        needed: Collection[int] = (),
        lexicon: Lexicon | None = None,
        most_fields: int = MOST_FIELDS,
    ) -> Scene:
        earlier = self._messages([context.text])[0].pooled() if context.text else None
        lexicon = lexicon or self.lexicon
        return scene_of(
            message, candidates, context, lexicon, self.values.cell_vectors, earlier, most_fields, hidden, needed
        )
