"""Train the shipped reader of questions on the phrasebook. Then refit: `python benchmarks/questions.py fit`.

python benchmarks/reader.py CHECKPOINT.safetensors [--epochs N] [--out FILE]
"""

import argparse
import logging
from pathlib import Path

import torch
from safetensors.numpy import save_file

from walktalk.settings import Recipe, Settings
from walktalk.text.encoder import Encoder
from walktalk.training.loop import fit
from walktalk.training.reader.domain import phrasebook
from walktalk.training.reader.learner import ReaderLearner
from walktalk.understand.reader import WEIGHTS

HELD_EVERY = 12  # one domain in so many only validates
STEPS = 5  # for each domain in an epoch

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkpoint", type=Path, help="continued if it exists")
    parser.add_argument("--epochs", type=int, default=7)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    torch.manual_seed(0)
    domains = phrasebook()
    held = domains[HELD_EVERY // 2 :: HELD_EVERY]
    train = [(domain, seed) for domain in domains if domain not in held for seed in range(STEPS)]
    valid = [(domain, seed) for domain in held for seed in range(6)]
    recipe = Recipe(epochs=arguments.epochs, batch_size=1, learning_rate=1.5e-3, weight_decay=0.01, averaging=0.1)
    encoder = Encoder.fetch(Settings().encoder)
    learner = ReaderLearner(encoder)
    fit(learner, train, valid, recipe, 0, arguments.checkpoint)
    save_file(learner.exported(), arguments.out, {"encoder": encoder.digest})
