"""The chance that each option is the answer, and that none is."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from walktalk.text.encoder import Floats
from walktalk.understand.fit import ANY_LANGUAGE, ENGLISH, FEATURES

WEIGHTS = Path(__file__).with_name("weights.json")  # written by benchmarks/questions.py
# One linear model for each set of features that a turn can have.
MODELS = {"read": FEATURES, "english": ENGLISH, "any language": ANY_LANGUAGE}


@cache
def weights(model: str) -> Floats:
    stored = json.loads(WEIGHTS.read_bytes())[model]
    return np.array([stored.get(name, 0) for name in FEATURES], dtype=np.float32)


def chances(scores: Floats) -> Floats:
    """A softmax over the options and "none of them", whose score is zero. What is left of 1 belongs to that."""
    shares: Floats = np.exp(scores - np.logaddexp.reduce(np.r_[scores, np.float32(0)]))
    return shares
