"""The talker that needs no dialogues: it says the answer's facts in so many words."""

from collections.abc import Iterator

from pydantic import Field, PositiveInt

from walktalk.link import Linker
from walktalk.settings import Overrides, Recipe
from walktalk.talk.english import Wording
from walktalk.talk.talker import Brief, Draft, Talker


class PlainSettings(Recipe):
    listed: PositiveInt = 5  # answers named before "and 12 more"
    wording: Overrides = Field(default_factory=dict)  # filled from the settings' own [wording] table


class PlainTalker(Talker):
    Settings = PlainSettings
    settings: PlainSettings
    learns = False

    def __init__(self, linker: Linker, settings: PlainSettings) -> None:
        super().__init__(linker, settings)
        self._wording = Wording(settings.wording)

    def drafts(self, brief: Brief) -> Iterator[Draft]:
        # Each middle entity takes a sentence of its own, so a longer walk lists fewer answers.
        most = self.settings.listed if len({route[:-1] for route in brief.answer}) == 1 else 3
        named = brief.answer if len(brief.answer) <= most + 1 else brief.answer[:most]
        paths = [[self.graph.triple(edge) for edge in route] for route in named]
        yield Draft(self._wording.say(paths, more=len(brief.answer) - len(named), also=brief.also), named)
