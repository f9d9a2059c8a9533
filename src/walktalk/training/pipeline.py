"""Read, train, and save in one call."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import torch

from walktalk.bot import Bot
from walktalk.converse.model import Model, needs_no_dialogues, part_settings
from walktalk.errors import WalktalkError
from walktalk.read import File, Layout, read_graph
from walktalk.read.dialogue import Turn
from walktalk.settings import Recipe, Settings, read_config
from walktalk.store.folder import MANIFEST, check_destination, read_manifest, staging
from walktalk.store.model import load_model, save_model
from walktalk.talk import Lesson
from walktalk.text.store import TextStore
from walktalk.training.data import Data, labelled_turns, read_files
from walktalk.training.loop import fit
from walktalk.training.nn.device import chosen_device
from walktalk.training.nn.learner import Learner
from walktalk.training.reader.adapt import adapted
from walktalk.training.run import run_folder, running, scratch
from walktalk.training.team import Team
from walktalk.understand import Planner
from walktalk.understand.matcher import Keys

log = logging.getLogger(__name__)

FEW = 100  # replies, below which a talker gets a warning
REHEARSED = 12  # routes that the walker ranks for each turn that a talker learns from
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
    team = Team(chosen_device(settings.device))
    if team.leads:
        check_destination(out)
    facts = read_graph(graph, entities, layout)
    log.info(
        "%s: %s",
        graph if isinstance(graph, str | Path) else "the graph",
        ", ".join(f"{count:,} {name}" for name, count in facts.summary().items()),
    )
    kept = {"talker": "plain", "int8": settings.int8, "device": settings.device}
    donor = load_model(Path(walker_from), kept) if walker_from else None
    if donor and donor.linker.graph.version != donor.hints.naming(facts).version:
        raise WalktalkError(f"{walker_from} was trained on another graph")
    transcripts = read_files(Path(dialogues) if dialogues else None, Path(valid) if valid else None)
    model = donor.with_aliases(aliases).with_talker(settings) if donor else Model.untrained(facts, settings, aliases)
    model = model.with_examples(examples)
    files = [dialogues, valid, walker_from and Path(walker_from) / MANIFEST]
    identity, whole_run = _identity(model, files), _identity(model, files, limits=True)
    if team.told(identity) != identity:
        raise WalktalkError(f"process {team.rank} has other files or settings than the first")
    if team.told(resume and not run_folder(out).exists() and _finished(out, whole_run)):
        log.info("%s is already trained", out)
        return _opened(out, model, team)

    with (
        running(out, identity, resume) if team.leads else scratch() as folder,
        model.linker.remembering(),
        torch.random.fork_rng(devices=[]),
    ):
        data = labelled_turns(transcripts, model.linker, model.settings, model.walker.settings.hops)
        (settings.cache or folder).mkdir(parents=True, exist_ok=True)
        store = TextStore(model.linker.states.encoder, (settings.cache or folder) / "texts.sqlite")
        metrics = data.report | ({} if donor else _train_walker(model, data, store, folder, team))
        if not transcripts and settings.epochs != 0:
            model = _train_reader(model, settings.epochs, folder, team)
        if model.talker.learns:
            metrics |= _train_talker(model, data, store, folder, team)
        if team.leads:
            with staging(out) as staged:
                save_model(replace(model, metrics=metrics), out, staged, whole_run)
    log.info("saved %s", out)
    return _opened(out, model, team)


def _opened(out: Path, model: Model, team: Team) -> Bot:
    """Once the leader has written it. A process on another machine may not see the folder, and uses its own copy."""
    return Bot.load(out) if team.told(True) and (team.leads or (out / MANIFEST).exists()) else Bot(model)


def training_settings(values: dict[str, Any], epochs: int | None = None) -> Settings:
    """A config file's values, checked down to each model's own. `epochs` is the option."""
    settings = Settings(**values)
    if settings.epochs is not None:
        # The option beats a file's tables, and they beat the file's general figure.
        general = {"epochs": settings.epochs}
        option = {} if epochs is None else general
        settings = settings.model_copy(update={t: general | getattr(settings, t) | option for t in ("walk", "talk")})
    part_settings(settings)
    return settings


def _train_walker(model: Model, data: Data, store: TextStore, folder: Path, team: Team) -> dict[str, Any]:
    walker = model.walker
    torch.manual_seed(model.settings.seed)
    model.linker.names.fill(store)
    walker.absorb(data.train, store)
    model.planner.vocabulary.learn(data.train)
    if not data.train:
        return {}
    train, valid = walker.examples(data.train, store, True), walker.examples(data.valid, store, False)
    if not train:
        raise WalktalkError("the walker has nothing to learn: no label can be reached from what the dialogues name")
    return _fit(walker, train, valid, walker.settings, model.settings.seed, folder / "walker.safetensors", team)


def _train_reader(model: Model, epochs: int | None, folder: Path, team: Team) -> Model:
    planner, linker = model.planner, model.linker
    if planner.keys.reader is None:
        return model
    torch.manual_seed(model.settings.seed)
    weights = adapted(planner.keys.reader, linker, epochs, model.settings.seed, folder / "reader.safetensors", team)
    return replace(
        model, planner=Planner(linker, planner.vocabulary, Keys(linker.states.encoder, weights), model.hints.examples)
    )


def _train_talker(model: Model, data: Data, store: TextStore, folder: Path, team: Team) -> dict[str, Any]:
    talker = model.talker

    def lessons(turns: list[Turn], training: bool) -> list[Lesson]:
        spoken = [(turn, turn.reply) for turn in turns if turn.reply and talker.learns_from(turn)]
        if not talker.uses_walker:
            return [Lesson(turn.history, (), reply, turn.labels) for turn, reply in spoken]
        walks = model.walker.rehearse(turns if training else [], [turn for turn, _ in spoken], store, REHEARSED)
        return [Lesson(t.history, walk.routes, reply, t.labels) for (t, reply), walk in zip(spoken, walks, strict=True)]

    torch.manual_seed(model.settings.seed)
    talker.absorb(data.train, store)
    train = talker.examples(lessons(data.train, True), store, True)
    if not train:
        raise WalktalkError(
            "the talker has nothing to learn: no reply names what its labels lead to. Use --talker plain."
        )
    if len(train) < FEW:
        log.warning("the talker has only %d replies to learn from; --talker plain may read better", len(train))
    valid = talker.examples(lessons(data.valid, False), store, False)
    return _fit(talker, train, valid, talker.settings, model.settings.seed, folder / "talker.safetensors", team)


def _fit(
    part: Learner, train: list[Any], valid: list[Any], recipe: Recipe, seed: int, file: Path, team: Team
) -> dict[str, Any]:
    log.info("%s: %s examples, and %s to validate on", file.stem, f"{len(train):,}", f"{len(valid):,}")
    progress = fit(part, train, valid, recipe, seed, file, team)
    # With no cap the time is left out, so that a seed gives the same manifest.
    kept = {"epoch", "best_epoch", "best_score", *(("seconds", "capped") if recipe.minutes else ())}
    return {file.stem: {"examples": len(train), **progress.model_dump(include=kept)}}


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
