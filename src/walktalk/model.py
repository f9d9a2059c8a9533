"""A linker, a walker and a talker that belong together: made from settings, saved and loaded."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from walktalk.folder import EncoderInfo, Manifest, damaged, publish, read_manifest
from walktalk.graph import Graph
from walktalk.graph.arrays import map_arrays, save_arrays
from walktalk.link import Linker, NameIndex
from walktalk.settings import Recipe, Settings, checked, named
from walktalk.talk import TALKERS, Talker
from walktalk.text.encoder import Encoder
from walktalk.walk import WALKERS, Walker, WalkSettings


def part_settings(settings: Settings) -> tuple[WalkSettings, Recipe]:
    """The chosen walker's and talker's settings, with their defaults filled in."""
    walker, talker = named("walker", WALKERS, settings.walker), named("talker", TALKERS, settings.talker)
    return checked(walker.Settings, settings.walk, "[walk]"), checked(talker.Settings, settings.talk, "[talk]")


@dataclass(frozen=True)
class Model:
    settings: Settings
    linker: Linker
    walker: Walker
    talker: Talker

    @classmethod
    def untrained(cls, graph: Graph, settings: Settings) -> "Model":
        return cls._around(Linker(graph, Encoder.fetch(part_settings(settings)[0].encoder)), settings)

    @classmethod
    def _around(cls, linker: Linker, settings: Settings) -> "Model":
        walk, talk = part_settings(settings)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            walker, talker = WALKERS[settings.walker](linker, walk), TALKERS[settings.talker](linker, talk)
        # A folder states every setting, so that it means the same when the defaults change.
        full = {"walk": walk.model_dump(mode="json"), "talk": talk.model_dump(mode="json")}
        return cls(settings.model_copy(update=full), linker, walker.eval(), talker.eval())

    def save(self, out: Path, staged: Path, metrics: dict[str, Any], run: str) -> None:
        """Write the model into the new folder `staged`, and move it to `out`."""
        linker, parts = self.linker, staged / "parts"
        parts.mkdir(parents=True)
        linker.graph.save(parts / "graph")
        linker.index.save(parts / "index")
        linker.encoder.save(parts / "encoder")
        save_arrays(parts / "names", {"vectors": linker.names.table} if linker.names.complete else {})
        self.walker.save(parts / "walker")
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
    def load(cls, folder: Path) -> "Model":
        manifest = read_manifest(folder)
        parts = folder / manifest.parts
        settings = checked(Settings, manifest.settings, f"the manifest of {folder}")
        try:
            encoder = Encoder(parts / "encoder", manifest.encoder.name, manifest.encoder.revision)
            vectors = map_arrays(parts / "names").get("vectors")
            linker = Linker(Graph.load(parts / "graph"), encoder, NameIndex.load(parts / "index"), vectors)
            model = cls._around(linker, settings)
            model.walker.load(parts / "walker")
            model.talker.load(parts / "talker")
        except (FileNotFoundError, KeyError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
            raise damaged(folder, f"its parts do not fit its manifest ({str(error).splitlines()[0]})") from error
        model.talker.eval()
        return model
