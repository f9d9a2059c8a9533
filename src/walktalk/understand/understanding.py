"""All that a model reads a message with: the user's examples, and then the parser or the matcher."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from walktalk.graph import Graph, Route
from walktalk.graph.change import Change
from walktalk.graph.scope import Scope
from walktalk.link import Linker
from walktalk.text.embeddings import Embeddings
from walktalk.understand.clauses import asking_part, has_question_mark, names_in
from walktalk.understand.codes import Code, spelled_out
from walktalk.understand.examples import ExampleQuestion, Examples
from walktalk.understand.foreign import has_facts, in_another_script, may_be_foreign
from walktalk.understand.matcher import Matcher
from walktalk.understand.parse import Exchange, Parse
from walktalk.understand.parser import Parser, Weights, shipped_weights
from walktalk.understand.parser.message import TextVectors
from walktalk.understand.parser.prepared import Prepared
from walktalk.understand.rerank import Ranked, by_lookups, by_parses
from walktalk.understand.unread import has_foreign_grammar
from walktalk.understand.vocabulary import Vocabulary

log = logging.getLogger(__name__)

SURE = 0.5  # the confidence from which the parser keeps a question that may be in another language
STARTS = 4  # of the walker's likeliest, from which look-ups are ranked


@dataclass(frozen=True, eq=False)
class Understanding:
    graph: Graph
    linker: Linker
    embeddings: Embeddings
    vocabulary: Vocabulary
    prepared: Prepared
    examples: tuple[ExampleQuestion, ...] = ()
    codes: tuple[Code, ...] = ()
    adapted: Weights | None = None  # the parser's weights after `train --graph`; None for the shipped ones

    @classmethod
    def of(cls, graph: Graph, linker: Linker, embeddings: Embeddings) -> "Understanding":
        encoder = embeddings.encoder
        return cls(graph, linker, embeddings, Vocabulary(graph, linker, encoder), Prepared(TextVectors(encoder)))

    def after(self, change: Change, linker: Linker, embeddings: Embeddings) -> "Understanding":
        vocabulary = self.vocabulary.after(change, linker)
        prepared = Prepared(self.prepared.vectors)  # any column may have changed, but no text's vector has
        moved = replace(
            self, graph=change.new, linker=linker, embeddings=embeddings, vocabulary=vocabulary, prepared=prepared
        )
        if parser := vars(self).get("parser"):
            vars(moved)["parser"] = parser.on(change.new, linker, embeddings, vocabulary.glossary, prepared)
        return moved

    @cached_property
    def parser(self) -> Parser | None:
        """None if no parser was trained for the model's encoder."""
        if not (weights := shipped_weights(self.embeddings.encoder)):
            return None
        if self.adapted and _shapes(self.adapted) == _shapes(weights):
            weights = self.adapted
        elif self.adapted:
            log.warning("This model adapted an older parser, so the shipped one answers. Run `train --graph` again.")
        return Parser(self.graph, self.linker, self.embeddings, self.vocabulary.glossary, weights, self.prepared)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.graph, self.vocabulary)

    @cached_property
    def _examples(self) -> Examples:
        return Examples(self.examples, self.graph, self.vocabulary)

    def parse(
        self, text: str, history: Sequence[Exchange], scope: Scope, now: datetime, chosen: frozenset[int] = frozenset()
    ) -> list[Parse]:
        """The readings of a message, the likeliest first, with their queries run. `chosen` narrows namesakes."""
        if self.examples:
            subjects = self._matcher.subjects(text, history)
            if taught := self._examples.parse(text, subjects, scope, now, chosen):
                return taught
        words = self._unnamed_words(text)
        foreign = has_question_mark(text) and may_be_foreign(words) and any(map(self.vocabulary.is_unknown, words))
        if self.parser is None or in_another_script(words) or (foreign and has_foreign_grammar(words)):
            return self._matcher.parse(text, history, scope, now, chosen)
        parses = self.parser.parse(spelled_out(text, self.codes), history, scope, now, chosen)
        if foreign and not _is_sure(parses[0]):
            matched = self._matcher.parse(text, history, scope, now, chosen)
            return matched if _is_sure(matched[0]) else parses
        return parses

    def rerank(
        self,
        text: str,
        parses: Sequence[Parse],
        starts: Mapping[int, float],
        routes: Sequence[tuple[Route, float]],
        scope: Scope,
        most: int,
        given: bool = False,
    ) -> Ranked:
        """An untrained walker's `routes` from its `starts`, and those that the message asks for, the best first.

        Each reading adds up to `most`. If the caller has `given` the starts, every route begins at one of them.
        """
        if parses[0].intent in ("courtesy", "help") or not (has_question_mark(text) or parses[0].intent != "remark"):
            return list(routes)
        reading = self.vocabulary.read(text)
        named = [entity for name in names_in(reading, asking_part(reading)).values() for entity in name.entities]
        subjects = dict(starts)
        if not given:
            kept = [start for start in starts if start in named or has_facts(self.graph, start)] or list(starts)
            subjects = {start: starts[start] for start in kept[:STARTS]}
            subjects |= dict.fromkeys(named[:STARTS], max(subjects.values(), default=1.0))
        lookups, _ = self._matcher.lookups(text, subjects, scope)
        ranked = by_lookups(list(routes), lookups, starts, scope, most)
        # The matcher's own readings are in that order already, and from better starts.
        parsed = self.examples or (self.parser is not None and not in_another_script(self._unnamed_words(text)))
        return by_parses(ranked, parses, list(starts) if given else None, scope, most) if parsed else ranked

    def _unnamed_words(self, text: str) -> list[str]:
        reading = self.vocabulary.read(text)
        named = {at for mention in reading.sure for at in range(*mention.span)}
        return [reading.utterance.folded[at] for at in asking_part(reading) if at not in named]


def _is_sure(parse: Parse) -> bool:
    return parse.intent == "question" and parse.confidence >= SURE


def _shapes(weights: Weights) -> dict[str, tuple[int, ...]]:
    return {name: value.shape for name, value in weights.items()}
