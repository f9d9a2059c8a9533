"""The parts that belong together in one model: made from settings, saved and loaded."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from walktalk.errors import WalktalkError
from walktalk.folder import EncoderInfo, Manifest, current_parts, damaged, publish, read_manifest
from walktalk.graph import Graph
from walktalk.graph.change import Change
from walktalk.hints import Hints
from walktalk.link import Linker, NameIndex
from walktalk.nn.device import chosen_device
from walktalk.settings import MULTILINGUAL_ENCODER, Recipe, Settings, checked, named
from walktalk.talk import TALKERS, Talker
from walktalk.talk.english import Wording
from walktalk.talk.plain import PlainSettings, PlainTalker
from walktalk.talk.plan import Planner
from walktalk.text.encoder import Encoder
from walktalk.text.names import NameVectors
from walktalk.text.recent import RecentStates
from walktalk.text.store import user_store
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


def as_format_1(settings: Settings) -> Settings:
    """With the walker's defaults as they were in that format."""
    return settings.model_copy(update={"walk": {**named("walker", WALKERS, settings.walker).format_1, **settings.walk}})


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

    @classmethod
    def untrained(cls, graph: Graph, settings: Settings, aliases: object = None, cached: bool = False) -> "Model":
        """With `cached`, the names that it encodes are kept on disk for a later run."""
        part_settings(settings)
        hints = Hints().with_aliases(aliases, graph)
        if "encoder" not in settings.model_fields_set and _in_another_script(graph):
            log.info("the graph's names are not in Latin letters, so the encoder is %s", MULTILINGUAL_ENCODER)
            settings = settings.model_copy(update={"encoder": MULTILINGUAL_ENCODER})
        graph, encoder = hints.naming(graph), Encoder.fetch(settings.encoder)
        return replace(cls._around(_linker(graph, encoder, None, settings, cached), settings), hints=hints)

    @classmethod
    def _around(cls, linker: Linker, settings: Settings) -> "Model":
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
        return replace(self._around(self.linker, own), walker=self.walker, planner=self.planner, hints=self.hints)

    def with_walk(self, walk: dict[str, Any]) -> "Model":
        """This model with a new walker and talker, and these `[walk]` settings."""
        made = self._around(self.linker, self.settings.model_copy(update={"walk": walk}))
        return replace(made, planner=self.planner, hints=self.hints)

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

    def save(self, out: Path, staged: Path, metrics: dict[str, Any], run: str) -> None:
        """Write the model into the new folder `staged`, and move it to `out`."""
        linker, parts = self.linker, staged / "parts"
        parts.mkdir(parents=True)
        linker.graph.save(parts / "graph")
        linker.index.save(parts / "index", linker.graph)
        linker.encoder.save(parts / "encoder")
        linker.names.save(parts / "names")
        self.walker.save(parts / "walker")
        self.planner.save(parts)
        (parts / "hints.json").write_text(self.hints.model_dump_json(), "utf-8")
        self.talker.save(parts / "talker")
        manifest = Manifest(
            settings=self.settings.model_dump(mode="json"),
            encoder=EncoderInfo(name=linker.encoder.name, revision=linker.encoder.revision),
            graph=linker.graph.summary(),
            metrics=metrics,
            run=run,
        )
        publish(staged, manifest, out)

    @classmethod
    def load(cls, folder: Path, changes: dict[str, Any] | None = None) -> "Model":
        """Open a folder. Of the `changes` to its settings, those in `ANSWERING` apply."""
        while True:
            before = current_parts(folder)
            try:
                return cls._load(folder, changes)
            except (WalktalkError, OSError):
                if current_parts(folder) == before:  # or else an update replaced the parts as they were read
                    raise

    @classmethod
    def _load(cls, folder: Path, changes: dict[str, Any] | None) -> "Model":
        manifest = read_manifest(folder)
        parts = folder / manifest.parts
        settings = _changed(checked(Settings, manifest.settings, f"the manifest of {folder}"), changes or {})
        settings = as_format_1(settings) if manifest.format_version == 1 else settings
        part_settings(settings)
        try:
            encoder = Encoder(parts / "encoder", manifest.encoder.name, manifest.encoder.revision)
            graph = Graph.load(parts / "graph")
            linker = _linker(graph, encoder, NameIndex.load(parts / "index", graph), settings, cached=False)
            linker.names.load(parts / "names")
            hints = Hints.model_validate_json((parts / "hints.json").read_bytes())
            model = replace(
                cls._around(linker, settings), planner=Planner.load(linker, parts, hints.examples), hints=hints
            )
            model.walker.load(parts / "walker")
            if model.talker.learns:
                model.talker.load(parts / "talker")
        except (FileNotFoundError, KeyError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
            raise damaged(folder, f"its parts do not fit its settings ({str(error).splitlines()[0]})") from error
        model.walker.eval()
        model.talker.eval()
        return model


def _linker(graph: Graph, encoder: Encoder, index: NameIndex | None, settings: Settings, cached: bool) -> Linker:
    quick = encoder.on(chosen_device(settings.device))
    quick = quick.quantised() if settings.int8 else quick
    names = NameVectors(graph.names, quick, user_store(quick, settings.cache) if cached else None)
    return Linker(graph, encoder, index, names, RecentStates(quick))


def _in_another_script(graph: Graph) -> bool:
    names = [*graph.relations[:100], *(graph.names[at][:40] for at in range(0, graph.size, graph.size // 300 + 1))]
    letters = [letter for name in names for letter in name if letter.isalpha()]
    return 2 * sum(ord(letter) >= 0x370 and not 0x1E00 <= ord(letter) < 0x1F00 for letter in letters) > len(letters)


def _changed(stored: Settings, changes: dict[str, Any]) -> Settings:
    changes = {name: value for name, value in changes.items() if name in ANSWERING}
    talker = changes.get("talker", stored.talker)
    if talker != stored.talker and named("talker", TALKERS, talker).learns:
        raise WalktalkError(f"this model's talker is {stored.talker}; to use {talker}, train with --talker {talker}")
    talk = (stored.talk if talker == stored.talker else {}) | changes.get("talk", {})
    if talk.get("base_url") and "base_url" not in changes.get("talk", {}):
        log.warning("this model sends each conversation to %s; --talker plain keeps it here", talk["base_url"])
    return stored.model_copy(update=changes | {"talk": talk, "wording": stored.wording | changes.get("wording", {})})
