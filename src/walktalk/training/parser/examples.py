"""From labelled turns to arrays, with the variations that teach the parser to decline and to bear with typing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from walktalk.text.encoder import Floats
from walktalk.training.parser.actions import Speller, Unnamed, allowed_along, fields_in
from walktalk.training.parser.distractors import distractors
from walktalk.training.parser.noise import mistyped, renamed
from walktalk.training.parser.notation import Turn, exchanges
from walktalk.training.parser.plainer import there_and_back, without_keys
from walktalk.training.parser.sources import Source
from walktalk.training.parser.world import NOW
from walktalk.understand.parser.context import Context
from walktalk.understand.parser.features import TRAITS, Scene, unasked_keys
from walktalk.understand.parser.form import Known, Label, NoForm
from walktalk.understand.parser.grammar import KEYWORDS, Grammar, K
from walktalk.understand.parser.lexicon import MEANING, RELATED, STEM, WORD_MEANING, Lexicon
from walktalk.understand.parser.search import LONGEST
from walktalk.understand.parser.stage import Stage

STEPS = 100  # a trait or a match is stored as a whole number of hundredths
MOST_FIELDS = (24, 24, 32, 48)  # a large schema is cut to one of these: small scenes are quicker to learn from
UNRELATED = 0.3  # of the conversations follow another, so that a change of topic is learned
ORPHANED = 0.04  # of the follow-ups come again with nothing to follow
DISTRACTED = 0.15  # of the turns get names that are there by chance
DROPPED, RENAMED = 0.1, 0.05  # of the turns come again without a field that they need, and with an unknown name
_REFERENT, _DECLINED = map(TRAITS.index, ("referent", "declined"))


@dataclass(frozen=True)
class Example:
    vectors: NDArray[np.int32]  # [nodes, 2]: rows of the shard's table
    inner: NDArray[np.int32]  # [words, 2], likewise
    traits: NDArray[np.int8]
    relations: NDArray[np.uint8]
    matches: NDArray[np.int8]
    actions: NDArray[np.int16]
    allowed: NDArray[np.bool_]  # [actions, KEYWORDS + nodes]
    also: tuple[int, ...]  # other right first actions: any of the words that are not accounted for


@dataclass
class Shard:
    """One source's examples, in passes: each pass goes over the source's turns under other labels and typing."""

    table: NDArray[np.float16]
    passes: list[list[Example]]
    skipped: Counter[str] = field(default_factory=Counter)


class Examples:
    def __init__(self, source: Source, stage: Stage, seed: int) -> None:
        self.source, self.stage, self.random = source, stage, Random(seed)
        self._rows: dict[bytes, int] = {}
        self.skipped = Counter[str]()

    def shard(self, conversations: Sequence[list[Turn]], passes: int) -> Shard:
        made = [self._pass(conversations, at) for at in range(passes)]
        return Shard(self.table(), made, self.skipped)

    def table(self) -> NDArray[np.float16]:
        """The vectors of all the examples so far, each once."""
        return np.frombuffer(b"".join(self._rows), dtype=np.float16).reshape(len(self._rows), *self._width)

    @property
    def _width(self) -> tuple[int]:
        return (self.stage.lexicon.label_vectors.shape[1],)

    def _pass(self, conversations: Sequence[list[Turn]], number: int) -> list[Example]:
        random, examples, lexicon = self.random, list[Example](), self.stage.lexicon
        for at, turns in enumerate(conversations):
            if self.source.renamed and (number or at) and at % 8 == 0:
                lexicon = self.stage.relabelled(self.source.renamed(random))
            before = random.choice(conversations)[:2] if random.random() < UNRELATED else []
            history = exchanges(before) if before and before[0] is not turns[0] and _stands_alone(turns[0]) else []
            history += exchanges(turns[:-1]) if self.source.only_last else []
            for turn in turns[-1:] if self.source.only_last else turns:
                text = mistyped(turn.text, random) if random.random() < (0.2 if number else 0.04) else turn.text
                try:
                    examples += self._varied(text, turn.label, self.stage.context(history), lexicon)
                except NoForm as error:
                    self.skipped["no candidate" if isinstance(error, Unnamed) else str(error)] += 1
                history += exchanges([turn])
        return examples

    def _varied(self, text: str, label: Label, context: Context, lexicon: Lexicon) -> list[Example]:
        stage, random = self.stage, self.random
        message = stage.message(text)
        candidates = stage.candidates(message, context, NOW)
        if label.form:
            unasked = unasked_keys(stage.catalog, message, candidates, context)
            label = replace(label, form=there_and_back(without_keys(label.form, unasked), label))
        numbers = {own.number for own in (*fields_in(label.form, stage.catalog), *label.lifted)}
        size = random.choice(MOST_FIELDS)
        scene = stage.scene(message, candidates, context, (), numbers, lexicon, size)
        if not label.words and random.random() < DISTRACTED * (1 if label.intent == "question" else 3):
            extra = distractors(scene, Speller(Grammar(scene, stage.catalog, NOW)).actions(label), stage, random)
            scene = stage.scene(message, [*candidates, *extra], context, (), numbers, lexicon, size)
        examples, candidates = [self._example(scene, label)], scene.candidates
        if label.intent not in ("question", "profile"):
            return examples
        if random.random() < DROPPED:
            examples += self._without_field(scene, examples[0], label, lexicon, size)
        if random.random() < RENAMED * (2 if self.source.renamed else 1):
            examples += self._with_unknown_name(scene, examples[0], lexicon, size)
        refers = (
            KEYWORDS + scene.first_candidate + at for at, one in enumerate(candidates) if "referent" in one.traits
        )
        if not {K.AGAIN, *refers}.isdisjoint(examples[0].actions.tolist()) and random.random() < ORPHANED:
            alone = Context(context.text, declined=True) if random.random() < 0.7 else Context()
            scene = stage.scene(message, stage.candidates(message, alone, NOW), alone, (), (), lexicon, size)
            examples += [self._example(scene, Label("unsupported"))] * (alone.declined or len(message.words) < 7)
        return examples

    def _without_field(
        self, scene: Scene, example: Example, label: Label, lexicon: Lexicon, size: int
    ) -> list[Example]:
        """The same question, where the schema lacks a column that it asks about."""
        catalog, first = self.stage.catalog, KEYWORDS + scene.first_field
        earlier = fields_in(scene.context.form, catalog)
        used = [at for at, own in enumerate(scene.fields) if first + at in example.actions and own not in earlier]
        if not (used := [at for at in used if scene.fields[at].name]):
            return []
        at = self.random.choice(used)
        dropped, item = scene.fields[at], len(scene.types) + at
        if dropped.targets and len(catalog.types) > 1 and not self._has_rival(scene, at):
            return []  # the things would still be linked in some other way, or the question would be about their type
        # Whatever has the same label goes too, and so does the link's reverse.
        said = lexicon.labels[len(catalog.types) :]
        hidden = {f.number for f in catalog.fields if f.name and said[f.number] == said[dropped.number]}
        match = scene.matches[:, item, [STEM, MEANING, WORD_MEANING, RELATED]].sum(axis=1) * scene.message.is_content
        words, candidates = set(np.flatnonzero(match >= max(0.8 * match.max(), 0.1)).tolist()), []
        for action, one in enumerate(scene.candidates, KEYWORDS + scene.first_candidate):
            if isinstance(one.value, Known) and one.holders and one.holders <= hidden:
                if action in example.actions:
                    words = set(range(*one.span)) | (words if match.max() > 1.5 else set())
            else:
                candidates.append(one)
        if not words:
            return []
        without = self.stage.scene(scene.message, candidates, scene.context, hidden, (), lexicon, size)
        return [self.packed(without, [KEYWORDS + min(words), K.MISSING], [KEYWORDS + word for word in words])]

    def _has_rival(self, scene: Scene, at: int) -> bool:
        link = scene.fields[at]
        return any(f is not link and (f.owners, f.targets) == (link.owners, link.targets) for f in scene.fields)

    def _with_unknown_name(self, scene: Scene, example: Example, lexicon: Lexicon, size: int) -> list[Example]:
        """The same question about a name that the graph lacks, and that may be much like one that it has."""
        message, first = scene.message, KEYWORDS + scene.first_candidate
        used = [one for at, one in enumerate(scene.candidates, first) if at in example.actions]
        if not (used := [one for one in used if one.traits.get("whole") and one.traits["confidence"] > 0.5]):
            return []
        first, stop = self.random.choice(used).span
        name, new = renamed(message.surface(first, stop), self.random)
        text = message.text[: message.words[first].start] + name + message.text[message.words[stop - 1].end :]
        message = self.stage.message(text)
        candidates = self.stage.candidates(message, scene.context, NOW)
        at = message.span(text.find(new), text.find(new) + len(new))[0]
        if any(one.span[0] <= at < one.span[1] and one.traits.get("confidence", 0) > 0.3 for one in candidates):
            return []
        scene = self.stage.scene(message, candidates, scene.context, (), (), lexicon, size)
        return [self._example(scene, Label("unknown", words=name))]

    def _example(self, scene: Scene, label: Label) -> Example:
        speller = Speller(Grammar(scene, self.stage.catalog, NOW))
        words = speller.words(label.words) if label.words else []
        return self.packed(scene, [*words[-1:], *speller.actions(label)], words)

    def packed(self, scene: Scene, actions: Sequence[int], also: Sequence[int]) -> Example:
        if len(actions) > LONGEST:
            raise NoForm("too long")
        allowed = np.zeros((len(actions), KEYWORDS + len(scene.traits)), dtype=bool)
        for row, choices in zip(allowed, allowed_along(Grammar(scene, self.stage.catalog, NOW), actions), strict=True):
            row[list(choices)] = True
        return Example(
            self._kept(scene.vectors),
            self._kept(scene.message.inner),
            np.rint(scene.traits * STEPS).clip(-127, 127).astype(np.int8),
            scene.relations,
            np.rint(scene.matches * STEPS).astype(np.int8),
            np.array(actions, dtype=np.int16),
            allowed,
            tuple(also),
        )

    def _kept(self, vectors: Floats) -> NDArray[np.int32]:
        halves = vectors.astype(np.float16).reshape(-1, *self._width)
        rows = [self._rows.setdefault(vector.tobytes(), len(self._rows)) for vector in halves]
        return np.array(rows, dtype=np.int32).reshape(-1, 2)


def after_a_decline(example: Example, earlier: Example) -> Example:
    """An opening turn, as if `earlier`, of the same shard, had just been declined. Any other turn is left as it is.

    Without these, a decline would nearly always be followed by an orphan, and one decline would lead to the next.
    """
    if example.traits[:, [_REFERENT, _DECLINED]].any():
        return example
    traits, vectors = example.traits.copy(), example.vectors.copy()
    traits[-1, _DECLINED], vectors[-1, 1] = STEPS, earlier.vectors[-1, 0]
    return replace(example, traits=traits, vectors=vectors)


def _stands_alone(turn: Turn) -> bool:
    """A bare "how many are there?" would mean something else after another question."""
    return turn.label.intent != "more" and len(turn.text.split()) > 2
