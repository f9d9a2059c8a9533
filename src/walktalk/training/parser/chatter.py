"""Greetings, remarks, wishes and other messages that ask no question, set in the worlds' conversations."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from random import Random

from walktalk.talk.english.inflect import plural
from walktalk.training.parser.draft import quoted
from walktalk.training.parser.notation import Turn, take
from walktalk.training.parser.sources import Opener, Source, worlds
from walktalk.training.parser.world import NOW
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import NoForm

TURNS = 11  # for each world
WEIGHTS = {"MORE": 5, "HELP": 2, "COURTESY": 4, "REMARK": 3, "PROFILE K X": 5, "UNSUPPORTED": 2}  # the others' is 1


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
    for form in random.choices(list(_frames()), [WEIGHTS.get(form, 1) for form in _frames()], k=TURNS):
        before = random.choice(answered) if form == "MORE" or random.random() < 0.6 else []
        with suppress(NoForm):
            conversations.append([*before, take(*_line(form, world.catalog, random), [], world.catalog, NOW)])
    return Source(world.catalog, conversations, world.renamed, only_last=True)


def _line(form: str, catalog: Catalog, random: Random) -> tuple[str, str]:
    kind = catalog.schema.types[random.choice(catalog.types)]
    members = catalog.schema.members(kind.name).tolist()
    name, other = (catalog.graph.names[one] for one in random.sample(members * (1 + (len(members) < 2)), 2))
    values = [
        str(one)
        for own in catalog.fields_of(kind.name)
        if own.about and own.kind == "text"
        for one in own.about.examples
    ]
    short = name.split()[-1] if random.random() < 0.15 and name.istitle() else name
    slots = {"X": short, "Y": other, "V": random.choice(values or [name]), "K": kind.label, "KS": plural(kind.label)}
    text = re.sub(r"\[(.*?)\]", lambda choice: random.choice(choice[1].split("/")), random.choice(_frames()[form]))
    text = " ".join(re.sub(r"\b(KS|[XYVK])\b", lambda slot: slots[slot[1]], text).split()).replace(" ?", "?")
    if random.random() < 0.55:
        text = text[0].upper() + text[1:] + "." * (text[-1].isalnum() and random.random() < 0.6)
    elif random.random() < 0.6:
        text = text.lower().rstrip("?")
    written = {"X": quoted(name), "Y": quoted(other), "V": quoted(slots["V"]), "K": kind.name}
    return text, " ".join(written.get(word, word) for word in form.split())
