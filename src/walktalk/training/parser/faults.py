"""A label's actions with one fault of the kinds that the network makes: something left out, added or mistaken."""

from collections.abc import Callable
from random import Random

import numpy as np

from walktalk.training.parser.examples import STEPS, Example
from walktalk.understand.parser.features import TRAITS
from walktalk.understand.parser.grammar import AGGREGATES, CLAUSES, KEYWORDS, K
from walktalk.understand.parser.lexicon import MEANING, TARGET, VALUES, WORD_MEANING

_FIELD, _NAME, _CANDIDATE = map(TRAITS.index, ("field", "name", "candidate"))
_INSTEAD: dict[int, tuple[int, ...]] = {
    **dict.fromkeys((K.NOT, K.COUNT, K.SUM, K.AVERAGE, K.MINIMUM, K.MAXIMUM, K.YEAR, K.MONTH, K.REPEAT), ()),
    **dict.fromkeys((K.IS_NOT, K.ABOVE, K.BELOW, K.AT_LEAST, K.AT_MOST, K.BETWEEN, K.STARTS_WITH), (K.IS,)),
    K.FALSE: (K.TRUE,),
    K.IS: (K.IS_NOT,),
    K.ASK: (K.WHERE,),
    K.PROFILE: (),
}

Fault = Callable[[list[int], Example, Random], list[int]]


def with_fault(example: Example, random: Random) -> list[int]:
    """The actions unchanged, if a few tries find no fault to make. They need not be grammatical."""
    actions: list[int] = example.actions.tolist()
    for fault in random.choices(list(_FAULTS), list(_FAULTS.values()), k=4):
        if (found := fault(actions, example, random)) != actions:
            return found
    return actions


def _without_clause(actions: list[int], _: Example, random: Random) -> list[int]:
    starts = [at for at, action in enumerate(actions) if action in (*CLAUSES, K.OR)]
    at = random.randrange(len(starts) - 1) if starts[1:] else None
    return (
        actions
        if at is None or actions[starts[at]] == K.DISTINCT
        else actions[: starts[at]] + actions[starts[at + 1] :]
    )


def _without_hop(actions: list[int], _: Example, random: Random) -> list[int]:
    if not (vias := [at for at, action in enumerate(actions) if action == K.VIA]):
        return actions
    first = random.choice(vias) - (random.random() < 0.4)
    return actions[:first] + actions[first + 2 :]


def _other_keyword(actions: list[int], _: Example, random: Random) -> list[int]:
    at = random.choice([at for at, action in enumerate(actions) if action in _INSTEAD] or [-1])
    return actions if at < 0 else [*actions[:at], *_INSTEAD[actions[at]], *actions[at + 1 :]]


def _tempting_field(actions: list[int], example: Example, random: Random) -> list[int]:
    """None or one that is not used, and likelier if it is like some word. A link's reverse is as good as the link."""
    words = len(example.inner)
    likeness = example.matches[..., [MEANING, WORD_MEANING, VALUES, TARGET]].max(axis=(0, 2)) / STEPS
    nodes = np.arange(words, words + len(likeness))
    labels = example.vectors[nodes, 0]
    taken = example.vectors[[action - KEYWORDS for action in actions if action >= KEYWORDS], 0]
    free = (example.traits[nodes, _FIELD] > 0) & (labels[:, None] != taken).all(axis=1)
    if not free.any():
        return []
    return random.choices((KEYWORDS + nodes[free]).tolist(), np.exp(4 * likeness[free]).tolist())


def _other_field(actions: list[int], example: Example, random: Random) -> list[int]:
    fields = [action for action in actions if action >= KEYWORDS and example.traits[action - KEYWORDS, _FIELD]]
    if not fields or not (other := _tempting_field(actions, example, random)):
        return actions
    replaced = random.choice(fields)
    return [other[0] if action == replaced else action for action in actions]


def _more(actions: list[int], example: Example, random: Random) -> list[int]:
    if random.random() < 0.25:
        return [*actions, K.SHOW, random.choice(AGGREGATES)]
    unused = [KEYWORDS + at for at in np.flatnonzero(example.traits[:, _CANDIDATE]).tolist()]
    if random.random() < 0.3 and (unused := [action for action in unused if action not in actions]):
        return [*actions, random.choice(unused)]
    other = _tempting_field(actions, example, random)
    return [*actions, K.SHOW, *other] if other and not example.traits[other[0] - KEYWORDS, _NAME] else actions


_FAULTS: dict[Fault, float] = {_without_clause: 3, _without_hop: 3, _other_keyword: 2, _other_field: 4, _more: 1.5}
