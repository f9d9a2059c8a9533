"""A model's parts, written to a folder and read back."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from walktalk.converse.model import ANSWERING, Model, learns_from_dialogues, part_settings
from walktalk.errors import WalktalkError
from walktalk.graph.spill import spilling
from walktalk.link import Linker, NameIndex
from walktalk.settings import Settings, checked
from walktalk.store.folder import EncoderInfo, Manifest, damaged, publish, read_consistently, read_manifest
from walktalk.store.migration import migrated_graph, migrated_manifest
from walktalk.store.teaching import migrated_hints, migrated_usage
from walktalk.talk.talker import TrainedTalker
from walktalk.text.embeddings import Embeddings
from walktalk.text.encoder import Encoder
from walktalk.understand.parser.prepared import Prepared

log = logging.getLogger(__name__)

ADAPTED = "parser/weights.safetensors"  # only after `train --graph`; the shipped weights are not copied


@spilling()  # a large graph's tables go through temporary files, and are not kept
def save_model(model: Model, out: Path, staged: Path, run: str = "") -> None:
    """Write the model into the new folder `staged`, and move it to `out`."""
    parts, encoder = staged / "parts", model.embeddings.exact
    parts.mkdir(parents=True)
    model.graph.save(parts / "graph")
    model.linker.index.save(parts / "index", model.graph)
    model.embeddings.save(parts)
    model.walker.save(parts / "walker")
    vocabulary = model.understanding.vocabulary
    vocabulary.save(parts / "vocabulary")
    (parts / "vocabulary" / "words.json").write_text(vocabulary.usage.model_dump_json(), "utf-8")
    if model.understanding.adapted is not None:
        (parts / ADAPTED).parent.mkdir()
        save_file(model.understanding.adapted, parts / ADAPTED)
    if model.understanding.parser is not None:
        model.understanding.parser.stage.save(parts / "prepared")
    (parts / "hints.json").write_text(model.hints.model_dump_json(), "utf-8")
    if isinstance(model.talker, TrainedTalker):
        model.talker.save(parts / "talker")
    manifest = Manifest(
        settings=model.settings.model_dump(mode="json"),
        encoder=EncoderInfo(name=encoder.name, revision=encoder.revision, digest=encoder.digest),
        graph=model.graph.summary(),
        metrics=model.metrics,
        selection=model.selection,
        run=run,
    )
    publish(staged, manifest, out)


def load_model(folder: Path, changes: dict[str, Any] | None = None) -> Model:
    """Open a folder. Of the `changes` to its settings, those in `ANSWERING` apply."""
    return read_consistently(folder, lambda: _load(folder, changes))


def _load(folder: Path, changes: dict[str, Any] | None) -> Model:
    manifest = migrated_manifest(read_manifest(folder))
    parts = folder / manifest.parts
    settings = _changed(checked(Settings, manifest.settings, f"the manifest of {folder}"), changes or {})
    part_settings(settings)
    try:
        encoder = Encoder(parts / "encoder", manifest.encoder.name, manifest.encoder.revision)
        if manifest.encoder.digest:
            encoder.checkpoint.digest = manifest.encoder.digest
        graph = migrated_graph(parts / "graph", manifest.format_version)
        embeddings = Embeddings.load(parts, graph.names, encoder, settings)
        linker = Linker(graph, embeddings, NameIndex.load(parts / "index", graph))
        model = Model.assembled(settings, graph, embeddings, linker)
        model.understanding.vocabulary.load(parts / "vocabulary")
        model = model.with_hints(migrated_hints(parts / "hints.json", manifest.format_version))
        model = model.with_usage(migrated_usage(parts / "vocabulary" / "words.json", manifest.format_version, encoder))
        if (parts / ADAPTED).exists():
            model = model.with_parser(load_file(parts / ADAPTED))
        prepared = Prepared.load(parts / "prepared", embeddings.encoder)
        model = replace(model, understanding=replace(model.understanding, prepared=prepared))
        model.walker.load(parts / "walker")
        if isinstance(model.talker, TrainedTalker):
            model.talker.load(parts / "talker")
    except (FileNotFoundError, KeyError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
        raise damaged(folder, f"its parts do not fit its settings ({str(error).splitlines()[0]})") from error
    return replace(model, metrics=manifest.metrics, selection=manifest.selection)


def _changed(stored: Settings, changes: dict[str, Any]) -> Settings:
    changes = {name: value for name, value in changes.items() if name in ANSWERING}
    talker = changes.get("talker", stored.talker)
    if talker != stored.talker and learns_from_dialogues(talker):
        raise WalktalkError(f"this model's talker is {stored.talker}; to use {talker}, train with --talker {talker}")
    talk = (stored.talk if talker == stored.talker else {}) | changes.get("talk", {})
    if talk.get("base_url") and "base_url" not in changes.get("talk", {}):
        log.warning("this model sends each conversation to %s; --talker plain keeps it here", talk["base_url"])
    return stored.model_copy(update=changes | {"talk": talk, "wording": stored.wording | changes.get("wording", {})})
