from random import Random

import numpy as np
import pytest
import torch

from walktalk.training.reader.domain import phrasebook
from walktalk.training.reader.episode import OTHERS, QUESTIONS, episode
from walktalk.training.reader.learner import ReaderLearner
from walktalk.understand.reader import KEY, NONE, Reader, shipped_weights


def test_every_domain_gives_questions_whose_answers_start_where_they_do():
    for domain in phrasebook():
        one = episode(domain, Random(0))
        assert len(one.questions) == QUESTIONS
        for question in one.questions:
            for keys, kind in zip(question.right, question.types, strict=True):
                assert all(key < OTHERS or one.key_types[key - OTHERS] == kind for key in keys), question
        assert any(question.right[0] == [NONE] for question in one.questions)


def test_packed_training_and_merged_weights_give_the_same_vectors(encoder):
    weights, texts = shipped_weights(encoder), ["x age : 34", "ann lee : reports to x", "x born in : city , oslo"]
    learner = ReaderLearner(encoder, weights).eval()
    with torch.no_grad():
        packed = learner.pooled(*learner._states(texts))
    assert packed[KEY].numpy() == pytest.approx(Reader(encoder, weights).keys(texts), abs=1e-4)
    assert not np.allclose(packed[KEY].numpy(), encoder.vectors(texts), atol=0.01)


def test_the_shipped_weights_are_for_their_own_encoder(tiny_albert):
    from walktalk.text.encoder import Encoder

    assert shipped_weights(Encoder.fetch(str(tiny_albert))) is None
