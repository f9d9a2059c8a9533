"""How the shipped weights are made: which sources, how much of each in an epoch, and for how long."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from random import Random

import torch
from safetensors.numpy import load_file, save_file

from walktalk.training.parser import public, sources
from walktalk.training.parser.batch import Item, batch_of
from walktalk.training.parser.calibrate import calibrated
from walktalk.training.parser.chatter import chatter
from walktalk.training.parser.contrasts import contrasts
from walktalk.training.parser.coverage import fit_coverage
from walktalk.training.parser.examples import Shard, after_a_decline
from walktalk.training.parser.fit import fit
from walktalk.training.parser.network import Network
from walktalk.training.parser.prepare import Workshop, prepare, prepared
from walktalk.training.parser.sources import is_held_out, kind_of
from walktalk.training.parser.steering import steering

EPOCHS, RATE, SEED = 24, 2.5e-3, 0
# How much of one pass over each kind of source an epoch takes.
SHARES = {"world": 0.52, "sql": 0.52, "table": 0.3, "lookups": 0.18, "generated": 0.2}
SHARES |= {"chatter": 0.2, "contrast": 0.45, "steering": 0.33}
DECLINED = 0.2  # of the opening turns follow a declined one
COVERAGE_EPOCHS = 4
CALIBRATING = ("world", "sql", "table")  # templates are too easy to say how far to trust the parser


def train(data: Path, work: Path, out: Path, epochs: int = EPOCHS, start: Path | None = None) -> None:
    workshop = Workshop()
    named = [
        *sources.worlds(),
        *public.databases(data),
        *public.tables(data),
        *public.lookups(data),
        *sources.generated(),
        *chatter(),
        *contrasts(),
        *steering(),
    ]
    prepare(named, work / "examples", workshop)
    shards, held_out = prepared(work / "examples"), defaultdict[str, list[Item]](list)
    calibrating = {name for name in shards if is_held_out(name) and kind_of(name) in CALIBRATING}
    for name in filter(is_held_out, list(shards)):
        shard = shards.pop(name)
        held_out[kind_of(name)] += [(example, shard.table) for example in shard.passes[0]]
    torch.manual_seed(SEED)
    network = Network(workshop.encoder.dim)
    if start:
        network.load(load_file(start))
    else:
        network.fit_statistics(batch_of(Random(SEED).sample(epoch_of(shards, 0), 500)))
    fit(network, partial(epoch_of, shards), epochs, RATE, SEED, work / "checkpoint.pt", held_out)
    coverage = fit_coverage(network, partial(epoch_of, shards), COVERAGE_EPOCHS, SEED)
    unseen = (opened() for name, opened in named if name in calibrating)
    save_file(
        calibrated(network.exported() | coverage.exported(), unseen, workshop), out, {"encoder": workshop.exact.digest}
    )


def epoch_of(shards: Mapping[str, Shard], epoch: int) -> list[Item]:
    """The next stretch of each source's examples, so that all are seen about equally often."""
    items, random = [], Random(epoch)
    for name, shard in shards.items():
        examples = [example for own in shard.passes for example in Random(name).sample(own, len(own))]
        count = round(SHARES[kind_of(name)] * len(examples) / len(shard.passes))
        for at in range(epoch * count, (epoch + 1) * count):
            example = examples[at % len(examples)]
            if random.random() < DECLINED:
                example = after_a_decline(example, random.choice(examples))
            items.append((example, shard.table))
    return items
