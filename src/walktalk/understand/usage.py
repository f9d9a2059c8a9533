"""What dialogues show of how people speak about one graph."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from walktalk.graph import Graph
from walktalk.graph.change import Change
from walktalk.link import CLEAR, Linker
from walktalk.read.dialogue import Turn
from walktalk.talk.english.roots import root
from walktalk.text.everyday import FUNCTION
from walktalk.understand.clauses import asking_part

FEWEST = 2  # turns in which a word must have led to a relation, to be taken as asking for it
SMALLEST_SHARE = 0.08  # of the turns that have the word
COMMON_USES = 10  # a name is a common noun if this many messages used it unmarked,
COMMON_SHARE = 0.1  # and labels dwelt on it for less than this share of them


class Usage(BaseModel, frozen=True):
    """A cue is a word's root, or that and the word that opened the question: "bear", "bear when"."""

    shares: dict[str, dict[int, float]] = {}  # of a cue's turns, those whose reply walked each directed relation
    spellings: dict[str, str] = {}  # each root's commonest word
    common: frozenset[int] = frozenset()  # entities whose names served as common nouns: "book"

    @classmethod
    def learned(cls, turns: Sequence[Turn], graph: Graph, linker: Linker) -> "Usage":
        common = common_nouns(turns, graph, linker)
        written: Counter[str] = Counter()
        seen: Counter[str] = Counter()
        led: Counter[tuple[str, int]] = Counter()
        for turn in turns:
            walked = {int(graph.edge_relation[e]) for label in turn.labels for route in label.routes for e in route}
            reading = linker.read(turn.history[-1].content)
            utterance, part = reading.utterance, asking_part(reading)
            # A message that ends in a full stop states something. One with no mark at all may well ask.
            if not walked or not part or not (utterance.asks(part[-1]) or not utterance.gap(part.stop).strip()):
                continue
            names = (m for m in reading.sure if m.confidence >= CLEAR and m.entity not in common)
            named = {at for mention in names for at in range(*mention.span)}
            words = [utterance.folded[at] for at in part if at not in named and utterance.folded[at] not in FUNCTION]
            cues = sorted(set(map(root, words)))
            cues += [f"{cue} {utterance.folded[part[0]]}" for cue in cues if part[0] not in named]
            written.update(words)
            seen.update(cues)
            led.update((cue, relation) for cue in cues for relation in sorted(walked))
        shares: dict[str, dict[int, float]] = {}
        for (cue, relation), count in led.items():
            if count >= FEWEST and count >= SMALLEST_SHARE * seen[cue]:
                shares.setdefault(cue, {})[relation] = round(count / seen[cue], 3)
        spellings = {root(word): word for word, _ in reversed(written.most_common()) if root(word) in shares}
        return cls(shares=shares, spellings=spellings, common=common)

    def asked_by(self, word: str, beside: Sequence[str] = ()) -> dict[int, float]:
        """A word's shares. Those that it has together with one of the words `beside` it come before its own."""
        cue = root(word)
        paired = (self.shares[pair] for other in beside if (pair := f"{cue} {other}") in self.shares)
        return next(paired, self.shares.get(cue, {}))

    def after(self, change: Change) -> "Usage":
        if change.appended and change.keeps_relations:
            return self
        shares = {cue: change.by_relation(own) for cue, own in self.shares.items()}
        return self.model_copy(update={"shares": shares, "common": change.survivors(self.common)})


def common_nouns(turns: Sequence[Turn], graph: Graph, linker: Linker) -> frozenset[int]:
    """The entities whose names the dialogues use as ordinary words."""
    texts = {message.content for turn in turns for message in (turn.history[-1], turn.reply) if message}
    mentions = (mention for text in texts for mention in linker.read(text).sure)
    used = Counter(m.entity for m in mentions if not m.marked and m.stop - m.first == 1)
    dwelt = Counter(e for turn in turns for label in turn.labels for e in (*label.starts, *label.targets))
    frequent = (entity for entity, count in used.items() if count >= max(COMMON_USES, dwelt[entity] / COMMON_SHARE))
    return frozenset(entity for entity in frequent if not graph.names[entity].isdigit())
