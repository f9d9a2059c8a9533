"""Beam search over the actions that the grammar allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

import numpy as np

from walktalk.text.encoder import Floats
from walktalk.understand.parser.candidates import Candidate
from walktalk.understand.parser.coverage import Accounts
from walktalk.understand.parser.form import Label, NoForm
from walktalk.understand.parser.grammar import Grammar, K, Steps
from walktalk.understand.parser.network import WIDTH, Memory, Network, Trail

BEAM = 6
LONGEST = 40  # actions
FAINT = 0.015  # of the likeliest sequence's probability; one below this is not followed up


@dataclass(frozen=True)
class Found:
    label: Label
    probability: float
    actions: tuple[int, ...]
    chances: tuple[float, ...]  # of each action, given those before it
    accounts: Accounts | None = None  # of a query, once its coverage is checked


@dataclass
class _Partial:
    actions: tuple[int, ...]
    chances: tuple[float, ...]
    probability: float
    state: Floats
    trail: Trail
    allowed: Sequence[int]
    steps: Steps[Label] | None  # the grammar, stopped after these actions, until a continuation takes it over

    def continued(self, grammar: Grammar) -> Steps[Label]:
        steps, self.steps = self.steps, None
        if steps is None:
            next(steps := grammar.label())
            for action in self.actions:
                steps.send(action)
        return steps


def used_candidates(found: Found, grammar: Grammar) -> list[Candidate]:
    return [grammar.candidates[action] for action in dict.fromkeys(found.actions) if action in grammar.candidates]


def search(network: Network, memory: Memory, grammar: Grammar) -> list[Found]:
    """The likeliest labels first. The pointers at words count as one: the likeliest word, with the chance of all."""
    steps = grammar.label()
    state, trail = np.zeros(2 * WIDTH, dtype=np.float32), Trail.empty(len(memory.pairs))
    beam = [_Partial((), (), 1.0, state, trail, next(steps), steps)]
    found: list[Found] = []
    for _ in range(LONGEST):
        if not beam:
            break
        last = [partial.actions[-1] if partial.actions else K.BEGIN.value for partial in beam]
        states, seen = np.array([one.state for one in beam]), np.array([one.trail.seen for one in beam])
        scores, states = network.step(memory, last, states, seen)
        choices = _choices(beam, scores, grammar)
        following: list[_Partial] = []
        least = FAINT * max([choices[0][0]] + [one.probability for one in found])
        for probability, at, action in choices:
            if len(following) == BEAM or (probability < least and (found or following)) or not probability:
                break
            steps, actions = beam[at].continued(grammar), (*beam[at].actions, action)
            chances = (*beam[at].chances, probability / beam[at].probability)
            try:
                allowed = steps.send(action)
            except StopIteration as end:
                found.append(Found(end.value, probability, actions, chances))
            except NoForm:
                continue
            else:
                if allowed:
                    trail = beam[at].trail.after(action, memory.pairs)
                    following.append(_Partial(actions, chances, probability, states[at], trail, allowed, steps))
        beam = following
    return sorted(found, key=lambda one: -one.probability)


def _choices(beam: Sequence[_Partial], scores: Floats, grammar: Grammar) -> list[tuple[float, int, int]]:
    """The best few actions for each of the beam, as (probability, place in the beam, action), the likeliest first.

    Few actions are allowed at a time, and on so few, plain Python is quicker than NumPy.
    """
    choices = []
    for at, (partial, row) in enumerate(zip(beam, scores.tolist(), strict=True)):
        top = max(map(row.__getitem__, partial.allowed))
        odds = {action: exp(row[action] - top) for action in partial.allowed}
        scale = partial.probability / sum(odds.values())
        if not partial.actions:
            words = {action: odds.pop(action) for action in grammar.words}
            odds[max(words, key=words.__getitem__)] = sum(words.values())
        choices += [(odds[own] * scale, at, int(own)) for own in sorted(odds, key=odds.__getitem__)[-BEAM:]]
    return sorted(choices, reverse=True)
