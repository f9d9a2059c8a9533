"""Greetings, remarks, wishes and other messages that ask no question, set in the worlds' conversations."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from random import Random

from walktalk.talk.english.inflect import plural
from walktalk.training.parser.notation import Turn, take
from walktalk.training.parser.sources import Opener, Source, worlds
from walktalk.training.parser.world import NOW
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import NoForm

TURNS = {"MORE": 3, "HELP": 1, "COURTESY": 2, "REMARK": 3, "SUGGESTION": 2, "PROFILE": 2, "UNSUPPORTED": 1}  # a world


@cache
def _frames() -> dict[str, list[str]]:
    _, *sections = Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n## ")
    return {name: frames for name, *frames in (re.split(r" \| |\n", section.strip()) for section in sections)}


def chatter() -> Iterator[tuple[str, Opener]]:
    for name, opened in worlds():
        yield name.replace("world", "chatter", 1), partial(_source, opened, name)


def _source(opened: Opener, seed: str) -> Source:
    world, random, conversations = opened(), Random(seed), list[list[Turn]]()
    answered = [turns[:2] for turns in world.conversations if turns[:2][-1].result]
    for intent in (intent for intent, count in TURNS.items() for _ in range(count)):
        before = random.choice(answered) if intent == "MORE" or random.random() < 0.6 else []
        with suppress(NoForm):
            conversations.append([*before, take(*_line(intent, world.catalog, random), [], world.catalog, NOW)])
    return Source(world.catalog, conversations, world.renamed, only_last=True)


def _line(intent: str, catalog: Catalog, random: Random) -> tuple[str, str]:
    kind = catalog.schema.types[random.choice(catalog.types)]
    name = catalog.graph.names[random.choice(catalog.schema.members(kind.name).tolist())]
    values = [
        str(one)
        for own in catalog.fields_of(kind.name)
        if own.about and own.kind == "text"
        for one in own.about.examples
    ]
    short = name.split()[-1] if random.random() < 0.15 and name.istitle() else name
    slots = {"X": short, "V": random.choice(values or [name]), "K": kind.label, "KS": plural(kind.label)}
    text = re.sub(r"\[(.*?)\]", lambda choice: random.choice(choice[1].split("/")), random.choice(_frames()[intent]))
    text = " ".join(re.sub(r"\b(KS|[XVK])\b", lambda slot: slots[slot[1]], text).split()).replace(" ?", "?")
    if random.random() < 0.55:
        text = text[0].upper() + text[1:] + "." * (text[-1].isalnum() and random.random() < 0.6)
    elif random.random() < 0.6:
        text = text.lower().rstrip("?")
    return text, f'PROFILE {kind.name} "{name}"' if intent == "PROFILE" else intent
