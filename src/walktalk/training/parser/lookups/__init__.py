"""Many small graphs with paraphrased look-ups, from the phrasebook and from SimpleQuestions."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from walktalk.graph import Graph
from walktalk.training.parser.domain import phrasebook
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.lookups.domains import Domains
from walktalk.training.parser.lookups.wikidata import sketches
from walktalk.training.parser.lookups.wording import Telling
from walktalk.training.parser.world import Conversation

GRAPHS_OF_A_DOMAIN = 6
TURNS_OF_A_GRAPH = 42


def worlds(data: Path, seed: int) -> Iterator[tuple[Graph, list[Conversation]]]:
    """`data` holds questions/relations.train.tsv. Every form has been run on its graph."""
    yield from phrasebook_worlds(seed)
    for sketch, conversations in sketches(data / "questions" / "relations.train.tsv", Dice(seed)):
        if conversations:
            yield sketch.catalog.graph, conversations


def phrasebook_worlds(seed: int) -> Iterator[tuple[Graph, list[Conversation]]]:
    dice, domains = Dice(seed), phrasebook()
    telling = Telling([*own.questions[0], *own.questions[1]] for domain in domains for own in domain.entries)
    for domain in domains * GRAPHS_OF_A_DOMAIN:
        world = Domains(dice, domain, dice.pick(domains), telling)
        found: dict[str, Conversation] = {}  # by first message, so that none is repeated
        for _ in range(10 * TURNS_OF_A_GRAPH):
            with suppress(Unfit):
                conversation = world.conversation()
                found.setdefault(conversation[0][0].lower().rstrip("?"), conversation)
            if sum(map(len, found.values())) >= TURNS_OF_A_GRAPH:
                break
        yield world.sketch.catalog.graph, list(found.values())
