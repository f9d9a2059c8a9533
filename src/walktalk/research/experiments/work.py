"""One run, from wherever it was stopped: train, score, and write the result. `schedule` starts this as a process."""

import logging
import os
import shutil
import sys
import threading
from functools import partial

import torch
from filelock import FileLock

from walktalk.bot import Bot
from walktalk.converse.model import Model
from walktalk.converse.turn import find_routes, take_turn
from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.progress import track
from walktalk.read.dialogue import Turn
from walktalk.research.experiments.cases import CASES, draw_case
from walktalk.research.experiments.data import read_part
from walktalk.research.experiments.results import SCORED, Result, Scored
from walktalk.research.experiments.runs import Run
from walktalk.research.models import ResearchTalker
from walktalk.store.folder import read_manifest
from walktalk.training.evaluation.paths import CUTOFFS, ranks, walked
from walktalk.training.evaluation.replies import COUNTS, dist1, reply_cases
from walktalk.training.pipeline import train_with, training_settings

log = logging.getLogger("walktalk")


def work(run: Run) -> None:
    with FileLock(run.out / "models" / f"{run.name}.lock"):  # another command may be at the same run
        if run.result() and run.has_model():
            return
        bot = _trained(run)
        model, graph = bot.model, bot.model.graph
        turns = {split: read_part(run.files[split], graph).turns for split in SCORED}
        if run.donor:
            splits = {split: _replies(model, turns[split]) for split in SCORED}
        else:
            seen = {path for turn in read_part(run.files["train"], graph).turns for path in _labelled(graph, turn)}
            splits = {split: _paths(model, turns[split], seen, run.shuffled) for split in SCORED}
        result = Result(
            digest=run.digest,
            threads=torch.get_num_threads(),
            training=read_manifest(run.model).metrics.get("talker" if run.donor else "walker"),
            splits=splits,
            cases=[draw_case(bot, case, run.picture(at)) for at, case in enumerate(CASES, 1) if run.cases],
        )
        (staged := run.file.with_suffix(".partial")).write_text(result.model_dump_json(), "utf-8")
        staged.replace(run.file)


def _trained(run: Run) -> Bot:
    if run.has_model():
        return Bot.load(run.model, device=run.values.get("device"))
    if run.folder.exists() and (run.model.exists() or not run.stamp().exists()):  # damaged, or of other settings
        shutil.rmtree(run.folder)
    run.folder.mkdir(exist_ok=True)
    run.stamp().touch()
    settings, files, donor = training_settings(run.values), run.files, run.donor.model if run.donor else None
    return train_with(settings, files["graph"], run.model, files["train"], files["valid"], donor, resume=True)


def _labelled(graph: Graph, turn: Turn) -> set[tuple[int, ...]]:
    return {graph.entities_on(route) for label in turn.labels for route in label.routes}


def _paths(model: Model, turns: list[Turn], seen: set[tuple[int, ...]], shuffled: bool) -> Scored:
    graph, best = model.graph, []
    others = iter(_of_other_dialogues(turns))
    columns = {"seen": [int(not seen.isdisjoint(_labelled(graph, turn))) for turn in turns]}
    for turn, linked, given in walked(partial(find_routes, model), turns):
        assert given is not None  # a path has a start
        best.append(given.routes[0][0] if given.routes else ())
        walks = {"given": given, "linked": linked}
        if shuffled:
            walks["shuffled"] = find_routes(model, next(others).history, list(given.starts), max(CUTOFFS), True)
        for starts, walk in walks.items():
            for kind, rank in ranks(graph, turn.labels, [route for route, _ in walk.routes])._asdict().items():
                columns.setdefault(f"{starts} {kind}", []).append(rank)
    return Scored(dialogues=[turn.dialogue for turn in turns], columns=columns, best=best)


def _of_other_dialogues(turns: list[Turn]) -> list[Turn]:
    """The turns, which are in the order of their dialogues, moved on by half of their number."""
    return turns[len(turns) // 2 :] + turns[: len(turns) // 2]


def _reply(model: Model, turn: Turn) -> str:
    """A research talker writes every reply itself, as in the paper. The product's talkers take the whole turn."""
    if isinstance(model.talker, ResearchTalker):
        return model.talker.reply(turn.history)
    return take_turn(model, turn.history, None).draft.text


def _replies(model: Model, turns: list[Turn]) -> Scored:
    spoken = [turn for turn in turns if turn.reply]
    replies = [_reply(model, turn) for turn in track(spoken, "replying")]
    cases = reply_cases(model.graph, model.linker, spoken, replies)
    columns = {name: [case.counts[name] for case in cases] for name in COUNTS}
    return Scored(dialogues=[case.turn.dialogue for case in cases], columns=columns, dist1=dist1(cases))


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    try:
        work(Run.model_validate_json(sys.argv[1]))
    except (WalktalkError, OSError) as problem:
        sys.exit(f"error: {problem}")
