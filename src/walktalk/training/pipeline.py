"""Read, train, and save in one call. With nothing to learn (no dialogues, and no epochs), it needs no torch."""

import gc
import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from walktalk.bot import Bot
from walktalk.converse.model import Model, learns_from_dialogues, needs_no_dialogues, part_settings
from walktalk.errors import WalktalkError, needing
from walktalk.read import File, Layout, read_graph, source_name
from walktalk.settings import Settings, read_config
from walktalk.store.folder import MANIFEST, check_destination, read_manifest, staging
from walktalk.store.model import load_model, save_model
from walktalk.text.device import chosen_device
from walktalk.text.store import TextStore
from walktalk.training.data import labelled_turns, read_files
from walktalk.training.processes import ProcessGroup
from walktalk.training.run import run_folder, running, scratch
from walktalk.training.threads import prepare_torch

log = logging.getLogger(__name__)

LIMITS = ("epochs", "minutes")  # a resumed run may change these


def train(
    graph: object,
    out: File,
    *,
    dialogues: File | None = None,
    valid: File | None = None,
    entities: object = None,
    aliases: object = None,
    examples: object = None,
    config: File | None = None,
    encoder: str | None = None,
    walker: str | None = None,
    talker: str | None = None,
    supervision: str | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    walker_from: File | None = None,
    resume: bool = False,
    device: str | None = None,
    **layout: Unpack[Layout],
) -> Bot:
    """Train on `dialogues`, or else on questions made from the graph, and write a model folder.

    Arguments override the `config` file. With `walker_from`, a model folder of the same graph, its walker is kept
    and only the talker is trained. Under `torchrun`, the processes share each batch and the first writes `out`.
    """
    options = {"walker": walker, "talker": talker, "supervision": supervision, "epochs": epochs, "seed": seed}
    values = read_config(Path(config) if config else None, options | {"encoder": encoder, "device": device})
    settings = training_settings({"talker": "mocha" if dialogues else "plain"} | values, epochs)
    if not dialogues:
        needs_no_dialogues(settings)
    if valid and not dialogues:
        raise WalktalkError("--valid needs --dialogues to train on")
    if walker_from and (walker or supervision or encoder):
        raise WalktalkError(
            "--walker-from keeps that model's walker, so --walker, --supervision and --encoder do not apply"
        )
    return train_with(
        settings, graph, Path(out), dialogues, valid, walker_from, resume, entities, aliases, examples, layout
    )


def train_with(
    settings: Settings,
    graph: object,
    out: Path,
    dialogues: File | None,
    valid: File | None,
    walker_from: File | None,
    resume: bool,
    entities: object = None,
    aliases: object = None,
    examples: object = None,
    layout: Layout | None = None,
) -> Bot:
    """`train`, once its settings are settled."""
    learns = bool(dialogues) or settings.epochs != 0
    if learns:
        with needing("train"):
            prepare_torch()
            from walktalk.training.stages import trained
    processes = ProcessGroup(chosen_device(settings.device))
    if processes.is_main:
        check_destination(out)
    model = _starting_model(settings, graph, entities, aliases, layout or {}, walker_from).with_examples(examples)
    transcripts = read_files(Path(dialogues) if dialogues else None, Path(valid) if valid else None)
    files = [dialogues, valid, walker_from and Path(walker_from) / MANIFEST]
    identity, whole_run = _identity(model, files), _identity(model, files, limits=True)
    if processes.broadcast(identity) != identity:
        raise WalktalkError(f"process {processes.rank} has other files or settings than the first")
    if processes.broadcast(resume and not run_folder(out).exists() and _finished(out, whole_run)):
        log.info("%s is already trained", out)
        return Bot.load(out) if _is_here(out, processes) else Bot(model)

    with running(out, identity, resume) if processes.is_main else scratch() as folder, model.linker.remembering():
        data = labelled_turns(transcripts, model.graph, model.linker, model.settings, model.walker.settings.hops)
        (settings.cache or folder).mkdir(parents=True, exist_ok=True)
        store = TextStore(model.embeddings.encoder, (settings.cache or folder) / "texts.sqlite")
        model.embeddings.names.fill(store)
        model = replace(model, metrics=data.report)
        if learns:
            model = trained(
                model, data, store, folder, processes, keep_walker=bool(walker_from), epochs=settings.epochs
            )
        if processes.is_main:
            with staging(out) as staged:
                save_model(model, out, staged, whole_run)
    log.info("saved %s", out)
    if not _is_here(out, processes):
        return Bot(model)
    del model, data, store  # a large graph may not fit in memory twice
    gc.collect()
    return Bot.load(out)


def _starting_model(
    settings: Settings, source: object, entities: object, aliases: object, layout: Layout, walker_from: File | None
) -> Model:
    """An untrained model of the graph, or else the one in `walker_from` with an untrained talker."""
    graph = read_graph(source, entities, layout)
    sizes = ", ".join(f"{count:,} {name}" for name, count in graph.summary().items())
    log.info("%s: %s", source_name(source), sizes)
    if not walker_from:
        return Model.untrained(graph, settings, aliases).with_selection(layout)
    donor = load_model(Path(walker_from), {"talker": "plain", "int8": settings.int8, "device": settings.device})
    if donor.graph.digest != donor.hints.naming(graph).digest:
        raise WalktalkError(f"{walker_from} was trained on another graph")
    return donor.with_aliases(aliases).with_talker(settings).with_selection(layout)


def _is_here(out: Path, processes: ProcessGroup) -> bool:
    """Wait for rank 0 to save. A process on another machine may not see the folder, and then uses its own model."""
    processes.broadcast(None)
    return processes.is_main or (out / MANIFEST).exists()


def training_settings(values: dict[str, Any], epochs: int | None = None) -> Settings:
    """A config file's values, checked down to each model's own. `epochs` is the option."""
    settings = Settings(**values)
    if settings.epochs is not None:
        # The option beats a file's tables, and they beat the file's general figure.
        general = {"epochs": settings.epochs}
        option = {} if epochs is None else general
        tables = ("walk", "talk") if learns_from_dialogues(settings.talker) else ("walk",)
        settings = settings.model_copy(update={t: general | getattr(settings, t) | option for t in tables})
    part_settings(settings)
    return settings


def _identity(model: Model, files: Sequence[File | None], limits: bool = False) -> str:
    """A digest of the inputs and settings, with or without the `LIMITS`."""
    skipped = {table: set(() if limits else LIMITS) for table in ("walk", "talk")}
    digest = hashlib.sha256(
        json.dumps(model.settings.model_dump(mode="json", exclude=skipped), sort_keys=True).encode()
    )
    digest.update((model.graph.version + model.hints.model_dump_json()).encode())
    for file in files:
        digest.update(hashlib.sha256(Path(file).read_bytes() if file else b"").digest())
    return digest.hexdigest()[:16]


def _finished(out: Path, run: str) -> bool:
    try:
        return read_manifest(out).run == run
    except WalktalkError:
        return False
