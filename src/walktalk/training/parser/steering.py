"""Short turns that steer suggestions, from model-written frames. The same words after a list would be a question."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.talk.english.inflect import plural
from walktalk.training.parser.draft import identifier, quoted
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.vocabulary import MEASURES
from walktalk.training.parser.notation import Turn, take
from walktalk.training.parser.sources import Opener, Source
from walktalk.training.parser.world import NOW, WORLDS, World
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import NoForm

WRITERS = ("tastes", "fans", "credits")  # whose worlds are catalogues
CONVERSATIONS, TURNS = 5, 6

# A small letter is a slot of the message, and a capital its part of the form. x and y are things of the kind k, v is a
# value of the column f, n is a column of numbers, and a is an amount of it.
OPENINGS = {
    "SUGGESTION LIKE {X}": """i [loved|liked|enjoyed] {x}[.|,] [anything similar?|can you recommend something similar?];
        [something|anything] like {x}; i [loved|liked] {x}. what [should i try next?|else is good?]""",
    "SUGGESTION LIKE {X} {Y}": """i [loved|liked|enjoyed] {x} and {y}[.|,] what [should i try next?|next?|else?];
        [recommend|suggest] something like {x} [or|and] {y}; my favourites are {x} and {y}, any ideas?""",
    "SUGGESTION FOR {K}": "[recommend|suggest] [me|] [a {k}|some {ks}]; can you [recommend|suggest] a [good|] {k}?",
    "SUGGESTION FOR {K} WHERE {F} = {V}": "[suggest|recommend] [some|something|] {v}; i'm looking for [a|some] {v} {k}",
}
SOMETHING = "[something|anything|one that's|] [a bit|even|]"
STEERING = {
    "SUGGESTION": "[another|another one|one more|next|something else|anything else?|what else?] [please|]",
    "SUGGESTION SEEN THOSE": """i've [seen|read|tried|had|done|got|heard|played] [it|that|that one] [already|]. <more>;
        [seen|read|tried|had] [it|that], <more>; i [already know|know|own] [it|that one]. <more>""",
    "REMARK SEEN THOSE": "[i've|i have|already|] [seen|read|tried|had|got|played] [it|that|that one] [already|before|]",
    "REMARK DISLIKE THOSE": "i [didn't like|don't like|hated|wasn't keen on] [it|that one]; not that one; not for me",
    "REMARK LIKE THOSE": "i [liked|loved|really like|enjoyed] [it|that one]; [that|it] was [great|good|brilliant]",
    "SUGGESTION LIKE THOSE": "i [liked|loved] [it|that one]. [anything similar?|more like that]; more like [that|this]",
    "REMARK DISLIKE {V}": """i [don't|do not|dont|don't really|never] [like|enjoy] {v} [though|much|at all|];
        i'm not [into|a fan of|keen on] {v}; i [hate|can't stand|dislike] {v}; not much of a {v} fan""",
    "REMARK LIKE {V}": "i [do|really|also|] [like|enjoy|love] {v} [though|a lot|too|]; i'm [into|a fan of|keen on] {v}",
    "SUGGESTION DISLIKE {V}": """no [more|] {v}[, please| please|]; not another {v} [one|{k}|]; anything but {v};
        nothing [from|by|with|] {v}; [something|one] without {v}; not another one [with|by|from] {v};
        not {v} [again|]""",
    "SUGGESTION FOR {K} WHERE {F} = {V}": """[something|one|anything] [with|from|by|] {v} [please|instead|];
        make it {v}; i'd [prefer|rather have|like] {v}; it [has|needs] to be {v}; a {v} one""",
    "SUGGESTION FOR {K} WHERE {N} > (THOSE SHOW {N})": SOMETHING + " {more} [please|]",
    "SUGGESTION FOR {K} WHERE {N} < (THOSE SHOW {N})": SOMETHING + " {less} [please|]",
    "SUGGESTION FOR {K} WHERE {N} < {A}": "[something|keep it|] {n} [under|below|less than] {a}; nothing {n} over {a}",
    "SUGGESTION FOR {K} WHERE {N} > {A}": "[something|only|] {n} [over|above|more than] {a} [please|]",
    "SUGGESTION ANY {F}": "any {f} [will do|is fine]; [the|] {f} doesn't matter; [forget|never mind] the {f}",
    "SUGGESTION FOR {K} LIMIT 3": "give me [three|3] [ideas|options|more|suggestions]; [three|3] more [please|]",
    "WHY THOSE": "why[?|]; why [that one|that|this one|it][?|]; why do you [suggest|recommend] [it|that]?; how come?",
    "COMPARISON THOSE {X}": "compare [it|that] [with|to|and] {x}; how does [it|that] compare [with|to] {x}?",
    "COMMON THOSE {X}": "what does [it|that] have in common with {x}?",
    "THOSE SHOW {F}": "what[ is|'s] [its|the] {f}?; what {f} is [it|that]?",
    "PROFILE THOSE": "tell me about [it|that one]; what is [it|that]?",
}
MORE = "[anything else?|what else?|got another?|something else?|next]"


def steering() -> Iterator[tuple[str, Opener]]:
    for path in sorted(path for writer in WRITERS for path in WORLDS.glob(f"{writer}/*.txt")):
        yield f"steering-{path.parent.name}-{path.stem}", partial(_source, path)


def _source(path: Path) -> Source:
    catalog, dice, conversations = Catalog(World(path).graph()), Dice(path.stem), list[list[Turn]]()
    kind = max(catalog.types, key=lambda name: len(catalog.fields_of(name)))
    for _ in range(CONVERSATIONS):
        conversations.append(turns := list[Turn]())
        for _ in range(TURNS):
            frames = STEERING if turns and any(turn.suggested for turn in turns) else OPENINGS
            form = dice.pick([own for own in frames if "THOSE" not in own or turns[-1].suggested])
            with suppress(NoForm, Unfit, WalktalkError):
                words, parts = _slots(catalog, kind, dice)
                text = dice.say(frames[form].replace("<more>", MORE), **words)
                text = re.sub(r"\bi\b|^.|(?<=\. ).", lambda low: low[0].upper(), text) if dice.chance(0.5) else text
                turns.append(take(text, form.format_map(parts), turns, catalog, NOW))
    return Source(catalog, [turns for turns in conversations if turns])


def _slots(catalog: Catalog, kind: str, dice: Dice) -> tuple[dict[str, str], dict[str, str]]:
    fields = [own for own in catalog.fields_of(kind) if own.about and not own.about.backwards]
    x, y = (catalog.graph.names[dice.pick(catalog.schema.members(kind).tolist())] for _ in range(2))
    field = dice.pick([own for own in fields if own.kind in ("text", "link")])
    number = dice.pick([own for own in fields if own.kind in ("number", "year", "duration")])
    value, amount = (str(dice.pick(own.about.examples if own.about else ())) for own in (field, number))
    measure = next(
        (own for own in MEASURES if re.fullmatch(own.labels, "year" if number.kind == "year" else number.label)), None
    )
    more, less = (dice.maybe(measure.adjectives(high)) if measure else None for high in (True, False))
    label = catalog.schema.types[kind].label
    words = {"x": x, "y": y, "k": label, "ks": plural(label), "v": value, "f": field.label, "a": amount}
    words["n"] = dice.pick((f"with a {number.label}", number.label, *" " * (not amount.isdigit())))
    words["more"] = more[0] if more else f"with a higher {number.label}"
    words["less"] = less[0] if less else f"with a lower {number.label}"
    parts = {"X": quoted(x), "Y": quoted(y), "V": quoted(value), "A": quoted(amount)}
    return words, parts | {"K": identifier(kind), "F": identifier(field.name), "N": identifier(number.name)}
