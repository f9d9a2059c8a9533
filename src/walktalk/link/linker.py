"""Text to entity candidates. Choosing among them is the walker's job."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from walktalk.caching import cached_method
from walktalk.graph import Graph
from walktalk.graph.change import Change
from walktalk.link.adjectives import Adjectives
from walktalk.link.index import Form, NameIndex
from walktalk.link.mention import SURE, Mention, Reading
from walktalk.link.partial import PartMatcher
from walktalk.link.utterance import Utterance
from walktalk.link.whole import WholeMatcher
from walktalk.read.dialogue import Message
from walktalk.text.embeddings import Embeddings
from walktalk.text.words import readable

MAX_CHARACTERS = 4000  # of a longer message, the end is read
HISTORY = 40  # messages that count
MAX_MENTIONS = 48
CACHED = 1024  # messages


class Linker:
    """Finds the entities of one graph in messages."""

    def __init__(self, graph: Graph, embeddings: Embeddings, index: NameIndex | None = None) -> None:
        self._graph = graph
        self.index = index or NameIndex.build(graph)
        self._wholes = WholeMatcher(graph, self.index, embeddings.encoder)
        self._parts = PartMatcher(graph, self.index, embeddings.encoder, embeddings.names)
        self._adjectives = Adjectives(graph, self.index, embeddings.encoder)
        self._relations = {"".join(readable(name).split()) for name in graph.relations}
        self.read = cached_method(self._read, CACHED)

    def after(self, change: Change, embeddings: Embeddings) -> "Linker":
        """The linker of a changed graph, given that graph's embeddings."""
        return Linker(change.new, embeddings, self.index.extended(change.new) if change.appended else None)

    def in_order(self, text: str) -> list[Mention]:
        """A message's sure mentions, left to right. Words go to the surest, and then the best connected, entity."""
        kept: list[Mention] = []
        for mention in sorted(
            self.read(text).sure, key=lambda m: (-m.confidence, -len(self._graph.neighbours(m.entity)))
        ):
            if all(mention.stop <= other.first or other.stop <= mention.first for other in kept):
                kept.append(mention)
        return sorted(kept, key=lambda mention: mention.first)

    def named(self, history: Sequence[Message]) -> set[int]:
        """The entities that a conversation has named."""
        return {mention.entity for message in history[-HISTORY:] for mention in self.read(message.content).sure}

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Keep every reading meanwhile: training goes over the same messages several times."""
        bounded, self.read = self.read, cached_method(self._read, None)
        try:
            yield
        finally:
            self.read = bounded

    def _read(self, text: str) -> Reading:
        """Find the mentions in one message."""
        utterance = Utterance(text[-MAX_CHARACTERS:])
        whole = list(self._wholes.match(utterance))
        long = [m for m in whole if m.stop - m.first > 1 and m.confidence >= SURE]
        parts, touched, overlap = self._parts.match(utterance, {at for m in long for at in range(*m.span)})
        named = {at for m in whole if m.confidence >= SURE for at in range(*m.span)}
        mentions = [self._unless_relation(utterance, mention) for mention in whole + parts]
        return Reading(utterance, _settle(mentions + self._adjectives.match(utterance, named)), touched, overlap)

    def _unless_relation(self, utterance: Utterance, mention: Mention) -> Mention:
        """Where a role is a relation and an entity too, "the editor" asks for one, and "an editor" names the other."""
        words = utterance.folded
        if mention.marked or "".join(words[slice(*mention.span)]) not in self._relations:
            return mention
        indefinite = mention.first > 0 and words[mention.first - 1] in ("a", "an", "as")
        return mention if indefinite else mention._replace(confidence=min(mention.confidence, 0.15))


def _settle(mentions: list[Mention]) -> tuple[Mention, ...]:
    """Let the longest name win its words, and a whole name beat a part; then keep each entity's best mention."""
    covering: dict[int, list[Mention]] = {}
    for mention in mentions:
        if mention.confidence >= SURE:
            for at in range(*mention.span):
                covering.setdefault(at, []).append(mention)
    settled = []
    for mention in mentions:
        around = [m for m in covering.get(mention.first, ()) if m.stop >= mention.stop and m.entity != mention.entity]
        if not around:
            settled.append(mention)
            continue
        whole = [m for m in around if m.form is not Form.PART or m.coverage > 0.75 or mention.form is Form.PART]
        if any(m.span != mention.span for m in whole):
            mention = mention._replace(confidence=mention.confidence * 0.15, nested=True)
        elif any(_tier(m) < _tier(mention) for m in around):
            mention = mention._replace(confidence=mention.confidence * 0.45)
        settled.append(mention)
    best: dict[int, Mention] = {}
    for mention in sorted(settled, key=lambda m: (-m.confidence, -m.first)):
        best.setdefault(mention.entity, mention)
    return tuple(best.values())[:MAX_MENTIONS]


def _tier(mention: Mention) -> int:
    if mention.form <= Form.BARE:
        return 0
    return 1 if mention.form is Form.SHORT else 3 if mention.spelling < 1 and mention.coverage < 0.75 else 2
