"""Read, train, and save in one call."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from walktalk.bot import Bot, File
from walktalk.dialogue import Turn, cut_turns, read_dialogues
from walktalk.errors import WalktalkError
from walktalk.folder import check_destination, read_manifest
from walktalk.graph import Graph, read_graph
from walktalk.model import Model, part_settings
from walktalk.nn.learner import Learner
from walktalk.settings import Recipe, Settings, checked, read_toml
from walktalk.talk import TALKERS, Lesson
from walktalk.text.store import TextStore
from walktalk.training.loop import fit
from walktalk.training.run import run_folder, running

log = logging.getLogger(__name__)


def train(
    graph: File,
    out: File,
    *,
    dialogues: File | None = None,
    valid: File | None = None,
    entities: File | None = None,
    config: File | None = None,
    walker: str | None = None,
    talker: str | None = None,
    supervision: str | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    resume: bool = False,
) -> Bot:
    """Train on `dialogues`, if there are any, and write a model folder. Arguments override the `config` file."""
    chosen = {"walker": walker, "talker": talker, "supervision": supervision, "epochs": epochs, "seed": seed}
    settings = _settings(config, chosen, bool(dialogues))
    if valid and not dialogues:
        raise WalktalkError("--valid needs --dialogues to train on")
    out = Path(out)
    check_destination(out)
    facts = read_graph(Path(graph), Path(entities) if entities else None)
    log.info("%s: %s", graph, ", ".join(f"{count:,} {name}" for name, count in facts.summary().items()))
    data = _read_turns(facts, settings, dialogues, valid)
    model = Model.untrained(facts, settings)
    identity = _identity(model.settings, [graph, entities, dialogues, valid])
    whole_run = _identity(model.settings, [], epochs=True) + identity
    if resume and not run_folder(out).exists() and _finished(out, whole_run):
        log.info("%s is already trained", out)
        return Bot.load(out)

    with running(out, identity, resume) as folder, model.linker.remembering(), torch.random.fork_rng(devices=[]):
        (settings.cache or folder).mkdir(parents=True, exist_ok=True)
        store = TextStore(model.linker.encoder, (settings.cache or folder) / "texts.sqlite")
        metrics = data.report | _train_parts(model, data, store, folder)
        model.save(out, folder / "staged", metrics, whole_run)
    log.info("saved %s", out)
    return Bot.load(out)


@dataclass(frozen=True)
class _Data:
    train: list[Turn]
    valid: list[Turn]
    report: dict[str, Any]


def _settings(config: File | None, chosen: dict[str, Any], has_dialogues: bool) -> Settings:
    values = read_toml(Path(config)) if config else {}
    values = {"talker": "plain"} | values | {name: value for name, value in chosen.items() if value is not None}
    settings = checked(Settings, values, str(config or "the options"))
    if settings.epochs is not None:
        # The option beats a file's tables, and they beat the file's general figure.
        general, option = {"epochs": settings.epochs}, {} if chosen["epochs"] is None else {"epochs": settings.epochs}
        settings = settings.model_copy(update={t: general | getattr(settings, t) | option for t in ("walk", "talk")})
    part_settings(settings)
    if not has_dialogues and TALKERS[settings.talker].learns:
        raise WalktalkError(f"the talker {settings.talker} learns from dialogues; give --dialogues, or --talker plain")
    if not has_dialogues and settings.walker != "attnio":
        raise WalktalkError(f"the walker {settings.walker} learns from dialogues; give --dialogues, or --walker attnio")
    return settings


def _read_turns(graph: Graph, settings: Settings, dialogues: File | None, valid: File | None) -> _Data:
    hops, ends_only = part_settings(settings)[0].hops, settings.supervision == "targets"
    turns: dict[str, list[Turn]] = {"train": [], "valid": []}
    reports = {}
    for name, file in (("train", dialogues), ("valid", valid)):
        if file:
            turns[name], report = cut_turns(read_dialogues(Path(file)), graph, hops, ends_only)
            if not report.used:
                raise WalktalkError(f'{file} has no usable "paths" or "targets" label: {report}')
            log.info("%s: %s", file, report)
            reports[f"{name}_labels"] = report.as_json()
    if not valid:
        labelled = sorted({turn.dialogue for turn in turns["train"] if turn.labels})
        held = set(np.random.default_rng(settings.seed).permutation(labelled)[: len(labelled) // 10].tolist())
        turns["valid"] = [turn for turn in turns["train"] if turn.dialogue in held]
        turns["train"] = [turn for turn in turns["train"] if turn.dialogue not in held]
    return _Data(turns["train"], turns["valid"], reports)


def _train_parts(model: Model, data: _Data, store: TextStore, folder: Path) -> dict[str, Any]:
    walker, talker, seed = model.walker, model.talker, model.settings.seed

    def learn(name: str, part: Learner, recipe: Recipe, train: list[Any], valid: list[Any]) -> dict[str, Any]:
        if not train:
            raise WalktalkError(
                f"the {name} has nothing to learn: no label can be reached from what the dialogues name"
            )
        progress = fit(part, train, valid, recipe, seed, folder / f"{name}.safetensors")
        return {name: {"examples": len(train), **progress.model_dump(exclude={"learning_rate"})}}

    torch.manual_seed(seed)
    walker.absorb(data.train, store)
    if not data.train:
        return {}
    examples = walker.examples(data.train, store, True), walker.examples(data.valid, store, False)
    metrics = learn("walker", walker, walker.settings, *examples)
    if talker.learns:
        torch.manual_seed(seed)
        talker.absorb(data.train, store)
        examples = (
            talker.examples(_lessons(model, data.train), store, True),
            talker.examples(_lessons(model, data.valid), store, False),
        )
        metrics |= learn("talker", talker, talker.settings, *examples)
    return metrics


def _lessons(model: Model, turns: Sequence[Turn]) -> list[Lesson]:
    return [Lesson(turn.history, (), turn.reply, turn.labels) for turn in turns if turn.reply]


def _identity(settings: Settings, files: Sequence[File | None], epochs: bool = False) -> str:
    """A digest of the inputs and settings. A resumed run may change the number of epochs."""
    skipped = None if epochs else {"walk": {"epochs"}, "talk": {"epochs"}}
    digest = hashlib.sha256(json.dumps(settings.model_dump(mode="json", exclude=skipped), sort_keys=True).encode())
    for file in files:
        digest.update(hashlib.sha256(Path(file).read_bytes() if file else b"").digest())
    return digest.hexdigest()[:16]


def _finished(out: Path, run: str) -> bool:
    try:
        return read_manifest(out).run == run
    except WalktalkError:
        return False
