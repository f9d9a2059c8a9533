"""The labelled conversations that the parser learns from, one graph at a time."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.training.parser import generate
from walktalk.training.parser.notation import Turn, take
from walktalk.training.parser.world import NOW, WORLDS, Conversation, World
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import NoForm

GENERATED = 12  # conversations about each world
PATHS = {"graphs": 110, "links": 70, "offices": 30, "tastes": 30, "chats": 30}  # and long paths, by the world's writer
HELD_OUT = 14  # one source in so many is never trained on: those measure the parser, and calibrate it


@dataclass
class Source:
    catalog: Catalog
    conversations: list[list[Turn]]
    renamed: Callable[[Random], dict[int, str]] | None = None  # other labels for the lexicon's items
    only_last: bool = False  # the other turns of each conversation are only its history


Opener = Callable[[], Source]


def kind_of(name: str) -> str:
    return name.partition("-")[0]


def is_held_out(name: str) -> bool:
    """A world and the questions generated from it go together."""
    return zlib.crc32(name.partition("-")[2].encode()) % HELD_OUT == 0 and not name.startswith("lookups")


def taken(conversations: Iterable[Conversation], catalog: Catalog) -> list[list[Turn]]:
    """Each conversation as far as its forms run. After a turn with no form, it begins anew."""
    found: list[list[Turn]] = []
    for conversation in conversations:
        found.append([])
        for text, form in conversation:
            try:
                found.append([]) if not form else found[-1].append(take(text, form, found[-1], catalog, NOW))
            except (NoForm, WalktalkError):
                break
    return [turns for turns in found if turns]


def worlds() -> Iterator[tuple[str, Opener]]:
    for path in sorted(WORLDS.glob("*/*.txt")):
        yield f"world-{path.parent.name}-{path.stem}", partial(_world, path)


def _world(path: Path) -> Source:
    world = World(path)
    catalog = Catalog(world.graph())
    return Source(catalog, taken(world.conversations, catalog), partial(_other_labels, world, catalog))


def _other_labels(world: World, catalog: Catalog, random: Random) -> dict[int, str]:
    types, columns = world.other_names(random)
    labels = {at: types.get(name, name) for at, name in enumerate(catalog.types)}
    for at, own in enumerate(catalog.fields, len(catalog.types)):
        backwards = own.name.startswith("~")
        table = own.qualifies or (own.targets[0] if backwards else own.owners[0])
        labels[at] = columns.get((table, own.name.lstrip("~@") or "name"), own.label)
        if not own.name and random.random() < 0.3:  # as a name column is often headed
            labels[at] = random.choice(("{}", "{} name", "title")).format(types.get(table, table))
    if len(catalog.types) == 1 and random.random() < 0.25:
        labels[0] = "row"
    elif random.random() < 0.15:  # as in a file of triples, which has no types
        labels |= {at: _untyped(catalog, name, labels, random) for at, name in enumerate(catalog.types)}
    return labels


def _untyped(catalog: Catalog, type_: str, labels: dict[int, str], random: Random) -> str:
    own = [labels[len(catalog.types) + field.number] for field in catalog.fields_of(type_) if field.name]
    return f"thing with {own[0]}" if own and random.random() < 0.7 else "entity"


def generated() -> Iterator[tuple[str, Opener]]:
    """The worlds' data again, with questions from templates: those have more long paths and stacked conditions."""
    for path in sorted(WORLDS.glob("*/*.txt")):
        yield f"generated-{path.parent.name}-{path.stem}", partial(_generated, path)


def _generated(path: Path) -> Source:
    graph = World(path).graph()
    paths = generate.conversations(graph, PATHS.get(path.parent.name, 0), 1, only_paths=True)
    return written(graph, generate.conversations(graph, GENERATED, 0) + paths)


def written(graph: Graph, conversations: list[Conversation]) -> Source:
    catalog = Catalog(graph)
    return Source(catalog, taken(conversations, catalog))
