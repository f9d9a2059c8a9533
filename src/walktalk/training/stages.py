"""The stages of a run that need torch: the walker, the parser and the talker, each trained and then exported."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from walktalk.converse.model import Model
from walktalk.errors import WalktalkError
from walktalk.read.dialogue import Turn
from walktalk.settings import Recipe
from walktalk.talk.mocha.talker import Mocha
from walktalk.talk.talker import TrainedTalker
from walktalk.text.store import TextStore
from walktalk.training.attnio.learner import AttnIOLearner
from walktalk.training.data import Data
from walktalk.training.learners import Lesson, TalkerLearner, WalkerLearner
from walktalk.training.loop import fit
from walktalk.training.mocha.learner import MochaLearner
from walktalk.training.nn.learner import Learner
from walktalk.training.parser.adapt import adapt
from walktalk.training.processes import ProcessGroup
from walktalk.understand.usage import Usage
from walktalk.walk import Walker
from walktalk.walk.attnio.walker import AttnIO

log = logging.getLogger(__name__)

FEW = 100  # replies, below which a talker gets a warning
LEAN_FROM = 4000  # labelled turns: about the number on which the ablations were measured
REHEARSED = 12  # routes that the walker ranks for each turn that a talker learns from

# What trains each of the runtime's models. A research model is its own learner, and needs no entry.
LEARNERS: dict[type, Any] = {AttnIO: AttnIOLearner, Mocha: MochaLearner}


def trained(
    model: Model,
    data: Data,
    store: TextStore,
    folder: Path,
    processes: ProcessGroup,
    *,
    keep_walker: bool,
    epochs: int | None,
) -> Model:
    """With no dialogues it adapts the parser alone, for `epochs`. Checkpoints go in `folder`."""
    run = _Run(data, store, folder, processes, model.settings.seed)
    with torch.random.fork_rng(devices=[]):
        if not data.train:
            return run.adapt_parser(model, epochs)
        model = model if keep_walker else run.train_walker(model)
        return run.train_talker(model, model.talker) if isinstance(model.talker, TrainedTalker) else model


def learner_for(part: Walker | TrainedTalker, seed: int) -> Any:
    """A new learner for a walker or a talker, with its first weights drawn from `seed`."""
    torch.manual_seed(seed)
    if type(part) in LEARNERS:
        learner = LEARNERS[type(part)](part)
    else:
        kind: Any = type(part)
        learner = kind(part.graph, part.linker, part.embeddings, part.settings)
    torch.manual_seed(seed)
    return learner


def _with_leanness_chosen(model: Model, turns: Sequence[Turn]) -> Model:
    """`attnio` is lean if it has many labels to learn from. With few, it needs what the untrained walker knows."""
    walker = model.walker
    if not isinstance(walker, AttnIO) or walker.settings.lean is not None:
        return model
    labelled = sum(bool(turn.labels) for turn in turns) if model.settings.supervision != "text" else 0
    own = walker.settings.model_copy(update={"lean": labelled >= LEAN_FROM and walker.settings.epochs > 0})
    settings = model.settings.model_copy(update={"walk": own.model_dump(mode="json")})
    return replace(model, settings=settings, walker=AttnIO(walker.graph, walker.linker, walker.embeddings, own))


@dataclass(frozen=True)
class _Run:
    data: Data
    store: TextStore
    folder: Path
    processes: ProcessGroup
    seed: int

    def train_walker(self, model: Model) -> Model:
        data, store, model = self.data, self.store, _with_leanness_chosen(model, self.data.train)
        learner: WalkerLearner = learner_for(model.walker, self.seed)
        learner.fit_statistics(data.train, store)
        model = model.with_usage(Usage.learned(data.train, model.graph, model.linker))
        train, valid = learner.examples(data.train, store, True), learner.examples(data.valid, store, False)
        if not train:
            raise WalktalkError("the walker has nothing to learn: no label can be reached from what the dialogues name")
        metrics = self._fit("walker", learner, train, valid, model.walker.settings)
        return replace(model, walker=learner.exported(), metrics=model.metrics | metrics)

    def adapt_parser(self, model: Model, epochs: int | None) -> Model:
        if (parser := model.understanding.parser) is None:
            return model
        torch.manual_seed(self.seed)
        return model.with_parser(adapt(parser, self.seed, epochs, self.folder / "parser.pt", self.processes))

    def train_talker(self, model: Model, talker: TrainedTalker) -> Model:
        data, store = self.data, self.store
        learner: TalkerLearner = learner_for(talker, self.seed)

        def lessons(turns: list[Turn], training: bool) -> list[Lesson]:
            spoken = [(turn, turn.reply) for turn in turns if turn.reply and learner.learns_from(turn)]
            if not learner.uses_walker:
                return [Lesson(turn.history, (), reply, turn.labels) for turn, reply in spoken]
            walks = model.walker.rehearse(turns if training else [], [turn for turn, _ in spoken], store, REHEARSED)
            return [Lesson(t.history, w.routes, reply, t.labels) for (t, reply), w in zip(spoken, walks, strict=True)]

        learner.fit_statistics(data.train, store)
        train = learner.examples(lessons(data.train, True), store, True)
        if not train:
            raise WalktalkError(
                "the talker has nothing to learn: no reply names what its labels lead to. Use --talker plain."
            )
        if len(train) < FEW:
            log.warning("the talker has only %d replies to learn from; --talker plain may read better", len(train))
        valid = learner.examples(lessons(data.valid, False), store, False)
        metrics = self._fit("talker", learner, train, valid, talker.settings)
        return replace(model, talker=learner.exported(), metrics=model.metrics | metrics)

    def _fit(self, name: str, learner: Learner, train: list[Any], valid: list[Any], recipe: Recipe) -> dict[str, Any]:
        """Train one part, and return what the manifest keeps of that."""
        log.info("%s: %s examples, and %s to validate on", name, f"{len(train):,}", f"{len(valid):,}")
        progress = fit(learner, train, valid, recipe, self.seed, self.folder / f"{name}.safetensors", self.processes)
        # With no cap the time is left out, so that a seed gives the same manifest.
        kept = {"epoch", "best_epoch", "best_score", *(("seconds", "capped") if recipe.minutes else ())}
        return {name: {"examples": len(train), **progress.model_dump(include=kept)}}
