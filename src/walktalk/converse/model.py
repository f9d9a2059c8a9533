"""The parts that belong together in one model, made from settings. `store/` saves and loads them."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from walktalk.converse.hints import Hints
from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.change import Change
from walktalk.link import Linker
from walktalk.settings import MULTILINGUAL_ENCODER, Settings, Strict, checked
from walktalk.talk import Talker, talker_class
from walktalk.talk.english import Wording
from walktalk.talk.plain import PlainSettings, PlainTalker
from walktalk.talk.talker import TrainedTalker
from walktalk.text.embeddings import Embeddings
from walktalk.text.encoder import Encoder
from walktalk.understand.parser import Weights
from walktalk.understand.understanding import Understanding
from walktalk.understand.usage import Usage
from walktalk.walk import Walker, WalkSettings, walker_class

log = logging.getLogger(__name__)

STAND_IN_LISTS = 2  # answers that the plain sentence names in place of a trained talker's, which are as short
# The settings that a trained model can change.
ANSWERING = ("talker", "talk", "confidence", "check", "wording", "int8", "device")


def part_settings(settings: Settings) -> tuple[WalkSettings, Strict]:
    """The chosen walker's and talker's settings, with their defaults filled in."""
    walker, talker = walker_class(settings.walker), talker_class(settings.talker)
    Wording(settings.wording)
    wording = {"wording": settings.wording} if issubclass(talker.Settings, PlainSettings) else {}
    talk = checked(talker.Settings, settings.talk | wording, "[talk]")
    return checked(walker.Settings, settings.walk, "[walk]"), talk


def learns_from_dialogues(talker: str) -> bool:
    return issubclass(talker_class(talker), TrainedTalker)


def needs_no_dialogues(settings: Settings) -> None:
    """Refuse a walker or talker that is of no use untrained."""
    for kind, name, learns, instead in (
        ("walker", settings.walker, not walker_class(settings.walker).works_untrained, "attnio"),
        ("talker", settings.talker, learns_from_dialogues(settings.talker), "plain"),
    ):
        if learns:
            raise WalktalkError(f"the {kind} {name} learns from dialogues: train with --dialogues, or use {instead}")


@dataclass(frozen=True)
class Model:
    """A graph and all that answers on it. It never changes: an edit makes another, which shares what it can."""

    settings: Settings
    graph: Graph
    embeddings: Embeddings
    linker: Linker
    walker: Walker
    understanding: Understanding
    talker: Talker
    plain: PlainTalker  # speaks when the talker has no reply that passes the check
    hints: Hints = field(default_factory=Hints)
    metrics: dict[str, Any] = field(default_factory=dict)  # what its training run measured
    selection: dict[str, list[str]] = field(default_factory=dict)  # the `include` and `exclude` it was read with

    @classmethod
    def untrained(cls, graph: Graph, settings: Settings, aliases: object = None, cached: bool = False) -> "Model":
        """With `cached`, the names that it encodes are kept on disk for a later run."""
        part_settings(settings)
        hints = Hints().with_aliases(aliases, graph)
        if "encoder" not in settings.model_fields_set and _in_another_script(graph):
            log.info("the graph's names are not in Latin letters, so the encoder is %s", MULTILINGUAL_ENCODER)
            settings = settings.model_copy(update={"encoder": MULTILINGUAL_ENCODER})
        graph = hints.naming(graph)
        embeddings = Embeddings.of(graph.names, Encoder.fetch(settings.encoder), settings, cached=cached)
        return cls.assembled(settings, graph, embeddings, Linker(graph, embeddings)).with_hints(hints)

    @classmethod
    def assembled(cls, settings: Settings, graph: Graph, embeddings: Embeddings, linker: Linker) -> "Model":
        """With the walker and talker that `settings` names, before either has learned or loaded anything."""
        walk, talk = part_settings(settings)
        if unknown := [relation for relation in settings.wording if relation not in graph.relations]:
            log.warning("[wording] has %r, which is not a relation of the graph", unknown[0])
        walker = walker_class(settings.walker)(graph, linker, embeddings, walk)
        talker = talker_class(settings.talker).create(graph, linker, embeddings, talk)
        stand_in = PlainSettings(wording=settings.wording, listed=STAND_IN_LISTS)
        plain = PlainTalker(graph, talk if isinstance(talk, PlainSettings) else stand_in)
        # A folder states every setting, so that it means the same when the defaults change.
        full = {"walk": walk.model_dump(mode="json"), "talk": talk.model_dump(mode="json", exclude={"wording"})}
        understanding = Understanding.of(graph, linker, embeddings)
        return cls(settings.model_copy(update=full), graph, embeddings, linker, walker, understanding, talker, plain)

    def with_talker(self, settings: Settings) -> "Model":
        """This model with a new talker, as `settings` has it."""
        own = self.settings.model_copy(update={name: getattr(settings, name) for name in (*ANSWERING, "seed")})
        new = self.assembled(own, self.graph, self.embeddings, self.linker)
        return replace(self, settings=new.settings, talker=new.talker, plain=new.plain)

    def check_changeable(self) -> None:
        for kind, part in (("walker", self.walker), ("talker", self.talker)):
            if part.has_entity_weights:
                name = f"{kind} {getattr(self.settings, kind)}"
                raise WalktalkError(
                    f"the {name} has weights for each entity, so its graph cannot change; train it again"
                )

    def after(self, change: Change) -> "Model":
        """This model on a changed graph, with no retraining."""
        if change.new is change.old:
            return self
        self.check_changeable()
        embeddings = self.embeddings.after(change)
        linker = self.linker.after(change, embeddings)
        walker, talker = self.walker.after(change, linker, embeddings), self.talker.after(change, linker, embeddings)
        return replace(
            self,
            graph=change.new,
            embeddings=embeddings,
            linker=linker,
            walker=walker,
            understanding=self.understanding.after(change, linker, embeddings),
            talker=talker,
            plain=self.plain.after(change, linker, embeddings),
        )

    def with_aliases(self, table: object) -> "Model":
        if table is None:
            return self
        hints = self.hints.with_aliases(table, self.graph)
        return self.after(Change.by_edit(self.graph, hints.naming(self.graph))).with_hints(hints)

    def with_examples(self, table: object) -> "Model":
        if table is None:
            return self
        return self.with_hints(self.hints.with_examples(table, self.graph, self.understanding.vocabulary))

    def with_hints(self, hints: Hints) -> "Model":
        """With these in place of its own. The graph must have their entities' aliases already."""
        vocabulary = self.understanding.vocabulary
        vocabulary = vocabulary.taught(hints.glossary(), vocabulary.usage)
        understanding = replace(self.understanding, vocabulary=vocabulary, examples=hints.examples, codes=hints.codes)
        return replace(self, understanding=understanding, hints=hints)

    def with_usage(self, usage: Usage) -> "Model":
        """With the words that dialogues taught."""
        vocabulary = self.understanding.vocabulary.taught(self.hints.glossary(), usage)
        return replace(self, understanding=replace(self.understanding, vocabulary=vocabulary))

    def with_parser(self, adapted: Weights) -> "Model":
        return replace(self, understanding=replace(self.understanding, adapted=adapted))

    def with_selection(self, layout: Mapping[str, Any]) -> "Model":
        """Remember which tables and columns `layout` left out, so that `update` does not bring them back."""
        given = {key: layout[key] for key in ("include", "exclude") if layout.get(key)}
        patterns = {key: [value] if isinstance(value, str) else list(value) for key, value in given.items()}
        return replace(self, selection=self.selection | patterns)


def _in_another_script(graph: Graph) -> bool:
    names = [*graph.relations[:100], *(graph.names[at][:40] for at in range(0, graph.size, graph.size // 300 + 1))]
    letters = [letter for name in names for letter in name if letter.isalpha()]
    return 2 * sum(ord(letter) >= 0x370 and not 0x1E00 <= ord(letter) < 0x1F00 for letter in letters) > len(letters)
