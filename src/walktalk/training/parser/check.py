"""Runs every line of some worlds, and prints those that fail: python -m walktalk.training.parser.check FILE..."""

import sys
from collections.abc import Iterator
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.training.parser.notation import Turn, take
from walktalk.training.parser.world import NOW, World
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import NoForm


def faults(world: World) -> Iterator[str]:
    """The first fault of each conversation."""
    try:
        catalog = Catalog(world.graph())
    except WalktalkError as error:
        yield str(error)
        return
    for conversation in world.conversations:
        turns: list[Turn] = []
        for text, form in conversation:
            try:
                turns.append(take(text, form, turns, catalog, NOW))
            except (NoForm, WalktalkError) as error:
                yield f"{text} => {form}\n    {error}"
                break


if __name__ == "__main__":
    found = [f"{Path(name).name}: {fault}" for name in sys.argv[1:] for fault in faults(World(Path(name)))]
    print(*found, f"{len(found)} faults", sep="\n")
    sys.exit(bool(found))
