"""The chance that each option is the answer, and that none is."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from walktalk.talk.plan.fit import FEATURES
from walktalk.text.encoder import Floats

WEIGHTS = Path(__file__).with_name("weights.json")  # written by benchmarks/questions.py


@cache
def weights() -> Floats:
    stored = json.loads(WEIGHTS.read_bytes())
    return np.array([stored[name] for name in FEATURES], dtype=np.float32)


def chances(features: Floats) -> Floats:
    """A softmax over the options and "none of them", whose score is zero. What is left of 1 belongs to that."""
    scores = np.r_[(features * weights()).sum(axis=1), np.float32(0)]
    odds = np.exp(scores - scores.max())
    shares: Floats = odds[:-1] / odds.sum()
    return shares
