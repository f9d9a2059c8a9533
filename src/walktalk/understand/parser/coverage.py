"""Whether a label accounts for every word of the message, and the message for every part of the label.

The network writes the likeliest label, and loses little by leaving a word out. This small model checks the other
way round. It aligns words with actions, in any order, as IBM's first translation model does. A word is accounted for by
an action, by a node that the label implies, or by being harmless. `training/parser/coverage.py` has the same in torch.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from walktalk.text.encoder import Floats
from walktalk.understand.parser.features import PAIR, TRAITS, Relation, Scene
from walktalk.understand.parser.grammar import KEYWORDS, K
from walktalk.understand.parser.network import SCALE, Weights

PREFIX = "coverage."  # of its weights' names
WIDTH, RANK = 96, 48
ABSENT = -30.0  # the logit of what plays no part
_TYPE, _FIELD, _REFERENT = map(TRAITS.index, ("type", "field", "referent"))
_EARLIER = [at for at, name in enumerate(TRAITS) if name.startswith("was_")]


def usage(
    labels: Sequence[Sequence[int]], traits: NDArray[np.number], relations: NDArray[np.uint8]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The actions [labels, KEYWORDS + nodes] of each label, and the nodes [labels, nodes] that it implies.

    Those are the types of what it points at, the links that join these, and all that a follow-up carries over.
    """
    used = np.zeros((len(labels), KEYWORDS + len(traits)), dtype=bool)
    for row, actions in zip(used, labels, strict=True):
        row[list(actions)] = True
    nodes, is_type, is_field = used[:, KEYWORDS:], traits[:, _TYPE] > 0, traits[:, _FIELD] > 0
    owners, targets = (relations[:, is_type] == own for own in (Relation.OWNS, Relation.TARGET))
    targets &= is_field[:, None]
    types = _meet(nodes, (owners | targets).T) | nodes[:, is_type]
    crossed = _meet(owners, targets)
    rivals = (_meet(owners, owners) & _meet(targets, targets)) | (crossed & crossed.T)
    implied = _meet(types, owners) & _meet(types, targets) & ~_meet(nodes, rivals.T)
    implied[:, is_type] = types
    follows = used[:, K.AGAIN] | nodes[:, traits[:, _REFERENT] > 0].any(axis=1)
    return used, implied | np.outer(follows, traits[:, _EARLIER].any(axis=1))


def _meet(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which rows of the two share a true column. NumPy multiplies floats far faster than it does booleans."""
    return first.astype(np.float32) @ second.T.astype(np.float32) > 0


@dataclass(frozen=True)
class Accounts:
    """Log-probabilities, for one label."""

    words: Floats  # that each word is accounted for
    actions: Floats  # that each of its different actions is called for

    @property
    def total(self) -> float:
        return float(self.words.sum() + self.actions.sum())


class Coverage:
    def __init__(self, weights: Weights) -> None:
        self._weights = {
            name.removeprefix(PREFIX): np.ascontiguousarray(value.T, dtype=np.float32)
            for name, value in weights.items()
            if name.startswith(PREFIX)
        }

    def _linear(self, name: str, x: Floats) -> Floats:
        return x @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def __call__(self, scene: Scene, pairs: Floats, labels: Sequence[Sequence[int]]) -> list[Accounts]:
        """`pairs` [nodes, nodes, PAIR] are the scene's, and `labels` are sequences of actions."""
        count, own = scene.first_type, self._weights
        x = SCALE * self._linear("vectors", scene.vectors.reshape(len(pairs), -1)) + 3 * self._linear(
            "traits", scene.traits
        )
        inner = (scene.message.inner.reshape(count, -1) - own["mean"]) * own["scale"]
        words = self._linear(
            "word", np.maximum(x[:count] + self._linear("inner", inner) + self._linear("history", x[-1]), 0)
        )
        nodes = self._linear("node", np.maximum(x, 0))
        items = np.concatenate([own["keywords.weight"].T, nodes])
        logits = words[:, :RANK] @ items[:, :RANK].T * np.float32(RANK**-0.5)  # [words, KEYWORDS + nodes]
        asked = words[:, None, RANK : RANK + PAIR] + nodes[:, RANK : RANK + PAIR]
        matched = self._linear("down", np.maximum(self._linear("up", pairs[:count]), 0))[..., 0]
        logits[:, KEYWORDS:] += (asked * pairs[:count]).sum(axis=-1) + 4 * matched
        called = np.logaddexp(items[:, -1], np.logaddexp.reduce(logits + words[:, -2:-1], axis=0))
        used, implied = usage(labels, scene.traits, scene.relations)
        offsets = np.where(used, 0, ABSENT)
        offsets[:, KEYWORDS:] = np.where(implied & ~used[:, KEYWORDS:], nodes[:, -2], offsets[:, KEYWORDS:])
        covered = np.logaddexp(words[:, -1], np.log(np.exp(offsets) @ np.exp(logits.T.clip(max=-ABSENT / 2)) + 1e-12))
        return [Accounts(-np.logaddexp(0, -covered[at]), -np.logaddexp(0, -called[row])) for at, row in enumerate(used)]
