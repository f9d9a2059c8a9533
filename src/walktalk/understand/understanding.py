"""All that a model reads a message with: the user's examples, and then the parser or the matcher."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from walktalk.graph import Graph, Route
from walktalk.graph.scope import Scope
from walktalk.understand.lookup import Matcher
from walktalk.understand.parse import Exchange, Parse
from walktalk.understand.vocabulary import Vocabulary


class Understanding:
    def __init__(self, graph: Graph, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._matcher = Matcher(graph, vocabulary)

    def parse(
        self, text: str, history: Sequence[Exchange], scope: Scope, now: datetime, chosen: frozenset[int] = frozenset()
    ) -> list[Parse]:
        """The readings of a message, the likeliest first, with their queries run. `chosen` narrows namesakes."""
        return self._matcher.parse(text, history, scope, now, chosen)

    def rerank(
        self,
        text: str,
        parses: Sequence[Parse],
        starts: Mapping[int, float],
        routes: Sequence[tuple[Route, float]],
        scope: Scope,
        most: int,
        given: bool = False,
    ) -> list[tuple[Route, float]]:
        """An untrained walker's `routes` from its `starts`, and those that the message asks for, the best first."""
        return list(routes)
