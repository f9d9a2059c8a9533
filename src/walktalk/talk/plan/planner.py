"""What a turn calls for: an answer and its whole set, a question back, or an honest "I don't know"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from walktalk.answer import Status
from walktalk.dialogue import Message
from walktalk.graph import Route
from walktalk.graph.arrays import Ints
from walktalk.link import Form, Linker
from walktalk.talk.plan.confidence import chances
from walktalk.talk.plan.fit import fit_features
from walktalk.talk.plan.namesakes import ask_which, rivals
from walktalk.talk.plan.offer import offer
from walktalk.talk.plan.options import Option, options, reach
from walktalk.talk.plan.question import CLEAR, Question, understand
from walktalk.talk.plan.vocabulary import Vocabulary
from walktalk.talk.talker import Brief, Ranked
from walktalk.text.encoder import Floats
from walktalk.text.everyday import EVERYDAY

WORTH_ASKING = 0.6  # the confidence of a mention that may get a question back
OFFERED = 2  # facts offered for a remark
ON_TOPIC = 0.55  # how well a word must fit a relation for a question with no name or pronoun to follow on

_COURTESIES = {"thanks": "You're welcome!", "farewell": "Goodbye!", "greeting": "Hello! What would you like to know?"}


@dataclass(frozen=True)
class Plan:
    status: Status
    text: str = ""  # the reply, unless there is a brief for the talker
    brief: Brief | None = None
    confidence: float | None = None  # for a specific question


@dataclass(frozen=True)
class Situation:
    history: Sequence[Message]
    starts: dict[int, float]
    ranked: Ranked
    given: bool  # the caller chose the starts


class Planner:
    def __init__(self, linker: Linker) -> None:
        self._linker, self._graph = linker, linker.graph
        self.vocabulary = Vocabulary(linker)

    def plan(self, turn: Situation, least_confidence: float) -> Plan:
        history = turn.history
        question = understand(history, self.vocabulary.read)
        said = self._linker.named(history)
        for_user = history[-1].role == "assistant"
        if not turn.given and not (said and turn.ranked and (for_user or self._on_topic(question))):
            return Plan("no_entity", self._aside(question))
        if not turn.ranked:
            return Plan("unknown", "I have no facts about that.")
        if for_user or not question.specific:
            return self._open(turn, question, said, for_user)

        choices, features = self.weigh(turn, question)
        shares = chances(features)
        best = choices[int(shares.argmax())]
        # Namesakes with the same answer, and parallel relations to the same entities, do not compete.
        ends = self._ends(best)
        support = sum(
            float(share)
            for choice, share in zip(choices, shares, strict=True)
            if share > 0.02 and (choice.relations == best.relations or np.array_equal(self._ends(choice), ends))
        )
        confidence = min(support / (support + max(1 - float(shares.sum()), 1e-6)), 1.0)
        if confidence < least_confidence and (question.asked or question.wants in ("time", "place")):
            whole = [mention.entity for mention in question.named if mention.form is Form.FULL]
            about = f" about {self._graph.names[whole[0]]}".rstrip(".") if whole else ""
            return Plan("unknown", f"I don't know that{about}.", confidence=confidence)
        able = {choice.start for choice in choices if choice.relations == best.relations}
        meant = self._meant(turn, question, best.start, able)
        if isinstance(meant, Plan):
            return meant
        routes = self._narrowed(reach(self._graph, meant, best.relations), question, meant)
        return self._answer(turn, routes, said if question.again else set(), specific=True, confidence=confidence)

    def weigh(self, turn: Situation, question: Question) -> tuple[list[Option], Floats]:
        """The options for a specific question, and their features."""
        choices = options(self._graph, turn.starts, turn.ranked, deep=len(question.asked) > 1)
        return choices, fit_features(question, choices, turn.starts, self.vocabulary, self._linker)

    def _on_topic(self, question: Question) -> bool:
        if question.courtesy and not any(mention.confidence >= CLEAR for mention in question.named):
            return False
        if question.named:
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
        routes = offer(self._graph, meant, [*fresh, *ranked], said, request)
        listing = request is not None and (bool(question.asked) or question.again)
        known = said if fresh or question.again else set()
        return self._answer(turn, routes, known, specific=False, most=None if listing else OFFERED)

    def _meant(self, turn: Situation, question: Question, start: int, able: set[int] | None) -> int | Plan:
        """The start that the user means, or the question that asks which. `able` are those that have an answer."""
        reading = self.vocabulary.read(turn.history[-1].content)
        mention = next((m for m in reading.sure if m.entity == start and m.confidence >= WORTH_ASKING), None)
        if turn.given or mention is None:
            return start
        entities = rivals(turn.history, mention, self._linker)
        if able is None:
            able = {entity for entity in entities if len(self._graph.edges(np.array([entity]))[0])}
        entities = [entity for entity in entities if entity in able]
        if len(entities) < 2:
            return entities[0] if entities else start
        return Plan("ambiguous", ask_which(self._graph, reading.utterance.surface(*mention.span), entities))

    def _ends(self, option: Option) -> Ints:
        return self._graph.edge_tail[reach(self._graph, option.start, option.relations)[:, -1]]

    def _narrowed(self, routes: Ints, question: Question, start: int) -> Ints:
        """A second name in the question picks among the answers: itself, or those next to it."""
        own = {mention.span for mention in question.named if mention.entity == start}
        for other in question.named:
            if other.span not in own and other.confidence >= CLEAR and not question.again:
                ends = self._graph.edge_tail[routes[:, -1]]
                near = (
                    ends == other.entity
                    if other.entity in ends
                    else np.isin(ends, self._graph.neighbours(other.entity))
                )
                routes = routes[near] if near.any() else routes
        return routes

    def _answer(
        self,
        turn: Situation,
        routes: Ints,
        said: set[int],
        specific: bool,
        confidence: float | None = None,
        most: int | None = None,
    ) -> Plan:
        """The routes to entities that were not `said`, those that the walker ranked first."""
        ends = self._graph.edge_tail[routes[:, -1]]
        new = ~np.isin(ends, list(said))
        if not new.any():
            return Plan("unknown", "That is all that I know of.", confidence=confidence)
        place = {route: at for at, (route, _) in enumerate(turn.ranked)}
        answer: list[Route] = sorted(map(tuple, routes[new].tolist()), key=lambda route: place.get(route, len(place)))
        if most is not None:
            scores = dict(turn.ranked)
            answer = [route for route in answer[:most] if scores.get(route, 0) >= scores.get(answer[0], 0) / 3]
        brief = Brief(turn.history, turn.ranked, answer, also=not new.all(), specific=specific)
        return Plan("answered", brief=brief, confidence=confidence)
