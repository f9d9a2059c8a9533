"""Teach the reader one graph's relations, with questions made from the graph itself."""

from pathlib import Path

import numpy as np
from torch import Tensor

from walktalk.graph.values import DATE, TRUTH
from walktalk.link import Linker
from walktalk.settings import Recipe
from walktalk.talk.types import entity_types
from walktalk.text.encoder import products
from walktalk.text.words import readable
from walktalk.training.loop import fit
from walktalk.training.reader.domain import Domain, Entry, phrasebook
from walktalk.training.reader.episode import ENTRIES
from walktalk.training.reader.learner import ReaderLearner
from walktalk.training.team import Team
from walktalk.understand.profile import Profile
from walktalk.understand.reader import Reader, key_text

RELATIONS = 96  # the commonest, that are taught
EXAMPLES = 4
ALIKE = 0.7  # the cosine from which a phrasebook relation lends its questions
LENDERS = 3
STEPS = 40  # on the graph in an epoch, and half as many on the phrasebook so that it is not forgotten
RECIPE = Recipe(epochs=2, batch_size=1, learning_rate=4e-4, averaging=0.1)


def adapted(
    reader: Reader, linker: Linker, epochs: int | None, seed: int, checkpoint: Path, team: Team
) -> dict[str, Tensor]:
    """The reader's weights after some further training."""
    book, rng = phrasebook(), np.random.default_rng(seed)
    own = _domain(reader, linker, [entry for domain in book for entry in domain.entries])
    count = STEPS * min(-(-len(own.entries) // ENTRIES), 3)
    steps = [(own, n) for n in range(count)] + [(book[at], 0) for at in rng.integers(len(book), size=count // 2)]
    learner = ReaderLearner(linker.encoder, reader.weights)
    fit(
        learner,
        steps,
        [],
        RECIPE if epochs is None else RECIPE.model_copy(update={"epochs": epochs}),
        seed,
        checkpoint,
        team,
    )
    return learner.exported()


def _domain(reader: Reader, linker: Linker, book: list[Entry]) -> Domain:
    graph, profile, types = linker.graph, Profile(linker.graph), entity_types(linker.graph, linker.encoder)
    texts = [key_text(e.names[0], back, "", e.examples[0][not back]) for e in book for back in (False, True)]
    known = reader.keys(texts)

    def kind(entities: list[int]) -> str:
        return readable(types.names[int(np.bincount(types.of[entities]).argmax())])

    entries = []
    for relation in [relation for relation in profile.commonest if not relation & 1][:RELATIONS]:
        edges = profile.sample(relation)
        heads, tails = list(map(graph.head, edges.tolist())), graph.edge_tail[edges].tolist()
        examples = [(graph.names[h], graph.names[t]) for h, t in zip(heads, tails, strict=True)]
        value = "flag" if TRUTH.fullmatch(examples[0][1]) else "date" if DATE.fullmatch(examples[0][1]) else "number"
        name, is_value = graph.relations[relation >> 1], graph.edge_value[edges].all()
        own = reader.keys([key_text(name, back, "", examples[0][not back]) for back in (False, True)])
        cosines = products(own, known)
        likeness = (cosines[0] + cosines[1, np.arange(len(known)) ^ 1]) / 2  # with each entry, either way round
        lenders = [at for at in np.argsort(-likeness)[:LENDERS].tolist() if likeness[at] >= ALIKE]
        lenders = [at for at in lenders if book[at >> 1].is_flag == (is_value and value == "flag")]
        forward, backward = ([q for at in lenders for q in book[at >> 1].questions[(at & 1) ^ way]] for way in (0, 1))
        entries.append(
            Entry(
                names=[name],
                types=(kind(heads), value if is_value else kind(tails)),
                examples=examples[:: -(-len(examples) // EXAMPLES)],
                mutual=profile.mutual(relation),
                questions=(forward, backward),
                tails=[text for at in lenders if not at & 1 for text in book[at >> 1].tails],
                heads=[text for at in lenders if not at & 1 for text in book[at >> 1].heads],
            )
        )
    return Domain("", entries, {}, typed=bool(graph.types))
