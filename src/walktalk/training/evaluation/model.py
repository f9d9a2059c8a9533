"""Both papers' metrics for a whole model."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from walktalk.converse.model import Model
from walktalk.converse.turn import find_routes, take_turn
from walktalk.progress import track
from walktalk.read.dialogue import Turn
from walktalk.training.evaluation.paths import score_walker
from walktalk.training.evaluation.replies import score_replies


def score_model(model: Model, turns: Sequence[Turn], reply: bool = True) -> dict[str, Any]:
    """Paths with given and with linked starts; and replies, from the text alone, to the labelled turns."""
    scores: dict[str, Any] = score_walker(model.graph, partial(find_routes, model), turns)
    if not reply:
        return scores
    spoken = [turn for turn in turns if turn.labels and turn.reply]
    outcomes = [take_turn(model, turn.history, None) for turn in track(spoken, "replying")]
    written = [outcome for outcome in outcomes if outcome.brief]
    return scores | {
        "replies": score_replies(model.graph, model.linker, spoken, [outcome.draft.text for outcome in outcomes]),
        "statuses": dict(Counter(outcome.response.status for outcome in outcomes)),
        "check": {
            "replies": len(written),
            "first_draft_failed": sum(bool(outcome.faults) for outcome in written),
            "fell_back_to_plain": sum(outcome.fell_back for outcome in written),
            "faults": dict(Counter(outcome.faults[0] for outcome in written if outcome.faults)),
        },
    }
