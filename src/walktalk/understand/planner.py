"""What a turn calls for: an answer and its whole set, a question back, or an honest "I don't know"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from walktalk.answer import Status
from walktalk.graph import Graph, Route
from walktalk.graph.arrays import is_in
from walktalk.graph.change import Change
from walktalk.graph.relations import is_backwards, undirected
from walktalk.link import CLEAR, Form, Linker
from walktalk.talk.talker import Brief, Ranked
from walktalk.text.embeddings import Embeddings
from walktalk.text.everyday import EVERYDAY
from walktalk.understand.anchors import anchors_of
from walktalk.understand.beyond import beyond_walking
from walktalk.understand.examples import ExampleQuestion
from walktalk.understand.gather import Gathered, case_twins, gather
from walktalk.understand.matcher import Keys
from walktalk.understand.namesakes import ask_which, rivals
from walktalk.understand.offer import between, offer
from walktalk.understand.options import Ways
from walktalk.understand.question import Question, understand
from walktalk.understand.rerank import reranked
from walktalk.understand.vocabulary import Vocabulary
from walktalk.understand.weigher import Situation, Weighed, Weigher, support

WORTH_ASKING = 0.6  # the confidence of a mention that may get a question back
OFFERED = 2  # facts offered for a remark
ON_TOPIC = 0.55  # how well a word must fit a relation for a question with no name or pronoun to follow on,
FOLLOWS_ON = 0.7  # or else how sure its answer must be

_COURTESIES = {"thanks": "You're welcome!", "farewell": "Goodbye!", "greeting": "Hello! What would you like to know?"}


@dataclass(frozen=True)
class Plan:
    status: Status
    text: str = ""  # the reply, unless there is a brief for the talker
    brief: Brief | None = None
    confidence: float | None = None  # for a specific question


@dataclass(frozen=True)
class Understood:
    question: Question
    weighed: Weighed | None  # for a user's request that has options


class Planner:
    def __init__(
        self,
        graph: Graph,
        linker: Linker,
        embeddings: Embeddings,
        vocabulary: Vocabulary | None = None,
        keys: Keys | None = None,
        examples: Sequence[ExampleQuestion] = (),
    ) -> None:
        self._graph, self._linker, self._embeddings = graph, linker, embeddings
        self.vocabulary = vocabulary or Vocabulary(graph, linker, embeddings.encoder)
        self.keys = keys or Keys(embeddings.encoder)
        self.weigher = Weigher(graph, linker, embeddings, self.vocabulary, self.keys, examples)

    def after(self, change: Change, linker: Linker, embeddings: Embeddings) -> "Planner":
        vocabulary = self.vocabulary.after(change, linker)
        return Planner(change.new, linker, embeddings, vocabulary, self.keys, self.weigher.examples.given)

    def taught(self, examples: Sequence[ExampleQuestion], keys: Keys | None = None) -> "Planner":
        """This planner with these examples, and perhaps another reader."""
        return Planner(self._graph, self._linker, self._embeddings, self.vocabulary, keys or self.keys, examples)

    def save(self, folder: Path) -> None:
        self.weigher.matcher.fill()
        self.weigher.profile.save(folder / "profile")
        self.vocabulary.save(folder / "vocabulary")
        self.keys.save(folder / "reader")

    @classmethod
    def load(
        cls, graph: Graph, linker: Linker, embeddings: Embeddings, folder: Path, examples: Sequence[ExampleQuestion]
    ) -> "Planner":
        planner = cls(graph, linker, embeddings, None, Keys.load(embeddings.encoder, folder / "reader"), examples)
        planner.weigher.profile.load(folder / "profile")
        planner.vocabulary.load(folder / "vocabulary")
        return planner

    def understand(self, turn: Situation) -> Understood:
        question = understand(turn.history, self.vocabulary.read)
        if not question.specific and (question.named or question.refers) and self.weigher.has_example(question):
            question = replace(question, specific=True, requests=True)
        asks = question.specific and turn.history[-1].role != "assistant"
        return Understood(question, self.weigher.weigh(turn, question) if asks else None)

    def rerank(self, turn: Situation, understood: Understood, most: int) -> Ranked:
        return reranked(turn.ranked, understood.weighed, self._ways(turn), most) if understood.weighed else turn.ranked

    def plan(self, turn: Situation, understood: Understood, least_confidence: float) -> Plan:
        question, weighed = understood.question, understood.weighed
        said, for_user = self._linker.named(turn.history), turn.history[-1].role == "assistant"
        best, confidence = support(weighed, self._ways(turn)) if weighed else ((), 0.0)
        sure = confidence >= FOLLOWS_ON and not question.strange_name and not question.courtesy
        if not (turn.given or sure or ((said or question.named) and (for_user or self._on_topic(question)))):
            return Plan("no_entity", self._aside(question))
        if weighed is None:
            if not turn.ranked or (question.specific and not for_user):
                return Plan("unknown", "I have no facts about that.")
            kind = question.requests and not for_user and beyond_walking(question, anchors_of(question), (), (), False)
            if kind:
                return _declined(kind)
            names = [anchor.entities for anchor in anchors_of(question) if anchor.clear]
            if question.polar and not question.asked and not for_user and len(names) == 2:
                routes = between(self._ways(turn), *names)
                joined = self._answer(turn, Gathered(routes), set(), specific=True)
                return joined if len(routes) else Plan("unknown", "I know of no fact that joins those two.")
            return self._open(turn, question, said, for_user)

        able = {o[0].start for o in weighed.options if o[0].relations == best[0].relations}
        meant = self._meant(turn, question, best[0].start, able)
        if not isinstance(meant, Plan):
            best = (replace(best[0], start=meant), *best[1:])
        found = gather(self._ways(turn), best, question, weighed.anchors)
        relations = [self._graph.relations[undirected(relation)] for leg in best for relation in leg.relations]
        single = (
            len(found.routes) == 1 and confidence >= FOLLOWS_ON and not any(is_backwards(r) for r in best[0].relations)
        )
        if kind := beyond_walking(question, weighed.anchors, [leg.start for leg in best], relations, single):
            return _declined(kind)
        if confidence < least_confidence and (question.asked or question.wants in ("time", "place")):
            whole = [mention.entity for mention in question.named if mention.form is Form.FULL]
            about = f" about {self._graph.names[whole[0]]}".rstrip(".") if whole else ""
            return Plan("unknown", f"I don't know that{about}.", confidence=confidence)
        if isinstance(meant, Plan):
            return meant
        if not len(found.routes):
            return Plan("unknown", "I know of nothing that fits all of that.", confidence=confidence)
        plan = self._answer(turn, found, said if question.again else set(), specific=True, confidence=confidence)
        words = " ".join(question.reading.utterance.folded[at] for at in question.sentence)
        if plan.brief and "how many" in words and not self._graph.leads_to_value(found.routes[:, -1]).any():
            return replace(plan, brief=replace(plan.brief, counted=True))
        return plan

    def _ways(self, turn: Situation) -> Ways:
        return Ways(turn.scope, self.weigher.profile)

    def _on_topic(self, question: Question) -> bool:
        if question.courtesy and not any(mention.confidence >= CLEAR for mention in question.named):
            return False
        if question.named or (question.foreign and question.requests):
            return True
        if question.strange_name:
            return False
        if question.refers or not question.requests:
            return question.refers
        # With no name and no pronoun, only the graph's own words go on with the subject: "Who was the director?"
        words = [word for word in question.words[:8] if word not in EVERYDAY]
        if not words:
            return question.wants != "any" and "you" not in question.reading.utterance.folded
        fits = self.vocabulary.fit(words).max(axis=1) >= ON_TOPIC
        return all(fit or self.vocabulary.asks_for(word) for fit, word in zip(fits, words, strict=True))

    def _aside(self, question: Question) -> str:
        if question.courtesy:
            return _COURTESIES[question.courtesy]
        if question.requests or question.strange_name or question.asked:
            return "I found nothing about that in the graph."
        return "What would you like to know?"

    def _open(self, turn: Situation, question: Question, said: set[int], for_user: bool) -> Plan:
        """A remark or a request for suggestions gets the walker's best fact that is news."""
        ranked = [route for route, _ in turn.ranked]
        fresh = [route for route in ranked if int(self._graph.edge_tail[route[-1]]) not in said]
        start = self._graph.head((fresh or ranked)[0][0])
        meant = start if for_user else self._meant(turn, question, start, None)
        if isinstance(meant, Plan):
            return meant
        request = question if question.requests and not for_user else None
        routes = offer(self._ways(turn), meant, [*fresh, *ranked], said, request)
        listing = request is not None and (bool(question.asked) or question.again)
        known = said if fresh or question.again else set()
        return self._answer(turn, Gathered(routes), known, specific=False, most=None if listing else OFFERED)

    def _meant(self, turn: Situation, question: Question, start: int, able: set[int] | None) -> int | Plan:
        """The start that the user means, or the question that asks which. `able` are those that have an answer."""
        reading = self.vocabulary.read(turn.history[-1].content)
        mention = next((m for m in reading.sure if m.entity == start and m.confidence >= WORTH_ASKING), None)
        if turn.given or mention is None:
            return start
        entities = rivals(turn.history, mention, self._graph, self._linker)
        if able is None:
            able = {entity for entity in entities if len(self._graph.edges(np.array([entity]))[0])}
        entities = [entity for entity in entities if entity in able]
        if not entities or set(entities) <= set(case_twins(self._graph, entities[0])):  # a question covers all twins
            return entities[0] if entities else start
        return Plan("ambiguous", ask_which(self._graph, reading.utterance.surface(*mention.span), entities))

    def _answer(
        self,
        turn: Situation,
        found: Gathered,
        said: set[int],
        specific: bool,
        confidence: float | None = None,
        most: int | None = None,
    ) -> Plan:
        """The routes to entities that were not `said`, those that the walker ranked first."""
        new = ~is_in(self._graph.edge_tail[found.routes[:, -1]], list(said))
        if not new.any():
            return Plan("unknown", "That is all that I know of.", confidence=confidence)
        place = {route: at for at, (route, _) in enumerate(turn.ranked)}
        answer: list[Route] = sorted(
            map(tuple, found.routes[new].tolist()), key=lambda route: place.get(route, len(place))
        )
        if most is not None:
            scores = dict(turn.ranked)
            answer = [route for route in answer[:most] if scores.get(route, 0) >= scores.get(answer[0], 0) / 3]
        brief = Brief(turn.history, turn.ranked, answer, also=not new.all(), specific=specific, support=found.support)
        return Plan("answered", brief=brief, confidence=confidence)


def _declined(kind: str) -> Plan:
    return Plan("unknown", f"I can look facts up, but I can't work out {kind}.", confidence=0.0)
