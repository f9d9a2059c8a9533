"""The talker that needs no dialogues: it says the answer's facts in so many words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

from pydantic import Field, PositiveInt

from walktalk.graph import Graph, Route
from walktalk.graph.change import Change
from walktalk.settings import Overrides, Strict
from walktalk.talk.english import Wording
from walktalk.talk.talker import Brief, Draft, Talker

if TYPE_CHECKING:
    from walktalk.link import Linker
    from walktalk.text.embeddings import Embeddings


class PlainSettings(Strict):
    listed: PositiveInt = 5  # answers named before "and 12 more"
    wording: Overrides = Field(default_factory=dict)  # filled from the settings' own [wording] table


class PlainTalker(Talker):
    Settings = PlainSettings
    settings: PlainSettings

    def __init__(self, graph: Graph, settings: PlainSettings) -> None:
        super().__init__(graph, settings)
        self._wording = Wording(settings.wording, graph)

    def after(self, change: Change, linker: "Linker", embeddings: "Embeddings") -> Self:
        """Its wording follows the kinds of the graph's columns."""
        return type(self)(change.new, self.settings)

    def drafts(self, brief: Brief) -> Iterator[Draft]:
        # Each middle entity takes a sentence of its own, so a longer walk lists fewer answers.
        most = self.settings.listed if len({route[:-1] for route in brief.answer}) == 1 else 3
        named = brief.answer if len(brief.answer) <= most + 1 else brief.answer[:most]
        *groups, last = self._alike(named)
        sentences = [self._say(group) for group in groups]
        sentences.append(self._say(last, more=len(brief.answer) - len(named), also=brief.also))
        yield Draft(" ".join(sentences), named)

    def _alike(self, routes: Sequence[Route]) -> list[list[Route]]:
        """The routes by their start and relations."""
        groups: dict[tuple[int, ...], list[Route]] = {}
        for route in routes:
            groups.setdefault((self.graph.head(route[0]), *self.graph.edge_relation[list(route)].tolist()), []).append(
                route
            )
        return list(groups.values())

    def _say(self, routes: Sequence[Route], more: int = 0, also: bool = False) -> str:
        return self._wording.say(
            [[self.graph.triple(edge) for edge in route] for route in routes], more=more, also=also
        )
