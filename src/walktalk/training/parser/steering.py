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
from walktalk.training.parser.notation import Turn, exchanges, take
from walktalk.training.parser.sources import Opener, Source
from walktalk.training.parser.world import NOW, WORLDS, World
from walktalk.understand.parse import is_about_offer
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import NoForm

WRITERS = ("tastes", "fans", "credits", "business", "offices")  # whose worlds have things to choose from
CONVERSATIONS, TURNS = 5, 10

# A small letter is a slot of the message, and a capital its part of the form. x and y are things of the kind k; v and w
# are values of the columns f and g; n is a column of numbers, and a is an amount of it.
SOME = "[something|anything|one|a {k}]"
WANT = """[i'm in the mood for|i feel like|i fancy|i'm looking for|i'm after|i could do with|have you got|do you have|
    can you recommend|suggest|recommend|find me a good|got|i'd like|maybe]"""
OPENINGS = {
    "SUGGESTION LIKE {X}": """i [loved|liked|enjoyed] {x}[.|,] [anything similar?|can you recommend something similar?];
        [something|anything] like {x}; i [loved|liked] {x}. what [should i try next?|else is good?]""",
    "SUGGESTION LIKE {X} {Y}": """i [loved|liked|enjoyed] {x} and {y}[.|,] what [should i try next?|next?|else?];
        [recommend|suggest] something like {x} [or|and] {y}; my favourites are {x} and {y}, any ideas?""",
    "SUGGESTION FOR {K}": "[recommend|suggest] [me|] [a {k}|some {ks}]; can you [recommend|suggest] a [good|] {k}?",
    "SUGGESTION FOR {K} WHERE {F} = {V}": """[suggest|recommend] [some|something|] {v}; i'm looking for a good {v} {k};
        i'm in the mood for [a|some|something] {v}; [i fancy|i feel like] [a|some] {v} [{k}|]; any good {v} {ks}?""",
    "SUGGESTION FOR {K} WHERE {F} = {V} AND {N} {OP} {A}": """[suggest|recommend|i'm in the mood for|i feel like] a
        {v} [{k}|] {bound}""",
}
STEERING = {
    "SUGGESTION": """[another|another one|one more|next|something else|anything else?|what else?] [please|];
        [ok|hmm|nice|sounds good|not sure|meh][,|.] [any other ideas?|what else have you got?|another?|and then?]""",
    "SUGGESTION SEEN THOSE": """[i've|we've|they've|she's|he has] [seen|read|tried|had|done|got|heard|played]
        [it|that|that one] [already|]. <more>; [seen|read|tried|had] [it|that], <more>;
        i [already know|know|own] [it|that one]. <more>""",
    "REMARK SEEN THOSE": """[i've|i have|we've|they've|he's|already|] [seen|read|tried|had|got|played]
        [it|that|that one] [already|before|twice|]; i [know|own|already have] [it|that one]; been there""",
    "REMARK DISLIKE THOSE": "i [didn't like|don't like|hated|wasn't keen on] [it|that one]; not that one; not for me",
    "REMARK LIKE THOSE": "i [liked|loved|really like|enjoyed] [it|that one]; [that|it] was [great|good|brilliant]",
    "SUGGESTION LIKE THOSE": "i [liked|loved] [it|that one]. [anything similar?|more like that]; more like [that|this]",
    "REMARK DISLIKE {V}": """i [don't|do not|dont|don't really|never] [like|enjoy] {v} [though|much|at all|];
        i'm not [into|a fan of|keen on] {v}; i [hate|can't stand|dislike] {v}; not much of a {v} fan""",
    "REMARK LIKE {V}": "i [do|really|also|] [like|enjoy|love] {v} [though|a lot|too|]; i'm [into|a fan of|keen on] {v}",
    "SUGGESTION DISLIKE {V}": """no [more|] {v}[, please| please|]; not another {v} [one|{k}|]; anything but {v};
        nothing [from|by|with|] {v}; [something|one] without {v}; not another one [with|by|from] {v}; not {v} [again|];
        [skip|avoid|leave out|enough|i'm tired of] {v}""",
    "SUGGESTION FOR {K} WHERE {F} = {V}": f"""{SOME} [with|from|by|] {{v}} [please|instead|]; a {{v}} [one|{{k}}|];
        [make it|only|preferably|ideally|i'd prefer|i'd rather have|how about|it has to be] {{v}};
        {WANT} [something|anything|some|a] {{v}}; [with|from|by] {{v}} [please|if possible|]""",
    "SUGGESTION FOR {K} WHERE {F} = {V} AND {G} = {W}": f"""[|||{WANT}] [a|something] {{v}} [{{k}}||] [with|by|from|in]
        {{w}}""",
    "SUGGESTION FOR {K} WHERE {F} = {V} AND {N} {OP} {A}": f"[|||{WANT}] [a|something] {{v}} [{{k}}||] {{bound}}",
    "SUGGESTION FOR {K} WHERE {N} {OP} {A}": f"[|||{SOME}|keep it|only|preferably|it should be] {{bound}} [please||]",
    "SUGGESTION FOR {K} WHERE {N} {OP} (THOSE SHOW {N})": f"[{SOME}|one that's|got anything|] [a bit|even||] {{more}}",
    "SUGGESTION FOR {K} WHERE {F} != (THOSE SHOW {F})": f"""[{SOME}|] [from|with|by|in] [a different|another] {{f}};
        [try|] a different {{f}} [please|this time|]; not the same {{f}}""",
    "SUGGESTION FOR {K} WHERE {F} = (THOSE SHOW {F})": f"[{SOME}|another|more] [from|with|by|in] the same {{f}}",
    "SUGGESTION ANY {F}": "any {f} [will do|is fine]; [the|] {f} doesn't matter; [forget|never mind] the {f}",
    "SUGGESTION ANY {N}": """any {n} [will do|is fine|is ok]; [the|] {n} [doesn't matter|is no issue];
        [forget|never mind|i don't care about|ignore] the {n}""",
    "SUGGESTION FOR {K} LIMIT {C}": """[give me|show me|i'd like|can i have] {c} [ideas|options|more|suggestions||];
        {c} more [please|]""",
    "SUGGESTION FOR THOSE": "which [one|of those|of them|] [should i start with|would you pick|do you recommend]?",
    "WHY THOSE": "why[?|]; why [that one|that|this one|it][?|]; why do you [suggest|recommend] [it|that]?; how come?",
    "COMPARISON THOSE {X}": "compare [it|that] [with|to|and] {x}; how does [it|that] compare [with|to] {x}?",
    "COMMON THOSE {X}": "what does [it|that] have in common with {x}?",
    "THOSE SHOW {F}": "what[ is|'s] [its|the] {f}?; what {f} is [it|that]?",
    "THOSE SHOW {N}": "what[ is|'s] [its|the] {n}?; [and|] its {n}?",
    "THOSE SHOW {G}": "[and|] [its|the] {g}?; which {g} does it have?",
    "PROFILE THOSE": "tell me about [it|that one]; what is [it|that]?",
    "{K} WHERE {F} = {V}": "[which|what] {ks} have the {f} {v}?; [list|show] [all|all the|every one of the] {v} {ks}",
    "{K} WHERE {N} {OP} {A} SHOW COUNT": "how many {ks} [are there|do you have|] {bound}?",
}
MORE = "[anything else?|what else?|got another?|something else?|next]"


def steering() -> Iterator[tuple[str, Opener]]:
    for path in sorted(path for writer in WRITERS for path in WORLDS.glob(f"{writer}/*.txt")):
        yield f"steering-{path.parent.name}-{path.stem}", partial(_source, path)


def _source(path: Path) -> Source:
    catalog, dice, conversations = Catalog(World(path).graph()), Dice(path.stem), list[list[Turn]]()
    names, members = catalog.graph.names, catalog.schema.members
    named = [kind for kind in catalog.types if not names[members(kind)[0]][-1].isdigit()]  # nobody suggests "order 7"
    kind = max(named or catalog.types, key=lambda name: len(catalog.fields_of(name)))
    for _ in range(CONVERSATIONS if named else 0):
        conversations.append(turns := list[Turn]())
        for _ in range(TURNS):
            frames = STEERING if is_about_offer(exchanges(turns)) else OPENINGS
            form = dice.pick([*frames, *(own for own in frames if " FOR " in own)])
            with suppress(NoForm, Unfit, WalktalkError):
                words, parts = _slots(catalog, kind, dice)
                text = dice.say(frames[form].replace("<more>", MORE), **words)
                text = re.sub(r"\bi\b|^.|(?<=\. ).", lambda low: low[0].upper(), text) if dice.chance(0.5) else text
                turns.append(take(text, form.format_map(parts), turns, catalog, NOW))
    return Source(catalog, [turns for turns in conversations if turns])


def _slots(catalog: Catalog, kind: str, dice: Dice) -> tuple[dict[str, str], dict[str, str]]:
    fields = [own for own in catalog.fields_of(kind) if own.about and own.about.walked and not own.about.backwards]
    x, y = (catalog.graph.names[dice.pick(catalog.schema.members(kind).tolist())] for _ in range(2))
    field = dice.pick([own for own in fields if own.kind in ("text", "link")])
    other = dice.pick([own for own in fields if own.kind in ("text", "link") and own is not field])
    number = dice.pick([own for own in fields if own.kind in ("number", "year", "duration")])
    v, w, amount = (str(dice.pick(own.about.examples if own.about else ())) for own in (field, other, number))
    scale, high = "year" if number.kind == "year" else number.label, dice.chance(0.4)
    measure = next((own for own in MEASURES if re.fullmatch(own.labels, scale)), None)
    more = dice.maybe(measure.adjectives(high)) if measure else None
    label, count = catalog.schema.types[kind].label, dice.pick((2, 3, 3, 4, 5))
    words = {"x": x, "y": y, "k": label, "ks": plural(label), "f": field.label, "g": other.label, "n": number.label}
    words |= {"v": v.split()[-1] if field.is_link and v.istitle() and dice.chance(0.3) else v, "w": w}
    words["c"] = dice.pick((str(count), ("two", "three", "four", "five")[count - 2]))
    words["more"] = more[0] if more else f"with a {'higher' if high else 'lower'} {number.label}"
    words["bound"] = _bound(number.label, number.kind, amount, high, dice)
    parts = {"X": quoted(x), "Y": quoted(y), "V": quoted(v), "W": quoted(w), "A": quoted(amount), "C": str(count)}
    parts |= {"K": identifier(kind), "OP": "<>"[high]}
    return words, parts | {"F": identifier(field.name), "G": identifier(other.name), "N": identifier(number.name)}


def _bound(label: str, kind: str, amount: str, high: bool, dice: Dice) -> str:
    """A year, or an amount with its unit, needs no word for its column."""
    if kind == "year":
        return dice.say("[from|made|] {side} {a}", side="after" if high else "before", a=amount)
    side = dice.say("[over|above|more than]" if high else "[under|under|below|less than]")
    column = "[with a {n}|{n}]" if amount.replace(".", "").isdigit() else "[||||with a {n}]"
    return dice.say(column + " {side} {a}", n=label, side=side, a=amount)
