"""The parts that belong together in one model: made from settings, saved and loaded."""

import logging
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from walktalk.converse.hints import Hints
from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.change import Change
from walktalk.link import Linker, NameIndex
from walktalk.settings import MULTILINGUAL_ENCODER, Recipe, Settings, checked, named
from walktalk.talk import TALKERS, Talker
from walktalk.talk.english import Wording
from walktalk.talk.plain import PlainSettings, PlainTalker
from walktalk.text.encoder import Encoder
from walktalk.text.names import NameVectors
from walktalk.text.recent import RecentStates
from walktalk.text.store import user_store
from walktalk.training.nn.device import chosen_device
from walktalk.understand import Planner
from walktalk.walk import WALKERS, Walker, WalkSettings

log = logging.getLogger(__name__)

STAND_IN_LISTS = 2  # answers that the plain sentence names in place of a trained talker's, which are as short
ANSWERING = (
    "talker",
    "talk",
    "confidence",
    "check",
    "wording",
    "int8",
    "device",
)  # the settings that a trained model can change


def part_settings(settings: Settings) -> tuple[WalkSettings, Recipe]:
    """The chosen walker's and talker's settings, with their defaults filled in."""
    walker, talker = named("walker", WALKERS, settings.walker), named("talker", TALKERS, settings.talker)
    Wording(settings.wording)
    wording = {"wording": settings.wording} if issubclass(talker.Settings, PlainSettings) else {}
    talk = checked(talker.Settings, settings.talk | wording, "[talk]")
    return checked(walker.Settings, settings.walk, "[walk]"), talk


def needs_no_dialogues(settings: Settings) -> None:
    """Refuse a walker or talker that is of no use untrained."""
    for kind, name, learns, instead in (
        ("walker", settings.walker, not named("walker", WALKERS, settings.walker).works_untrained, "attnio"),
        ("talker", settings.talker, named("talker", TALKERS, settings.talker).learns, "plain"),
    ):
        if learns:
            raise WalktalkError(f"the {kind} {name} learns from dialogues: train with --dialogues, or use {instead}")


@dataclass(frozen=True)
class Model:
    settings: Settings
    linker: Linker
    walker: Walker
    planner: Planner
    talker: Talker
    plain: PlainTalker  # speaks when the talker has no reply that passes the check
    hints: Hints = field(default_factory=Hints)
    metrics: dict[str, Any] = field(default_factory=dict)  # what its training run measured

    @property
    def graph(self) -> Graph:
        return self.linker.graph

    @classmethod
    def untrained(cls, graph: Graph, settings: Settings, aliases: object = None, cached: bool = False) -> "Model":
        """With `cached`, the names that it encodes are kept on disk for a later run."""
        part_settings(settings)
        hints = Hints().with_aliases(aliases, graph)
        if "encoder" not in settings.model_fields_set and _in_another_script(graph):
            log.info("the graph's names are not in Latin letters, so the encoder is %s", MULTILINGUAL_ENCODER)
            settings = settings.model_copy(update={"encoder": MULTILINGUAL_ENCODER})
        graph, encoder = hints.naming(graph), Encoder.fetch(settings.encoder)
        return replace(cls.around(new_linker(graph, encoder, None, settings, cached), settings), hints=hints)

    @classmethod
    def around(cls, linker: Linker, settings: Settings) -> "Model":
        walk, talk = part_settings(settings)
        if unknown := [relation for relation in settings.wording if relation not in linker.graph.relations]:
            log.warning("[wording] has %r, which is not a relation of the graph", unknown[0])
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            walker, talker = WALKERS[settings.walker](linker, walk), TALKERS[settings.talker](linker, talk)
        plain = PlainTalker(
            linker,
            talk if isinstance(talk, PlainSettings) else PlainSettings(wording=settings.wording, listed=STAND_IN_LISTS),
        )
        # A folder states every setting, so that it means the same when the defaults change.
        full = {"walk": walk.model_dump(mode="json"), "talk": talk.model_dump(mode="json", exclude={"wording"})}
        return cls(settings.model_copy(update=full), linker, walker.eval(), Planner(linker), talker.eval(), plain)

    def with_talker(self, settings: Settings) -> "Model":
        """This model's linker and walker with a new talker, as `settings` has it."""
        own = self.settings.model_copy(update={name: getattr(settings, name) for name in (*ANSWERING, "seed")})
        return replace(self.around(self.linker, own), walker=self.walker, planner=self.planner, hints=self.hints)

    def after(self, change: Change) -> "Model":
        """This model on a changed graph, with no retraining."""
        if change.new is change.old:
            return self
        linker = self.linker.after(change)
        walker, talker = self.walker.after(change, linker), self.talker.after(change, linker)
        if walker is None or talker is None:
            part = f"walker {self.settings.walker}" if walker is None else f"talker {self.settings.talker}"
            raise WalktalkError(f"the {part} has weights for each entity, so its graph cannot change; train it again")
        planner, plain = self.planner.after(change, linker), PlainTalker(linker, self.plain.settings)
        return replace(self, linker=linker, walker=walker, planner=planner, talker=talker, plain=plain)

    def with_aliases(self, table: object) -> "Model":
        if table is None:
            return self
        graph = self.linker.graph
        hints = self.hints.with_aliases(table, graph)
        return replace(self.after(Change.by_edit(graph, hints.naming(graph))), hints=hints)

    def with_examples(self, table: object) -> "Model":
        if table is None:
            return self
        hints = self.hints.with_examples(table, self.linker, self.planner.vocabulary)
        planner = Planner(self.linker, self.planner.vocabulary, self.planner.keys, hints.examples)
        return replace(self, planner=planner, hints=hints)


def new_linker(graph: Graph, encoder: Encoder, index: NameIndex | None, settings: Settings, cached: bool) -> Linker:
    quick = encoder.on(chosen_device(settings.device))
    quick = quick.quantised() if settings.int8 else quick
    names = NameVectors(graph.names, quick, user_store(quick, settings.cache) if cached else None)
    return Linker(graph, encoder, index, names, RecentStates(quick))


def _in_another_script(graph: Graph) -> bool:
    names = [*graph.relations[:100], *(graph.names[at][:40] for at in range(0, graph.size, graph.size // 300 + 1))]
    letters = [letter for name in names for letter in name if letter.isalpha()]
    return 2 * sum(ord(letter) >= 0x370 and not 0x1E00 <= ord(letter) < 0x1F00 for letter in letters) > len(letters)
