"""A specific question's options, each with its chance of being the answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.scope import Scope
from walktalk.link import Linker
from walktalk.read.dialogue import Message
from walktalk.talk.talker import Ranked
from walktalk.text.embeddings import Embeddings
from walktalk.text.encoder import Floats
from walktalk.understand.anchors import Anchor, anchors_of, masked, start_span
from walktalk.understand.confidence import chances, weights
from walktalk.understand.examples import ExampleQuestion, Examples
from walktalk.understand.fit import Weighing
from walktalk.understand.foreign import subjects
from walktalk.understand.matcher import Keys, Match, Matcher
from walktalk.understand.options import Leg, Option, Ways, best_few
from walktalk.understand.profile import Profile
from walktalk.understand.question import Question
from walktalk.understand.reader import FLAG
from walktalk.understand.vocabulary import Vocabulary

STARTS = 4  # of the walker's likeliest, besides those that the question names
NAMESAKES = 4
LONG_LEGS = 24  # two-hop legs that are weighed, besides the walker's best
JOINED_LEGS = 3  # of each name, that are tried with the other names'


@dataclass(frozen=True)
class Situation:
    history: Sequence[Message]
    starts: dict[int, float]
    ranked: Ranked
    given: bool  # the caller chose the starts
    scope: Scope


@dataclass(frozen=True)
class Weighed:
    anchors: list[Anchor]
    options: list[Option]
    features: Floats  # [options, FEATURES]
    shares: Floats  # [options]; what is left of 1 says that none answers


class Weigher:
    def __init__(
        self,
        graph: Graph,
        linker: Linker,
        embeddings: Embeddings,
        vocabulary: Vocabulary,
        keys: Keys,
        examples: Sequence[ExampleQuestion],
    ) -> None:
        self._linker, self._vocabulary, self.profile = linker, vocabulary, Profile(graph)
        self.matcher = Matcher(self.profile, keys)
        self._graph, self._embeddings = graph, embeddings
        self.examples = Examples(examples, graph, vocabulary)

    def weigh(self, turn: Situation, question: Question) -> Weighed | None:
        """None if there is nowhere to walk."""
        ways, anchors = Ways(turn.scope, self.profile), anchors_of(question)
        attention = turn.starts
        if question.foreign and not turn.given:
            attention = subjects(attention, turn.scope.graph, [e for anchor in anchors for e in anchor.entities])
        starts = [start for start, share in attention.items() if share >= 0.02][:STARTS]
        if not turn.given:
            starts = [] if question.repeats else starts
            starts += [mention.entity for anchor in anchors for mention in anchor.names[0][:NAMESAKES]]
        ranked = [(route, chance) for route, chance in turn.ranked if turn.scope.graph.head(route[0]) in starts]
        legs = ways.legs(list(dict.fromkeys(starts)), turn.starts, ranked, deep=len(question.asked) > 1)
        legs = [leg for leg in legs if turn.given or leg.relations[0] not in self.profile.flags]
        flags = [] if question.polar or question.foreign or turn.given else self._flags(ways)
        if not legs and not flags:
            return None
        texts = {leg.start: masked(question, start_span(question, anchors, leg.start)) for leg in legs}
        texts |= {leg.start: f"{FLAG} {masked(question, None)}" for leg in flags}
        read = not question.foreign and self.matcher.keys.reader is not None
        before = [{m.entity for m in self._linker.read(message.content).sure} for message in turn.history[-2:-4:-1]]
        weighing = Weighing(
            question,
            anchors,
            attention,
            ((*before, set())[0], (*before, set(), set())[1]),
            self._matches(texts, [*legs, *flags]) if read else {},
            self._graph,
            self._embeddings,
            self._vocabulary,
            ways,
        )
        options = self._options(weighing, ways, legs, flags)
        features = weighing.features(options)
        scores = (features * weights("any language" if question.foreign else "read" if read else "english")).sum(axis=1)
        _pass_on(scores, options, weighing)
        nearest = {start: self.examples.nearest(text) for start, text in texts.items()}
        scores += [self.examples.bonus(option[0], *nearest[option[0].start]) for option in options]
        return Weighed(anchors, options, features, chances(scores))

    def has_example(self, question: Question) -> bool:
        """Whether the user gave these very words, or nearly, as a question."""
        spans = [None, *(anchor.span for anchor in anchors_of(question))]
        return any(self.examples.nearest(masked(question, span))[1] == 1 for span in spans)

    def _flags(self, ways: Ways) -> list[Leg]:
        """A true-or-false relation is a constraint that no name stands for: "which dishes are vegan"."""
        values = list(dict.fromkeys(self.profile.flags.values()))
        return [leg for leg in ways.legs(values, {}, [], deep=False) if leg.relations[0] in self.profile.flags]

    def _matches(self, texts: dict[int, str], legs: Sequence[Leg]) -> dict[int, Match]:
        relations = {relation for leg in legs for relation in leg.relations}
        relations |= {relation for start in texts for relation in self.profile.usual_for(start)}
        by_text = {text: self.matcher.match(text, relations) for text in dict.fromkeys(texts.values())}
        return {start: by_text[text] for start, text in texts.items()}

    def _options(self, weighing: Weighing, ways: Ways, legs: list[Leg], flags: list[Leg]) -> list[Option]:
        long = [leg for leg in legs if len(leg.relations) > 1]
        kept = {*best_few(long, weighing.merit, LONG_LEGS), *best_few(long, lambda leg: leg.chance, LONG_LEGS // 3)}
        legs = [leg for leg in legs if len(leg.relations) == 1 or leg in kept or weighing.finishes(leg)]
        groups = [[leg for leg in legs if leg.start in anchor.entities] for anchor in weighing.anchors] or [legs]
        groups = [best_few(group, weighing.merit, JOINED_LEGS) for group in (*groups, flags)]
        return [*((leg,) for leg in (*legs, *flags)), *(() if weighing.question.polar else ways.joined(groups))]


def _pass_on(scores: Floats, options: Sequence[Option], weighing: Weighing) -> None:
    """Give the score of a leg that stops short to the leg that finishes it."""
    places = {(leg.start, leg.relations): at for at, (leg, *others) in enumerate(options) if not others}
    for (start, relations), at in places.items():
        short = places.get((start, relations[:1]))
        if short is not None and weighing.finishes(options[at][0]):
            scores[at], scores[short] = max(scores[at], scores[short]), -np.inf


def support(weighed: Weighed, ways: Ways) -> tuple[Option, float]:
    """The best option, and its chance against there being no answer.

    Namesakes with the same relations, and other ways to the same entities, count for it and not against it.
    """
    best, shares = weighed.options[int(weighed.shares.argmax())], weighed.shares
    ends, walked = ways.ends(best), [leg.relations for leg in best]
    mass = float(shares.max()) + sum(
        float(share)
        for option, share in zip(weighed.options, shares, strict=True)
        if share > 0.02 and option is not best
        if [leg.relations for leg in option] == walked or np.array_equal(ways.ends(option), ends)
    )
    return best, min(mass / (mass + max(1 - float(shares.sum()), 1e-6)), 1.0)
