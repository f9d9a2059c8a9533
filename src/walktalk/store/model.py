"""A model's parts, written to a folder and read back."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from walktalk.converse.hints import Hints
from walktalk.converse.model import ANSWERING, Model, new_linker, part_settings
from walktalk.errors import WalktalkError
from walktalk.link import NameIndex
from walktalk.settings import Settings, checked, named
from walktalk.store.folder import EncoderInfo, Manifest, current_parts, damaged, publish, read_manifest
from walktalk.store.migration import migrated_graph, migrated_manifest
from walktalk.talk import TALKERS
from walktalk.text.encoder import Encoder
from walktalk.understand import Planner

log = logging.getLogger(__name__)


def save_model(model: Model, out: Path, staged: Path, run: str = "") -> None:
    """Write the model into the new folder `staged`, and move it to `out`."""
    linker, parts = model.linker, staged / "parts"
    parts.mkdir(parents=True)
    model.graph.save(parts / "graph")
    linker.index.save(parts / "index", model.graph)
    linker.encoder.save(parts / "encoder")
    linker.names.save(parts / "names")
    model.walker.save(parts / "walker")
    model.planner.save(parts)
    (parts / "hints.json").write_text(model.hints.model_dump_json(), "utf-8")
    model.talker.save(parts / "talker")
    manifest = Manifest(
        settings=model.settings.model_dump(mode="json"),
        encoder=EncoderInfo(name=linker.encoder.name, revision=linker.encoder.revision),
        graph=model.graph.summary(),
        metrics=model.metrics,
        run=run,
    )
    publish(staged, manifest, out)


def load_model(folder: Path, changes: dict[str, Any] | None = None) -> Model:
    """Open a folder. Of the `changes` to its settings, those in `ANSWERING` apply."""
    while True:
        before = current_parts(folder)
        try:
            return _load(folder, changes)
        except (WalktalkError, OSError):
            if current_parts(folder) == before:  # or else an update replaced the parts as they were read
                raise


def _load(folder: Path, changes: dict[str, Any] | None) -> Model:
    manifest = migrated_manifest(read_manifest(folder))
    parts = folder / manifest.parts
    settings = _changed(checked(Settings, manifest.settings, f"the manifest of {folder}"), changes or {})
    part_settings(settings)
    try:
        encoder = Encoder(parts / "encoder", manifest.encoder.name, manifest.encoder.revision)
        graph = migrated_graph(parts / "graph", manifest.format_version)
        linker = new_linker(graph, encoder, NameIndex.load(parts / "index", graph), settings, cached=False)
        linker.names.load(parts / "names")
        hints = Hints.model_validate_json((parts / "hints.json").read_bytes())
        planner = Planner.load(linker, parts, hints.examples)
        model = replace(Model.around(linker, settings), planner=planner, hints=hints, metrics=manifest.metrics)
        model.walker.load(parts / "walker")
        if model.talker.learns:
            model.talker.load(parts / "talker")
    except (FileNotFoundError, KeyError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
        raise damaged(folder, f"its parts do not fit its settings ({str(error).splitlines()[0]})") from error
    model.walker.eval()
    model.talker.eval()
    return model


def _changed(stored: Settings, changes: dict[str, Any]) -> Settings:
    changes = {name: value for name, value in changes.items() if name in ANSWERING}
    talker = changes.get("talker", stored.talker)
    if talker != stored.talker and named("talker", TALKERS, talker).learns:
        raise WalktalkError(f"this model's talker is {stored.talker}; to use {talker}, train with --talker {talker}")
    talk = (stored.talk if talker == stored.talker else {}) | changes.get("talk", {})
    if talk.get("base_url") and "base_url" not in changes.get("talk", {}):
        log.warning("this model sends each conversation to %s; --talker plain keeps it here", talk["base_url"])
    return stored.model_copy(update=changes | {"talk": talk, "wording": stored.wording | changes.get("wording", {})})
