"""Beam search over any step function."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from walktalk.research.vocabulary import ASSISTANT, END, PAD, UNKNOWN, USER
from walktalk.talk.mocha.decoder import IMPOSSIBLE

Reply = tuple[int, ...]
# The replies so far and their states [beams, H], to the next choice's scores [beams, choices] and the new states.
Step = Callable[[Sequence[Reply], Tensor], tuple[Tensor, Tensor]]


def beam_search(step: Step, first: Tensor, width: int, longest: int, length_power: float) -> list[Reply]:
    """Up to `width` replies that are not empty, the best first by log-probability over length ** `length_power`.

    A sum of log-probabilities alone favours the shortest and blandest reply. Replies that reach `longest` without
    ending are returned only if none ended.
    """
    beams: list[Reply] = [()]
    totals, states = torch.zeros(1), first
    ended: dict[Reply, float] = {}
    for length in range(1, longest + 1):
        scores, states = step(beams, states)
        for row, beam in zip(scores, beams, strict=True):
            row[_barred(beam)] = IMPOSSIBLE
        best = (totals[:, None] + scores).flatten().topk(min(2 * width, scores.numel()))
        going: list[tuple[int, int, float]] = []
        for total, place in zip(best.values.tolist(), best.indices.tolist(), strict=True):
            parent, choice = divmod(place, scores.shape[1])
            if total < IMPOSSIBLE / 2 or len(going) == width:
                break
            if choice == END:
                ended[beams[parent]] = total / length**length_power
            else:
                going.append((parent, choice, total))
        if not going:
            break
        beams = [(*beams[parent], choice) for parent, choice, _ in going]
        states, totals = states[[parent for parent, _, _ in going]], torch.tensor([total for *_, total in going])
    return sorted(ended, key=lambda reply: -ended[reply])[:width] or [beam for beam in beams if beam]


def _barred(reply: Reply) -> list[int]:
    """Markers, an end before any word, and whatever would repeat the last word or an earlier pair of words."""
    pairs = [reply[at + 1] for at in range(len(reply) - 1) if reply[at] == reply[-1]]
    return [PAD, UNKNOWN, USER, ASSISTANT, reply[-1] if reply else END, *pairs]
