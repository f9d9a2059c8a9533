"""Teach the reader one graph's relations, with questions made from the graph itself."""

from pathlib import Path

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.relations import inverse, is_backwards, is_forwards, undirected
from walktalk.graph.values import DATE, TRUTH
from walktalk.settings import Recipe
from walktalk.talk.types import entity_types
from walktalk.text.encoder import Encoder, products
from walktalk.text.words import readable
from walktalk.training.loop import fit
from walktalk.training.processes import ProcessGroup
from walktalk.training.reader.domain import Domain, Entry, phrasebook
from walktalk.training.reader.episode import ENTRIES
from walktalk.training.reader.learner import ReaderLearner
from walktalk.understand.profile import Profile
from walktalk.understand.reader import Reader, Weights, key_text

RELATIONS = 96  # the commonest, that are taught
EXAMPLES = 4
ALIKE = 0.7  # the cosine from which a phrasebook relation lends its questions
LENDERS = 3
STEPS = 40  # on the graph in an epoch, and half as many on the phrasebook so that it is not forgotten
RECIPE = Recipe(epochs=2, batch_size=1, learning_rate=4e-4, averaging=0.1)


def adapted(
    reader: Reader,
    graph: Graph,
    encoder: Encoder,
    epochs: int | None,
    seed: int,
    checkpoint: Path,
    processes: ProcessGroup,
) -> Weights:
    """The reader's weights after some further training."""
    book, rng = phrasebook(), np.random.default_rng(seed)
    own = _domain(reader, graph, encoder, [entry for domain in book for entry in domain.entries])
    count = STEPS * min(-(-len(own.entries) // ENTRIES), 3)
    steps = [(own, n) for n in range(count)] + [(book[at], 0) for at in rng.integers(len(book), size=count // 2)]
    learner = ReaderLearner(encoder, reader.weights)
    fit(
        learner,
        steps,
        [],
        RECIPE if epochs is None else RECIPE.model_copy(update={"epochs": epochs}),
        seed,
        checkpoint,
        processes,
    )
    return learner.exported()


def _domain(reader: Reader, graph: Graph, encoder: Encoder, book: list[Entry]) -> Domain:
    profile, types = Profile(graph), entity_types(graph, encoder)
    texts = [key_text(e.names[0], back, "", e.examples[0][not back]) for e in book for back in (False, True)]
    known = reader.keys(texts)

    def kind(entities: list[int]) -> str:
        return readable(types.names[int(np.bincount(types.of[entities]).argmax())])

    entries = []
    for relation in [relation for relation in profile.commonest if is_forwards(relation)][:RELATIONS]:
        edges = profile.sample(relation)
        heads, tails = list(map(graph.head, edges.tolist())), graph.edge_tail[edges].tolist()
        examples = [(graph.names[h], graph.names[t]) for h, t in zip(heads, tails, strict=True)]
        value = "flag" if TRUTH.fullmatch(examples[0][1]) else "date" if DATE.fullmatch(examples[0][1]) else "number"
        name, is_value = graph.relations[undirected(relation)], graph.edge_value[edges].all()
        own = reader.keys([key_text(name, back, "", examples[0][not back]) for back in (False, True)])
        cosines = products(own, known)
        likeness = (cosines[0] + cosines[1, inverse(np.arange(len(known)))]) / 2  # with each entry, either way round
        lenders = [at for at in np.argsort(-likeness)[:LENDERS].tolist() if likeness[at] >= ALIKE]
        lenders = [at for at in lenders if book[undirected(at)].is_flag == (is_value and value == "flag")]
        forward, backward = (
            [q for at in lenders for q in book[undirected(at)].questions[(is_backwards(at)) ^ way]] for way in (0, 1)
        )
        entries.append(
            Entry(
                names=[name],
                types=(kind(heads), value if is_value else kind(tails)),
                examples=examples[:: -(-len(examples) // EXAMPLES)],
                mutual=profile.mutual(relation),
                questions=(forward, backward),
                tails=[text for at in lenders if is_forwards(at) for text in book[undirected(at)].tails],
                heads=[text for at in lenders if is_forwards(at) for text in book[undirected(at)].heads],
            )
        )
    return Domain("", entries, {}, typed=bool(graph.types))
