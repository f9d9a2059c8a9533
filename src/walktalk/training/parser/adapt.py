"""Teaching the parser one graph, with questions generated from that graph."""

from pathlib import Path
from random import Random

from walktalk.training.parser import generate
from walktalk.training.parser.batch import Item
from walktalk.training.parser.examples import Examples
from walktalk.training.parser.fit import fit
from walktalk.training.parser.network import Network
from walktalk.training.parser.prepare import Workshop
from walktalk.training.parser.sources import Source, is_held_out, taken, worlds
from walktalk.training.processes import ProcessGroup
from walktalk.understand.parser import Parser, Weights
from walktalk.understand.parser.stage import Stage

EPOCHS, RATE = 6, 6e-4
CONVERSATIONS = 150  # about the graph, in each epoch
WORLDS = 4  # that are gone over again in each epoch, so that people's own wording is not forgotten


def adapt(parser: Parser, seed: int, epochs: int | None, checkpoint: Path, processes: ProcessGroup) -> Weights:
    """The weights after some further training, which is too short to share among processes."""
    if not processes.is_main:
        return processes.broadcast(parser.weights)
    catalog, workshop = parser.stage.catalog, Workshop(parser.embeddings.exact)
    known = [opened for name, opened in worlds() if not is_held_out(name)]

    def items(source: Source, stage: Stage, number: int) -> list[Item]:
        shard = Examples(source, stage, number).shard(source.conversations, 1)
        return [(example, shard.table) for example in shard.passes[0]]

    def epoch_of(epoch: int) -> list[Item]:
        number = 1000 * seed + epoch
        own = Source(catalog, taken(generate.conversations(parser.graph, CONVERSATIONS, number), catalog))
        others = [opened() for opened in Random(number).sample(known, WORLDS)]
        return items(own, parser.stage, number) + [
            item for other in others for item in items(other, workshop.stage(other), number)
        ]

    network = Network(parser.embeddings.encoder.dim)
    network.load(parser.weights)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    fit(network, epoch_of, EPOCHS if epochs is None else epochs, RATE, seed, checkpoint)
    return processes.broadcast(parser.weights | network.exported())
