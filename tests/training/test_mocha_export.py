"""The talker's NumPy decoder against the torch network whose weights it runs."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from walktalk.talk.mocha.candidates import FEATURES
from walktalk.talk.mocha.decoder import Decoder
from walktalk.talk.mocha.inputs import FLAGS, TurnInputs
from walktalk.talk.mocha.settings import MochaSettings
from walktalk.training.mocha.learner import _batched
from walktalk.training.mocha.network import TRANSE, Network
from walktalk.training.nn.learner import arrays_of
from walktalk.training.nn.meta_paths import MetaPaths

ENTITIES, RELATIONS, WORDS, TEXT, DIM, TYPES, STEPS = 20, 3, 11, 7, 12, 4, 5


def random_network(by_meta_path):
    paths = MetaPaths(ENTITIES, TRANSE, DIM)
    paths.type_of.random_(TYPES)
    paths.vectors.normal_()
    paths.instances.normal_()
    paths.ends.random_(-1, TYPES)
    network = Network(MochaSettings(dim=DIM, by_meta_path=by_meta_path), paths, WORDS, torch.randn(RELATIONS, TEXT))
    for weight in network.parameters():
        weight.data.normal_(std=0.3)
    return network.eval()


@given(seed=st.integers(0, 2**32 - 1), by_meta_path=st.booleans(), size=st.integers(1, 6))
@torch.no_grad()
def test_each_step_gives_the_same_words_gate_and_names(seed, by_meta_path, size):
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), random_network(by_meta_path)
    decoder, kinds = Decoder(arrays_of(network), by_meta_path), 2 * RELATIONS + 1
    turn = TurnInputs(
        tokens=rng.normal(size=(4, TEXT)).astype(np.float16),
        flags=rng.random(FLAGS, dtype=np.float32),
        focus=int(rng.integers(kinds)),
        entities=rng.choice(ENTITIES, size, replace=False),
        features=rng.random((size, FEATURES), dtype=np.float32),
        arrival=rng.integers(kinds, size=size),
    )
    tokens = np.c_[rng.integers(WORDS, size=STEPS), rng.integers(-1, size, STEPS), rng.integers(kinds, size=STEPS)]
    links, unsaid = rng.integers(kinds, size=(STEPS, size)), rng.random((STEPS, size)) < 0.7

    trained = network.encode(_batched([turn]))
    expected = network.decode(trained, *torch.as_tensor(tokens[None]).unbind(dim=2))[0][0]
    first = torch.zeros(STEPS, dtype=torch.long)
    expected_names = network.entity_log_probs(trained, first, expected, torch.as_tensor(links), torch.as_tensor(unsaid))

    context, states = decoder.encode(turn), []
    hidden = context.summary[None]
    for token in tokens:
        state, hidden = decoder.step(context, token[None], hidden)
        states.append(state[0])
    states = np.stack(states)
    assert states.dtype == np.float32
    for found, wanted in zip(decoder.word_log_probs(states), network.word_log_probs(expected), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-3)
    np.testing.assert_allclose(decoder.entity_log_probs(context, states, links, unsaid), expected_names, atol=2e-3)
